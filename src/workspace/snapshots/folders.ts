import { readdirSync } from 'node:fs'
import { childOf, isFolder, onDisk, sameStamp, stampAt, type Entry, type Stamp } from './entries.ts'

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
  const at = (index: number, field: number): number => stamps[index * FIELDS + field] ?? 0
  return (names ? names.split('/') : []).map((name, index) => ({
    name,
    stamp: {
      mode: at(index, 0),
      size: at(index, 1),
      mtimeMs: at(index, 2),
      ctimeMs: at(index, 3),
      ino: at(index, 4),
      birthtimeMs: at(index, 5),
    },
  }))
}

/** Whether a folder still has exactly these entries. What is inside its subfolders is no part of that. */
export function isUnchanged(listing: Listing, known: Map<string, Entry>): boolean {
  const found = entriesOf(listing)
  return (
    found.length === known.size &&
    found.every(({ name, stamp }) => {
      const entry = known.get(name)
      return entry && (isFolder(entry) ? entry.mode === stamp.mode : !entry.racy && sameStamp(entry, stamp))
    })
  )
}
