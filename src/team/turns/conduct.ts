// What is done about a reply that leads nowhere: the model is told, and if that doesn't help, the turn is ended.
import { refused } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import type { Reply, ToolCall } from '../dispatch/record.ts'
import { amendDispatch, dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { SHELL_TOOLS } from '../sessions/policy.ts'
import { keyOf, Repeats } from './repeats.ts'

/** A model that is refused the same thing in this many replies running is not going to find the right call. */
const SAME_REFUSALS_MAX = 4
/** Trying one thing after another is ordinary work, up to a point. */
const REFUSALS_MAX = 12
const WARNED_ROUNDS_AHEAD = 2

/** DSH reports a command that failed as a call that succeeded, with this at the end. */
const FAILED_COMMAND = /\[(?:exit code: (?!0\])|timed out after |killed by signal: )[^\]\n]{1,40}\]\s*$/

const FLAWS = {
  empty: {
    ask: 'Your reply had no text and no tool call, and nobody sees your reasoning. Give your answer now, or make the next call.',
    reason: say(
      'Its model gave an empty reply, and did no better when asked. Try again, or give it another model.',
      '它的模型回复为空，提醒后依然如此。请重试，或为它换一个模型。',
    ),
  },
  written: {
    ask: 'You wrote a tool call as text, so nothing ran and nobody saw it. Make it a real tool call now. If you only meant to show that markup, put it in a code block.',
    reason: say(
      'Its model wrote a tool call as text, which runs nothing, and did no better when asked. Try again, or give it a model that can call tools.',
      '它的模型把工具调用写成了文字，因此没有执行，提醒后依然如此。请重试，或为它换一个支持工具调用的模型。',
    ),
  },
}

/** How a turn has gone since its latest input. */
class Conduct {
  readonly repeats = new Repeats()
  /** What each of the latest replies was refused, for as far back as each was. */
  refusals: string[] = []
  /** The reply before was empty or a written call. */
  wasAsked = false
  /** The reply before gave an answer, so that no last word is needed. */
  hasAnswered = false
}

const conducts = new WeakMap<Turn, Conduct>()
const judged = new WeakSet<Reply>()

/**
 * Judges the turn's latest reply, once all its calls have ended. Gives what the model has to be told, in which case
 * the turn goes on. Throws to end the turn, so that the session shows the reason too.
 */
export function judgeReply(team: Team, turn: Turn, hasInput: boolean): string | null {
  const reply = turn.record.replies.at(-1)
  if (!reply || judged.has(reply) || turn.forcedOutcome) return null
  judged.add(reply)
  const conduct = (!hasInput && conducts.get(turn)) || new Conduct()
  conducts.set(turn, conduct)
  if (reply.calls.length === 0) return hasInput && !reply.hasWrittenCall ? null : judgeText(turn, conduct, reply)

  conduct.wasAsked = false
  conduct.hasAnswered = !hasInput && (reply.isAnswer || reply.calls.some(isPost))
  if (turn.concluded) return judgeLastWord(team, turn, conduct, reply)
  if (reply.calls.every(({ outcome }) => outcome === 'error')) countRefusal(turn, conduct, reply.calls)
  else conduct.refusals = []
  return judgeRepeats(turn, conduct, reply)
}

function judgeText(turn: Turn, conduct: Conduct, { text, hasWrittenCall }: Reply): string | null {
  if (!hasWrittenCall && (text !== '' || conduct.hasAnswered)) return null
  const { ask, reason } = FLAWS[hasWrittenCall ? 'written' : 'empty']
  if (conduct.wasAsked) giveUp(turn, 'failed', reason)
  conduct.wasAsked = true
  return ask
}

/** A call that ends the turn was written before the model knew how the calls beside it would go. */
function judgeLastWord(team: Team, turn: Turn, conduct: Conduct, { calls }: Reply): string | null {
  const done = new Set(calls.filter((call) => !hasFailed(call)).map(keyOf))
  const failed = calls.filter((call) => hasFailed(call) && !done.has(keyOf(call)))
  if (failed.length === 0) return null
  const dispatch = dispatches.find(team, turn.dispatchId)
  const { result, assessment, report } = dispatch?.handIn ?? {}
  // These claim nothing that a failure could make untrue.
  if ((result && result.status !== 'done') || assessment?.verdict === 'reject') return null
  const withdraws = dispatch && (result ?? assessment ?? report) !== undefined
  if (withdraws) amendDispatch(team, dispatch.id, { handIn: null })
  turn.reopen()
  countRefusal(turn, conduct, failed)
  const failure = `${[...new Set(failed.map(({ name }) => name))].join(', ')} failed in that same reply`
  return withdraws
    ? `What you handed in is withdrawn: ${failure}. Put that right if it matters, see the outcome, and then hand in again with cohort_command, in a reply of its own.`
    : `Your turn is not over: ${failure}. The other calls stand. Put right what failed, or say what is missing.`
}

function judgeRepeats(turn: Turn, { repeats }: Conduct, { calls }: Reply): string | null {
  const roundsLeft = repeats.add(calls)
  const name = calls[0]?.name
  if (roundsLeft <= 0) {
    const en = `It kept repeating a ${name} call with the same result, so its turn was ended. Tell it what to do instead, or give it another model.`
    giveUp(
      turn,
      'blocked',
      say(en, `它反复发出结果相同的 ${name} 调用，这一轮已被结束。请告诉它该怎么做，或为它换一个模型。`),
    )
  }
  return roundsLeft === WARNED_ROUNDS_AHEAD && calls.some(({ outcome }) => outcome === 'ok')
    ? 'You keep making the same calls and getting the same results, and your turn will be ended if that goes on. Do something else, or finish with what you have. To wait for something, use one command that waits until it is there.'
    : null
}

/** However many calls of one reply fail, the model has had one chance to learn from it. */
function countRefusal(turn: Turn, { refusals }: Conduct, failed: ToolCall[]): void {
  const keys = new Set(failed.map((call) => (call.name.startsWith('cohort_') ? 'cohort' : keyOf(call))))
  const key = [...keys].toSorted().join()
  refusals.push(key)
  const same = refusals.length - 1 - refusals.findLastIndex((earlier) => earlier !== key)
  if (same < SAME_REFUSALS_MAX && refusals.length < REFUSALS_MAX) return
  const { name, output = '' } = failed.at(-1) ?? {}
  const last = headline(output.replace(/\s+/g, ' '), 300)
  const en = `It kept repeating a refused ${name} call. ${last}`
  giveUp(turn, 'blocked', say(en, `它反复发出被拒绝的 ${name} 调用。${last}`))
}

function hasFailed({ outcome, output, name }: ToolCall): boolean {
  return outcome !== 'ok' || (SHELL_TOOLS.includes(name) && FAILED_COMMAND.test(output))
}

function isPost({ name, outcome }: ToolCall): boolean {
  return name === 'cohort_message' && outcome === 'ok'
}

function giveUp(turn: Turn, state: 'failed' | 'blocked', reason: Phrase): never {
  turn.force({ state, reason })
  throw refused(`${reason.en} ${reason.zh}`)
}
