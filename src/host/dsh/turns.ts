// The points in a turn at which DSH asks the rules.
import type { CallObserver, Hooks, Usage } from '../port.ts'
import { textOf } from './log.ts'
import { cohortMessage } from './messages.ts'
import type { Dsh } from './probe.ts'
import type { Agent, Chunk, Dispose, ToolResult } from './types.ts'

const PROVIDER_DOWN = new Set(['RATE_LIMIT', 'SERVER', 'TRANSPORT', 'TIMEOUT', 'EMPTY_RESPONSE'])

/** Outermost, so that each sees what DSH's own listeners have decided. */
const FIRST = { prepend: true }

export function gateTurns(dsh: Dsh, hooks: Hooks, agent: Agent, keep: (dispose: Dispose) => void): void {
  const { id, ctx, session } = agent

  keep(
    ctx.on(
      'agent/pre-step',
      async ({ messages, step }, next) => {
        const decision = await next()
        if (decision.kind === 'reject' || (step === 1 && decision.messages.length === 0)) return decision
        const typed = messages.filter(({ source }) => source.kind === 'user')
        const added = hooks.beforeStep(id, {
          first: step === 1,
          humanText: typed.map(({ content }) => textOf(content)).join('\n'),
          hasInput: typed.length > 0 || messages.some(({ source }) => source.kind === 'cohort'),
        })
        if (added === 'end') return { kind: 'reject' }
        return added.length === 0
          ? decision
          : { ...decision, messages: [cohortMessage(added.join('\n\n')), ...decision.messages] }
      },
      FIRST,
    ),
  )

  // Until a session has a request of its own, DSH would use the global default or its parent's model.
  let hasRequested =
    session.events?.some(({ type, seq }) => type === 'request/header' && seq >= (session.header.seedLength ?? 0)) ??
    true
  // A refusal belongs here and not in the step before: here the human's text is already in the log.
  keep(
    ctx.on(
      'agent/request',
      async ({ signal }, next) => {
        const plan = await hooks.beforeRequest(id, signal)
        const chosen = await next()
        const differs = chosen.provider !== plan.model.provider || chosen.model !== plan.model.model
        // On 0.2 a step's model is fixed before this point.
        const config = differs && !agent.model && (plan.forced || !hasRequested) ? plan.model : chosen
        hasRequested = true
        const { defaultMaxTokens = Infinity } = await dsh.llm.resolveModelInfo(config.provider, config.model)
        return { ...config, maxTokens: Math.min(plan.maxOutputTokens, defaultMaxTokens) }
      },
      FIRST,
    ),
  )

  keep(
    ctx.on(
      'agent/request-error',
      async ({ failure }, next) => {
        const decision = await next()
        if (decision || agent.model || !PROVIDER_DOWN.has(failure.code ?? '')) return decision
        return hooks.onProviderDown(id, failure.message) ? { kind: 'retry' } : undefined
      },
      FIRST,
    ),
  )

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

/** Passes a model's stream on, telling the observer what it holds. */
export async function* observeCall(
  start: () => CallObserver,
  stream: () => AsyncIterable<Chunk>,
  report: (error: unknown) => void,
): AsyncIterable<Chunk> {
  const observer = start()
  let usage: Usage | 'declined' | null = null
  let produced = false
  try {
    for await (const chunk of stream()) {
      if (chunk.type === 'text-delta' || chunk.type === 'reasoning-delta')
        observer.delta(chunk.type === 'text-delta' ? 'text' : 'thinking', chunk.text ?? '')
      if (chunk.usage) {
        const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = chunk.usage
        const input = inputTokens + cacheReadTokens + cacheWriteTokens
        // Some of DSH's providers give zeros where nothing was reported.
        if (input + outputTokens > 0) usage = { input, cached: cacheReadTokens, output: outputTokens }
      }
      if (!produced && chunk.reason?.failure?.status !== undefined) usage = 'declined'
      produced = true
      yield chunk
    }
  } finally {
    try {
      observer.end(usage)
    } catch (error) {
      // The reply is paid for either way, and the call then shows as unmetered.
      report(error)
    }
  }
}
