// Takes each new notification to the notifiers that want it. It runs beside the team, and nothing waits for it.
import type { NotifierEvent } from '../../contract/notifiers.ts'
import type { Notification } from '../../contract/oversight.ts'
import { listNotifications } from '../base/notifications.ts'
import type { Team } from '../dispatch/team.ts'
import { readStandings } from '../work/standing.ts'
import { works } from '../work/store.ts'
import { hasResult, letterFor } from './letter.ts'
import { post, type Failure } from './post.ts'
import { SERVICES } from './services.ts'
import { FAILURES_BEFORE_ASKING, notifiers, outbox, type NotifierRow, type OutgoingLetter } from './store.ts'

const FIRST_DELAY_MS = 5000
const LONGEST_DELAY_MS = 15 * 60_000
const KEPT_MS = 3 * 24 * 3_600_000

const EVENTS: Record<Notification['kind'], NotifierEvent[]> = {
  question: ['needs'],
  approval: ['needs'],
  acceptance: ['needs'],
  allowance: ['needs'],
  budget: ['needs'],
  interruption: ['needs'],
  attention: ['needs', 'failure'],
  failure: ['failure'],
  completed: ['completed'],
}

export function startCourier(team: Team): void {
  const posting = new Set<string>()
  let cancelTimer: (() => void) | undefined

  function round(): void {
    cancelTimer?.()
    if (team.closing.aborted) return
    const times: number[] = []
    for (const notifier of notifiers.where(team, 'enabled')) {
      team.background(collect(team, notifier))
      const next = outbox.first(team, 'notifierId = ? ORDER BY dueAt, rowid', notifier.id)
      if (!next || posting.has(notifier.id)) continue
      const time = Math.max(next.dueAt, notifier.restsUntil)
      if (time > team.clock.now()) times.push(time)
      else {
        posting.add(notifier.id)
        team.background(deliver(notifier, next))
      }
    }
    if (times.length > 0) cancelTimer = team.clock.after(Math.min(...times) - team.clock.now(), wake)
  }

  async function deliver(notifier: NotifierRow, outgoing: OutgoingLetter): Promise<void> {
    const failure = await post(team, notifier, outgoing.id, outgoing.letter)
    posting.delete(notifier.id)
    // An attempt that shutdown cut short is no failure. Storing any other starts the next round.
    if (!failure || !team.closing.aborted) team.db.transact(() => settle(team, outgoing, failure))
  }

  const wake = (): void => team.background(Promise.resolve().then(round))
  team.db.onCommit(({ changes }) => {
    if (changes.some(({ topic }) => topic === 'notifications' || topic === 'notifiers')) wake()
  })
  wake()
}

/** Writes the letters now, so that one that is delayed still says what was true then. */
async function collect(team: Team, { id, cursor }: NotifierRow): Promise<void> {
  const listed = listNotifications(team, undefined, cursor)
  const withResult = listed.filter(({ kind }) => hasResult(kind))
  await readStandings(
    team,
    withResult.flatMap(({ workId }) => works.find(team, workId) ?? []),
  )
  // Another round may have taken them meanwhile.
  const notifier = team.closing.aborted ? undefined : notifiers.find(team, id)
  const fresh = listed.filter((notification) => notifier && notification.id > notifier.cursor)
  if (!notifier || fresh.length === 0) return
  team.db.transact(() => {
    for (const notification of fresh.filter(({ kind }) => wants(notifier, kind))) {
      outbox.insert(team, {
        id: `${id}-${notification.id}`,
        notifierId: id,
        letter: letterFor(team, notifier, notification),
        attempts: 0,
        dueAt: notification.createdAt,
      })
    }
    notifiers.update(team, id, { cursor: fresh.at(-1)?.id })
  })
}

function wants({ events }: NotifierRow, kind: Notification['kind']): boolean {
  return EVENTS[kind].some((event) => events.includes(event))
}

/** Each letter has its own delay, so one that the service won't take holds up no other. */
function settle(team: Team, { id, notifierId, letter, attempts }: OutgoingLetter, failure: Failure | null): void {
  const notifier = notifiers.find(team, notifierId)
  if (!notifier) return
  const now = team.clock.now()
  const dueAt = now + Math.min(FIRST_DELAY_MS * 2 ** attempts, LONGEST_DELAY_MS)
  if (failure && dueAt < letter.createdAt + KEPT_MS) outbox.update(team, id, { attempts: attempts + 1, dueAt })
  else outbox.remove(team, 'id = ?', id)
  notifiers.update(team, notifierId, {
    failure: failure?.reason ?? null,
    failures: failure ? notifier.failures + 1 : 0,
    restsUntil: Math.min(failure?.retryAt ?? now + SERVICES[notifier.kind].gapMs, now + KEPT_MS),
    ...(failure?.isGone && { enabled: false, failures: FAILURES_BEFORE_ASKING }),
  })
}
