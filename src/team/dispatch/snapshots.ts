// Which of a workspace's changes are a run's: what its file tools write, and what happens while its commands run.
import { relative, resolve, sep } from 'node:path'
import { phraseOf, refused } from '../../contract/errors.ts'
import { isInside } from '../../paths/confine.ts'
import { realFolder } from '../../paths/folders.ts'
import { IGNORED_PREVIEW, previewOf } from '../../text/preview.ts'
import type { FileChange, Scope } from '../../workspace/snapshots/port.ts'
import { sessions, type Session } from '../sessions/store.ts'
import { changedRuns, seatOfSession } from './changed-runs.ts'
import { mayHaveEffects, type TurnRecord } from './record.ts'
import type { Team } from './team.ts'
import type { Turn } from './turn.ts'

const PATHS_NAMED = 5
/** To wait for a job is not to run a command, however long it takes. */
const JOB_TOOLS = new Set(['job_output', 'job_list', 'job_kill'])

export interface Changes {
  /** `tool` is null for what changed during a command. */
  files: (FileChange & { tool: string | null })[]
  /** Whether the workspace may differ now. Where snapshots failed, that is more than `files` shows. */
  wrote: boolean
}

interface Watch {
  scope: Scope
  end?: () => Promise<void>
}

/** The snapshots of one writer's turn. They hold back tool calls, never a request, and a failure costs only the undo. */
class RunSnapshots {
  readonly workspace: string
  private readonly team: Team
  private readonly turn: Turn
  private readonly since: number
  /** Those of calls that are under way. */
  private readonly watches = new Set<Watch>()
  private readonly sessionsWithJobs = new Set<string>()
  private prepared: Promise<void> | undefined
  private finished = false

  constructor(team: Team, turn: Turn, workspace: string) {
    this.team = team
    this.turn = turn
    this.since = team.clock.now()
    this.workspace = workspace
  }

  /** A failure is told by the first call that has to do without. */
  whileModelThinks(): void {
    this.team.background(this.prepare().catch(() => {}))
  }

  /** Credits the run with what `call` does: to these files or, with none named, anywhere in the workspace. */
  async during<Value>(sessionId: string, files: string[], call: () => Promise<Value>): Promise<Value> {
    if (this.finished) return call()
    this.record(sessionId)
    const watches: Watch[] = files.length > 0 ? files.map((file) => ({ scope: { file } })) : [{ scope: 'command' }]
    for (const watch of watches) {
      this.watches.add(watch)
      await this.start(watch)
    }
    try {
      return await call()
    } finally {
      if (files.length === 0) await this.watchJobs(sessionId)
      for (const watch of watches) {
        this.watches.delete(watch)
        await this.end(watch)
      }
    }
  }

  /** A call that waits for approval hasn't begun, so what happens meanwhile is the person's. */
  async whileAsking<Value>(ask: () => Promise<Value>): Promise<Value> {
    for (const watch of this.watches) await this.end(watch)
    try {
      return await ask()
    } finally {
      for (const watch of this.watches) await this.start(watch)
    }
  }

  finish(): Promise<Changes> {
    this.finished = true
    return changesOf(this.team, this.turn.id, this.turn.record)
  }

  private prepare(): Promise<void> {
    const { config, snapshots } = this.team
    return (this.prepared ??= config.workspaceSnapshots
      ? snapshots.prepare(this.workspace)
      : Promise.reject(refused('Snapshots are turned off (workspaceSnapshots).', '快照已关闭（workspaceSnapshots）。')))
  }

  private record(sessionId: string): void {
    const { team, workspace } = this
    const { id, groupId, agentId } = this.turn
    if (changedRuns.find(team, id)) return
    changedRuns.insert(team, {
      id,
      groupId,
      agentId,
      workspace,
      seat: seatOfSession(team, sessionId),
      state: 'running',
      fileCount: 0,
      paths: [],
      skipped: [],
      snapshotFailure: null,
      trees: null,
      untold: null,
      createdAt: team.clock.now(),
    })
  }

  private async start(watch: Watch): Promise<void> {
    const { team, turn, workspace } = this
    try {
      await this.prepare()
      if (!this.finished) watch.end ??= await team.snapshots.watch({ id: turn.id, workspace }, watch.scope)
    } catch (error) {
      noteFailure(team, turn.id, error)
    }
  }

  private async end(watch: Watch): Promise<void> {
    const { end } = watch
    watch.end = undefined
    if (!this.finished) await end?.().catch((error: unknown) => noteFailure(this.team, this.turn.id, error))
  }

  /** One watch serves all the jobs that the run has started in a session. One of an earlier turn is not the run's. */
  private async watchJobs(sessionId: string): Promise<void> {
    const ended = this.sessionsWithJobs.has(sessionId) ? null : this.team.host.whenJobsEnd(sessionId, this.since)
    if (!ended) return
    this.sessionsWithJobs.add(sessionId)
    const watch: Watch = { scope: 'jobs' }
    await this.start(watch)
    void ended.then(() => {
      this.sessionsWithJobs.delete(sessionId)
      this.team.background(this.end(watch))
    })
  }
}

const ownSnapshots = new WeakMap<Turn, RunSnapshots>()

/** Those of the session's present turn, if it is a writer's. A child that works in its caller's workspace shares the caller's. */
export function snapshotsOf(team: Team, { id, parentId, profile }: Session): RunSnapshots | null {
  const turn = team.turns.get(id)
  if (turn?.access !== 'writer') return null
  const known = ownSnapshots.get(turn)
  if (known) return known
  const workspace = realFolder(profile.cwd)
  const parent = sessions.find(team, parentId)
  const callers = parent && snapshotsOf(team, parent)
  if (callers && isInside(callers.workspace, workspace)) return callers
  const own = new RunSnapshots(team, turn, workspace)
  ownSnapshots.set(turn, own)
  return own
}

/** Undefined for a turn that has no snapshots of its own. */
export function finishSnapshots(turn: Turn): Promise<Changes> | undefined {
  return ownSnapshots.get(turn)?.finish()
}

export function watchTool<Value>(
  team: Team,
  sessionId: string,
  tool: string,
  call: () => Promise<Value>,
): Promise<Value> {
  const session = sessions.get(team, sessionId)
  const snapshots = mayHaveEffects(tool) && !JOB_TOOLS.has(tool) ? snapshotsOf(team, session) : null
  if (!snapshots) return call()
  const files = (team.turns.get(sessionId)?.record.effects ?? []).flatMap(({ name, outcome, file }) =>
    name === tool && outcome === 'running' && file !== null ? resolve(session.profile.cwd, file) : [],
  )
  return snapshots.during(sessionId, files, call)
}

/** Ends a run's snapshots, also after a crash, and gives its net changes. */
export async function changesOf(team: Team, runId: string, record?: TurnRecord): Promise<Changes> {
  const run = changedRuns.find(team, runId)
  if (!run) return { files: [], wrote: false }
  // Snapshots may have been turned off since a crash, and this run's watches must end all the same.
  const seen =
    team.config.workspaceSnapshots || !run.snapshotFailure
      ? await team.snapshots.finish(run).catch((error: unknown) => noteFailure(team, runId, error))
      : undefined
  const failed = changedRuns.get(team, runId).snapshotFailure !== null
  const written = writtenFiles(run.workspace, record)
  const files: Changes['files'] = (seen?.files ?? []).map((file) => ({
    ...file,
    tool: file.byCommand ? null : (written.get(file.path)?.tool ?? 'write'),
  }))
  // Where no snapshot looked, the tools' own account is all there is.
  for (const [path, { file, tool, before, after }] of written) {
    if ((!failed && isInside(run.workspace, file)) || files.some((known) => known.path === path)) continue
    const ignored = await team.snapshots.isIgnored(run.workspace, file)
    const preview = ignored
      ? IGNORED_PREVIEW
      : {
          ...previewOf(path, before.map((text) => text ?? '').join('\n…\n'), after.join('\n…\n')),
          ...(before.some((text) => text !== null) && { excerpt: true as const }),
        }
    files.push({ path, tool, byCommand: false, ignored, preview, change: before[0] === null ? 'added' : 'changed' })
  }
  try {
    if (!failed && !seen?.undoable && files.length === 0) changedRuns.remove(team, 'id = ?', runId)
    else {
      changedRuns.update(team, runId, {
        state: seen?.undoable ? 'available' : 'none',
        fileCount: files.length,
        paths: files.slice(0, PATHS_NAMED).map(({ path }) => path),
        skipped: seen?.skipped.slice(0, PATHS_NAMED),
      })
    }
  } catch (error) {
    // The run must still end, on a full disk too. The next start-up records this.
    team.report(error)
  }
  return { files, wrote: failed || files.length > 0 }
}

interface Written {
  file: string
  tool: string
  before: (string | null)[]
  after: string[]
}

/** By the path that is shown: relative inside the workspace, and absolute outside it. */
function writtenFiles(workspace: string, record: TurnRecord | undefined): Map<string, Written> {
  const written = new Map<string, Written>()
  for (const { name: tool, outcome, diffs } of record?.calls.values() ?? []) {
    for (const diff of outcome === 'ok' ? diffs : []) {
      const file = realFolder(resolve(workspace, diff.path))
      const path = isInside(workspace, file) ? relative(workspace, file).replaceAll(sep, '/') : file
      const { before = [], after = [] } = written.get(path) ?? {}
      written.set(path, { file, tool, before: [...before, diff.before], after: [...after, diff.after] })
    }
  }
  return written
}

function noteFailure(team: Team, runId: string, error: unknown): undefined {
  try {
    if (changedRuns.find(team, runId)?.snapshotFailure === null)
      changedRuns.update(team, runId, { snapshotFailure: phraseOf(error) })
  } catch (unstored) {
    team.report(unstored)
  }
}
