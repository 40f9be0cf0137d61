import type { CallAction } from '../contract/index.ts'
import type { CohortClient, CohortService } from '../contract/service.ts'
import type { Team } from '../team/dispatch/team.ts'

export function createService(team: Team): CohortService {
  function as({ name, channel = false }: { name: string; channel?: boolean }): CohortClient {
    const call = ((action, input, requestId) =>
      team.act({ kind: 'plugin', name, channel }, action, input, requestId && `${name}:${requestId}`)) as CallAction
    return {
      call,
      conversation: ({ groupId, requestId }) => call('group.conversation', { groupId }, requestId),
      // Deferred, so that a listener can neither fail a commit nor run inside one of DSH's events.
      onChange: (listener) =>
        team.db.onCommit(({ changes }) => team.background(Promise.resolve(changes).then(listener))),
    }
  }
  return { ...as({ name: 'unnamed' }), as }
}
