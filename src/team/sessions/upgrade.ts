import { isDeepStrictEqual } from 'node:util'
import type { Context } from '../base/context.ts'
import { alone } from '../base/alone.ts'
import { isNarrower, modelOf, override, overridesOf, permissionOf } from './overrides.ts'
import { sessions } from './store.ts'

/** Under schema version 1, a restriction and a chat's model were in the session's log alone. The migration lists the logs to read. */
export async function carryOverSettings(team: Context): Promise<void> {
  for (const { id } of team.db.all<{ id: string }>('SELECT id FROM unreadLogs')) {
    const { permission, model } = (await team.host.loggedSettings(id).catch(team.report)) ?? {}
    alone(team, () =>
      team.db.transact(() => {
        const session = sessions.get(team, id)
        if (permission && isNarrower(team, permission, permissionOf(team, session)))
          override(team, session, { permission })
        if (
          model &&
          session.chatId &&
          !overridesOf(team, session).model &&
          !isDeepStrictEqual(model, modelOf(team, session))
        )
          override(team, session, { model })
        team.db.run('DELETE FROM unreadLogs WHERE id = ?', id)
      }),
    )
  }
}
