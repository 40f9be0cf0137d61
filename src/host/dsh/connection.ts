import { messageOf } from '../../contract/errors.ts'
import type { Hooks, SessionEvent } from '../port.ts'
import { addTools, equip } from './equip.ts'
import { LogReader } from './log.ts'
import { isFromCohort } from './messages.ts'
import { serviceOf, type Dsh } from './probe.ts'
import { gateTurns, observeCall } from './turns.ts'
import type { Agent, Dispose, LogEvent } from './types.ts'

/** Attaches the rules to every session that is or becomes live, by whatever path, and tells them what happens there. */
export class Connection {
  private readonly dsh: Dsh
  private readonly hooks: Hooks
  private readonly managed = new Set<string>()
  /** One for each session that is in a turn. */
  private readonly readers = new Map<string, LogReader>()

  constructor(dsh: Dsh, hooks: Hooks) {
    this.dsh = dsh
    this.hooks = hooks
    const { ctx } = dsh
    ctx.on('agent/created', ({ agent }) => this.attach(agent))
    ctx.on('session/event', (session, event) => this.onLogged(session.id, event))
    for (const type of ['claimed', 'discarded'] as const) {
      ctx.on(`agent/inbox/${type}`, ({ agent, message }) => {
        if (message.source.kind === 'cohort') this.emit(agent.id, { type, deliveryId: message.id })
      })
    }
    ctx.on('llm/stream', ({ sessionId = '', provider, model, purpose }, next) =>
      this.managed.has(sessionId)
        ? observeCall(() => hooks.onModelCall(sessionId, { provider, model }, !purpose), next, dsh.report)
        : next(),
    )
    for (const agent of dsh.agents.list()) this.attach(agent)
  }

  isManaged(sessionId: string): boolean {
    return this.managed.has(sessionId)
  }

  readerOf(sessionId: string): LogReader | undefined {
    return this.readers.get(sessionId)
  }

  /** A fault in the rules must not reach DSH's own code. */
  emit(sessionId: string, event: SessionEvent): void {
    try {
      this.hooks.onEvent(sessionId, event)
    } catch (error) {
      this.dsh.report(error)
    }
  }

  /** While the plugin unloads, its listeners are gone before its turns have ended. */
  noteIdle(sessionId: string): void {
    if (this.readers.delete(sessionId)) this.emit(sessionId, { type: 'turn-ended', end: { kind: 'aborted' } })
  }

  private onLogged(sessionId: string, event: LogEvent): void {
    if (event.type === 'turn/start') {
      this.readers.set(sessionId, new LogReader())
      return this.emit(sessionId, { type: 'turn-started' })
    }
    if (event.type === 'compaction/summary') return this.emit(sessionId, { type: 'compacted' })
    const logged = this.readers.get(sessionId)?.read(event)
    if (event.type === 'turn/end') this.readers.delete(sessionId)
    if (logged) this.emit(sessionId, logged)
  }

  /** Synchronous, so that no turn can slip in before the guards. */
  private attach(agent: Agent): void {
    const { dsh, hooks } = this
    const { parentSession, origin } = agent.session.header
    const disposers: Dispose[] = []
    const keep = (dispose: Dispose): void => void disposers.push(dispose)
    // What is registered on an agent would otherwise outlive the plugin.
    const detach = dsh.ctx.effect(() => () => {
      for (const dispose of disposers.splice(0).toReversed()) dispose()
    })
    agent.ctx.effect(() => () => {
      this.managed.delete(agent.id)
      return detach()
    })
    let isOrdinary = false
    try {
      const attachment = hooks.attach(
        agent.id,
        parentSession ? { id: parentSession, isChild: origin === 'subagent' } : null,
      )
      isOrdinary = Array.isArray(attachment)
      if (Array.isArray(attachment)) return addTools(dsh, agent, attachment, keep)
      equip(dsh, agent, attachment, keep)
      gateTurns(dsh, hooks, agent, keep)
      this.managed.add(agent.id)
      // DSH restores what was queued before a crash, and would run it ahead of the next message.
      for (const { id } of [...agent.inbox.nextTurn, ...agent.inbox.nextStep].filter(isFromCohort))
        agent.inbox.remove(id)
    } catch (error) {
      dsh.report(error)
      if (isOrdinary) return
      // It stays readable, and says why it can't run without losing what was typed.
      keep(agent.ctx.on('agent/request', () => Promise.reject(new Error(messageOf(error))), { prepend: true }))
      keep(serviceOf(agent.ctx, 'tools').guard(() => messageOf(error)))
    }
  }
}
