// DSH's own HTTP API, as its page calls it. Tests name methods as 0.1 does.
import { randomUUID } from 'node:crypto'
import { on, once } from 'node:events'

const WHOLE_LOG = { maxMessages: 1000 }

interface Stream extends Disposable {
  frames: AsyncIterableIterator<[MessageEvent<string>]>
  past?: unknown
}

export class DshApi {
  private readonly url: string
  private readonly cookie: string
  private readonly isDsh02: boolean

  constructor(url: string, cookie: string, isDsh02: boolean) {
    this.url = url
    this.cookie = cookie
    this.isDsh02 = isDsh02
  }

  async call<Answer>(name: string, request: object): Promise<Answer> {
    const method = this.isDsh02 ? name.replace('.', '/') : name
    const payload = this.isDsh02 ? { args: { [name === 'session.list' ? '_request' : 'request']: request } } : request
    return this.post(method, payload)
  }

  command(sessionId: string, line: string): Promise<unknown> {
    return this.post('commands/execute', {
      args: { agentId: sessionId, line, [this.isDsh02 ? 'submittedAttachments' : 'images']: [] },
    })
  }

  private async post<Answer>(method: string, payload: object): Promise<Answer> {
    const response = await fetch(`${this.url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: this.cookie },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    if (!response.ok) throw new Error(`${method} answered ${response.status}: ${await response.text()}`)
    const { result } = (await response.json()) as {
      result: { ok: boolean; value: Answer; error?: { message: string } }
    }
    if (!result.ok) throw new Error(result.error?.message)
    return result.value
  }

  async prompt(sessionId: string, text: string): Promise<void> {
    const request = { sessionId, mode: 'queue', content: [{ type: 'text', text }] }
    await this.call('session.prompt', this.isDsh02 ? { ...request, requestId: randomUUID() } : request)
  }

  /** What DSH's page would show of a session; of a child, under its parent. */
  async log(sessionId: string, parentSessionId?: string): Promise<unknown> {
    const child = { parentSessionId, childSessionId: sessionId, mode: 'one-shot' }
    if (!this.isDsh02) {
      return parentSessionId
        ? this.call('subagent.history', { ...child, ...WHOLE_LOG })
        : this.call('session.history', { sessionId, ...WHOLE_LOG })
    }
    using stream = await this.follow(parentSessionId ? { kind: 'subagent', ...child } : { kind: 'session', sessionId })
    return stream.past
  }

  /** Waits for the end of the turn that `start` sets off. */
  async turn(sessionId: string, start: () => Promise<void>): Promise<void> {
    using stream = await this.follow({ kind: 'session', sessionId })
    await start()
    for await (const [{ data }] of stream.frames) if (data.includes(sessionId) && data.includes('"turn/end"')) return
    throw new Error('DSH went away before the turn ended.')
  }

  /** 0.1 streams every session. 0.2 streams the one that is asked for, starting with its past. */
  private async follow(address: object): Promise<Stream> {
    const options = { headers: { cookie: this.cookie } } as unknown as string[]
    const socket = new WebSocket(
      `${this.url.replace('http', 'ws')}/api/${this.isDsh02 ? 'remote' : 'events'}.mux`,
      options,
    )
    const frames = on(socket, 'message', { close: ['close'] }) as Stream['frames']
    const stream = { frames, [Symbol.dispose]: () => socket.close() }
    await once(socket, 'open')
    if (!this.isDsh02) return stream
    const payload = { args: { request: { address, ...WHOLE_LOG } } }
    socket.send(
      JSON.stringify({ type: 'open', streamId: JSON.stringify(address), endpoint: 'session/follow', payload }),
    )
    const [{ data }] = (await frames.next()).value as [MessageEvent<string>]
    const { value: past, error } = JSON.parse(data) as { value?: unknown; error?: { message: string } }
    if (!error) return { ...stream, past }
    socket.close()
    throw new Error(error.message)
  }
}
