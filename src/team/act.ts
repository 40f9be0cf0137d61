import type { ActionSpec, Actor } from '../contract/action.ts'
import { CohortError, isStorageFull, toCohortError, type Answer } from '../contract/errors.ts'
import { actions, type ActionName } from '../contract/index.ts'
import { parse } from '../contract/parse.ts'
import { digestOf, earlierReceipt, receipts } from '../store/receipts.ts'
import type { Call, Handlers, Team } from './dispatch/team.ts'

type Commit = (call: Call, input: unknown) => unknown

/** Every form of `Handler`, as one. */
interface Steps {
  prepare?(call: Call, input: unknown): Promise<() => unknown>
  commit?: Commit
  finish?(team: Team, id: unknown): Promise<unknown>
  onFullDisk?(call: Call, input: unknown): Promise<unknown>
}

interface Request {
  actor: Actor
  steps: Steps
  input: unknown
  receipt: { id: string; digest: string } | null
}

/** The one path of every action: validate, authorise, commit with the receipt, then finish the effects. */
export function createActionPath(team: Team, handlers: Handlers, ready: () => Promise<void>): Team['act'] {
  const inFlight = new Map<string, Promise<unknown>>()

  return async (actor, name, rawInput, requestId) => {
    if (!Object.hasOwn(actions, name)) {
      throw new CohortError(
        'unknown-action',
        `There is no action "${name.slice(0, 80)}".`,
        '此页面与正在运行的 Cohort 版本不同，请刷新页面。',
        'This page is from another version of Cohort. Reload it.',
      )
    }
    const spec: ActionSpec = actions[name as ActionName]
    const handler = handlers[name as ActionName] as Commit | Steps
    authorise(actor, name, spec, rawInput ?? {})
    const input = parse(spec.input, rawInput ?? {})
    // Looking needs no room on the disk.
    await ready().catch((error: unknown) => {
      if (!isStorageFull(error) || !('watches' in spec)) throw toCohortError(error)
    })
    if (team.closing.aborted) throw new CohortError('unavailable', 'Cohort is shutting down.', 'Cohort 正在关闭。')
    if ('watches' in spec) return team.db.look(() => (handler as Commit)({ team, actor, after: () => {} }, input))

    const receipt =
      requestId === undefined ? null : { id: `${actor.kind}:${requestId}`, digest: digestOf([name, input]) }
    // A repeat waits for the first attempt, and then finds its receipt.
    const first = receipt && inFlight.get(receipt.id)
    const steps = typeof handler === 'function' ? { commit: handler } : handler
    const perform = (): Promise<unknown> => change(team, { actor, steps, input, receipt })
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

async function change(team: Team, request: Request): Promise<unknown> {
  const { steps, receipt } = request
  const earlier = receipt && earlierReceipt(team.db, receipt.id, receipt.digest)
  const value = earlier ? unwrap(earlier.answer) : await commit(team, request)
  if (!steps.finish || earlier?.pending === false) return value

  const answer = await steps.finish(team, value).then(
    (finished): Answer<unknown> => ({ ok: true, value: finished ?? null }),
    (error: unknown): Answer<unknown> => ({ ok: false, error: toCohortError(error).toJSON() }),
  )
  if (receipt && !team.closing.aborted) receipts.update(team, receipt.id, { answer, pending: false })
  return unwrap(answer)
}

async function commit(team: Team, request: Request): Promise<unknown> {
  const { actor, steps, input, receipt } = request
  const effects: (() => Promise<unknown>)[] = []
  const call: Call = { team, actor, after: (effect) => void effects.push(effect) }
  const body = steps.prepare ? await steps.prepare(call, input) : () => steps.commit?.(call, input)
  let value: unknown
  try {
    team.db.transact(() => {
      value = body() ?? null
      if (receipt) receipts.insert(team, { ...receipt, answer: { ok: true, value }, pending: 'finish' in steps })
    })
  } catch (error) {
    if (steps.onFullDisk && isStorageFull(error)) return steps.onFullDisk(call, input)
    throw error
  }
  for (const effect of effects) await effect()
  return value
}

function unwrap(answer: Answer<unknown>): unknown {
  if (answer.ok) return answer.value
  throw CohortError.fromJSON(answer.error)
}

function authorise(actor: Actor, name: string, spec: ActionSpec, input: unknown): void {
  const asChannel = actor.kind === 'plugin' && actor.channel && spec.callers.includes('channel')
  if (!asChannel && !spec.callers.includes(actor.kind)) {
    if (spec.callers.includes('member'))
      throw new CohortError(
        'forbidden',
        `Only an agent's tool may call ${name}.`,
        '只有 Agent 可以执行此操作。',
        'Only an agent may do this.',
      )
    throw new CohortError(
      'forbidden',
      `Only the human may call ${name}.`,
      '只有真人可以执行此操作。',
      'Only the human may do this.',
    )
  }
  const { groupId } = input as { groupId?: string }
  if (actor.kind === 'relay' && actor.groupId && groupId && groupId !== actor.groupId) {
    throw new CohortError('forbidden', 'This control chat belongs to another group. Leave out the group.')
  }
}
