import { readdirSync } from 'node:fs'
import { childOf, isFolder, onDisk, sameIdentity, sameStamp, stampAt, type Entry, type Stamp } from './entries.ts'

/** A folder's entries, in a form that is cheap to pass between threads. */
export interface Listing {
  /** Joined by `/`. */
  names: string
  stamps: Float64Array
}

const FIELDS = 6

/** Null if the folder can't be read. */
export function listFolder(workspace: string, folder: string): Listing | null {
  const found = namesIn(workspace, folder)
  if (!found) return null
  const names: string[] = []
  const stamps = new Float64Array(found.length * FIELDS)
  for (const name of found) {
    const stamp = stampAt(workspace, childOf(folder, name))
    if (!stamp) continue
    const { mode, size, mtimeMs, ctimeMs, ino, birthtimeMs } = stamp
    stamps.set([mode, size, mtimeMs, ctimeMs, ino, birthtimeMs], names.length * FIELDS)
    names.push(name)
  }
  return { names: names.join('/'), stamps }
}

export function namesIn(workspace: string, folder: string): string[] | null {
  try {
    return readdirSync(onDisk(workspace, folder), 'latin1')
  } catch {
    return null
  }
}

export function entriesOf({ names, stamps }: Listing): { name: string; stamp: Stamp }[] {
  return split(names).map((name, index) => ({ name, stamp: stampIn(stamps, index) }))
}

/** Whether a folder still has exactly these entries. What is inside its subfolders is no part of that. */
export function isUnchanged({ names, stamps }: Listing, known: Map<string, Entry>): boolean {
  const found = split(names)
  return (
    found.length === known.size &&
    found.every((name, index) => {
      const entry = known.get(name)
      const stamp = stampIn(stamps, index)
      return (
        entry &&
        (isFolder(entry)
          ? entry.mode === stamp.mode && sameIdentity(entry, stamp)
          : !entry.racy && sameStamp(entry, stamp))
      )
    })
  )
}

function split(names: string): string[] {
  return names ? names.split('/') : []
}

function stampIn(stamps: Float64Array, index: number): Stamp {
  const start = index * FIELDS
  return {
    mode: stamps[start] ?? 0,
    size: stamps[start + 1] ?? 0,
    mtimeMs: stamps[start + 2] ?? 0,
    ctimeMs: stamps[start + 3] ?? 0,
    ino: stamps[start + 4] ?? 0,
    birthtimeMs: stamps[start + 5] ?? 0,
  }
}
