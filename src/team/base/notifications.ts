import type { Notification } from '../../contract/oversight.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { Table } from '../../store/table.ts'
import type { Context } from './context.ts'

const PAGE = 200
const notifications = new Table<Notification>({
  name: 'notifications',
  noun: 'notification',
  topic: 'notifications',
  json: ['text'],
})

export function notify(
  team: Context,
  groupId: string | null,
  kind: Notification['kind'],
  text: Phrase,
  workId: string | null = null,
): void {
  notifications.insert(team, { groupId, workId, kind, text, createdAt: team.clock.now() })
}

export function listNotifications(
  team: Context,
  groupId: string | undefined,
  after: number | undefined,
): Notification[] {
  const [scope, parameters] = groupId === undefined ? ['true', []] : ['groupId = ?', [groupId]]
  return after === undefined
    ? notifications.where(team, `${scope} ORDER BY id DESC LIMIT ${PAGE}`, ...parameters).toReversed()
    : notifications.where(team, `${scope} AND id > ? ORDER BY id LIMIT ${PAGE}`, ...parameters, after)
}
