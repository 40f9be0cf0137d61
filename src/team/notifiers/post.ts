// One attempt to deliver a letter.
import { say, type Phrase } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import type { Context } from '../base/context.ts'
import type { Letter } from './letter.ts'
import { SERVICES } from './services.ts'
import type { NotifierRow } from './store.ts'

const TIMEOUT_MS = 20_000
const GONE = 410

export interface Failure {
  /** It holds neither the address nor the secret. */
  reason: Phrase
  retryAt?: number
  /** The receiver wants no more. */
  isGone?: boolean
}

/** Null if the service has taken it. */
export async function post(team: Context, notifier: NotifierRow, id: string, letter: Letter): Promise<Failure | null> {
  const { write, complaint } = SERVICES[notifier.kind]
  const timestamp = String(Math.floor(team.clock.now() / 1000))
  const { body, headers, query = {} } = write({ id, letter, secret: notifier.secret, timestamp })
  const url = new URL(notifier.url)
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value)
  const { host } = url
  const timeout = new AbortController()
  const cancelTimeout = team.clock.after(TIMEOUT_MS, () => timeout.abort())
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body,
      redirect: 'manual',
      signal: AbortSignal.any([team.closing, timeout.signal]),
    })
    const said = complaint(await response.text())
    if (response.ok && said === null) return null
    const answer = [response.ok ? [] : response.status, said === null ? [] : headline(said, 200)].flat().join(', ')
    return {
      reason: say(`${host} refused the message (${answer}).`, `${host} 拒绝了这条消息（${answer}）。`),
      retryAt: retryTimeOf(response.headers.get('retry-after'), team.clock.now()),
      isGone: response.status === GONE,
    }
  } catch {
    return {
      reason: timeout.signal.aborted
        ? say(`${host} did not answer in time.`, `${host} 没有及时响应。`)
        : say(
            `${host} could not be reached. Check the address, its certificate and the network.`,
            `无法连接到 ${host}。请检查地址、证书和网络。`,
          ),
    }
  } finally {
    cancelTimeout()
  }
}

/** `Retry-After` is either seconds or a date. */
function retryTimeOf(header: string | null, now: number): number | undefined {
  if (header === null) return undefined
  return (/^\d+$/.test(header) ? now + Number(header) * 1000 : Date.parse(header)) || undefined
}
