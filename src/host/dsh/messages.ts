import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { messageOf } from '../../contract/errors.ts'
import type { ImageFile } from '../port.ts'
import { serviceOf } from './probe.ts'
import type { Block, Context, Message } from './types.ts'

const WORDS_SUFFIX = ':words'

/** The kind `plugin` would break a session on 0.2, and `user` is for the human's own words alone. */
export function cohortMessage(content: Block[] | string, id: string = randomUUID()): Message {
  return {
    id,
    role: 'user',
    content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
    source: { kind: 'cohort', form: 'relay' },
  }
}

export function humanMessage(text: string, deliveryId: string): Message {
  return { id: deliveryId + WORDS_SUFFIX, role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } }
}

/** The second kind is what 0.2 makes of the first when it migrates a log. */
export function isCohortSource(source: Message['source'] | undefined): boolean {
  return source?.kind === 'cohort' || source?.kind === 'plugin:cohort'
}

export function isFromCohort({ id, source }: Message): boolean {
  return isCohortSource(source) || id.endsWith(WORDS_SUFFIX)
}

/** 0.2 tells a turn that no browser started to ask the human about every date. The time and its zone stay. */
export function withoutZoneQuestion(message: Message): Message {
  if (message.source.kind !== 'time-context') return message
  const content = message.content.map((block) =>
    block.text ? { ...block, text: block.text.replace(/^Browser time zone.*unavailable.*\n/m, '') } : block,
  )
  return { ...message, content }
}

/** An image that DSH refuses, as one that is too large, becomes a sentence saying so. */
export async function toBlocks(ctx: Context, text: string, images: ImageFile[] = []): Promise<Block[]> {
  const blocks: Block[] = [{ type: 'text', text }]
  for (const { path, name, mediaType } of images) {
    try {
      const [attachment] = await serviceOf(ctx, 'attachments').saveImages([
        { data: await readFile(path), mediaType, name },
      ])
      blocks.push({ type: 'image', attachment })
    } catch (error) {
      blocks.push({ type: 'text', text: `\n[The image ${JSON.stringify(name)} can't be shown: ${messageOf(error)}]` })
    }
  }
  return blocks
}
