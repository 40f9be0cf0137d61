// Once the faults have ended, every work of an unattended group finishes, or waits for something that only the human can give.
import { dispatches } from '../../src/team/dispatch/store.ts'
import { sessions } from '../../src/team/sessions/store.ts'

/** Resume after a restart is not among them, and neither is a provider that has come back. */
const ONLY_THE_HUMAN = [
  'paused',
  'allowance',
  'budget',
  'prompt',
  'question',
  'halted',
  'plan',
  'acceptance',
  'assignment',
  'unknown-effects',
  'queue',
  'predecessor',
]

/**
 * The ids of the runs that are held up. What waits for the human in mid-turn keeps its agent and folder, from whichever
 * group, and so does a run whose delegate waits for those. That one keeps its slot and its work's place too.
 */
function heldUpRuns({ team }, open) {
  const asking = [...team.prompts.values()]
    .map(({ sessionId }) => sessions.get(team, sessionId))
    .flatMap((session) => [session, sessions.find(team, session.parentId) ?? []].flat())
    // A delegate that has failed asks in its caller's session whether to try again.
    .flatMap((session) => [session, ...sessions.where(team, "parentId = ? AND state <> 'retired'", session.id)])
  const held = new Set(
    open.filter(
      ({ state, sessionId, wait }) =>
        state !== 'queued' && (wait?.for === 'paused' || asking.some(({ id }) => id === sessionId)),
    ),
  )
  const keepers = new Set([...asking, ...held].map(({ agentId }) => agentId))
  let isSlotKept = false
  const isBehind = ({ wait }) => (['slot', 'place'].includes(wait?.for) ? isSlotKept : keepers.has(wait?.agentId))
  for (let next; (next = open.find((each) => !held.has(each) && isBehind(each)));) {
    held.add(next)
    if (next.state === 'queued') continue
    keepers.add(next.agentId)
    isSlotKept = true
  }
  return new Set(Array.from(held, ({ id }) => id))
}

/** Called once all has come to rest and time has passed, before the human has attended to anything. */
export async function requireLiveness({ run, require, hasLostMembers }) {
  const statuses = await Promise.all(run.groupIds.map((groupId) => run.look(groupId)))
  const openOf = (status) => status.dispatches.filter(({ endedAt }) => endedAt === null)
  const heldUp = heldUpRuns(run, statuses.flatMap(openOf))
  for (const [index, status] of statuses.entries()) {
    const groupId = run.groupIds[index]
    if (!run.settingsOf(groupId).unattended) continue
    const { needs, works } = status
    const open = openOf(status)
    for (const { id, kind, dispatchId } of needs)
      require(ONLY_THE_HUMAN.includes(kind) ||
        (kind === 'provider' && heldUp.has(dispatchId)), 'liveness', `it waits for ${id}`)
    for (const { id, wait } of open)
      require(heldUp.has(id) || ONLY_THE_HUMAN.includes(wait?.for), 'liveness', `${id} waits for ${wait?.for}`)
    // A queued work may wait for the place of any other.
    const reasons = [...needs, ...open.filter(({ id }) => heldUp.has(id))]
    for (const { id, state } of works)
      require((state === 'queued' && works.some(({ paused }) => paused)) ||
        reasons.some(
          ({ workId }) => state === 'queued' || (workId === undefined ? id : workId) === id,
        ), 'liveness', `${id} is ${state}, and asks for nothing`)
    const cutOff = "groupId = ? AND state = 'interrupted' AND workId IS NULL AND kind <> 'captain' AND joinedId IS NULL"
    for (const { id, unknownCalls } of dispatches.where(run.team, cutOff, groupId))
      require(unknownCalls.length > 0 ||
        hasLostMembers ||
        dispatches.first(run.team, 'followsId = ?', id), 'liveness', `${id} was never taken up`)
  }
}
