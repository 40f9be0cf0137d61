import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite'

type RawRow = Record<string, unknown>

/** SQL that is compiled once. A `?` in it is always a parameter. */
export class Statement {
  private readonly compiled: StatementSync
  private readonly columns: string[]
  private readonly blank: RawRow

  constructor(connection: DatabaseSync, sql: string) {
    // SQLite compiles again at every call if a bare parameter might decide for a partial index, or sets a limit.
    this.compiled = connection.prepare(sql.replaceAll('?', '+?'))
    // Node's own row objects are dictionaries, which take several times as long to build and to copy.
    this.compiled.setReturnArrays(true)
    this.columns = this.compiled.columns().map(({ name }) => name)
    this.blank = Object.fromEntries(this.columns.map((name) => [name, null]))
  }

  all(parameters: SQLInputValue[]): RawRow[] {
    return this.compiled.all(...parameters).map((values) => {
      const row = { ...this.blank }
      this.columns.forEach((name, index) => (row[name] = values[index]))
      return row
    })
  }

  run(parameters: SQLInputValue[]): void {
    this.compiled.run(...parameters)
  }
}
