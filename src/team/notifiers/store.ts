import type { Need } from '../../contract/groups.ts'
import type { NotifierKind, NotifierSettings } from '../../contract/notifiers.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'
import type { Letter } from './letter.ts'

export interface NotifierRow extends NotifierSettings {
  id: string
  kind: NotifierKind
  /** The last notification that it has been offered. */
  cursor: number
  /** How many attempts in a row have failed, and why the last one did. */
  failures: number
  failure: Phrase | null
  /** The service takes nothing before this time. */
  restsUntil: number
}

/** A letter that a notifier has still to deliver. Its id is the same in every attempt. */
export interface OutgoingLetter {
  id: string
  notifierId: string
  letter: Letter
  attempts: number
  dueAt: number
}

export const notifiers = new Table<NotifierRow>({
  name: 'notifiers',
  noun: 'notifier',
  topic: 'notifiers',
  json: ['events', 'failure'],
  flags: ['enabled'],
})

export const outbox = new Table<OutgoingLetter>({
  name: 'outbox',
  noun: 'letter',
  topic: 'notifiers',
  json: ['letter'],
})

/** From then on it is no longer a hiccup. */
export const FAILURES_BEFORE_ASKING = 3

export function notifierNeeds(team: Context): Need[] {
  return notifiers.where(team, 'failures >= ?', FAILURES_BEFORE_ASKING).map(({ id, name, failure }) => ({
    id,
    kind: 'notifier',
    text: say(
      `The notifier "${name}" can't deliver. ${failure?.en ?? ''}`,
      `通知渠道“${name}”无法送达。${failure?.zh ?? ''}`,
    ),
    groupId: null,
    agentIds: [],
  }))
}
