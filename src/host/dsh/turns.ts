// The points in a turn at which DSH asks the rules.
import type { CallObserver, Hooks, Usage } from '../port.ts'
import { faultOf, GIVEN_UP, WITHDRAWN } from './faults.ts'
import { textOf } from './log.ts'
import { cohortMessage, isFromCohort, withoutZoneQuestion } from './messages.ts'
import type { Models } from './model.ts'
import type { Dsh } from './probe.ts'
import type { Agent, Chunk, Dispose, Message, StreamedCall, ToolResult } from './types.ts'

const DELTAS: Record<string, Parameters<CallObserver['delta']>[0]> = {
  'text-delta': 'text',
  'reasoning-delta': 'thinking',
  'tool-call-delta': 'call',
}

/** The sessions whose call has just failed in mid-reply. DSH reports that as it does a provider that it can't reach. */
const brokenOff = new Set<string>()

/** Outermost, so that each sees what DSH's own listeners have decided. */
const FIRST = { prepend: true }

export function gateTurns(
  { agents }: Dsh,
  models: Models,
  hooks: Hooks,
  agent: Agent,
  keep: (dispose: Dispose) => void,
): void {
  const { id, ctx } = agent

  keep(
    ctx.on(
      'agent/pre-step',
      async ({ messages, step }, next) => {
        if (step === 1 && messages.some(isTyped) && !messages.some(isFromCohort)) {
          const successor = agents.get((await hooks.successorOf(id)) ?? '')
          if (successor) {
            passOn(messages, agent, successor)
            return { kind: 'reject' }
          }
        }
        const decision = await next()
        if (decision.kind === 'reject' || (step === 1 && decision.messages.length === 0)) return decision
        const typed = messages.filter(isTyped)
        const added = hooks.beforeStep(id, {
          first: step === 1,
          humanText: typed.map(({ content }) => textOf(content)).join('\n'),
          hasInput: typed.length > 0 || messages.some(({ source }) => source.kind === 'cohort'),
        })
        if (added === 'end') return { kind: 'reject' }
        const notes = added.length > 0 ? [cohortMessage(added.join('\n\n'))] : []
        return { ...decision, messages: [...notes, ...decision.messages.map(withoutZoneQuestion)] }
      },
      FIRST,
    ),
  )

  keep(ctx.on('agent/request', async (_request, next) => models.configure(agent, await next()), FIRST))

  keep(
    ctx.on(
      'agent/request-error',
      async ({ provider, failure, signal }, next) => {
        if (failure.code === WITHDRAWN.code) return { kind: 'retry' }
        const fault = faultOf(provider, failure, brokenOff.delete(id))
        if (fault) hooks.onEvent(id, { type: 'request-failed', fault })
        const decision = failure.code === GIVEN_UP.code ? undefined : await next()
        if (decision || !fault || signal.aborted) return decision
        return hooks.onProviderDown(id, fault, !agent.model) ? { kind: 'retry' } : undefined
      },
      FIRST,
    ),
  )

  keep(ctx.on('approval/request', (_request, next) => hooks.aroundApproval(id, next), FIRST))

  keep(
    ctx.on(
      'tools/execute',
      async ({ name, signal }, next) => {
        const results: ToolResult[] = []
        const run = async (): Promise<string | null> => {
          const result = await next()
          results.push(result)
          return result.isError ? textOf(result.content) : null
        }
        const notice = await hooks.aroundTool(id, name, run, signal)
        const result = results.at(-1) as ToolResult
        return notice === null
          ? result
          : { ...result, additionalContexts: [...(result.additionalContexts ?? []), cohortMessage(notice)] }
      },
      FIRST,
    ),
  )
}

function isTyped({ source }: Message): boolean {
  return source.kind === 'user'
}

function passOn(claimed: Message[], from: Agent, to: Agent): void {
  const typed = [...claimed, ...from.inbox.nextStep, ...from.inbox.nextTurn].filter(isTyped)
  // On 0.2 the history that the successor started with has them queued too, and the first one sent would wake those.
  for (const { id } of typed) for (const { inbox } of [from, to]) inbox.remove(id)
  for (const message of typed) to.followup(message)
}

/** Passes a model's stream on once `start` lets it, telling the observer what it holds. With no observer, nothing is sent. */
export async function* observeCall(
  { sessionId = '', purpose, signal }: StreamedCall,
  start: () => Promise<CallObserver | null>,
  stream: (signal?: AbortSignal) => AsyncIterable<Chunk>,
  report: (error: unknown) => void,
): AsyncIterable<Chunk> {
  const observer = await start()
  if (!observer) return yield { type: 'finish', reason: { kind: 'error', failure: WITHDRAWN } }
  let usage: Usage | 'declined' | null = null
  const { giveUp } = observer
  let produced = false
  let isAnswered = false
  try {
    for await (const chunk of stream(giveUp && AbortSignal.any([signal, giveUp]))) {
      const kind = DELTAS[chunk.type]
      if (kind) observer.delta(kind, chunk.text ?? '')
      if (chunk.usage) {
        const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = chunk.usage
        const input = inputTokens + cacheReadTokens + cacheWriteTokens
        // Some of DSH's providers give zeros where nothing was reported.
        if (input + outputTokens > 0) usage = { input, cached: cacheReadTokens, output: outputTokens }
      }
      if (!produced && chunk.reason?.failure?.status !== undefined) usage = 'declined'
      const failure = chunk.reason?.failure
      if (failure && produced && !purpose && !signal.aborted) brokenOff.add(sessionId)
      isAnswered = chunk.type === 'finish' && !failure
      produced = true
      const wasGivenUp = failure && giveUp?.aborted && !signal.aborted
      yield wasGivenUp ? { type: 'finish', reason: { kind: 'error', failure: GIVEN_UP } } : chunk
    }
  } finally {
    try {
      observer.end(usage, isAnswered)
    } catch (error) {
      // The reply is paid for either way, and the call then shows as unmetered.
      report(error)
    }
  }
}
