// DSH's own HTTP API, as its page calls it. Tests name methods as 0.1 does.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { IS_DSH_0_2 } from './template.ts'

export class DshApi {
  private readonly url: string
  private readonly cookie: string

  constructor(url: string, cookie: string) {
    this.url = url
    this.cookie = cookie
  }

  async call<Answer>(name: string, request: object): Promise<Answer> {
    const method = IS_DSH_0_2 ? name.replace('.', '/') : name
    const payload = IS_DSH_0_2 ? { args: { [name === 'session.list' ? '_request' : 'request']: request } } : request
    const response = await fetch(`${this.url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: this.cookie },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    const { result } = (await response.json()) as {
      result: { ok: boolean; value: Answer; error?: { message: string } }
    }
    if (!result.ok) throw new Error(result.error?.message)
    return result.value
  }

  async prompt(sessionId: string, text: string): Promise<void> {
    const request = { sessionId, mode: 'queue', content: [{ type: 'text', text }] }
    await this.call('session.prompt', IS_DSH_0_2 ? { ...request, requestId: randomUUID() } : request)
  }

  /** Waits for the end of the turn that `start` sets off, and gives the session's log. */
  async logAfter(sessionId: string, start: () => Promise<void>): Promise<unknown> {
    if (IS_DSH_0_2) {
      await start()
      await this.call('session.wait', { sessionId })
      return this.call('session.page', { address: { kind: 'session', sessionId }, maxMessages: 1000 })
    }
    const events = new WebSocket(`${this.url.replace('http', 'ws')}/api/events.mux`)
    const ended = new Promise<void>((resolve) => {
      events.addEventListener(
        'message',
        ({ data }: MessageEvent<string>) => data.includes(sessionId) && data.includes('"turn/end"') && resolve(),
      )
    })
    await once(events, 'open')
    await start()
    await ended
    events.close()
    return this.call('session.history', { sessionId, maxMessages: 1000 })
  }
}
