import type { DatabaseSync, SQLInputValue } from 'node:sqlite'
import { isStorageFull } from '../contract/errors.ts'
import type { Change, Topic } from '../contract/events.ts'
import { Statement } from './statement.ts'

export interface Commit {
  cursor: number
  changes: Change[]
}

/** How many commits a disconnected client may miss before it has to read everything again. */
const EVENTS_KEPT = 4096
const KEPT_ROWS_MAX = 2000
const KEPT_ROWS_AT_REST = 100

/** One connection, with transactions that store what they changed and tell listeners afterwards. */
export class Database {
  readonly connection: DatabaseSync
  private readonly keptRows = new Map<object, Map<unknown, unknown>>()
  private seen: Map<object, Map<unknown, unknown>> | null = null
  private readonly statements = new Map<string, Statement>()
  private readonly deferred: (() => void)[] = []
  private readonly listeners = new Set<(commit: Commit) => void>()
  private manner = 'synced'
  private open: { changes: Map<string, Change>; afterwards: (() => void)[] } | null = null

  constructor(connection: DatabaseSync) {
    this.connection = connection
  }

  all<Row>(sql: string, ...parameters: SQLInputValue[]): Row[] {
    return this.statement(sql).all(parameters) as Row[]
  }

  get<Row>(sql: string, ...parameters: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...parameters)[0]
  }

  run(sql: string, ...parameters: SQLInputValue[]): void {
    this.statement(sql).run(parameters)
  }

  /** Runs a synchronous `body` that asks the same of many records. Within it, `once` remembers. */
  look<Value>(body: () => Value): Value {
    const outer = this.seen
    this.seen ??= new Map()
    try {
      return body()
    } finally {
      this.seen = outer
    }
  }

  /** What `read` gives for `key`. Within a `look` it is read once, until something is written. */
  once<Value>(owner: object, key: unknown, read: () => Value): Value {
    if (!this.seen) return read()
    const values = this.seen.get(owner) ?? new Map<unknown, unknown>()
    if (!values.has(key)) this.seen.set(owner, values.set(key, read()))
    return values.get(key) as Value
  }

  /** Runs `body` atomically. Inside another transaction it is part of that one. */
  transact<Value>(body: () => Value): Value {
    if (this.open) return body()
    this.flush()
    return this.commit(body)
  }

  /**
   * As `transact`, but doesn't wait for the disk. It outlasts a crash, and a power cut once any later change has been
   * synced. For counts and announcements, which acknowledge nothing.
   */
  transactUnsynced(body: () => void): void {
    if (this.open) return body()
    this.flush()
    this.commit(body, 'unsynced')
  }

  /** Inside a transaction, a `body` that throws takes back its own changes and leaves the rest. */
  revocably<Value>(body: () => Value): Value {
    const { open } = this
    if (!open) return body()
    const kept = open.afterwards.length
    this.run('SAVEPOINT part')
    try {
      const value = body()
      this.run('RELEASE part')
      return value
    } catch (error) {
      open.afterwards.length = kept
      this.keptRows.clear()
      if (this.connection.isTransaction) for (const sql of ['ROLLBACK TO part', 'RELEASE part']) this.run(sql)
      throw error
    }
  }

  /** The decoded rows that a table keeps. None outlives a rollback. */
  keptBy<Value>(owner: object): Map<unknown, Value> {
    let kept = this.keptRows.get(owner)
    if (!kept || kept.size > KEPT_ROWS_MAX) this.keptRows.set(owner, (kept = new Map()))
    return kept as Map<unknown, Value>
  }

  /** For a quiet moment: the rows of finished runs and works would otherwise stay until their table's limit. */
  dropKeptRows(): void {
    for (const kept of this.keptRows.values()) if (kept.size > KEPT_ROWS_AT_REST) kept.clear()
  }

  /** Keeps a change that the disk has no room for. It is committed before any later one. */
  defer(body: () => void): void {
    this.deferred.push(body)
  }

  flush(): void {
    for (let body; (body = this.deferred.shift());) {
      try {
        this.commit(body)
      } catch (error) {
        if (isStorageFull(error)) this.deferred.unshift(body)
        throw error
      }
    }
  }

  private commit<Value>(body: () => Value, manner: 'synced' | 'unsynced' = 'synced'): Value {
    if (manner !== this.manner) this.connection.exec(`PRAGMA synchronous = ${manner === 'synced' ? 'FULL' : 'NORMAL'}`)
    this.manner = manner
    this.run('BEGIN IMMEDIATE')
    const open = (this.open = { changes: new Map<string, Change>(), afterwards: [] as (() => void)[] })
    let value: Value
    let commit: Commit | null
    try {
      value = body()
      commit = this.record([...open.changes.values()])
      this.run('COMMIT')
    } catch (error) {
      this.keptRows.clear()
      if (this.connection.isTransaction) this.run('ROLLBACK')
      throw error
    } finally {
      this.open = null
    }
    for (const effect of open.afterwards) effect()
    if (commit) for (const listener of this.listeners) listener(commit)
    return value
  }

  /** Notes that views of `topic` are out of date. */
  changed(topic: Topic, groupId: string | null = null, workId: string | null = null): void {
    const change = { topic, groupId, ...(workId !== null && { workId }) }
    this.transactUnsynced(() => this.open?.changes.set(`${topic} ${groupId} ${workId}`, change))
  }

  /** Runs `effect` once the present transaction has committed, and never if it rolls back. */
  afterCommit(effect: () => void): void {
    this.transact(() => this.open?.afterwards.push(effect))
  }

  onCommit(listener: (commit: Commit) => void): () => void {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  get cursor(): number {
    return this.get<{ id: number | null }>('SELECT max(id) AS id FROM events')?.id ?? 0
  }

  /** What changed after `cursor`, or null if that is no longer known. */
  changesSince(cursor: number): Change[] | null {
    const rows = this.all<{ changes: string }>('SELECT changes FROM events WHERE id > ?', cursor)
    return rows.length === this.cursor - cursor ? rows.flatMap((row) => JSON.parse(row.changes) as Change[]) : null
  }

  close(): void {
    this.listeners.clear()
    this.connection.close()
  }

  private record(changes: Change[]): Commit | null {
    if (changes.length === 0) return null
    const cursor = this.cursor + 1
    this.run('INSERT INTO events VALUES (?, ?)', cursor, JSON.stringify(changes))
    if (cursor % 256 === 0) this.run('DELETE FROM events WHERE id <= ?', cursor - EVENTS_KEPT)
    return { cursor, changes }
  }

  private statement(sql: string): Statement {
    if (this.seen && !sql.startsWith('SELECT')) this.seen.clear()
    let statement = this.statements.get(sql)
    if (!statement) this.statements.set(sql, (statement = new Statement(this.connection, sql)))
    return statement
  }
}
