// Puts the team together from the real ports.
import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { createBackup } from './backup/create.ts'
import type { SessionLogs } from './backup/port.ts'
import { finishRestore } from './backup/restore.ts'
import type { Config } from './contract/config.ts'
import type { Host } from './host/port.ts'
import { createKnowledgeThread } from './knowledge/thread.ts'
import type { Database } from './store/database.ts'
import { lockDataRoot, openDatabase } from './store/open.ts'
import type { Clock, Ports } from './team/base/context.ts'
import type { Team } from './team/dispatch/team.ts'
import { startTeam } from './team/start.ts'
import { createCommits } from './workspace/commits/index.ts'
import { createFileSets } from './workspace/file-sets/index.ts'
import { createCopies } from './workspace/copies.ts'
import { windowsFolderAccess } from './workspace/folder-access.ts'
import { createSnapshots } from './workspace/snapshots/index.ts'
import { createWorktrees } from './workspace/worktrees.ts'

/** Throws, having changed nothing, if the data can't be used. */
export function boot(
  config: Config,
  host: Host,
  logs: SessionLogs,
  report: (error: unknown) => void,
  errand: Ports['errand'],
): { team: Team; stop(): Promise<void> } {
  const { dataRoot } = config
  const unlock = lockDataRoot(dataRoot)
  let db: Database
  try {
    db = openDatabase(dataRoot)
  } catch (error) {
    unlock()
    throw error
  }
  const knowledge = createKnowledgeThread(new URL('knowledge-worker.js', import.meta.url), join(dataRoot, 'knowledge'))
  const snapshots = createSnapshots(dataRoot, new URL('snapshot-worker.js', import.meta.url), report)
  const { team, stop } = startTeam({
    db,
    config,
    host,
    knowledge,
    report,
    errand,
    clock: systemClock(report),
    snapshots,
    commits: createCommits(),
    fileSets: createFileSets(dataRoot),
    worktrees: createWorktrees(),
    copies: createCopies(dataRoot, report),
    backups: {
      create: (destination) => createBackup(db, dataRoot, logs, destination),
      finishRestore: () => finishRestore(dataRoot, logs),
    },
    folderAccess: windowsFolderAccess,
    newId: (prefix) => `${prefix}-${randomBytes(6).toString('hex')}`,
  })
  return {
    team,
    async stop() {
      await Promise.all([stop(), knowledge.close()])
      await snapshots.close()
      db.close()
      unlock()
    },
  }
}

/** An exception in a timer would end DSH. */
function systemClock(report: (error: unknown) => void): Clock {
  return {
    now: Date.now,
    after(ms, run) {
      const timer = setTimeout(() => void Promise.resolve().then(run).catch(report), ms).unref()
      return () => clearTimeout(timer)
    },
  }
}
