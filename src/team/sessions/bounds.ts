// What a session may reach of the closed folders, and what happens when it reaches for the host.
import { join } from 'node:path'
import type { StoredFile } from '../../contract/fields.ts'
import { say } from '../../contract/phrase.ts'
import type { Bounds } from '../../host/port.ts'
import { agentOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'
import { notify } from '../base/notifications.ts'
import { uploadPath } from '../files/uploads.ts'
import { closedFolders } from '../files/workspace.ts'
import { postNotice } from '../groups/messages.ts'
import { groups } from '../groups/store.ts'
import type { Session } from './store.ts'

/** Each file is a mount of a command's sandbox, which takes only so many. */
export const ATTACHMENTS_IN_REACH = 200

/** A session, or a check that runs with a member's rights. */
type Holder = Pick<Session, 'agentId' | 'groupId' | 'chatId' | 'profile'>

/** `alsoReadable` are the folders of the work that it serves. */
export function boundsOf(team: Context, { agentId, groupId, profile }: Holder, alsoReadable: string[]): Bounds {
  const agent = agentId === null ? null : agentOf(team, agentId)
  const caches = join(team.config.dataRoot, 'caches')
  const ownCaches = join(caches, agentId ?? 'presets')
  return {
    closed: closedFolders(team),
    own: [
      profile.cwd,
      ...(agent ? [agent.workspace, join(agent.storage, 'skills'), join(agent.storage, 'storage')] : []),
    ],
    readable: [...profile.skillFolders, ...attachmentsOf(team, groupId), ...alsoReadable],
    caches: {
      commands: join(ownCaches, 'commands'),
      checks: join(ownCaches, 'checks'),
      skills: join(caches, 'skills'),
    },
    passEnv: groups.find(team, groupId)?.settings.passEnv ?? [],
  }
}

export function showHostCall(team: Context, { agentId, groupId, chatId }: Holder): void {
  const name = agentId === null ? null : agentOf(team, agentId).name
  const notice = say(
    `${name ?? 'A delegate'} tried to call DSH or Cohort in your name, from a command or a tool. That was refused.`,
    `${name ?? '一位受委派者'} 试图通过命令或工具，以你的名义调用 DSH 或 Cohort，已被拒绝。`,
  )
  team.db.transact(() => {
    if (groupId && !chatId) postNotice(team, groupId, notice, 'error')
    notify(team, chatId ? null : groupId, 'failure', notice)
  })
}

export function attachmentsOf(team: Context, groupId: string | null): string[] {
  return team.db
    .all<{ attachments: string }>(
      `SELECT attachments FROM messages WHERE groupId = ? AND attachments <> '[]' ORDER BY id DESC LIMIT ${ATTACHMENTS_IN_REACH}`,
      groupId,
    )
    .flatMap(({ attachments }) => JSON.parse(attachments) as StoredFile[])
    .slice(0, ATTACHMENTS_IN_REACH)
    .map((file) => uploadPath(team.config.dataRoot, file))
}
