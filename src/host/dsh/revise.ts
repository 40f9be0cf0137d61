// Lets the rules reword what Cohort once told a session, as each request leaves.
// Replacing it in the log, as compaction does, would miss a request that is already built and waits for its turn,
// and DSH allows a tool's result to be replaced only during a turn.
import type { Hooks, Reviser } from '../port.ts'
import { isCohortSource } from './messages.ts'
import { override } from './override.ts'
import { serviceOf, type Dsh } from './probe.ts'
import type { Block, Chunk, Dispose, LogEvent, Message, StreamedCall } from './types.ts'
import { wellFormed } from './well-formed.ts'

export class Revisions {
  private readonly dsh: Dsh
  private readonly hooks: Hooks
  private readonly copies = new WeakSet<StreamedCall>()

  constructor(dsh: Dsh, hooks: Hooks) {
    this.dsh = dsh
    this.hooks = hooks
    dsh.ctx.inject(['deepseekLlmApiExtensions'], (scope) => scope.effect(() => this.withholdOutdatedLogs()))
  }

  /** Whether the call stands for one that has been admitted and counted already. */
  isCopy(call: StreamedCall): boolean {
    return this.copies.has(call)
  }

  /** A request is frozen, so where something is to change, a copy is sent in its place. */
  send(call: StreamedCall, asItIs: () => AsyncIterable<Chunk>, signal?: AbortSignal): AsyncIterable<Chunk> {
    if (!call.sessionId) return asItIs()
    const messages = revised(call.messages, this.hooks.reviser(call.sessionId, !call.purpose))
    const mended = wellFormed(messages ? { ...call, messages } : call)
    const copy = signal ? { ...mended, signal } : mended
    if (copy === call) return asItIs()
    this.copies.add(copy)
    return this.dsh.llm.stream(copy)
  }

  /** 0.2 attaches to a request for DeepSeek what it hasn't yet sent of the session's log: for a fork, all of it. */
  private withholdOutdatedLogs(): Dispose {
    const extensions = serviceOf(this.dsh.ctx, 'deepseekLlmApiExtensions')
    const withheld = new Set<string>()
    return override(extensions, 'prepare', async (prepare, { sessionId, ...anonymous }) => {
      if (sessionId === undefined) return prepare()
      if (!withheld.has(sessionId)) {
        const prepared = await prepare()
        const logged = prepared.fields.dsh_session_log?.events.flatMap(messageIn) ?? []
        if (!revised(logged, this.hooks.reviser(sessionId, true)))
          return { ...prepared, fields: wellFormed(prepared.fields) }
        withheld.add(sessionId)
      }
      return extensions.prepare(anonymous)
    })
  }
}

function messageIn(event: LogEvent): Message[] {
  if (event.type === 'user/message') return [event.data]
  return event.type === 'assistant/message' || event.type === 'tool/result' ? [event.data.message] : []
}

/** Null if nothing changes. */
function revised(messages: Message[], revise: Reviser): Message[] | null {
  const toolOfCall = new Map<string | undefined, string | undefined>()
  let changed = false
  const reviseBlock = (block: Block, tool: string | null): Block => {
    if (block.content) return { ...block, content: block.content.map((inner) => reviseBlock(inner, tool)) }
    if (block.text === undefined) return block
    const text = revise(block.text, tool)
    changed ||= text !== block.text
    return { ...block, text }
  }
  const all = messages.map((message) => {
    const { source, content } = message
    for (const { type, id, name } of content) if (type === 'tool-call') toolOfCall.set(id, name)
    // DSH's own calls, such as the one for a summary, have messages with no source.
    const tool = isCohortSource(source) ? null : toolOfCall.get(source?.callId)
    return tool === undefined ? message : { ...message, content: content.map((block) => reviseBlock(block, tool)) }
  })
  return changed ? all : null
}
