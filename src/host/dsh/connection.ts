import { messageOf } from '../../contract/errors.ts'
import type { CallObserver, Hooks, SessionEvent } from '../port.ts'
import { addTools, equip } from './equip.ts'
import { LogReader } from './log.ts'
import { isFromCohort } from './messages.ts'
import { Models } from './model.ts'
import { serviceOf, type Dsh } from './probe.ts'
import { Replies } from './replies.ts'
import { Revisions } from './revise.ts'
import { gateTurns, observeCall } from './turns.ts'
import type { Agent, Chunk, Dispose, LogEvent, ModelCall } from './types.ts'

/** Attaches the rules to every session that is or becomes live, by whatever path, and tells them what happens there. */
export class Connection {
  private readonly dsh: Dsh
  private readonly hooks: Hooks
  private readonly models: Models
  private readonly replies: Replies
  private readonly managed = new Set<string>()
  /** Cohort's sessions that couldn't get their guards, each with the cause. */
  private readonly broken = new Map<string, string>()
  /** One for each session that is in a turn. */
  private readonly readers = new Map<string, LogReader>()

  constructor(dsh: Dsh, hooks: Hooks) {
    this.dsh = dsh
    this.hooks = hooks
    this.models = new Models(dsh, {
      isManaged: (sessionId) => this.managed.has(sessionId),
      plan: (sessionId) => hooks.planRequest(sessionId),
      onPicked: (sessionId, model) => this.emit(sessionId, { type: 'model-picked', model }),
    })
    this.replies = new Replies(hooks)
    const { ctx } = dsh
    ctx.on('agent/created', ({ agent }) => this.attach(agent))
    ctx.on('agent/status', ({ agent }) => agent.status === 'idle' && this.noteIdle(agent.id))
    ctx.on('session/event', (session, event) => this.onLogged(session.id, event))
    for (const type of ['claimed', 'discarded'] as const) {
      ctx.on(`agent/inbox/${type}`, ({ agent, message }) => {
        if (message.source.kind === 'cohort') this.emit(agent.id, { type, deliveryId: message.id })
      })
    }
    const revisions = new Revisions(dsh, hooks)
    // A call is held or refused here and no earlier: only now is the human's text in the log, on every DSH.
    ctx.on('llm/stream', (call, next) => {
      if (revisions.isCopy(call)) return next()
      const { sessionId = '' } = call
      const send = (signal?: AbortSignal): AsyncIterable<Chunk> => revisions.send(call, next, signal)
      if (!this.managed.has(sessionId) && !this.broken.has(sessionId)) return send()
      const follow = (signal?: AbortSignal): AsyncIterable<Chunk> => this.replies.follow(sessionId, send(signal))
      return observeCall(call, () => this.admit(sessionId, call), call.purpose ? send : follow, dsh.report)
    })
    for (const agent of dsh.agents.list()) this.attach(agent)
  }

  isManaged(sessionId: string): boolean {
    return this.managed.has(sessionId)
  }

  async showModel(sessionId: string): Promise<void> {
    const agent = this.dsh.agents.get(sessionId)
    if (agent && this.managed.has(sessionId)) await this.models.show(agent).catch(this.dsh.report)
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

  /**
   * A turn's end can go unheard: 0.1 fails to log it after a Stop during a model request, and while the plugin
   * unloads, its listeners are gone first.
   */
  noteIdle(sessionId: string): void {
    if (this.readers.delete(sessionId)) this.emit(sessionId, { type: 'turn-ended', end: { kind: 'aborted' } })
  }

  private async admit(
    sessionId: string,
    { provider, model, purpose, signal }: ModelCall,
  ): Promise<CallObserver | null> {
    if (this.broken.has(sessionId)) throw new Error(this.broken.get(sessionId))
    if (!purpose && !(await this.hooks.beforeRequest(sessionId, signal))) return null
    return this.hooks.onModelCall(sessionId, { provider, model }, !purpose)
  }

  private onLogged(sessionId: string, event: LogEvent): void {
    if (event.type === 'turn/start') {
      this.readers.set(sessionId, new LogReader())
      return this.emit(sessionId, { type: 'turn-started' })
    }
    if (event.type === 'compaction/summary') return this.emit(sessionId, { type: 'compacted' })
    if (event.type === 'permission/preset' && this.managed.has(sessionId))
      return this.emit(sessionId, { type: 'permission-set', permission: event.data.preset })
    const logged = this.readers.get(sessionId)?.read(event)
    if (event.type === 'turn/end') this.readers.delete(sessionId)
    if (logged) this.emit(sessionId, logged)
    // The turn may have ended on the fallback model.
    if (event.type === 'turn/end') void this.showModel(sessionId)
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
      this.broken.delete(agent.id)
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
      gateTurns(dsh, this.models, hooks, agent, keep)
      this.replies.attach(agent, keep)
      this.managed.add(agent.id)
      void this.showModel(agent.id)
      // DSH restores what was queued before a crash, and would run it ahead of the next message.
      for (const { id } of [...agent.inbox.nextTurn, ...agent.inbox.nextStep].filter(isFromCohort))
        agent.inbox.remove(id)
    } catch (error) {
      dsh.report(error)
      if (isOrdinary) return
      // It stays readable, and says why it can't run without losing what was typed.
      this.broken.set(agent.id, messageOf(error))
      keep(serviceOf(agent.ctx, 'tools').guard(() => messageOf(error)))
    }
  }
}
