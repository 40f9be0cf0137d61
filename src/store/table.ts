import type { SQLInputValue } from 'node:sqlite'
import { CohortError } from '../contract/errors.ts'
import type { Topic } from '../contract/events.ts'
import { noLongerExists } from '../contract/labels.ts'
import type { Database } from './database.ts'

interface Stored {
  db: Database
}

interface Shape<Row> {
  name: string
  /** What a row is called in an error. */
  noun: string
  /** Every write announces this topic, for the row's group and work if it has them. */
  topic?: Topic
  /** The column that holds the work's id, if that isn't `workId`. */
  work?: keyof Row & string
  /** Its rows are looked up at every event, so `find` gives them `kept`. Only this class may write such a table. */
  hot?: true
  json?: (keyof Row & string)[]
  flags?: (keyof Row & string)[]
}

type RawRow = Record<string, unknown>

const KEPT_ROWS_MAX = 2000

/** Typed rows of one table. Clauses are SQL written in the source; values only ever travel as parameters. */
export class Table<Row extends { id: string | number }> {
  private readonly shape: Shape<Row>

  constructor(shape: Shape<Row>) {
    this.shape = shape
  }

  where({ db }: Stored, clause: string, ...parameters: SQLInputValue[]): Row[] {
    return db
      .all<RawRow>(`SELECT * FROM ${this.shape.name} WHERE ${clause}`, ...parameters)
      .map((row) => this.decode(row))
  }

  /** As `where`, for a long list that is read at every event. Its rows are `kept`. */
  often(stored: Stored, clause: string, ...parameters: SQLInputValue[]): Row[] {
    const ids = stored.db.all<Pick<Row, 'id'>>(`SELECT id FROM ${this.shape.name} WHERE ${clause}`, ...parameters)
    return ids.map(({ id }) => this.kept(stored, id))
  }

  /** As `get`, but decoded once until it is next written, so callers must not change it. */
  kept(stored: Stored, id: Row['id']): Row {
    return this.findKept(stored, id) ?? this.get(stored, id)
  }

  first(stored: Stored, clause: string, ...parameters: SQLInputValue[]): Row | undefined {
    return this.where(stored, `${clause} LIMIT 1`, ...parameters)[0]
  }

  find(stored: Stored, id: Row['id'] | null): Row | undefined {
    if (id === null) return undefined
    return this.shape.hot
      ? this.findKept(stored, id)
      : stored.db.once(this, id, () => this.where(stored, 'id = ?', id)[0])
  }

  get(stored: Stored, id: Row['id'] | null): Row {
    const row = this.find(stored, id)
    if (row) return row
    const { noun } = this.shape
    const { en, zh } = noLongerExists(noun)
    throw new CohortError('not-found', `There is no ${noun} with the id "${id}".`, zh, en)
  }

  /** A numeric id may be left out, for SQLite to choose. */
  insert(stored: Stored, row: Row['id'] extends number ? Omit<Row, 'id'> & { id?: number } : Row): Row {
    const entries = this.encode(row)
    const columns = entries.map(([column]) => `"${column}"`).join()
    const sql = `INSERT INTO ${this.shape.name} (${columns}) VALUES (${entries.map(() => '?').join()})`
    return this.write(
      stored,
      sql,
      entries.map(([, value]) => value),
    )[0] as Row
  }

  /** Inserts the row, or replaces the one with its id. */
  save(stored: Stored, row: Row): Row {
    return this.find(stored, row.id) ? this.update(stored, row.id, row) : this.insert(stored, row as never)
  }

  /** Fields that are undefined keep their value. */
  update(stored: Stored, id: Row['id'], patch: Partial<Row>): Row {
    const entries = this.encode(patch)
    if (entries.length === 0) return this.get(stored, id)
    const sql = `UPDATE ${this.shape.name} SET ${entries.map(([column]) => `"${column}" = ?`).join()} WHERE id = ?`
    return this.write(stored, sql, [...entries.map(([, value]) => value), id])[0] ?? this.get(stored, id)
  }

  remove(stored: Stored, clause: string, ...parameters: SQLInputValue[]): Row[] {
    return this.write(stored, `DELETE FROM ${this.shape.name} WHERE ${clause}`, parameters)
  }

  private findKept(stored: Stored, id: Row['id']): Row | undefined {
    const { keptRows } = stored.db
    const kept = (keptRows.get(this) ?? new Map()) as Map<Row['id'], Row>
    if (kept.has(id)) return kept.get(id)
    if (kept.size > KEPT_ROWS_MAX) kept.clear()
    const [row] = this.where(stored, 'id = ?', id)
    if (row) keptRows.set(this, kept.set(id, Object.freeze(row)))
    return row
  }

  private write({ db }: Stored, sql: string, parameters: SQLInputValue[]): Row[] {
    return db.transact(() => {
      const rows = db.all<RawRow>(`${sql} RETURNING *`, ...parameters)
      for (const { id } of rows) db.keptRows.get(this)?.delete(id)
      const { topic, work = 'workId' } = this.shape
      if (topic) for (const row of rows) db.changed(topic, row.groupId as string | null, row[work] as string | null)
      return rows.map((row) => this.decode(row))
    })
  }

  private encode(row: object): [string, SQLInputValue][] {
    return Object.entries(row as RawRow).flatMap(([column, value]): [string, SQLInputValue][] => {
      if (value === undefined) return []
      if (typeof value === 'boolean') return [[column, Number(value)]]
      return [[column, typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as SQLInputValue)]]
    })
  }

  private decode(stored: RawRow): Row {
    const row = { ...stored }
    for (const column of this.shape.json ?? [])
      if (typeof row[column] === 'string') row[column] = JSON.parse(row[column])
    for (const column of this.shape.flags ?? []) row[column] = row[column] === 1
    return row as Row
  }
}
