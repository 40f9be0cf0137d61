// Sends a message and follows the group until it has come to rest.
import { randomUUID } from 'node:crypto'
import { CohortError } from '../../contract/errors.ts'
import type { Frame } from '../../contract/events.ts'
import { needsHuman } from '../../contract/faults.ts'
import { isOpen, type GroupStatus, type Message } from '../../contract/groups.ts'
import type { Input } from '../../contract/index.ts'
import { plain, print, showProgress } from './output.ts'
import type { Remote } from './remote.ts'

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, stopped: 4, noHost: 5 } as const

export async function sendAndFollow(
  remote: Remote,
  sent: Input<'group.send'>,
  json: boolean | undefined,
  expects: 'replies' | 'work',
): Promise<number> {
  const { groupId } = sent
  const stop = new AbortController()
  const [frames, { agents }, before] = await Promise.all([
    remote.frames(stop.signal),
    remote.call('agent.list', { includeDeleted: true }),
    remote.call('group.status', { groupId }),
  ])
  const nameOf = (agentId: string): string => agents.find(({ id }) => id === agentId)?.name ?? agentId
  const transcript = new Transcript(nameOf, json)
  try {
    const { messageId } = await remote.call('group.send', sent, randomUUID())
    let after = messageId
    for await (const frame of endingWithError(frames)) {
      if (frame.type === 'live') {
        if (frame.run.groupId === groupId)
          transcript.stream(frame.run.dispatchId, frame.run.agentId, frame.run.offset, frame.run.text)
        continue
      }
      if (frame.type === 'changes' && !frame.changes.some((change) => (change.groupId ?? groupId) === groupId)) continue
      const { messages, status } = await remote.call('group.feed', { groupId, after })
      for (const message of messages) transcript.add(message)
      after = messages.at(-1)?.id ?? after
      const open = status.dispatches.filter(({ state }) => isOpen(state))
      transcript.progress(open.map(({ agentId, state }) => `${nameOf(agentId)}: ${state}`).join(', '))
      const exit = exitOf(before, status, expects)
      if (exit === null) continue
      transcript.progress('')
      const needs = status.needs.map((need) => need.text.en)
      if (json) print(true, { exit, work: status.work, needs }, () => [])
      else if (exit === EXIT.waiting) console.error(plain(`Waiting for you in the browser: ${needs.join(' ')}`))
      else if (exit === EXIT.failed && expects === 'work') console.error('The captain did not complete a work.')
      return exit
    }
    return EXIT.noHost
  } finally {
    stop.abort()
  }
}

async function* endingWithError(frames: AsyncIterable<Frame>): AsyncIterable<Frame> {
  try {
    yield* frames
  } catch {
    // A broken stream and a closed one mean the same.
  }
  throw new CohortError(
    'unavailable',
    'DSH stopped before the group had finished. Your message is stored; resume the group once DSH is back.',
  )
}

/** Null while something can still move without the human. */
function exitOf(before: GroupStatus, now: GroupStatus, expects: 'replies' | 'work'): number | null {
  const { work, needs } = now
  const ours = now.dispatches.filter(
    ({ id }) => !before.dispatches.some((earlier) => earlier.id === id && earlier.state !== 'queued'),
  )
  const asking = new Set(needs.flatMap((need) => (need.kind === 'prompt' ? [need.dispatchId] : [])))
  const open = now.dispatches.filter(({ state }) => isOpen(state))
  const isStuck = ({ id, wait }: (typeof open)[number]): boolean =>
    asking.has(id) ||
    (wait?.for === 'provider'
      ? needsHuman(wait.fault)
      : wait !== null && (asking.size > 0 || !['slot', 'agent', 'workspace'].includes(wait.for)))
  if (!open.every(isStuck)) return null
  if (open.length > 0) return EXIT.waiting
  const isNews =
    work !== null && (work.id !== before.work?.id || work.state !== before.work.state || work.state === 'waiting')
  if (isNews) return work.state === 'completed' ? EXIT.done : work.state === 'stopped' ? EXIT.stopped : EXIT.waiting
  if (ours.some(({ state }) => state === 'cancelled')) return EXIT.stopped
  return expects === 'replies' && ours.length > 0 && ours.every(({ state }) => state === 'completed')
    ? EXIT.done
    : EXIT.failed
}

/** On a terminal one reply at a time streams as it is written. In a pipe each is printed whole. */
class Transcript {
  private readonly nameOf: (agentId: string) => string
  private readonly json: boolean | undefined
  private readonly posted = new Set<string | null>()
  private streaming: { dispatchId: string; text: string } | null = null

  constructor(nameOf: (agentId: string) => string, json: boolean | undefined) {
    this.nameOf = nameOf
    this.json = json
  }

  progress(text: string): void {
    if (!this.streaming) showProgress(text)
  }

  stream(dispatchId: string, agentId: string, offset: number, text: string): void {
    if (this.json || !process.stdout.isTTY || text === '' || this.posted.has(dispatchId)) return
    if (this.streaming?.dispatchId === dispatchId && offset !== this.streaming.text.length) this.endLine()
    if (!this.streaming && offset === 0) {
      showProgress('')
      process.stdout.write(plain(`${this.nameOf(agentId)}: `))
      this.streaming = { dispatchId, text: '' }
    }
    if (this.streaming?.dispatchId !== dispatchId) return
    this.streaming.text += text
    process.stdout.write(plain(text))
  }

  add(message: Message): void {
    const { author, text, dispatchId, unfinished } = message
    const shown = this.streaming?.dispatchId === dispatchId ? this.streaming.text.trimStart() : null
    const continues = shown !== null && text.startsWith(shown.trimEnd())
    this.posted.add(dispatchId)
    if (continues) process.stdout.write(plain(text.slice(shown.length)))
    this.endLine()
    if (continues) return
    showProgress('')
    const name = author.kind === 'agent' ? this.nameOf(author.agentId) : author.kind === 'system' ? 'Cohort' : 'You'
    print(this.json, message, () => [`${name}${unfinished ? ' (unfinished)' : ''}: ${text.replaceAll('\n', '\n  ')}`])
  }

  private endLine(): void {
    if (this.streaming) process.stdout.write('\n')
    this.streaming = null
  }
}
