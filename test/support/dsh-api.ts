// DSH's own HTTP API, as its page calls it. Tests name methods as 0.1 does.
import { randomUUID } from 'node:crypto'
import { on, once } from 'node:events'

const WHOLE_LOG = { maxMessages: 1000 }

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

  /** What DSH's page would show of a session; of a child, under its parent. Starts no agent. */
  async log(sessionId: string, parentSessionId?: string): Promise<unknown> {
    const child = { parentSessionId, childSessionId: sessionId, mode: 'one-shot' }
    if (!this.isDsh02) {
      return parentSessionId
        ? this.call('subagent.history', { ...child, ...WHOLE_LOG })
        : this.call('session.history', { sessionId, ...WHOLE_LOG })
    }
    const { asOfSeq } = await this.call<{ asOfSeq: number }>('session.projections', { sessionId })
    const address = parentSessionId ? { kind: 'subagent', ...child } : { kind: 'session', sessionId }
    return this.call('session.page', { address, throughSeq: asOfSeq, ...WHOLE_LOG })
  }

  /** Waits for the end of the turn that `start` sets off. */
  async turn(sessionId: string, start: () => Promise<void>): Promise<void> {
    const path = this.isDsh02 ? 'remote.mux' : 'events.mux'
    const options = { headers: { cookie: this.cookie } } as unknown as string[]
    const socket = new WebSocket(`${this.url.replace('http', 'ws')}/api/${path}`, options)
    const frames = on(socket, 'message', { close: ['close'] }) as AsyncIterableIterator<[MessageEvent<string>]>
    try {
      await once(socket, 'open')
      if (this.isDsh02) {
        const payload = { args: { request: { address: { kind: 'session', sessionId }, maxMessages: 1 } } }
        socket.send(JSON.stringify({ type: 'open', streamId: sessionId, endpoint: 'session/follow', payload }))
        // The first frame is the past.
        await frames.next()
      }
      await start()
      for await (const [{ data }] of frames) if (data.includes(sessionId) && data.includes('"turn/end"')) return
      throw new Error('DSH went away before the turn ended.')
    } finally {
      socket.close()
    }
  }
}
