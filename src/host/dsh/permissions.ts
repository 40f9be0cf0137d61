// A session's permission: how far it reaches, and setting and reading it.
import type { Host, Reach } from '../port.ts'
import { orIfNotFound } from './lifecycle.ts'
import type { Dsh } from './probe.ts'

const REACH_OF_SANDBOX: Record<string, Reach> = { 'read-only': 0, 'workspace-write': 1, 'danger-full-access': 2 }

export function createPermissions({
  agents,
  permissionPresets,
  sessionQuery,
}: Dsh): Pick<Host, 'reachOf' | 'setPermission' | 'loggedSettings'> {
  return {
    reachOf: (permission) =>
      permissionPresets.names.includes(permission)
        ? REACH_OF_SANDBOX[permissionPresets.resolve(permission).sandbox]
        : undefined,
    setPermission(sessionId, permission) {
      const session = agents.get(sessionId)?.session
      if (session) permissionPresets.set(session, permission)
    },
    async loggedSettings(sessionId) {
      const log = await sessionQuery.readSession(sessionId).catch(orIfNotFound(null))
      if (!log) return {}
      const { session, events, inheritedEventCount = session.seedLength } = log
      const route = events.slice(inheritedEventCount).findLast((event) => event.type === 'request/header')?.data
        .header.config
      return {
        permission: events.findLast((event) => event.type === 'permission/preset')?.data.preset,
        model: route && { provider: route.provider, model: route.model },
      }
    },
  }
}
