// Once the faults have ended, every work of an unattended group finishes, or waits for something that only the human can give.
import { dispatches } from '../../src/team/dispatch/store.ts'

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

/** Called once all has come to rest and time has passed, before the human has attended to anything. */
export async function requireLiveness({ run, require, hasLostMembers }) {
  const statuses = await Promise.all(run.groupIds.map((groupId) => run.look(groupId)))
  // What waits for the human in mid-turn keeps its agent and folder, from whichever group.
  const isHeldUp =
    run.host.prompts.size > 0 ||
    statuses.some((status) =>
      status.dispatches.some(({ state, wait }) => state === 'running' && wait?.for === 'paused'),
    )
  for (const [index, { dispatches: shown, needs, works }] of statuses.entries()) {
    const groupId = run.groupIds[index]
    if (!run.settingsOf(groupId).unattended) continue
    for (const { id, kind } of needs)
      require((isHeldUp && kind === 'provider') || ONLY_THE_HUMAN.includes(kind), 'liveness', `it waits for ${id}`)
    for (const { id, endedAt, wait } of shown)
      require(endedAt !== null ||
        isHeldUp ||
        ONLY_THE_HUMAN.includes(wait?.for), 'liveness', `${id} waits for ${wait?.for}`)
    for (const { id, state } of works)
      require(isHeldUp ||
        (state === 'queued' && works.some(({ paused }) => paused)) ||
        needs.some(
          ({ workId }) => state === 'queued' || (workId ?? id) === id,
        ), 'liveness', `${id} is ${state}, and asks for nothing`)
    const cutOff = "groupId = ? AND state = 'interrupted' AND workId IS NULL AND kind <> 'captain' AND joinedId IS NULL"
    for (const { id, unknownCalls } of dispatches.where(run.team, cutOff, groupId))
      require(unknownCalls.length > 0 ||
        hasLostMembers ||
        dispatches.first(run.team, 'followsId = ?', id), 'liveness', `${id} was never taken up`)
  }
}
