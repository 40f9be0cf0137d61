import type { Frame } from '../../contract/events.ts'
import type { Team } from '../../team/dispatch/team.ts'

/** A reader that is this many frames behind is dropped, and catches up by its cursor. */
const BACKLOG_MAX = 2000

/** Server-sent events: what was committed, resumable by cursor, and what members are writing right now. */
export function eventStream({ db, live, closing }: Team, request: Request): Response {
  const given = request.headers.get('last-event-id') ?? new URL(request.url).searchParams.get('cursor')
  const encoder = new TextEncoder()
  const cancelled = new AbortController()
  const ended = AbortSignal.any([request.signal, closing, cancelled.signal])
  let open = true
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const send = (frame: Frame): void => {
        controller.enqueue(
          encoder.encode(`${'cursor' in frame ? `id: ${frame.cursor}\n` : ''}data: ${JSON.stringify(frame)}\n\n`),
        )
        if ((controller.desiredSize ?? 0) < -BACKLOG_MAX) cancelled.abort()
      }
      const missed = given === null ? null : db.changesSince(Number(given))
      send({ type: 'hello', cursor: db.cursor, reset: missed === null })
      if (missed?.length) send({ type: 'changes', cursor: db.cursor, changes: missed })
      const subscriptions = [
        db.onCommit((commit) => send({ type: 'changes', ...commit })),
        live.subscribe((run) => send({ type: 'live', run })),
      ]
      const end = (): void => {
        for (const unsubscribe of subscriptions) unsubscribe()
        if (open) controller.close()
      }
      if (ended.aborted) end()
      else ended.addEventListener('abort', end)
    },
    cancel() {
      open = false
      cancelled.abort()
    },
  })
  return new Response(body, {
    headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' },
  })
}
