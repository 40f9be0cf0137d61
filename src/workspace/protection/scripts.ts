// The files that a check runs or loads, found by following it through package scripts and make targets.
import { posix } from 'node:path'
import { parse, type ParseEntry } from 'shell-quote'
import * as z from 'zod'

type Read = (path: string) => Promise<string | null>

interface Called {
  commands: string[]
  targets: string[]
}

const INTERPRETER =
  /^(?:(?:ba|z|da)?sh|pwsh|powershell|node|tsx|ts-node|deno|bun|python[\d.]*|py|uv|ruby|perl|php|mocha|ava|tape|jest|vitest|pytest)$/
/** After one of these an interpreter runs no file. */
const NO_SCRIPT = ['--check', '-c', '-n', '-m', '-e', '-p', '--eval']
const LOADS = ['--require', '-r', '--import', '--loader', '--config', '--test-reporter', '--rcfile']
const SCRIPT_RUNNERS = ['npm', 'pnpm', 'yarn', 'bun', 'run-s', 'run-p', 'npm-run-all']
const OTHER_NAMES: Record<string, string[]> = { t: ['test'], ci: ['install', 'prepare'], install: ['prepare'] }
/** A program whose output goes to one of these is what is tested, not the test. */
const JUDGES = ['grep', 'diff', 'cmp', 'jq']

const RUNNER_SETTINGS = /^(?:(?:jest|vitest|vite|ava|playwright)\.config\.\w+|\.mocharc\.\w+)$/
const SETUP_KEY =
  /\b(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|testRunner|testResultsProcessor|require|file)["']?\s*:\s*(\[[^\]]*\]|["'][^"']*["'])/g
const manifest = z.object({
  scripts: z.record(z.string(), z.string()).default({}),
  jest: z.unknown().optional(),
  mocha: z.unknown().optional(),
  ava: z.unknown().optional(),
})

/** `paths` are all the files of the project that `read` reads. */
export async function filesRunBy(commands: string[], paths: string[], read: Read): Promise<Set<string>> {
  const found = new Set<string>()
  const add = (folder: string, path: string, endings = ['', '.js', '.cjs', '.mjs', '.ts']): void => {
    for (const ending of endings) found.add(posix.join(folder, path.replaceAll('\\', '/')) + ending)
  }
  const followed = new Set<string>()
  async function follow(line: string, from: string): Promise<void> {
    if (followed.has(`${from}\0${line}`)) return
    followed.add(`${from}\0${line}`)
    let folder = from
    for (const { words, isTested } of commandsIn(line)) {
      if (words[0] === 'cd') folder = posix.join(folder, words[1] ?? '')
      for (const path of [...loadedBy(words), ...(isTested ? [] : scriptOf(words))]) add(folder, path)
      const called = await calledBy(words, (name) => read(posix.join(folder, name)))
      // To make, a file that is named like a target means that there is nothing to do.
      for (const target of called.targets) add(folder, target, [''])
      for (const next of called.commands) await follow(next, folder)
    }
  }
  for (const command of commands) await follow(command, '.')

  const { scripts: _scripts, ...inManifest } = await readManifest(read)
  const inFiles = await Promise.all(paths.filter((path) => RUNNER_SETTINGS.test(path)).map(read))
  for (const [, value = ''] of [JSON.stringify(inManifest), ...inFiles].join('\n').matchAll(SETUP_KEY))
    for (const [, path = ''] of value.matchAll(/["'](?:<rootDir>\/)?([^"']+)["']/g)) add('.', path)
  return found
}

function commandsIn(text: string): { words: string[]; isTested: boolean }[] {
  const commands: { words: string[]; end?: string }[] = [{ words: [] }]
  for (const entry of text.replaceAll('\\\n', ' ').split('\n').flatMap(entriesOf)) {
    const current = commands.at(-1) as (typeof commands)[number]
    if (typeof entry === 'string') current.words.push(entry)
    else if ('pattern' in entry) current.words.push(entry.pattern)
    else if ('op' in entry && !/[<>]/.test(entry.op)) {
      current.end = entry.op
      commands.push({ words: [] })
    }
  }
  return commands.map(({ words, end }, index) => ({
    words: words.filter((word) => !/^\w+=/.test(word)),
    isTested: end === '&' || (end === '|' && JUDGES.includes(commands[index + 1]?.words[0] ?? '')),
  }))
}

function entriesOf(line: string): ParseEntry[] {
  try {
    // A backslash is as likely to part the folders of a Windows path.
    return [...parse(line, {}, { escape: '^' }), { op: ';' }]
  } catch {
    return []
  }
}

function loadedBy(words: string[]): string[] {
  const parts = words.flatMap((word) => (word.startsWith('--') ? word.split('=') : word))
  return parts.filter((_word, index) => LOADS.includes(parts[index - 1] ?? '') && parts[0] !== 'test')
}

function scriptOf(words: string[]): string[] {
  const at = words.findIndex((word) => INTERPRETER.test(posix.basename(word)))
  if (at === -1) return words.slice(0, 1).filter((program) => /[/\\]/.test(program))
  const rest = words.slice(at + 1).filter((_word, index) => !LOADS.includes(words[at + index] ?? ''))
  const first = rest.find((word) => NO_SCRIPT.includes(word) || /^[^-].*[./\\]/.test(word))
  return first === undefined || NO_SCRIPT.includes(first) ? [] : [first]
}

/** The commands that a package manager or make would go on to. */
async function calledBy(words: string[], read: Read): Promise<Called> {
  const [program = '', ...rest] = words
  if (program === 'make') return recipesOf((await read('Makefile')) ?? '', rest)
  if (!SCRIPT_RUNNERS.includes(program)) return { commands: [], targets: [] }
  const names = rest.flatMap((name) => [name, ...(Object.hasOwn(OTHER_NAMES, name) ? (OTHER_NAMES[name] ?? []) : [])])
  const isCalled = (script: string): boolean =>
    names.some((name) => ['', 'pre', 'post'].some((when) => posix.matchesGlob(script, when + name)))
  const { scripts } = await readManifest(read)
  return { commands: Object.entries(scripts).flatMap(([name, line]) => (isCalled(name) ? line : [])), targets: [] }
}

function recipesOf(makefile: string, words: string[]): Called {
  const rules = Array.from(
    makefile.matchAll(/^(\w[\w ./-]*):(?!=)(.*)((?:\r?\n\t.*)*)/gm),
    ([, names = '', needs = '', recipe = '']) => ({
      names: names.trim().split(/ +/),
      needs: needs.trim(),
      recipe: recipe
        .replaceAll(/^\t[@+-]*/gm, '')
        .replaceAll(/\$\((MAKE|PYTHON|NODE)\)/g, (_all, name: string) => name.toLowerCase()),
    }),
  )
  const named = words.filter((word) => !word.startsWith('-'))
  const wanted = named.length > 0 ? named : (rules[0]?.names ?? [])
  const called = rules.filter(({ names }) => names.some((name) => wanted.includes(name)))
  return {
    commands: called.flatMap(({ needs, recipe }) => (needs ? [`make ${needs}`, recipe] : recipe)),
    targets: called.flatMap(({ names }) => names),
  }
}

async function readManifest(read: Read): Promise<z.infer<typeof manifest>> {
  const text = await read('package.json')
  try {
    return manifest.parse(JSON.parse(text?.trim() ?? '{}'))
  } catch {
    return { scripts: {} }
  }
}
