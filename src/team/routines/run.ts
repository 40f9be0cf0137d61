import { phraseOf, STORE_RETRY_MS } from '../../contract/errors.ts'
import type { RoutineRun, RoutineSettings } from '../../contract/oversight.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { realFolder } from '../../paths/folders.ts'
import { Table } from '../../store/table.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { agentOf, enabledAgent } from '../agents/store.ts'
import { alone } from '../base/alone.ts'
import { notify } from '../base/notifications.ts'
import { createChat, openChat } from '../chats/open.ts'
import { sendMessage } from '../discussion/send.ts'
import { asRun, driveTurn, INTERRUPTED, outcomeOf, startTimeLimit } from '../dispatch/drive.ts'
import { GO_ON } from '../dispatch/retry.ts'
import { dispatches, isFollowedUp } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { Turn } from '../dispatch/turn.ts'
import { activeGroup } from '../groups/store.ts'
import { routineMessage } from '../prompts/identity.ts'
import { chats } from '../sessions/chats.ts'
import { enqueueWork } from '../work/enqueue.ts'
import { fateOf, fateOfWork } from '../work/fate.ts'
import { nextRuns } from './schedule.ts'
import { isStuck, type Followed } from './stuck.ts'

export const FAILURES_MAX = 3
/** A timer is set anew at least this often: timers overflow, and lose time while a laptop sleeps. */
const TIMER_MS_MAX = 600_000
const UNFINISHED = say('The previous run had not finished.', '上一次运行尚未结束。')
const STUCK = say(
  'The previous run is stuck, waiting for you, so this counts as a failure.',
  '上一次运行卡住了，正在等你处理，因此本次记为失败。',
)

export interface RoutineRow {
  id: string
  settings: RoutineSettings
  /** Null while it is off. */
  dueAt: number | null
  /** In a row. */
  failures: number
  chatId: string | null
}

export const routines = new Table<RoutineRow>({
  name: 'routines',
  noun: 'routine',
  topic: 'routines',
  json: ['settings'],
})
export type RunRow = Omit<RoutineRun, 'output'> & Followed & { chatId: string | null }
export const routineRuns = new Table<RunRow>({
  name: 'routineRuns',
  noun: 'routine run',
  topic: 'routines',
  json: ['reason'],
})

export function dueAtFor(team: Team, settings: RoutineSettings): number | null {
  const [next = null] = nextRuns(settings, team.clock.now(), 1)
  return settings.enabled ? next : null
}

export function runningOf(team: Team, routineId: string): RunRow | undefined {
  return routineRuns.first(team, "routineId = ? AND state = 'running'", routineId)
}

/** Keeps one timer, for the routine that is due first, and notices when a group has finished with a routine's message. */
export function startRoutines(team: Team): void {
  let cancel: (() => void) | undefined
  const arm = (): void => {
    cancel?.()
    const dueAt = routines.first(team, 'dueAt IS NOT NULL ORDER BY dueAt')?.dueAt
    if (!dueAt || team.closing.aborted) return
    cancel = team.clock.after(Math.min(Math.max(0, dueAt - team.clock.now()), TIMER_MS_MAX), fire)
  }
  const fire = (): void => {
    try {
      runDue(team)
      arm()
    } catch (error) {
      team.report(error)
      cancel?.()
      cancel = team.clock.after(STORE_RETRY_MS, fire)
    }
  }
  for (const { id } of routineRuns.where(
    team,
    "state = 'running' AND discussionId IS NULL AND requestId IS NULL AND workId IS NULL",
  ))
    finishRun(team, id, INTERRUPTED.reason)
  finishGroupRuns(team)
  team.db.onCommit(({ changes }) => {
    if (changes.some(({ topic }) => topic === 'routines')) arm()
    // A failure here must not look like one of the commit that has just succeeded.
    if (changes.some(({ topic }) => topic === 'dispatches' || topic === 'work'))
      team.background(Promise.resolve(team).then(finishGroupRuns))
  })
  team.closing.addEventListener('abort', () => cancel?.())
  arm()
}

/** However many times were missed, a routine runs once and is then due in the future. */
function runDue(team: Team): void {
  for (const { id, settings } of routines.where(team, 'dueAt <= ?', team.clock.now())) {
    team.db.transact(() => runRoutine(team, routines.update(team, id, { dueAt: dueAtFor(team, settings) })))
  }
}

/** The latest run in an agent's chat can be taken up there. One in a group is retried in that group. */
export function retryableRunId(team: Team, { id, settings, chatId }: RoutineRow): string | null {
  const latest = routineRuns.first(team, "routineId = ? AND state <> 'skipped' ORDER BY rowid DESC", id)
  const chat = chats.find(team, chatId)
  return latest?.state === 'failed' && chat?.agentId === settings.target.id && !chat.archived ? latest.id : null
}

export function runRoutine(team: Team, routine: RoutineRow, manner?: 'retry'): void {
  const run = {
    id: team.newId('run'),
    routineId: routine.id,
    reason: null,
    discussionId: null,
    requestId: null,
    workId: null,
    chatId: null,
    startedAt: team.clock.now(),
  }
  const previous = runningOf(team, routine.id)
  if (previous) {
    const stuck = isStuck(team, previous)
    routineRuns.insert(team, { ...run, state: 'skipped', reason: stuck ? STUCK : UNFINISHED })
    if (!stuck || turnsOffBy(team, routine.id, STUCK)) return
    const { name } = routine.settings
    const text = say(`The routine "${name}" was skipped. ${STUCK.en}`, `例行任务“${name}”已跳过。${STUCK.zh}`)
    return notifyAbout(team, routine.settings, 'failure', text)
  }
  routineRuns.insert(team, { ...run, state: 'running' })
  alone(
    team,
    () => begin(team, routine, run.id, manner),
    (error) => finishRun(team, run.id, phraseOf(error)),
  )
}

function begin(team: Team, routine: RoutineRow, runId: string, manner?: 'retry'): void {
  const { target, text, name, asGoal } = routine.settings
  if (target.kind === 'agent') return startInChat(team, routine, runId, manner)
  const group = activeGroup(team, target.id)
  if (asGoal) return void routineRuns.update(team, runId, { workId: enqueueWork(team, group.id, { goal: text }) })
  const { messageId, discussionId } = sendMessage(team, group.id, { kind: 'human', via: `routine:${name}` }, text)
  if (group.mode === 'command') routineRuns.update(team, runId, { requestId: messageId })
  else if (discussionId) routineRuns.update(team, runId, { discussionId })
  else finishRun(team, runId, say('Nobody was dispatched.', '没有派发任何成员。'))
}

function startInChat(team: Team, { id, settings, chatId }: RoutineRow, runId: string, manner?: 'retry'): void {
  const agent = enabledAgent(team, settings.target.id)
  const kept = chats.find(team, chatId)
  const chat = kept?.agentId === agent.id && !kept.archived ? kept : createChat(team, agent, { title: settings.name })
  routines.update(team, id, { chatId: chat.id })
  routineRuns.update(team, runId, { chatId: chat.id })
  const turn = new Turn({ id: runId, agentId: agent.id, groupId: null, chatId: chat.id })
  const drive = async (): Promise<Phrase | null> => {
    const { workspace, permission } = agentOf(team, agent.id)
    const folder = team.host.isReadOnly(chat.overrides.permission ?? permission) ? null : realFolder(workspace)
    const claim = { id: runId, agentId: agent.id, exclusive: [agent.id], slot: false, group: null, workspace: folder }
    await team.scheduler.acquire(claim, turn.signal)
    startTimeLimit(team, turn.admit(claim))
    const session = await openChat(team, chat)
    await driveTurn(team, turn, session.id, { text: paragraphs([routineMessage(settings), manner && GO_ON]) })
    return outcomeOf(turn).reason
  }
  team.db.afterCommit(() =>
    team.background(asRun(team, turn, async () => finishRun(team, runId, await drive().catch(phraseOf)))),
  )
}

function finishGroupRuns(team: Team): void {
  for (const run of routineRuns.where(team, "state = 'running'"))
    alone(
      team,
      () => finishIfEnded(team, run),
      (error) => finishRun(team, run.id, phraseOf(error)),
    )
}

function finishIfEnded(team: Team, { id, discussionId, requestId, workId }: RunRow): void {
  if (requestId !== null || workId !== null) {
    const fate = requestId === null ? fateOfWork(team, workId) : fateOf(team, requestId)
    if (fate.is === 'completed' || fate.is === 'failed') finishRun(team, id, fate.is === 'failed' ? fate.reason : null)
  } else if (discussionId !== null) {
    const all = dispatches.where(team, 'discussionId = ?', discussionId)
    if (all.every(({ endedAt }) => endedAt !== null))
      finishRun(
        team,
        id,
        all.find((each) => each.state !== 'completed' && !isFollowedUp(team, each.id))?.reason ?? null,
      )
  }
}

function finishRun(team: Team, runId: string, failure: Phrase | null): void {
  team.db.transact(() => {
    const run = routineRuns.find(team, runId)
    if (run?.state !== 'running') return
    routineRuns.update(team, runId, { state: failure ? 'failed' : 'completed', reason: failure })
    if (failure) turnsOffBy(team, run.routineId, failure)
    else routines.update(team, run.routineId, { failures: 0 })
  })
}

/** Counts a failure. True if that was one too many, which the human is told. */
function turnsOffBy(team: Team, routineId: string, failure: Phrase): boolean {
  const { settings, failures } = routines.update(team, routineId, {
    failures: routines.get(team, routineId).failures + 1,
  })
  if (failures < FAILURES_MAX || !settings.enabled) return false
  routines.update(team, routineId, { settings: { ...settings, enabled: false }, dueAt: null })
  notifyAbout(team, settings, 'attention', turnedOff({ settings, failures }, failure))
  return true
}

export function turnedOff(
  { settings, failures }: Pick<RoutineRow, 'settings' | 'failures'>,
  why?: Phrase | null,
): Phrase {
  return say(
    `The routine "${settings.name}" failed ${failures} times in a row and is turned off. ${why?.en ?? ''}`,
    `例行任务“${settings.name}”连续失败 ${failures} 次，已关闭。${why?.zh ?? ''}`,
  )
}

function notifyAbout(team: Team, { target }: RoutineSettings, kind: 'failure' | 'attention', text: Phrase): void {
  notify(team, target.kind === 'group' ? target.id : null, kind, text)
}
