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

/** Typed rows of one table. Clauses are SQL written in the source; values only ever travel as parameters. */
export class Table<Row extends { id: string | number }> {
  private readonly shape: Shape<Row>
  /** Stands for the lists of `often` among the kept rows. */
  private readonly lists = {}

  constructor(shape: Shape<Row>) {
    this.shape = shape
  }

  where({ db }: Stored, clause: string, ...parameters: SQLInputValue[]): Row[] {
    return db
      .all<RawRow>(`SELECT * FROM ${this.shape.name} WHERE ${clause}`, ...parameters)
      .map((row) => this.decode(row))
  }

  /** As `where`, for a list that is read at every event. It is `kept` until this table is written, and may name no other. */
  often(stored: Stored, clause: string, ...parameters: SQLInputValue[]): Row[] {
    const { db } = stored
    const lists = db.keptBy<Row[]>(this.lists)
    const key = clause + JSON.stringify(parameters)
    const list =
      lists.get(key) ??
      db
        .all<Pick<Row, 'id'>>(`SELECT id FROM ${this.shape.name} WHERE ${clause}`, ...parameters)
        .map(({ id }) => this.kept(stored, id))
    lists.set(key, list)
    return [...list]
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
    const { db } = stored
    return db.transact(() => {
      // Reading the row back costs half as much as `RETURNING`, and a hot one is then kept.
      db.run(sql, ...entries.map(([, value]) => value), id)
      this.forget(db, id)
      return this.announce(db, this.get(stored, id))
    })
  }

  remove(stored: Stored, clause: string, ...parameters: SQLInputValue[]): Row[] {
    return this.write(stored, `DELETE FROM ${this.shape.name} WHERE ${clause}`, parameters)
  }

  private findKept(stored: Stored, id: Row['id']): Row | undefined {
    const kept = stored.db.keptBy<Row>(this)
    if (kept.has(id)) return kept.get(id)
    const [row] = this.where(stored, 'id = ?', id)
    if (row) kept.set(id, Object.freeze(row))
    return row
  }

  private write({ db }: Stored, sql: string, parameters: SQLInputValue[]): Row[] {
    return db.transact(() =>
      db.all<RawRow>(`${sql} RETURNING *`, ...parameters).map((row) => {
        this.forget(db, row.id)
        return this.announce(db, this.decode(row))
      }),
    )
  }

  private forget(db: Database, id: unknown): void {
    db.keptBy(this).delete(id)
    db.keptBy(this.lists).clear()
  }

  private announce(db: Database, row: Row): Row {
    const { topic, work = 'workId' } = this.shape
    const { groupId, [work]: workId } = row as RawRow
    if (topic) db.changed(topic, groupId as string | null, workId as string | null)
    return row
  }

  private encode(row: object): [string, SQLInputValue][] {
    return Object.entries(row as RawRow).flatMap(([column, value]): [string, SQLInputValue][] => {
      if (value === undefined) return []
      if (typeof value === 'boolean') return [[column, Number(value)]]
      return [[column, typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as SQLInputValue)]]
    })
  }

  private decode(row: RawRow): Row {
    for (const column of this.shape.json ?? [])
      if (typeof row[column] === 'string') row[column] = JSON.parse(row[column])
    for (const column of this.shape.flags ?? []) row[column] = row[column] === 1
    return row as Row
  }
}
