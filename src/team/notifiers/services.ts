// What each service wants to be sent, and how it says no.
import { createHmac } from 'node:crypto'
import * as z from 'zod'
import type { NotifierKind } from '../../contract/notifiers.ts'
import type { Letter } from './letter.ts'

export const WEBHOOK_SECRET_PREFIX = 'whsec_'

export interface Attempt {
  id: string
  letter: Letter
  secret: string
  /** The time of this attempt, in seconds. */
  timestamp: string
}

interface Service {
  name: string
  /** The least time between two messages that its rate limit allows. */
  gapMs: number
  write(attempt: Attempt): { body: string; headers?: Record<string, string>; query?: Record<string, string> }
  /** What the answer says is wrong, which Feishu does with status 200. Null if it says nothing. */
  complaint(answer: string): string | null
}

const feishuAnswer = z.object({ code: z.number(), msg: z.string().optional() })

export const SERVICES: Record<NotifierKind, Service> = {
  webhook: {
    name: 'Webhook',
    gapMs: 0,
    write({ id, letter: { kind, createdAt, title, lines, link, group, work }, secret, timestamp }) {
      const data = { title, text: lines.join('\n'), url: link?.url ?? null, group, work }
      const body = JSON.stringify({ type: `cohort.${kind}`, timestamp: new Date(createdAt).toISOString(), data })
      const key = Buffer.from(secret.replace(WEBHOOK_SECRET_PREFIX, ''), 'base64')
      const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')
      return {
        body,
        headers: { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` },
      }
    },
    // Anyone's server may answer, and error pages often repeat the address.
    complaint: () => null,
  },
  ntfy: {
    name: 'ntfy',
    gapMs: 0,
    write: ({ id, letter: { title, lines, link }, secret }) => ({
      body: lines.join('\n'),
      query: { title, ...(link && { click: link.url }) },
      headers: {
        'content-type': 'text/plain; charset=utf-8',
        // A repeat replaces the first on the phone.
        'x-sequence-id': id,
        ...(secret && { authorization: `Bearer ${secret}` }),
      },
    }),
    complaint: (answer) => z.object({ error: z.string() }).safeParse(jsonOf(answer)).data?.error ?? null,
  },
  slack: {
    name: 'Slack',
    gapMs: 1000,
    write({ letter: { title, lines, link } }) {
      const blocks = [
        { type: 'header', text: { type: 'plain_text', text: withoutTags(title), emoji: false } },
        { type: 'section', text: { type: 'plain_text', text: withoutTags(lines.join('\n')), emoji: false } },
        link && { type: 'section', text: { type: 'mrkdwn', text: `<${link.url}|${link.label}>`, verbatim: true } },
      ]
      const message = { text: withoutTags(title), mrkdwn: false, unfurl_links: false, blocks: blocks.filter(Boolean) }
      return { body: JSON.stringify(message) }
    },
    complaint: (answer) => (answer !== 'ok' && /^[a-z_]+$/.test(answer) ? answer : null),
  },
  feishu: {
    name: 'Feishu',
    gapMs: 600,
    write({ letter: { title, lines, link }, secret, timestamp }) {
      // A card, because `text` and `post` messages read tags in any text.
      const button = link && { tag: 'button', type: 'primary', text: feishuText(link.label), url: link.url }
      const card = {
        header: { title: feishuText(title) },
        elements: [
          { tag: 'div', text: feishuText(lines.join('\n')) },
          ...(button ? [{ tag: 'action', actions: [button] }] : []),
        ],
      }
      const sign = createHmac('sha256', `${timestamp}\n${secret}`).digest('base64')
      return { body: JSON.stringify({ ...(secret && { timestamp, sign }), msg_type: 'interactive', card }) }
    },
    complaint(answer) {
      const { code, msg = '' } = feishuAnswer.safeParse(jsonOf(answer)).data ?? {}
      if (code === undefined) return 'not the answer of a Feishu bot'
      return code === 0 ? null : `${code} ${msg}`
    },
  },
}

function feishuText(text: string): object {
  return { tag: 'plain_text', content: withoutTags(text) }
}

/** Both chats write a mention as a tag. Look-alike brackets keep the length within their limits, as entities would not. */
function withoutTags(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›')
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return null
  }
}
