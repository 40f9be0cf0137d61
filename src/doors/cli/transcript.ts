import type { LiveRun } from '../../contract/events.ts'
import type { About, Message } from '../../contract/groups.ts'
import type { NameOf } from './naming.ts'
import { hanging, plain, print, render, showProgress, styled } from './output.ts'

/** On a terminal one reply at a time streams as it is written. In a pipe each is printed whole. */
export class Transcript {
  private readonly nameOf: NameOf
  private readonly json: boolean | undefined
  private readonly posted = new Set<string | null>()
  private streaming: { dispatchId: string; text: string } | null = null

  constructor(nameOf: NameOf, json: boolean | undefined) {
    this.nameOf = nameOf
    this.json = json
  }

  progress(text: string): void {
    if (!this.streaming) showProgress(text)
  }

  stream({ dispatchId, agentId, offset, text }: LiveRun): void {
    if (this.json || !process.stdout.isTTY || text === '' || this.posted.has(dispatchId)) return
    if (this.streaming?.dispatchId === dispatchId && offset !== this.streaming.text.length) this.endLine()
    if (!this.streaming && offset === 0) {
      showProgress('')
      process.stdout.write(render([styled('cyan', `${this.nameOf(agentId)}: `)], process.stdout))
      this.streaming = { dispatchId, text: '' }
    }
    if (this.streaming?.dispatchId !== dispatchId) return
    this.streaming.text += text
    process.stdout.write(plain(text))
  }

  add(message: Message): void {
    const { author, text, dispatchId, unfinished, about } = message
    const shown = this.streaming?.dispatchId === dispatchId ? this.streaming.text.trimStart() : null
    const continues = shown !== null && text.startsWith(shown.trimEnd())
    this.posted.add(dispatchId)
    if (continues) process.stdout.write(plain(text.slice(shown.length)))
    this.endLine()
    if (continues) return
    const name =
      author.kind === 'agent'
        ? this.nameOf(author.agentId)
        : author.kind === 'system'
          ? 'Cohort'
          : (author.via ?? 'You')
    const lead = `${name}${unfinished ? ' (unfinished)' : roleOf(about)}: `
    const style = author.kind === 'system' ? (author.error ? 'red' : 'dim') : about?.kind === 'narration' && 'dim'
    const body = hanging(about?.kind === 'plan' ? this.planOf(about) : text, lead)
    print(this.json, message, () => [style ? [styled(style, lead + body)] : [styled('cyan', lead), body]])
  }

  private planOf({ steps }: Extract<About, { kind: 'plan' }>): string {
    return ['Assigned', ...steps.map(({ key, ownerId, title }) => `${key} → ${this.nameOf(ownerId)}: ${title}`)].join(
      '\n',
    )
  }

  private endLine(): void {
    if (this.streaming) process.stdout.write('\n')
    this.streaming = null
  }
}

function roleOf(about: About | null): string {
  if (about?.kind === 'review') return ` (${about.approved ? 'approves' : 'rejects'} ${about.key})`
  return about?.kind === 'outcome' && about.result ? ` (${about.result.key}, ${about.result.status})` : ''
}
