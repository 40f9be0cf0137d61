import { isStorageFull, STORE_RETRY_MS } from '../contract/errors.ts'
import { createActionPath } from './act.ts'
import { agentHandlers } from './actions/agents.ts'
import { dispatchHandlers } from './actions/dispatches.ts'
import { fileHandlers } from './actions/files.ts'
import { groupHandlers } from './actions/groups.ts'
import { homeHandlers } from './actions/home.ts'
import { knowledgeHandlers } from './actions/knowledge.ts'
import { landingHandlers } from './actions/landing.ts'
import { oversightHandlers } from './actions/oversight.ts'
import { progressHandlers } from './actions/progress.ts'
import { projectHandlers } from './actions/project.ts'
import { undoHandlers } from './actions/undo.ts'
import { queueHandlers } from './actions/work-controls.ts'
import { alone } from './base/alone.ts'
import type { Ports } from './base/context.ts'
import { chatHandlers } from './chats/handlers.ts'
import { interruptDelegations } from './delegation/delegate.ts'
import { memberHandlers } from './discussion/handlers.ts'
import { discussionRuns } from './discussion/runs.ts'
import { stopTurns } from './dispatch/cancel.ts'
import { INTERRUPTED } from './dispatch/drive.ts'
import { LiveBoard } from './dispatch/live.ts'
import { Outages } from './dispatch/outages.ts'
import { holdQueue, recoverDispatches } from './dispatch/recover.ts'
import { startDispatch } from './dispatch/runner.ts'
import { Scheduler } from './dispatch/scheduler.ts'
import { openDispatches } from './dispatch/store.ts'
import type { Handlers, Team } from './dispatch/team.ts'
import { resumeImports } from './files/libraries.ts'
import { createHooks } from './hooks.ts'
import { startCourier } from './notifiers/courier.ts'
import { notifierHandlers } from './notifiers/handlers.ts'
import { routineHandlers } from './routines/handlers.ts'
import { startRoutines } from './routines/run.ts'
import { carryOverSettings } from './sessions/upgrade.ts'
import { dropUnusedCarried } from './work/copies.ts'
import { workHandlers } from './work/handlers.ts'
import { workJobs } from './work/jobs.ts'
import { advanceQueues, watchQueues } from './work/queue.ts'
import { workRuns } from './work/runs.ts'
import { changeGroup } from './work/shell.ts'

const ACTIVITY_DELAY_MS = 100

const handlers: Handlers = {
  ...agentHandlers,
  ...chatHandlers,
  ...groupHandlers,
  ...memberHandlers,
  ...dispatchHandlers,
  ...undoHandlers,
  ...progressHandlers,
  ...workHandlers,
  ...landingHandlers,
  ...fileHandlers,
  ...projectHandlers,
  ...homeHandlers,
  ...queueHandlers,
  ...knowledgeHandlers,
  ...routineHandlers,
  ...notifierHandlers,
  ...oversightHandlers,
}

export interface RunningTeam {
  team: Team
  /** Interrupts every run and waits until its end is stored. The ports are the caller's to close. */
  stop(): Promise<void>
}

export function startTeam(ports: Ports): RunningTeam {
  const closing = new AbortController()
  const pending = new Set<Promise<unknown>>()
  let activityDue = false
  // The scheduler, the board and the action path each need the team that they are part of.
  const team = {
    ...ports,
    kinds: { ...discussionRuns, ...workRuns, ...workJobs },
    turns: new Map(),
    runs: new Map(),
    prompts: new Map(),
    callsInFlight: new Set(),
    briefed: new Map(),
    warmSessions: new Set(),
    closing: closing.signal,
    background(work: Promise<unknown>): void {
      const tracked = work.catch(ports.report).finally(() => pending.delete(tracked))
      pending.add(tracked)
    },
    announceActivity(): void {
      if (activityDue) return
      activityDue = true
      ports.clock.after(ACTIVITY_DELAY_MS, () => {
        activityDue = false
        if (!closing.signal.aborted) ports.db.changed('activity')
      })
    },
  } as Team
  team.live = new LiveBoard(team)
  team.outages = new Outages(team)
  team.scheduler = new Scheduler(team, (dispatch, claim) => startDispatch(team, dispatch, claim))
  const upgraded = untilThereIsRoom(team, () => carryOverSettings(team))
  team.host.connect(createHooks(team, upgraded))
  const ready = untilThereIsRoom(team, () => upgraded().then(() => recover(team)))
  team.act = createActionPath(team, handlers, ready)
  team.background(ready())

  return {
    team,
    async stop() {
      closing.abort()
      await stopTurns(team, () => true, INTERRUPTED)
      while (pending.size > 0) await Promise.all(pending)
    },
  }
}

/** Settles what the last process left open. Until the scheduler starts, all of it is safe to do again. */
async function recover(team: Team): Promise<void> {
  await team.backups.finishRestore()
  interruptDelegations(team)
  await recoverDispatches(team)
  if (!team.errand) takeUpTheRest(team)
  watchQueues(team)
  team.scheduler.start()
  dropUnusedCarried(team)
  startCourier(team)
}

/** A host on an errand leaves all this to the next one. */
function takeUpTheRest(team: Team): void {
  team.db.transact(() => {
    advanceQueues(team)
    for (const groupId of new Set(openDispatches(team).map((dispatch) => dispatch.groupId)))
      alone(team, () => changeGroup(team, groupId, { type: 'restarted' }))
    // A work whose captain has just lost its free turn may be parked by that.
    advanceQueues(team)
    holdQueue(team)
  })
  startRoutines(team)
  resumeImports(team)
}

/** Does `work` once. If the disk is full, it is tried again a while later, or when it is next asked for. */
function untilThereIsRoom(team: Team, work: () => Promise<void>): () => Promise<void> {
  let attempt: Promise<void> | undefined
  let cancelRetry: (() => void) | undefined
  const ensure = (): Promise<void> =>
    (attempt ??= work().catch((error: unknown) => {
      if (!isStorageFull(error)) throw error
      attempt = undefined
      cancelRetry?.()
      cancelRetry = team.clock.after(STORE_RETRY_MS, () => team.closing.aborted || team.background(ensure()))
      throw error
    }))
  return ensure
}
