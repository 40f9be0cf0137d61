// The carried files of one work, kept where no member can reach them.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { lstat, mkdir, readdir, readFile, readlink, realpath, rename } from 'node:fs/promises'
import { dirname, isAbsolute, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { isInside } from '../paths/confine.ts'
import { holdsPackages } from './generated.ts'
import { foldersAbove } from './repository.ts'
import { findCarried, manifestsIn } from './find-carried.ts'
import { copyWhole, removeWhole } from './whole-folders.ts'
import type { Carrying } from './copies-port.ts'

/** Written last, so it also says that the files are whole. */
const RECORD = 'carried.json'
/** Holds each carried path under its number. */
const FILES = 'files'
const SPARE = 'spare'

interface Carried {
  paths: string[]
  /** The manifests that the carried dependencies are for. Null if some couldn't be carried, or there were none. */
  manifests: Record<string, string> | null
}

export async function takeCarried(store: string, folder: string, carry: string[] | null): Promise<void> {
  if (existsSync(join(store, RECORD))) return
  await removeWhole(store)
  await mkdir(join(store, FILES), { recursive: true })
  const root = await realpath(folder)
  const found = await findCarried(root, carry)
  const paths: string[] = []
  for (const path of found.paths) {
    if (await linksBack(root, path)) continue
    // A link would lead a copy's writes to the original.
    await copyWhole(await realpath(join(root, path)), join(store, FILES, String(paths.length)))
    paths.push(path)
  }
  const isInstalled =
    !found.hasFixedDependencies &&
    paths.length === found.paths.length &&
    paths.some((path) => [path, ...foldersAbove(path)].some((each) => holdsPackages(join(root, each))))
  const carried: Carried = { paths, manifests: isInstalled ? await manifestsIn(root) : null }
  await writeFileAtomic(join(store, RECORD), JSON.stringify(carried))
}

export async function prepareSpare(store: string): Promise<void> {
  if (!existsSync(join(store, RECORD)) || existsSync(join(store, SPARE))) return
  if ((await readdir(join(store, FILES))).length === 0) return
  const partial = join(store, 'partial')
  await removeWhole(partial)
  await copyWhole(join(store, FILES), partial)
  await rename(partial, join(store, SPARE))
}

/** Gives the spare copy to one caller, under a name of its own. */
export async function claimSpare(store: string): Promise<string | null> {
  if (!existsSync(join(store, SPARE))) return null
  const claimed = join(store, randomUUID())
  await rename(join(store, SPARE), claimed)
  return claimed
}

export async function carryInto(
  store: string,
  spare: string | null,
  copy: string,
  signal: AbortSignal,
): Promise<Carrying> {
  const { paths, manifests } = JSON.parse(await readFile(join(store, RECORD), 'utf8')) as Carried
  const own = Object.entries(await manifestsIn(copy))
  for (const [index, path] of paths.entries()) {
    await makeRoomFor(copy, path)
    if (spare) await rename(join(spare, String(index)), join(copy, path))
    else await copyWhole(join(store, FILES, String(index)), join(copy, path), signal)
  }
  return { paths, isInstalled: manifests !== null && own.every(([path, digest]) => manifests[path] === digest) }
}

/** The copy's own files may be a member's, so none of them stands in for a carried one or leads it elsewhere. */
async function makeRoomFor(copy: string, path: string): Promise<void> {
  for (const step of [...foldersAbove(path), path]) {
    const found = await lstat(join(copy, step)).catch(() => null)
    if (found && (step === path || !found.isDirectory())) await removeWhole(join(copy, step))
  }
  await mkdir(dirname(join(copy, path)), { recursive: true })
}

/** Whether a link in it names the project by its full path, as on Windows. A copy would test the original through that. */
async function linksBack(root: string, path: string): Promise<boolean> {
  const entries = await readdir(join(root, path), { recursive: true, withFileTypes: true }).catch(() => [])
  for (const entry of entries.filter((each) => each.isSymbolicLink())) {
    const target = await readlink(join(entry.parentPath, entry.name))
    if (isAbsolute(target) && isInside(root, target)) return true
  }
  return false
}
