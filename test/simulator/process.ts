// The real rules and real SQLite in a process that can die at any commit or host call.
import { DatabaseSync } from 'node:sqlite'
import { configSchema } from '../../src/contract/config.ts'
import { Database } from '../../src/store/database.ts'
import { MIGRATIONS } from '../../src/store/schema.ts'
import { startTeam } from '../../src/team/start.ts'
import { Crash, SimulatedHost } from './host.ts'

export function newDisk() {
  const connection = new DatabaseSync(':memory:')
  connection.exec(MIGRATIONS.join(';'))
  return connection
}

/** Empties a disk, so that its compiled statements serve another run. */
export function wipe(connection) {
  const tables = connection.prepare("SELECT name FROM pragma_table_list WHERE strict OR name = 'sqlite_sequence'").all()
  connection.exec(`BEGIN; PRAGMA defer_foreign_keys = ON; ${tables.map(({ name }) => `DELETE FROM "${name}";`).join('')}
    INSERT INTO messages_text (messages_text) VALUES ('delete-all'); COMMIT`)
  return connection
}

const statementsOf = new WeakMap()

class MortalDatabase extends Database {
  host

  all(sql, ...parameters) {
    if (this.host.dead) throw new Crash()
    return super.all(sql, ...parameters)
  }

  run(sql, ...parameters) {
    if (this.host.dead) throw new Crash()
    if (sql === 'COMMIT') this.host.point()
    super.run(sql, ...parameters)
    if (sql === 'COMMIT') this.host.point()
  }
}

export function startProcess(world, connection, { config, ...ports }) {
  const host = new SimulatedHost(world)
  if (!statementsOf.has(connection)) statementsOf.set(connection, new Map())
  const db = Object.assign(new MortalDatabase(connection), { host, statements: statementsOf.get(connection) })
  const alive = (port) =>
    Object.fromEntries(Object.entries(port).map(([name, method]) => [name, (...args) => method(host, ...args)]))
  const { team } = startTeam({
    ...ports,
    db,
    host,
    config: configSchema.parse(config),
    clock: {
      now: ports.clock.now,
      after: (ms, run) => (host.dead ? () => {} : ports.clock.after(ms, () => host.dead || run())),
    },
    snapshots: alive(ports.snapshots),
    fileSets: alive(ports.fileSets),
    commits: alive(ports.commits),
    worktrees: alive(ports.worktrees),
    copies: alive(ports.copies),
    backups: { finishRestore: async () => {} },
    report: (error) => host.fault(error),
  })
  return {
    team,
    host,
    kill(keep = () => 0) {
      host.die(keep)
      if (connection.isTransaction) connection.exec('ROLLBACK')
    },
  }
}
