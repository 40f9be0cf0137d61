// A backup's paths are those of the machine that made it, which may have run another system.
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import type { Relocate } from './port.ts'

export type Move = [from: string, to: string]

/** Where the database holds a folder: in a column, or in fields of its JSON. A session's profile is history, and stays. */
const PLACES: { table: string; column: string; fields?: string[] }[] = [
  { table: 'agents', column: 'settings', fields: ['workspace', 'storage', 'skillFolders', 'knowledgeFolders'] },
  { table: 'groups', column: 'settings', fields: ['workspace'] },
  { table: 'works', column: 'repository' },
  { table: 'assignments', column: 'workspace' },
]

const FOLDERS_IN_USE = `
  SELECT DISTINCT atom FROM (
    SELECT settings FROM agents WHERE NOT deleted UNION ALL SELECT settings FROM groups WHERE NOT archived
  ), json_tree(settings)
  WHERE atom <> '' AND (fullkey IN ('$.workspace', '$.storage') OR path IN ('$.skillFolders', '$.knowledgeFolders'))`

export function relocator(moves: Move[]): Relocate {
  const longestFirst = moves
    .map(([from, to]) => ({ from: segmentsOf(from), to }))
    .toSorted((a, b) => b.from.length - a.from.length)
  return (path) => {
    const segments = segmentsOf(path)
    const move = longestFirst.find(({ from }) => from.every((segment, index) => segments[index] === segment))
    return move && path !== '' ? join(move.to, ...segments.slice(move.from.length)) : path
  }
}

/** Rewrites the database for its new `dataRoot`. Gives every move that it made, and the folders that are in use. */
export function relocateDatabase(file: string, dataRoot: string, given: Move[]): { moves: Move[]; folders: string[] } {
  using db = new DatabaseSync(file)
  const moves = [...formerDataRoots(db).map((root): Move => [root, dataRoot]), ...given]
  const relocate = relocator(moves)
  db.exec('BEGIN')
  for (const { table, column, fields } of PLACES) {
    db.function('relocated', (stored) => {
      if (!fields) return relocate(String(stored))
      const settings = JSON.parse(String(stored)) as Record<string, string | string[]>
      for (const field of fields) {
        const value = settings[field] ?? ''
        settings[field] = Array.isArray(value) ? value.map(relocate) : relocate(value)
      }
      return JSON.stringify(settings)
    })
    db.exec(`UPDATE ${table} SET ${column} = relocated(${column}) WHERE ${column} IS NOT NULL`)
  }
  db.exec('COMMIT')
  const folders = db.prepare(FOLDERS_IN_USE).all()
  return { moves, folders: folders.map(({ atom }) => String(atom)) }
}

/** An agent's own folders are `<dataRoot>/agents/<id>`, and a worktree is `<dataRoot>/worktrees/<id>`. */
function formerDataRoots(db: DatabaseSync): string[] {
  const own = db.prepare(`
    SELECT id, settings ->> 'storage' AS path FROM agents UNION SELECT id, settings ->> 'workspace' FROM agents
    UNION SELECT id, workspace FROM assignments`)
  const roots = own.all().flatMap(({ id, path }) => {
    const [, root, name] = /^(.*)[\\/](?:agents|worktrees)[\\/]([^\\/]+)(?:[\\/]workspace)?$/.exec(String(path)) ?? []
    return root !== undefined && name === id ? [root] : []
  })
  return [...new Set(roots)]
}

function segmentsOf(path: string): string[] {
  return path.split(/^(?:[a-z]:|\\\\)/i.test(path) ? /[\\/]/ : '/').filter(Boolean)
}
