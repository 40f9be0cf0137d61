// Bringing sessions to life, listing them, and reading their logs.
import { randomUUID } from 'node:crypto'
import { messageOf } from '../../contract/errors.ts'
import type { Host, HostSession, SessionSpec } from '../port.ts'
import { turnOf } from './log.ts'
import type { Dsh } from './probe.ts'
import type { Agent, AgentHandle, Context, ListedSession, LogEvent } from './types.ts'

type LifecyclePart = Pick<Host, 'openSession' | 'closeSession' | 'liveSession' | 'listSessions' | 'readTurn' | 'rename'>

const NOT_FOUND = /not found/i

export function createLifecycle(dsh: Dsh): LifecyclePart {
  const { ctx, agents, agentPresets, permissionPresets } = dsh
  const handles = new Map<string, AgentHandle>()
  const opening = new Map<string, Promise<void>>()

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
    pinned,
    title,
    seedId,
    parentId,
  }: SessionSpec): Promise<AgentHandle> {
    const history = seedId ? await readLog(seedId) : []
    const seed = history.slice(0, history.findLastIndex(({ type }) => type === 'turn/end') + 1)
    const inheritance = agentPresets.acquireScope ? { isSeeded: true } : { seedLength: seed.length }
    const lineage = parentId && {
      parentSession: parentId,
      origin: 'subagent',
      delegationDepth: (agents.get(parentId)?.session.header.delegationDepth ?? 0) + 1,
    }
    const handle = await agents.create({
      sessionId: id,
      meta: { cwd, agentPreset: preset, ...lineage, ...(seed.length > 0 && inheritance) },
      ...(seed.length > 0 && { seed, inheritedEventCount: seed.length }),
      agentOptions: model,
      async setup(agentCtx, given) {
        const agent = given ?? agentCtx.agent
        await agentPresets.mount(agentCtx, preset)
        permissionPresets.set(agent.session, permission)
        if (parentId && !given) describeAsChild(agentCtx, agent, title)
      },
    })
    // 0.2 pins its default permission after the set-up.
    if (permissionOf(handle.agent) !== permission) permissionPresets.set(handle.agent.session, permission)
    handle.agent.model?.select(model)
    // 0.2 locks the composer of a blank chat that belongs to no workspace, and Cohort can't bring its own there.
    if (handle.agent.model && !pinned) await (await ctx.get('workspaceRegistry')?.create(cwd, title))?.attachSession(id)
    rename(id, title)
    await dsh.sessions.flush(handle.agent.session)
    return handle
  }

  async function open(spec: SessionSpec): Promise<void> {
    const setup = async (agentCtx: Context): Promise<void> => void (await agentPresets.mount(agentCtx, spec.preset))
    try {
      const resumed = await agents
        .resume({ resumeSessionId: spec.id, agentOptions: spec.model, setup })
        .catch(orIfNotFound(null))
      handles.set(spec.id, resumed ?? (await create(spec)))
    } catch (error) {
      // A browser tab may have resumed it meanwhile.
      if (!agents.get(spec.id)) throw error
    }
  }

  return {
    rename,
    async openSession(spec) {
      if (!opening.has(spec.id) && !agents.get(spec.id))
        opening.set(
          spec.id,
          open(spec).finally(() => opening.delete(spec.id)),
        )
      await opening.get(spec.id)
      const selector = agents.get(spec.id)?.model
      const current = selector?.current()
      if (spec.pinned && (current?.provider !== spec.model.provider || current.model !== spec.model.model))
        selector?.select(spec.model)
    },
    async closeSession(sessionId) {
      const handle = handles.get(sessionId)
      handles.delete(sessionId)
      if (handle && agents.get(sessionId))
        await dsh.sessions.flush(handle.agent.session).finally(() => handle.dispose())
    },
    liveSession(sessionId) {
      const agent = agents.get(sessionId)
      if (!agent) return undefined
      const header = agent.session.events?.findLast(({ type }) => type === 'request/header')?.data as
        | { header: { config: SessionSpec['model'] } }
        | undefined
      const route = agent.model?.current() ?? header?.header.config
      return {
        cwd: agent.session.header.cwd ?? '',
        permission: permissionOf(agent),
        model: route ? { provider: route.provider, model: route.model } : null,
      }
    },
    listSessions: async () => (await listed(dsh)).filter(({ blank }) => !blank).map(toHostSession),
    readTurn: async (sessionId, deliveryId) => turnOf(await readLog(sessionId), deliveryId),
  }
}

function orIfNotFound<Value>(value: Value): (error: unknown) => Value {
  return (error) => {
    if (NOT_FOUND.test(messageOf(error))) return value
    throw error
  }
}

/** DSH lists a child under its parent only if its first turn describes it. */
function describeAsChild(agentCtx: Context, agent: Agent, label: string): void {
  const stop = agentCtx.on('agent/pre-step', (_step, next) => {
    stop()
    agent.session.append('subagent/descriptor', { version: 2, mode: 'one-shot', provider: 'cohort', label })
    return next()
  })
}

async function listed({ ctx, sessionQuery, agents }: Dsh): Promise<ListedSession[]> {
  const api = ctx.get('apiProxy')
  if (!api) {
    return (await sessionQuery.listSessions()).map(({ header }) => ({
      ...header,
      sessionId: header.id,
      parentSessionId: header.parentSession,
      updatedAt: header.createdAt,
      blank: false,
      running: agents.get(header.id)?.status === 'running',
    }))
  }
  const { result } = await api.sessions.list({ rpcId: randomUUID(), payload: {} })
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
    preset: agentPreset ?? null,
    parentId: origin === 'subagent' ? (parentSessionId ?? null) : null,
    running,
    updatedAt,
  }
}
