import type { Backups } from '../../backup/port.ts'
import type { Config } from '../../contract/config.ts'
import type { Host } from '../../host/port.ts'
import type { KnowledgeIndex } from '../../knowledge/protocol.ts'
import type { Database } from '../../store/database.ts'
import type { Copies } from '../../workspace/copies-port.ts'
import type { Commits } from '../../workspace/commits/port.ts'
import type { FileSets } from '../../workspace/file-sets/port.ts'
import type { FolderAccess, Worktrees } from '../../workspace/ports.ts'
import type { Snapshots } from '../../workspace/snapshots/port.ts'

export interface Clock {
  now(): number
  /** Calls `run` once after `ms`, unless the returned function is called first. */
  after(ms: number, run: () => void): () => void
}

/** The world as the rules see it. */
export interface Ports {
  db: Database
  config: Config
  host: Host
  clock: Clock
  snapshots: Snapshots
  fileSets: FileSets
  commits: Commits
  worktrees: Worktrees
  copies: Copies
  backups: Backups
  folderAccess: FolderAccess
  knowledge: KnowledgeIndex
  /** On a host that was started for one command: the works that may run. All else stays as it is. */
  errand: Set<string> | null
  newId(prefix: string): string
  /** Reports a fault that no caller is waiting to hear about. */
  report(error: unknown): void
}

/** What every layer is given. Those below the dispatches know no more of the team than this. */
export interface Context extends Ports {
  /** Model calls that are counted but have not reported yet. */
  callsInFlight: Set<{ groupId: string; agentId: string; model: string }>
  closing: AbortSignal
  /** Tells browsers, a moment later, that something has started or stopped running. */
  announceActivity(): void
  /** Lets `work` run on; shutdown waits for it, and a failure is reported. */
  background(work: Promise<unknown>): void
}
