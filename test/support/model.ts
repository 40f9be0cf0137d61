// A model that answers from a script and records what it was asked.
import { EventEmitter, once } from 'node:events'

interface WireMessage {
  role: string
  content: string | { type: string; text?: string }[] | null
}

export interface ModelRequest {
  sessionId: string
  /** A handle; or `ordinary`, `helper`, `delegate`, `compaction` or `title` where no agent is named. */
  who: string
  raw: string
  /** The body as it came, with whatever DSH attached for the provider alone. */
  sent: string
  body: { model: string; max_tokens?: number; messages: WireMessage[]; tools?: { function: { name: string } }[] }
  system: string
  tools: string[]
  /** Every message's text. */
  text: string
  /** The text of what follows the model's own last message. */
  latest: string
  at: number
  /** Resolves when the connection closes, with whether the reply was cut short. */
  closed: Promise<boolean>
}

export interface Answer {
  text?: string | AsyncIterable<string>
  thinking?: string
  /** Arguments given as a string are sent as they are. */
  calls?: [name: string, input: unknown][]
  finish?: 'length' | 'cut'
  /** Null reports none. */
  usage?: { input: number; cached: number; output: number } | null
  error?: [status: number, message: string]
  /** The seconds that an error's `Retry-After` asks for. */
  retryAfter?: number
}

export type Reply = string | Answer | ((request: ModelRequest) => Reply | Promise<Reply>)

export const USAGE = { input: 100, cached: 40, output: 10 }

export function call(name: string, input: unknown): Answer {
  return { calls: [[name, input]] }
}

export function command(...ops: object[]): Answer {
  return call('cohort_command', { ops })
}

/** A reply that never comes. */
export const silence = (): Promise<Reply> => new Promise(() => {})

/** A reply that waits until the test lets it go. */
export function gate(reply: Reply = 'ok'): (() => Promise<Reply>) & { open(): void } {
  const { promise, resolve } = Promise.withResolvers<Reply>()
  return Object.assign(() => promise, { open: () => resolve(reply) })
}

export class ScriptedModel {
  requests: ModelRequest[] = []
  /** Answers whoever has nothing left in a queue. */
  otherwise: Reply = 'ok'
  private readonly queues = new Map<string, Reply[]>()
  private readonly arrivals = new EventEmitter().setMaxListeners(0)

  /** Queues replies by who asks. */
  script(replies: Record<string, Reply[]>): void {
    for (const [who, list] of Object.entries(replies)) this.queues.set(who, [...(this.queues.get(who) ?? []), ...list])
  }

  reset(): void {
    this.requests = []
    this.queues.clear()
    this.otherwise = 'ok'
  }

  of(who: string): ModelRequest[] {
    return this.requests.filter((request) => request.who === who)
  }

  /** The `count`th request of `who`, once it has come. */
  async asked(who: string, count = 1): Promise<ModelRequest> {
    while (this.of(who).length < count) await once(this.arrivals, 'request')
    return this.of(who)[count - 1] as ModelRequest
  }

  /** `raw` is the body of a chat completion request. */
  async answer(
    sessionId: string,
    raw: string,
    closed: Promise<boolean>,
    isCompaction = false,
    sent = raw,
  ): Promise<Answer> {
    const request = { ...describe(sessionId, raw), closed, sent, ...(isCompaction && { who: 'compaction' }) }
    this.requests.push(request)
    let reply = this.queues.get(request.who)?.shift() ?? this.otherwise
    this.arrivals.emit('request')
    while (typeof reply === 'function') reply = await reply(request)
    return typeof reply === 'string' ? { text: reply } : reply
  }
}

function describe(sessionId: string, raw: string): Omit<ModelRequest, 'closed' | 'sent'> {
  const at = performance.now()
  const body = JSON.parse(raw) as ModelRequest['body']
  const texts = body.messages.map(({ content }) =>
    typeof content === 'string' ? content : (content ?? []).map((part) => part.text).join(''),
  )
  const text = texts.join('\n')
  const named = [...text.matchAll(/^You are .* \(#(\S+)\)\./gm)].at(-1)?.[1]
  const unnamed = body.tools ? (/^cohort-(helper|delegate)/.exec(sessionId)?.[1] ?? 'ordinary') : 'title'
  return {
    sessionId,
    who: named ?? unnamed,
    raw,
    body,
    system: texts[0] ?? '',
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
    text,
    latest: texts.slice(Math.max(1, body.messages.findLastIndex(({ role }) => role === 'assistant') + 1)).join('\n'),
    at,
  }
}
