import * as z from 'zod'
import { change, read } from './action.ts'
import { id, name, nothing } from './fields.ts'
import type { Phrase } from './phrase.ts'

export const NOTIFIER_KINDS = ['webhook', 'ntfy', 'slack', 'feishu'] as const
export type NotifierKind = (typeof NOTIFIER_KINDS)[number]

/** `needs` is whatever stands still until the human acts, so some failures are that too. */
export const NOTIFIER_EVENTS = ['needs', 'completed', 'failure'] as const
export type NotifierEvent = (typeof NOTIFIER_EVENTS)[number]

/** What can be read back. The address and the secret can't. */
export interface Notifier {
  id: string
  kind: NotifierKind
  name: string
  /** The host name of its address. */
  host: string
  hasSecret: boolean
  events: NotifierEvent[]
  language: keyof Phrase
  /** Where the human opens DSH, for links. Empty for the address that DSH listens on. */
  pageUrl: string
  enabled: boolean
  /** How many messages are still to be delivered. */
  waiting: number
  /** Why its last attempt failed. */
  failure: Phrase | null
}

const address = z.string().trim().max(2000)
const settings = z.strictObject({
  url: address,
  secret: z.string().trim().max(500),
  name,
  events: z.array(z.enum(NOTIFIER_EVENTS)).min(1).max(NOTIFIER_EVENTS.length),
  language: z.enum(['en', 'zh']),
  pageUrl: address,
  enabled: z.boolean(),
})
export type NotifierSettings = z.infer<typeof settings>

const notifier = z.strictObject({ notifierId: id })

export const notifierActions = {
  'notifier.list': read<{ notifiers: Notifier[] }>()(
    'List the notifiers, without their addresses and secrets.',
    nothing,
    ['notifiers'],
    ['human'],
  ),
  'notifier.create': change<{ id: string; secret?: string }>()(
    'Add a notifier. A webhook that is given no secret gets one, which is in the answer.',
    settings.partial().extend({ kind: z.enum(NOTIFIER_KINDS), url: address }),
  ),
  'notifier.update': change()(
    'Change a notifier, and try at once what it has not delivered.',
    settings.partial().extend({ notifierId: id }),
  ),
  'notifier.test': change()('Send a test message, and say why if it is not taken.', notifier),
  'notifier.delete': change()('Delete a notifier, with what it has not delivered.', notifier),
}
