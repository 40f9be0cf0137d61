import type { SQLInputValue } from 'node:sqlite'
import { CohortError } from '../contract/errors.ts'
import type { Topic } from '../contract/events.ts'
import type { Database } from './database.ts'

interface Stored {
  db: Database
}

interface Shape<Row> {
  name: string
  /** What a row is called in an error. */
  noun: string
  /** Every write announces this topic, for the row's group if it has one. */
  topic?: Topic
  /** The scheduler reads it again and again, so its rows are cached and shared: never mutate one. */
  hot?: boolean
  json?: (keyof Row & string)[]
  flags?: (keyof Row & string)[]
}

type RawRow = Record<string, unknown>

/** Typed rows of one table. Clauses are SQL written in the source; values only ever travel as parameters. */
export class Table<Row extends { id: string | number }> {
  private readonly shape: Shape<Row>
  /** The name of the cache of its queries. That of its rows is the table's own. */
  private readonly answers: string

  constructor(shape: Shape<Row>) {
    this.shape = shape
    this.answers = `${shape.name} queries`
  }

  where({ db }: Stored, clause: string, ...parameters: SQLInputValue[]): Row[] {
    const { name, hot } = this.shape
    if (!hot) return this.select(db, clause, parameters)
    const answers = db.cache<Row[]>(this.answers)
    const key = parameters.length > 0 ? clause + JSON.stringify(parameters) : clause
    const rows =
      answers.get(key) ??
      db
        .all<Pick<Row, 'id'>>(`SELECT id FROM ${name} WHERE ${clause}`, ...parameters)
        .map(({ id }) => this.get({ db }, id))
    // A subquery can depend on another table.
    if (!clause.includes('SELECT')) answers.set(key, rows)
    return [...rows]
  }

  first(stored: Stored, clause: string, ...parameters: SQLInputValue[]): Row | undefined {
    return this.where(stored, `${clause} LIMIT 1`, ...parameters)[0]
  }

  find({ db }: Stored, id: Row['id'] | null): Row | undefined {
    if (id === null) return undefined
    const known = this.shape.hot ? db.cache<Row>(this.shape.name) : undefined
    const row = known?.get(id) ?? this.select(db, 'id = ?', [id])[0]
    if (row) known?.set(id, row)
    return row
  }

  get(stored: Stored, id: Row['id'] | null): Row {
    const row = this.find(stored, id)
    if (row) return row
    const { noun } = this.shape
    throw new CohortError(
      'not-found',
      `There is no ${noun} with the id "${id}".`,
      `找不到 ID 为“${id}”的记录（${noun}）。`,
    )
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

  private select(db: Database, clause: string, parameters: SQLInputValue[]): Row[] {
    return db
      .all<RawRow>(`SELECT * FROM ${this.shape.name} WHERE ${clause}`, ...parameters)
      .map((row) => this.decode(row))
  }

  private write({ db }: Stored, sql: string, parameters: SQLInputValue[]): Row[] {
    return db.transact(() => {
      const rows = db.all<RawRow>(`${sql} RETURNING *`, ...parameters).map((row) => this.decode(row))
      const { name, topic, hot } = this.shape
      db.cache(this.answers).clear()
      for (const row of rows) {
        if (hot) db.cache(name).set(row.id, sql.startsWith('DELETE') ? undefined : row)
        if (topic) db.changed(topic, 'groupId' in row && typeof row.groupId === 'string' ? row.groupId : null)
      }
      return rows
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
