import type { ActionSpec, Actor } from '../contract/action.ts'
import { CohortError, toCohortError, type Answer } from '../contract/errors.ts'
import { actions, type ActionName } from '../contract/index.ts'
import { parse } from '../contract/parse.ts'
import { digestOf, earlierAnswer, receipts } from '../store/receipts.ts'
import type { Call, Handlers, Team } from './team.ts'

type Commit = (call: Call, input: unknown) => unknown
type AnyHandler = Commit | { prepare(call: Call, input: unknown): Promise<() => unknown> }

/** The one path of every action: validate, authorise, commit with the receipt, then finish the effects. */
export function createActionPath(team: Team, handlers: Handlers, ready: Promise<void>): Team['act'] {
  const inFlight = new Map<string, Promise<unknown>>()

  return async (actor, name, rawInput, requestId) => {
    if (!Object.hasOwn(actions, name)) {
      throw new CohortError('unknown-action', `There is no action "${name.slice(0, 80)}".`)
    }
    const spec: ActionSpec = actions[name as ActionName]
    const handler = handlers[name as ActionName] as AnyHandler
    authorise(actor, name, spec, rawInput ?? {})
    const input = parse(spec.input, rawInput ?? {}, `The input of ${name}`)
    await ready
    if (team.closing.aborted) throw new CohortError('unavailable', 'Cohort is shutting down.', 'Cohort 正在关闭。')
    if ('watches' in spec) return (handler as Commit)({ team, actor, after: () => {} }, input)

    const receipt =
      requestId === undefined ? null : { id: `${actor.kind}:${requestId}`, digest: digestOf([name, input]) }
    // A repeat waits for the first attempt, and then finds its receipt.
    const first = receipt && inFlight.get(receipt.id)
    const perform = (): Promise<unknown> => change(team, actor, handler, input, receipt)
    const answer = first ? first.then(perform, perform) : perform()
    if (receipt) inFlight.set(receipt.id, answer)
    team.background(answer.catch(() => {}))
    try {
      return await answer
    } finally {
      if (receipt && inFlight.get(receipt.id) === answer) inFlight.delete(receipt.id)
    }
  }
}

async function change(
  team: Team,
  actor: Actor,
  handler: AnyHandler,
  input: unknown,
  receipt: { id: string; digest: string } | null,
): Promise<unknown> {
  const earlier = receipt && earlierAnswer(team.db, receipt.id, receipt.digest)
  if (earlier) return unwrap(earlier)

  const effects: (() => Promise<unknown>)[] = []
  const call: Call = { team, actor, after: (effect) => void effects.push(effect) }
  const commit = typeof handler === 'function' ? () => handler(call, input) : await handler.prepare(call, input)
  let answer = team.db.transact((): Answer<unknown> => {
    const done = { ok: true, value: commit() ?? null } as const
    if (receipt) receipts.insert(team, { ...receipt, answer: done, pending: effects.length > 0 })
    return done
  })
  try {
    for (const effect of effects) await effect()
  } catch (error) {
    answer = { ok: false, error: toCohortError(error).toJSON() }
  }
  if (receipt && effects.length > 0) receipts.update(team, receipt.id, { answer, pending: false })
  return unwrap(answer)
}

function unwrap(answer: Answer<unknown>): unknown {
  if (answer.ok) return answer.value
  throw new CohortError(answer.error.code, answer.error.message, answer.error.messageZh)
}

function authorise(actor: Actor, name: string, spec: ActionSpec, input: unknown): void {
  const asChannel = actor.kind === 'plugin' && actor.channel && spec.callers.includes('channel')
  if (!asChannel && !spec.callers.includes(actor.kind)) {
    throw new CohortError('forbidden', `Only the human may call ${name}.`, `只有真人可以执行 ${name}。`)
  }
  const { groupId } = input as { groupId?: string }
  if (actor.kind === 'relay' && actor.groupId && groupId && groupId !== actor.groupId) {
    throw new CohortError('forbidden', 'This control chat belongs to another group. Leave out the group.')
  }
}
