// One event stream for all tabs: a stream each would use up the browser's six connections to DSH.
import { create } from 'zustand'
import type { Frame } from '../../contract/events.ts'
import { routeUrl } from './call.ts'
import { applyDelta, forgetRuns, loseRuns } from './live.ts'
import { refresh } from './queries.ts'

const NAME = 'cohort-events'
const RETRY_MS_MAX = 30_000
/** A tab that is closed or reloaded loses its stream too, and that is no news. */
const LOST_AFTER_MS = 1000

type News = Frame | { type: 'lost' }

export const useIsLost = create(() => false)

export function followEvents(): () => void {
  const stop = new AbortController()
  const channel = new BroadcastChannel(NAME)
  let cursor: number | undefined
  let losing: ReturnType<typeof setTimeout> | undefined

  function share(news: News): void {
    receive(news)
    channel.postMessage(news)
  }

  function receive(frame: News): void {
    useIsLost.setState(frame.type === 'lost', true)
    if (frame.type === 'lost') return loseRuns()
    if (frame.type === 'live') {
      if (!applyDelta(frame.run)) void refresh([{ topic: 'messages', groupId: frame.run.groupId }])
      return
    }
    cursor = frame.cursor
    if (frame.type === 'changes') return void refresh(frame.changes)
    // What runs is not stored, so no cursor covers it.
    forgetRuns()
    void refresh(['everything'])
  }

  async function lead(): Promise<void> {
    for (let retryMs = 500; !stop.signal.aborted; retryMs = Math.min(2 * retryMs, RETRY_MS_MAX)) {
      const source = new EventSource(routeUrl('events', cursor === undefined ? {} : { cursor: String(cursor) }))
      source.addEventListener('message', ({ data }: MessageEvent<string>) => {
        retryMs = 500
        losing = void clearTimeout(losing)
        share(JSON.parse(data) as Frame)
      })
      source.addEventListener('error', () => (losing ??= setTimeout(() => share({ type: 'lost' }), LOST_AFTER_MS)))
      await new Promise((ended) => {
        // The browser reconnects by itself after a lost connection, but not after a refusal.
        source.addEventListener('error', () => source.readyState === EventSource.CLOSED && setTimeout(ended, retryMs))
        stop.signal.addEventListener('abort', ended)
      })
      source.close()
    }
  }

  channel.addEventListener('message', ({ data }: MessageEvent<News>) => receive(data))
  // A page served over plain HTTP has no locks, and keeps a stream to itself.
  if (isSecureContext) navigator.locks.request(NAME, { signal: stop.signal }, lead).catch(() => {})
  else void lead()
  return () => {
    stop.abort()
    clearTimeout(losing)
    channel.close()
  }
}
