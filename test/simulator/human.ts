// What the human does: anything at all while the faults last, and then whatever Cohort says that it needs.
import { needsOf } from '../../src/team/actions/needs.ts'
import { listAgents } from '../../src/team/agents/store.ts'
import { promptNeeds } from '../../src/team/dispatch/holds.ts'
import { dispatches } from '../../src/team/dispatch/store.ts'
import { chats } from '../../src/team/sessions/chats.ts'
import { assignmentsOf, liveWorks, openWorks } from '../../src/team/work/store.ts'
import { lastJobOf } from './verdicts.ts'

const MCP_CLIENT = { kind: 'relay', via: 'mcp' }

/** The rarest moment of all is worth going out of the way for: a result that another is already built on. */
export function sendBackAFoundation(run) {
  const groupId = run.random.pick(run.groupIds)
  const all = assignmentsOf(run.team, run.random.pick(openWorks(run.team, groupId))?.id ?? null)
  const builtOn = all.filter(({ state }) => state !== 'pending').flatMap(({ after }) => after)
  const foundation = all.find(({ key, state }) => state === 'done' && builtOn.includes(key))
  if (!foundation || !run.random.chance(0.2)) return null
  return () => run.act(groupId, 'assignment.move', { assignmentId: foundation.id, move: 'send-back' })
}

/** Nearly as rare: a work that is parked until the next has its place, and is then let go on. */
export function crowdThePlaces(run) {
  const { random, team } = run
  const [groupId] = run.groupIds
  const { worktrees, parallelWorks } = run.settingsOf(groupId)
  if (!worktrees || liveWorks(team, groupId).length <= parallelWorks || !random.chance(0.2)) return null
  const open = openWorks(team, groupId)
  const action = open.length > parallelWorks ? 'work.resume' : 'work.pause'
  return open.length > 0 ? () => run.act(groupId, action, { workId: open[0].id }) : null
}

export function actAtRandom(run) {
  const { random, team, handles } = run
  const groupId = random.pick(run.groupIds)
  const agentId = random.pick(run.agentIds)
  const dispatchId = random.pick(dispatches.where(team, 'groupId = ? ORDER BY rowid DESC LIMIT 4', groupId))?.id
  const work = random.pick(openWorks(team, groupId))
  const assignmentId = work && random.pick(assignmentsOf(team, work.id))?.id
  const need = random.pick([...needsOf(team, groupId), ...promptNeeds(team)])
  const act = (action, input) => run.act(groupId, action, input)
  const inTurn = random.pick(['#all in turn: ', `#${random.pick(handles)}, #${random.pick(handles)} in turn: `])
  const send = () =>
    run.send(groupId, `${random.pick(['', '#all ', `#${random.pick(handles)} `, inTurn])}message ${run.unique()}`)
  const onDispatch = (action) => () => dispatchId && act(action, { dispatchId })

  random.pick([
    ...Array(work ? 2 : 7).fill(send),
    ...Array(6).fill(() => need && attend(run, need)),
    () => run.resend(),
    ...Array(work ? 4 : 1).fill(() => useQueue(run, groupId)),
    () => run.act(groupId, 'group.send', { groupId, text: `relayed ${run.unique()}` }, undefined, MCP_CLIENT),
    () => act(random.pick(['group.pause', 'group.stop']), { groupId }),
    () => act(random.pick(['group.pause', 'group.resume', 'group.stop']), { groupId }),
    onDispatch(random.pick(['dispatch.cancel', 'dispatch.continue', 'dispatch.undo'])),
    onDispatch('dispatch.sendNow'),
    () => dispatchId && act('dispatch.retry', { dispatchId, afresh: random.chance(0.3) }),
    () =>
      act('agent.update', {
        agentId,
        ...random.pick([
          { role: `role ${run.unique()}` },
          { enabled: random.chance(0.5) },
          { permission: random.pick(['read-only', 'workspace-write']) },
        ]),
      }),
    () =>
      act('group.update', {
        groupId,
        ...random.pick([
          { leadId: agentId },
          { memberIds: run.agentIds.filter(() => random.chance(0.8)) },
          { mode: random.pick(['open', 'command']) },
        ]),
      }),
    () =>
      random.chance(0.4)
        ? act('chat.create', { agentId })
        : run.type(
            random.pick([
              ...chats.where(team, 'true').map(({ sessionId }) => sessionId),
              dispatches.find(team, dispatchId ?? null)?.sessionId,
            ]),
          ),
    ...(assignmentId
      ? [
          () =>
            act('assignment.update', {
              assignmentId,
              ...random.pick([
                { requirements: `human ${run.unique()}` },
                { check: `check ${run.unique()}` },
                { ownerId: agentId },
                { reviewerId: agentId },
              ]),
            }),
          ...Array(2).fill(() =>
            act('assignment.move', {
              assignmentId,
              move: random.pick(['hold', 'release', 'send-back', 'interrupt', 'accept', 'hand-back', 'delete']),
            }),
          ),
          () => act('work.apply', { workId: work.id }),
          () => moveToOtherChecks(run, groupId, work.id),
          () =>
            act('work.update', {
              workId: work.id,
              ...random.pick([{ needsAcceptance: random.chance(0.7) }, { goal: `goal ${run.unique()}` }]),
            }),
        ]
      : []),
  ])()
}

export function addGoals(run, groupId, count, after) {
  const goals = Array.from({ length: count }, () => `goal ${run.unique()}`)
  return run.act(groupId, 'work.create', { groupId, goals, after, chained: run.random.chance(0.3) })
}

function useQueue(run, groupId) {
  const { random, team } = run
  const [workId, otherId = null] = [1, 2].map(() => random.pick(liveWorks(team, groupId))?.id)
  const add = () => addGoals(run, groupId, 1, random.chance(0.4) ? workId : undefined)
  const onWork = (action, input) => () => run.act(groupId, action, { workId, ...input })
  if (!workId) return add()
  return random.pick([
    add,
    () => run.send(groupId, `message ${run.unique()}`, workId),
    onWork('work.pause'),
    onWork(random.pick(['work.pause', 'work.resume'])),
    onWork('work.stop'),
    random.pick([
      onWork('work.remove'),
      onWork('work.move', { before: otherId }),
      onWork('work.update', { after: otherId }),
    ]),
  ])()
}

/** Does what the page offers for a need. */
export function attend(run, { kind, groupId, prompt, dispatchId, workId, id }) {
  const { random, team, healing } = run
  const act = (action, input) => run.act(groupId, action, input)
  switch (kind) {
    case 'prompt': {
      const answer =
        prompt.kind === 'approval'
          ? { allow: random.chance(0.7) }
          : {
              answers: [
                { id: 'delegation', selected: [prompt.questions[0].options[random.chance(0.8) ? 0 : 1].label] },
              ],
            }
      return run.act(null, 'prompt.answer', { promptId: id, answer })
    }
    case 'allowance':
    case 'halted':
      return act('group.continue', { groupId, needId: id })
    case 'predecessor':
      return random.chance(0.5) ? act('work.stop', { workId }) : act('work.update', { workId, after: null })
    case 'budget':
      if (workId) return act('group.continue', { groupId, needId: id })
      return (healing || random.chance(0.3)) && act('group.update', { groupId, tokenBudget: 0 })
    case 'unknown-effects':
      return (healing || random.chance(0.4)) && act('dispatch.confirm', { dispatchId })
    case 'provider':
      return act('dispatch.retry', { dispatchId })
    case 'question':
      return act('work.answer', { workId, text: `answer ${run.unique()}` })
    case 'plan':
      return act('work.approvePlan', { workId })
    case 'acceptance':
      return act('work.accept', { workId })
    case 'queue':
    case 'assignment': {
      const assignment = assignmentsOf(team, workId ?? null).find((each) => id.endsWith(`:${each.id}`))
      if (assignment)
        return act('assignment.move', {
          assignmentId: assignment.id,
          move: assignment.held ? 'release' : random.pick(['send-back', 'accept']),
        })
      return act('group.pause', { groupId })
        .then(() => act('group.setMode', { groupId, mode: 'command' }))
        .then(() => act('group.resume', { groupId }))
    }
    default:
      return kind === 'paused' && workId ? act('work.resume', { workId }) : act('group.resume', { groupId })
  }
}

/** What the human might do while the project's checks run. */
export function disturbChecks(run, { id: workId, groupId }) {
  const { id: dispatchId } = lastJobOf(run.team, workId)
  const assignmentId = assignmentsOf(run.team, workId)[0]?.id
  return run.random.pick([
    ...Array(3).fill(() => moveToOtherChecks(run, groupId, workId)),
    () => run.act(groupId, 'dispatch.cancel', { dispatchId }),
    () => run.act(groupId, 'assignment.move', { assignmentId, move: 'send-back' }),
    () => run.send(groupId, `message ${run.unique()}`),
    () => run.act(groupId, 'group.stop', { groupId }),
  ])()
}

async function moveToOtherChecks(run, groupId, workId) {
  await run.act(groupId, 'group.update', { groupId, checks: [`tests ${run.unique()}`] })
  return run.act(groupId, 'work.useCurrentSettings', { workId })
}

/** Takes back the edits that would keep a work from ever finishing. */
export function restoreTeam(run) {
  for (const groupId of run.groupIds)
    for (const { id: workId } of liveWorks(run.team, groupId))
      if (run.checker.queues.paused.mayBeOn(workId)) run.act(groupId, 'work.resume', { workId })
  for (const { id: agentId } of listAgents(run.team))
    run.act(null, 'agent.update', { agentId, enabled: true, permission: 'workspace-write' })
}
