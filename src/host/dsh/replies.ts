// Keeps a turn going where DSH would let it end on a reply that is no good, or retry it without its orders.
import type { Hooks } from '../port.ts'
import { textOf } from './log.ts'
import { cohortMessage } from './messages.ts'
import type { Agent, Chunk, Dispose } from './types.ts'

export class Replies {
  private readonly hooks: Hooks
  /** Sessions whose latest reply stopped at the output limit, which is an end of its own. */
  private readonly atLimit = new Set<string>()

  constructor(hooks: Hooks) {
    this.hooks = hooks
  }

  attach(agent: Agent, keep: (dispose: Dispose) => void): void {
    const { id, ctx, session } = agent
    keep(() => void this.atLimit.delete(id))
    keep(
      ctx.on('agent/turn-stopping', () => {
        const note = this.atLimit.has(id) ? null : this.hooks.beforeEnd(id)
        if (note !== null) agent.steer(cohortMessage(note))
      }),
    )
    // After an overflow DSH compacts and repeats the request within the same step, so no step is there to add to.
    keep(
      ctx.on(
        'agent/request-error',
        async (_error, next) => {
          const decision = await next()
          const notes = decision ? this.hooks.beforeRetry(id) : []
          const lost = notes.filter(
            (note) => !session.deriveMessages().some(({ content }) => textOf(content).includes(note)),
          )
          if (lost.length > 0) session.append('user/message', cohortMessage(lost.join('\n\n')), { surfaceOp: 'append' })
          return decision
        },
        { prepend: true },
      ),
    )
  }

  /**
   * Passes a reply on, and lets two through that DSH takes for faults of the provider. One has no content, which may be
   * all that is left to say. The other, on 0.2, has a call whose arguments are no JSON object, which its tool refuses.
   */
  async *follow(sessionId: string, stream: AsyncIterable<Chunk>): AsyncIterable<Chunk> {
    let hasBadCall = false
    this.atLimit.delete(sessionId)
    for await (const chunk of stream) {
      const { block, reason } = chunk
      hasBadCall ||= block?.type === 'tool-call' && !isJsonObject(block.arguments)
      if (reason?.kind === 'max-tokens') this.atLimit.add(sessionId)
      const code = reason?.failure?.code
      if (code === 'EMPTY_RESPONSE') yield { type: 'finish', reason: { kind: 'stop' } }
      else if (code === 'MALFORMED_RESPONSE' && hasBadCall) yield { type: 'finish', reason: { kind: 'tool-calls' } }
      else yield chunk
    }
  }
}

function isJsonObject(text = ''): boolean {
  try {
    JSON.parse(text)
    return text.trimStart().startsWith('{')
  } catch {
    return false
  }
}
