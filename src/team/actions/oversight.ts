import type { Need } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { MIGRATIONS } from '../../store/schema.ts'
import { alone } from '../base/alone.ts'
import { listNotifications } from '../base/notifications.ts'
import { delegationNeeds, listDelegations } from '../delegation/view.ts'
import { waitOfChat } from '../dispatch/drive.ts'
import { promptNeeds } from '../dispatch/holds.ts'
import { sessionRefusal } from '../dispatch/seats.ts'
import type { Handlers } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { memories } from '../memory/store.ts'
import { notifierNeeds } from '../notifiers/store.ts'
import { routineNeeds } from '../routines/view.ts'
import { failedSessions } from '../sessions/failures.ts'
import { sessions } from '../sessions/store.ts'
import { deskRows } from './desk.ts'
import { needsOf } from './needs.ts'

export const oversightHandlers = {
  'inbox.list': ({ team }) => ({
    needs: [
      ...promptNeeds(team).filter(({ groupId }) => groupId === null),
      ...delegationNeeds(team),
      ...groups
        .where(team, 'NOT archived ORDER BY updatedAt DESC')
        .flatMap(({ id }) => alone(team, () => needsOf(team, id)) ?? []),
      ...routineNeeds(team),
      ...notifierNeeds(team),
      ...memories
        .where(team, 'NOT confirmed AND agentId IN (SELECT id FROM agents WHERE NOT deleted) LIMIT 100')
        .map(({ id, text, agentId }): Need => ({
          id,
          kind: 'memory',
          text: say(text, text),
          groupId: null,
          agentIds: [agentId],
        })),
    ],
  }),
  'notification.list'({ team }, { groupId, after }) {
    const notifications = listNotifications(team, groupId, after)
    return { notifications, cursor: notifications.at(-1)?.id ?? after ?? 0 }
  },
  'desk.get': async ({ team }, { days }) => ({
    rows: await deskRows(team, days),
    delegations: listDelegations(team),
  }),
  'session.describe'({ team }, { sessionId }) {
    const session = sessions.find(team, sessionId)
    const turn = team.turns.get(sessionId)
    const refusal = session && !turn ? sessionRefusal(team, session) : null
    const chatId = session?.chatId ?? null
    const wait = team.scheduler.waitOf(turn?.id ?? '') ?? waitOfChat(team, chatId)
    const prompts = [...team.prompts.values()].filter((prompt) => prompt.sessionId === sessionId)
    const trouble = turn ? team.live.troubleOf(turn) : null
    const fault = (chatId && !turn && failedSessions.find(team, sessionId)?.fault) || null
    return { agentId: session?.agentId ?? null, chatId, refusal, wait, prompts, trouble, fault }
  },
  'session.adopted': ({ team }) => ({
    sessionIds: team.db.all<{ id: string }>("SELECT id FROM sessions WHERE id NOT GLOB 'cohort-*'").map(({ id }) => id),
  }),
  'host.status': async ({ team }) => ({
    dataRoot: team.config.dataRoot,
    schemaVersion: MIGRATIONS.length,
    features: team.host.features(),
    sandbox: await team.host.sandbox(),
  }),
  'backup.create': {
    async prepare({ team }, { path }) {
      const made = await team.backups.create(path)
      return () => made
    },
  },
} satisfies Partial<Handlers>
