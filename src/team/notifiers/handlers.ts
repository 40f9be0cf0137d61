import { randomBytes } from 'node:crypto'
import * as z from 'zod'
import { invalid, refused } from '../../contract/errors.ts'
import { NOTIFIER_EVENTS, type Notifier } from '../../contract/notifiers.ts'
import { listNotifications } from '../base/notifications.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { testLetter } from './letter.ts'
import { post } from './post.ts'
import { SERVICES, WEBHOOK_SECRET_PREFIX } from './services.ts'
import { notifiers, outbox, type NotifierRow } from './store.ts'

export const notifierHandlers = {
  'notifier.list': ({ team }) => ({
    notifiers: notifiers.where(team, 'true ORDER BY rowid').map((row) => toNotifier(team, row)),
  }),
  'notifier.create'({ team }, { kind, url, name, secret = '', ...rest }) {
    const made = kind === 'webhook' && !secret ? WEBHOOK_SECRET_PREFIX + randomBytes(32).toString('base64') : ''
    const { events = [...NOTIFIER_EVENTS], language = 'en', pageUrl = '', enabled = true } = rest
    const row = notifiers.insert(team, {
      id: team.newId('notifier'),
      kind,
      url,
      secret: secret || made,
      name: name || SERVICES[kind].name,
      events,
      language,
      pageUrl,
      enabled,
      cursor: latestNotification(team),
      failures: 0,
      failure: null,
      restsUntil: 0,
    })
    requireUsable(row)
    return { id: row.id, ...(made && { secret: made }) }
  },
  'notifier.update'({ team }, { notifierId, name, ...patch }) {
    // What happened while it was off is not sent afterwards.
    const cursor = notifiers.get(team, notifierId).enabled ? undefined : latestNotification(team)
    requireUsable(notifiers.update(team, notifierId, { ...patch, name: name || undefined, cursor }))
    startOver(team, notifierId)
  },
  'notifier.test': {
    async prepare({ team }, { notifierId }) {
      const notifier = notifiers.get(team, notifierId)
      const failure = await post(team, notifier, team.newId('test'), testLetter(team, notifier))
      if (failure) throw refused(failure.reason.en, failure.reason.zh)
      return () => startOver(team, notifierId)
    },
  },
  'notifier.delete'({ team }, { notifierId }) {
    outbox.remove(team, 'notifierId = ?', notifiers.get(team, notifierId).id)
    notifiers.remove(team, 'id = ?', notifierId)
  },
} satisfies Partial<Handlers>

function toNotifier(team: Team, row: NotifierRow): Notifier {
  const { id, kind, name, events, language, pageUrl, enabled, failure } = row
  const waiting = team.db.get<{ count: number }>('SELECT count(*) AS count FROM outbox WHERE notifierId = ?', id)
  return {
    id,
    kind,
    name,
    host: new URL(row.url).host,
    hasSecret: row.secret !== '',
    events,
    language,
    pageUrl,
    enabled,
    waiting: waiting?.count ?? 0,
    failure,
  }
}

function latestNotification(team: Team): number {
  return listNotifications(team, undefined, undefined).at(-1)?.id ?? 0
}

function startOver(team: Team, notifierId: string): void {
  team.db.run('UPDATE outbox SET attempts = 0, dueAt = 0 WHERE notifierId = ?', notifierId)
  const restsUntil = team.clock.now() + SERVICES[notifiers.get(team, notifierId).kind].gapMs
  notifiers.update(team, notifierId, { failures: 0, failure: null, restsUntil })
}

/** No refusal repeats the address or the secret. */
function requireUsable({ kind, url, secret, pageUrl }: NotifierRow): void {
  const address = webAddress(url)
  if (!address)
    throw invalid('The address must start with https:// or http://.', '地址必须以 https:// 或 http:// 开头。')
  if (address.username || address.password) {
    throw invalid(
      "The address can't hold a user name or password. For ntfy, give an access token as the secret.",
      '地址中不能包含用户名或密码。使用 ntfy 时，请把访问令牌填入密钥。',
    )
  }
  if (kind === 'ntfy' && !/\/[\w-]{1,64}$/.test(address.pathname)) {
    throw invalid(
      'The address must end in the topic, which has only letters, digits, - and _.',
      '地址必须以主题名结尾，主题名只能包含字母、数字、- 和 _。',
    )
  }
  if (/[^!-~]/.test(secret))
    throw invalid("The secret can't hold spaces or characters outside ASCII.", '密钥不能包含空格或非 ASCII 字符。')
  if (kind === 'webhook' && !z.base64().min(1).safeParse(secret.replace(WEBHOOK_SECRET_PREFIX, '')).success) {
    throw invalid(
      `A webhook's secret is ${WEBHOOK_SECRET_PREFIX} followed by Base64. Leave it out of a new webhook, and Cohort makes one.`,
      `Webhook 的密钥应为 ${WEBHOOK_SECRET_PREFIX} 加 Base64 内容。新建时留空即可由 Cohort 生成。`,
    )
  }
  if (pageUrl && !webAddress(pageUrl))
    throw invalid("DSH's address must start with https:// or http://.", 'DSH 的地址必须以 https:// 或 http:// 开头。')
}

function webAddress(text: string): URL | null {
  const url = URL.parse(text)
  return url?.protocol === 'https:' || url?.protocol === 'http:' ? url : null
}
