// Bringing sessions to life, listing them, and reading their logs.
import { randomUUID } from 'node:crypto'
import { messageOf } from '../../contract/errors.ts'
import type { Host, HostSession, SessionSpec } from '../port.ts'
import { mountedId } from './catalog.ts'
import { describeAsChild, listUnderParent } from './children.ts'
import { turnOf } from './log.ts'
import { spareLogSearch } from './new-logs.ts'
import { serviceOf, type Dsh } from './probe.ts'
import type { Agent, AgentHandle, Context, ListedSession, LogEvent } from './types.ts'

type LifecyclePart = Pick<Host, 'openSession' | 'closeSession' | 'liveSession' | 'listSessions' | 'readTurn' | 'rename'>

const NOT_FOUND = /not found/i

export function createLifecycle(dsh: Dsh, showModel: (sessionId: string) => Promise<void>): LifecyclePart {
  const { ctx, agents, agentPresets, permissionPresets } = dsh
  const making = spareLogSearch(ctx)
  const handles = new Map<string, AgentHandle>()
  const opening = new Map<string, Promise<void>>()
  const closing = new Map<string, Promise<unknown>>()

  async function readLog(sessionId: string): Promise<LogEvent[]> {
    return (await dsh.sessionQuery.readSession(sessionId).catch(orIfNotFound({ events: [] }))).events
  }

  function permissionOf({ session }: Agent): string {
    return permissionPresets.current(session.events ?? session)
  }

  function rename(sessionId: string, title: string): void {
    const session = agents.get(sessionId)?.session
    if (session) ctx.get('sessionTitle')?.rename(session, title)
  }

  async function create({
    id,
    cwd,
    preset,
    permission,
    model,
    title,
    seedId,
    parentId,
  }: SessionSpec): Promise<AgentHandle> {
    const history = seedId ? await readLog(seedId) : []
    const seed = history.slice(0, history.findLastIndex(({ type }) => type === 'turn/end') + 1)
    // 0.2 takes a log for corrupt if it holds another session's events and names no parent.
    const inheritance = agentPresets.acquireScope
      ? { isSeeded: true, parentSession: seedId }
      : { seedLength: seed.length }
    const lineage = parentId && {
      parentSession: parentId,
      origin: 'subagent',
      delegationDepth: (agents.get(parentId)?.session.header.delegationDepth ?? 0) + 1,
    }
    const handle = await agents.create({
      sessionId: id,
      meta: { cwd, agentPreset: preset, ...lineage, ...(seed.length > 0 && inheritance) },
      ...(seed.length > 0 && { seed, inheritedEventCount: seed.length }),
      agentOptions: { provider: model.provider, model: model.model },
      async setup(agentCtx, given) {
        const agent = given ?? agentCtx.agent
        await agentPresets.mount(agentCtx, preset)
        permissionPresets.set(agent.session, permission)
        if (parentId) await describeAsChild(agentCtx, agent, title)
      },
    })
    // 0.2 pins its default permission after the set-up.
    if (permissionOf(handle.agent) !== permission) permissionPresets.set(handle.agent.session, permission)
    if (parentId) listUnderParent(dsh, handle.agent, title)
    rename(id, title)
    await dsh.sessions.flush(handle.agent.session)
    return handle
  }

  async function open(wanted: SessionSpec): Promise<void> {
    const spec = { ...wanted, preset: mountedId(dsh, wanted.preset) }
    const setup = async (agentCtx: Context): Promise<void> => void (await agentPresets.mount(agentCtx, spec.preset))
    try {
      const { provider, model } = spec.model
      const resumed = spec.isNew
        ? null
        : await agents
            .resume({ resumeSessionId: spec.id, agentOptions: { provider, model }, setup })
            .catch(orIfNotFound(null))
      handles.set(spec.id, resumed ?? (await making(spec, () => create(spec))))
    } catch (error) {
      // A browser tab may have resumed it meanwhile. 0.2 refuses a second writer while that is still under way.
      if ((error as Error).name === 'SessionAlreadyOwnedError')
        await ctx.get('sessionController')?.resolveAgent(spec.id)
      if (!agents.get(spec.id)) throw error
    }
  }

  return {
    rename,
    async openSession(spec) {
      if (closing.has(spec.id)) await Promise.allSettled([closing.get(spec.id)])
      if (!opening.has(spec.id) && !agents.get(spec.id))
        opening.set(
          spec.id,
          open(spec).finally(() => opening.delete(spec.id)),
        )
      await opening.get(spec.id)
      await showModel(spec.id)
    },
    async closeSession(sessionId) {
      const handle = handles.get(sessionId)
      handles.delete(sessionId)
      if (!handle || !agents.get(sessionId)) return
      const closed = dsh.sessions.flush(handle.agent.session).finally(() => handle.dispose())
      closing.set(sessionId, closed)
      await closed.finally(() => closing.delete(sessionId))
    },
    liveSession(sessionId) {
      const agent = agents.get(sessionId)
      return agent && { cwd: agent.session.header.cwd ?? '', permission: permissionOf(agent) }
    },
    listSessions: async () => (await listed(dsh)).filter(({ blank }) => !blank).map(toHostSession),
    readTurn: async (sessionId, deliveryId) => turnOf(await readLog(sessionId), deliveryId),
  }
}

export function orIfNotFound<Value>(value: Value): (error: unknown) => Value {
  return (error) => {
    if (NOT_FOUND.test(messageOf(error))) return value
    throw error
  }
}

async function listed({ ctx }: Dsh): Promise<ListedSession[]> {
  const controller = ctx.get('sessionController')
  if (controller) return (await controller.list({})).items
  const { result } = await serviceOf(ctx, 'apiProxy').sessions.list({ rpcId: randomUUID(), payload: {} })
  if (!result.value) throw new Error(result.error?.message)
  return result.value.items
}

function toHostSession({
  sessionId,
  running,
  updatedAt,
  origin,
  parentSessionId,
  agentPreset,
  projections,
}: ListedSession): HostSession {
  return {
    id: sessionId,
    title: projections?.values.title ?? '',
    preset: agentPreset ?? projections?.values.agentPreset ?? null,
    parentId: origin === 'subagent' ? (parentSessionId ?? null) : null,
    running,
    updatedAt,
  }
}
