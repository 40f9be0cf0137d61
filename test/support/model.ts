// An OpenAI-compatible server on loopback that answers from a script and records what it was asked.
import { EventEmitter, once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'

interface WireMessage {
  role: string
  content: string | { type: string; text?: string }[] | null
}

export interface ModelRequest {
  sessionId: string
  /** A handle; or `ordinary`, `helper`, `delegate`, `compaction` or `title` where no agent is named. */
  who: string
  raw: string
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
  private readonly server = createServer((request, response) => void this.serve(request, response).catch((error: unknown) => {
    if (!response.destroyed) console.error(error)
    response.destroy()
  }))
  private calls = 0

  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
  }

  close(): void {
    this.server.close().closeAllConnections()
  }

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

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = describe(incoming, await readText(incoming), response)
    this.requests.push(request)
    let reply = this.queues.get(request.who)?.shift() ?? this.otherwise
    this.arrivals.emit('request')
    while (typeof reply === 'function') reply = await reply(request)
    const { text = '', thinking, calls = [], finish, usage = USAGE, error } = typeof reply === 'string' ? ({ text: reply } as Answer) : reply
    if (error) return void response.writeHead(error[0], { 'retry-after': '0.001' }).end(JSON.stringify({ error: { message: error[1] } }))

    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const send = (chunk: object): Promise<unknown> => new Promise((sent) => response.write(`data: ${JSON.stringify(chunk)}\n\n`, sent))
    const delta = (content: object): Promise<unknown> => send({ choices: [{ index: 0, delta: content }] })
    if (thinking) await delta({ reasoning_content: thinking })
    for await (const content of typeof text === 'string' ? [text] : text) await delta({ content })
    for (const [index, [name, input]] of calls.entries()) {
      const encoded = typeof input === 'string' ? input : JSON.stringify(input)
      await delta({ tool_calls: [{ index, id: `call_${++this.calls}`, type: 'function', function: { name, arguments: encoded } }] })
    }
    if (finish === 'cut') return void response.destroy()
    const counts = usage && { prompt_tokens: usage.input, prompt_cache_hit_tokens: usage.cached, completion_tokens: usage.output }
    await send({ choices: [{ index: 0, delta: {}, finish_reason: finish ?? (calls.length > 0 ? 'tool_calls' : 'stop') }], usage: counts ?? undefined })
    response.end('data: [DONE]\n\n')
  }
}

function describe({ headers }: IncomingMessage, raw: string, response: ServerResponse): ModelRequest {
  const at = performance.now()
  const body = JSON.parse(raw) as ModelRequest['body']
  const texts = body.messages.map(({ content }) => (typeof content === 'string' ? content : (content ?? []).map((part) => part.text).join('')))
  const text = texts.join('\n')
  const sessionId = String(headers['x-deepseek-harness-session-id'])
  const named = [...text.matchAll(/^You are .* \(#(\S+)\)\./gm)].at(-1)?.[1]
  const unnamed = body.tools ? (/^cohort-(helper|delegate)/.exec(sessionId)?.[1] ?? 'ordinary') : 'title'
  return {
    sessionId,
    who: headers['x-deepseek-harness-compact'] ? 'compaction' : (named ?? unnamed),
    raw,
    body,
    system: texts[0] ?? '',
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
    text,
    latest: texts.slice(Math.max(1, body.messages.findLastIndex(({ role }) => role === 'assistant') + 1)).join('\n'),
    at,
    closed: once(response, 'close').then(() => !response.writableEnded),
  }
}
