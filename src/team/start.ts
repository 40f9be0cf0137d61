import { receipts } from '../store/receipts.ts'
import { createActionPath } from './act.ts'
import { agentHandlers } from './agents/handlers.ts'
import { chatHandlers } from './chats/handlers.ts'
import { interruptDelegations } from './delegation/delegate.ts'
import { stopTurns } from './dispatch/cancel.ts'
import { INTERRUPTED } from './dispatch/drive.ts'
import { dispatchHandlers } from './dispatch/handlers.ts'
import { LiveBoard } from './dispatch/live.ts'
import { recoverDispatches } from './dispatch/recover.ts'
import { startDispatch } from './dispatch/runner.ts'
import { Scheduler } from './dispatch/scheduler.ts'
import { groupHandlers } from './groups/handlers.ts'
import { knowledgeHandlers } from './knowledge/handlers.ts'
import { resumeImports } from './knowledge/libraries.ts'
import { oversightHandlers } from './oversight.ts'
import { progressHandlers } from './progress/handlers.ts'
import { routineHandlers } from './routines/handlers.ts'
import { startRoutines } from './routines/run.ts'
import { createHooks } from './sessions/hooks.ts'
import { carryOverSettings } from './sessions/upgrade.ts'
import type { Handlers, Ports, Team } from './team.ts'
import { undoHandlers } from './undo/handlers.ts'
import { workHandlers } from './work/handlers.ts'

const ACTIVITY_DELAY_MS = 100

const handlers: Handlers = {
  ...agentHandlers,
  ...chatHandlers,
  ...groupHandlers,
  ...dispatchHandlers,
  ...undoHandlers,
  ...progressHandlers,
  ...workHandlers,
  ...knowledgeHandlers,
  ...routineHandlers,
  ...oversightHandlers,
}

export interface RunningTeam {
  team: Team
  /** Resolves once what the last process left open is settled. Actions wait for it by themselves. */
  ready: Promise<void>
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
    turns: new Map(),
    runs: new Map(),
    prompts: new Map(),
    callsInFlight: new Set(),
    briefed: new Map(),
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
  team.scheduler = new Scheduler(team, (dispatch, claim) => startDispatch(team, dispatch, claim))
  const upgraded = carryOverSettings(team)
  team.host.connect(createHooks(team, upgraded))
  const ready = upgraded.then(() => recover(team))
  team.act = createActionPath(team, handlers, ready)
  team.background(ready)

  return {
    team,
    ready,
    async stop() {
      closing.abort()
      await stopTurns(team, () => true, INTERRUPTED)
      while (pending.size > 0) await Promise.all(pending)
    },
  }
}

async function recover(team: Team): Promise<void> {
  await team.backups.finishRestore()
  // Every effect either follows from the stored state or is made good on next use, so the committed answer stands.
  for (const { id } of receipts.where(team, 'pending')) receipts.update(team, id, { pending: false })
  interruptDelegations(team)
  await recoverDispatches(team)
  team.scheduler.start()
  resumeImports(team)
  startRoutines(team)
}
