// A lock file says what is installed, the test runner included. An added dependency still needs its entry there.
import { posix } from 'node:path'

const NAMES =
  `package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock uv.lock poetry.lock
  pdm.lock Pipfile.lock Cargo.lock go.sum Gemfile.lock composer.lock`.split(/\s+/)

/** The checksum of a package. One of the manifest itself changes with any addition. */
const PIN =
  /(?<!content.hash"? ?[=:] ?"(?:sha256:)?|"sha256": ")(?<![\w+/])(?:sha\d+-[\w+/=]{20,}|h1:[\w+/=]{20,}|[0-9a-f]{40,})/g
/** A package that comes from somewhere other than the registry, or under another's name. */
const DETOUR =
  /\b(?:file|link|portal|patch|exec|workspace|git|github|git\+\w+):[^\s"',]+|\bnpm:[a-z@][^\s"',]+|"link": *true|"resolved": *"(?!https?:)[^"]*|\b(?:path|directory|editable|git) = "[^"]*|"type": *"path"|^PATH$/gm
const HOST = /(?<=\b(?:resolved|tarball|url|registry|remote)"?:? ?=? "?https?:\/\/)[^/\s"]+/g

export function isLock(path: string): boolean {
  return NAMES.includes(posix.basename(path))
}

/** Whether `after` still pins all that `before` did, and takes nothing from a new place. */
export function onlyAdds(before: string, after: string): boolean {
  const found = (pattern: RegExp, text: string): Set<string> => new Set(text.match(pattern))
  const [hosts, detours] = [found(HOST, before), before.match(DETOUR) ?? []]
  return (
    found(PIN, before).isSubsetOf(found(PIN, after)) &&
    (after.match(DETOUR) ?? []).length <= detours.length &&
    found(DETOUR, after).isSubsetOf(new Set(detours)) &&
    (hosts.size === 0 || found(HOST, after).isSubsetOf(hosts))
  )
}
