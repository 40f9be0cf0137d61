import { lstat, realpath } from 'node:fs/promises'
import path from 'node:path'
import { CohortError } from '../contract/errors.ts'

/**
 * The real location of `relativePath` inside the existing folder `root`. The file need not exist yet. Either slash
 * separates folders. Absolute paths, `..`, and links or junctions that lead out of the root or nowhere are refused.
 */
export async function confine(root: string, relativePath: string): Promise<string> {
  const segments = relativePath.split(/[\\/]/)
  if (path.win32.parse(relativePath).root !== '' || segments.includes('..') || relativePath.includes('\0')) {
    throw leadsOutside(relativePath)
  }
  const realRoot = await realpath(root)
  let current = realRoot
  for (const segment of segments) {
    current = path.join(current, segment)
    const entry = await lstat(current).catch(() => undefined)
    if (!entry?.isSymbolicLink()) continue
    // A dangling link is refused too: writing through it would create its target.
    const target = await realpath(current).catch(() => undefined)
    if (target === undefined || !isInside(realRoot, target)) throw leadsOutside(relativePath)
    current = target
  }
  return current
}

/** Whether the absolute path `candidate` is `root` or lies under it. Links are not resolved. */
export function isInside(root: string, candidate: string): boolean {
  const relative = path.relative(root, candidate)
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative)
}

function leadsOutside(relativePath: string): CohortError {
  return new CohortError('forbidden', `"${relativePath}" leads outside the folder. Use a relative path inside it.`)
}
