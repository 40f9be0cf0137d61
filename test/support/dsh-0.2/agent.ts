// An agent as DSH 0.2's source describes it. What only 0.1 has is absent, and what 0.2 forbids throws.
import assert from 'node:assert/strict'
import { runCommand, useRealTool, askModel } from '../in-process.ts'
import { USAGE } from '../model.ts'
import { addTo, Context } from './context.ts'

export const PRESET_TOOLS = ['read', 'write', 'bash', 'subagent']
const textOf = (blocks) => blocks.map(({ text }) => text).join('')

export class Agent {
  status = 'idle'
  idle = Promise.resolve()
  inbox = { nextTurn: [], nextStep: [], remove() {} }
  registered = { tools: [], guards: [], denied: [], sections: [], variables: [] }
  jobs = []

  constructor(host, stored, options) {
    const { tools, guards, denied, sections, variables } = this.registered
    const { header, events } = stored
    Object.assign(this, { host, stored, id: header.id })
    this.model = { current: () => stored.model ?? options, select: (model) => void (stored.model = model) }
    this.session = {
      id: header.id,
      header,
      append: (type, data) => {
        events.push({ seq: events.length, type, data })
        this.ctx.emit('session/event', this.session, events.at(-1))
      },
    }
    this.ctx = new Context(host.ctx.shared, this, {
      tools: {
        register: (tool) => addTo(tools, tool),
        guard: (guard) => addTo(guards, guard),
        restrict: ({ deny }) => (assert.ok(deny.every((name) => PRESET_TOOLS.includes(name))), addTo(denied, deny)),
        schemas: () =>
          [...PRESET_TOOLS.filter((name) => !denied.flat().includes(name)), ...tools.map(({ name }) => name)].map(
            (name) => ({ name, description: name }),
          ),
      },
      systemPrompt: {
        section: (section) => addTo(sections, section),
        variable: (name, value) => addTo(variables, { name, value }),
      },
    })
  }

  followup(message) {
    this.send('nextTurn', message)
  }

  steer(message) {
    this.send(this.status === 'idle' ? 'nextTurn' : 'nextStep', message)
  }

  send(target, message) {
    assert.notEqual(message.source.kind, 'plugin', 'The log format refuses this kind.')
    this.inbox[target].push(message)
    if (this.status === 'idle') this.idle = this.drive()
  }

  cancel() {
    for (const message of [...this.inbox.nextStep.splice(0), ...this.inbox.nextTurn.splice(0)])
      this.ctx.emit('agent/inbox/discarded', { agent: this, message })
    this.abort?.abort()
  }

  whenIdle() {
    return this.idle
  }

  async drive() {
    this.status = 'running'
    while (this.inbox.nextTurn.length > 0) {
      const { signal } = (this.abort = new AbortController())
      this.session.append('turn/start', {})
      const reason = await this.turn(signal).catch((error) =>
        signal.aborted ? { kind: 'aborted' } : { kind: 'error', error },
      )
      this.session.append('turn/end', { reason })
    }
    this.status = 'idle'
  }

  async turn(signal) {
    const { ctx, session, inbox } = this
    for (let step = 1; ; step++) {
      const messages = [...inbox.nextTurn.splice(0, step === 1 ? 1 : 0), ...inbox.nextStep.splice(0)]
      for (const message of messages) ctx.emit('agent/inbox/claimed', { agent: this, message })
      const selection = this.model.current()
      const assembly = await ctx.waterfall('system-prompt/assemble', [{}, {}], async () => ({
        sections: this.registered.sections,
      }))
      const decision = await ctx.waterfall('agent/pre-step', [{ agent: this, messages, step, signal }], async () => ({
        kind: 'enter',
        messages,
      }))
      if (decision.kind === 'reject') return { kind: 'blocked' }
      const { provider, model } = await ctx.waterfall('agent/request', [{ agent: this, signal }], async () => selection)
      assert.deepEqual({ provider, model }, selection, 'A request cannot be rerouted.')
      for (const message of decision.messages) session.append('user/message', message)

      const { text = '', calls = [], finish, failure } = await this.request(selection, assembly, signal)
      if (failure) return { kind: 'error', error: failure }
      session.append('assistant/message', { message: { role: 'assistant', content: [{ type: 'text', text }] } })
      if (finish === 'length') return { kind: 'max-tokens' }
      let concluded = calls.length === 0
      for (const [name, input] of calls) await this.use({ name, signal, concludeTurn: () => (concluded = true) }, input)
      signal.throwIfAborted()
      if (concluded && inbox.nextStep.length === 0) return { kind: 'completed' }
    }
  }

  async request(selection, { sections }, signal) {
    const { variables } = this.registered
    const system = sections
      .map(({ text }) =>
        text.replace(/\{\{(\w+)\}\}/g, (_, name) => variables.find((each) => each.name === name).value()),
      )
      .join('\n')
    const history = this.stored.events
      .flatMap(({ type, data }) => (type === 'user/message' ? data : (data.message ?? [])))
      .map(({ role, content }) => ({ role, content: textOf(content) }))
    const body = {
      model: selection.model,
      tools: this.ctx
        .get('tools')
        .schemas()
        .map(({ name }) => name),
      messages: [{ role: 'system', content: system }, ...history],
    }
    const { host, id } = this
    let answer
    async function* stream() {
      const { error, usage = USAGE, text } = (answer = await askModel(host.model, id, body, signal))
      if (error)
        return yield {
          type: 'finish',
          reason: { failure: (answer = { failure: { status: error[0], message: error[1] } }).failure },
        }
      if (text) yield { type: 'text-delta', text }
      if (usage)
        yield {
          type: 'usage',
          usage: { inputTokens: usage.input - usage.cached, cacheReadTokens: usage.cached, outputTokens: usage.output },
        }
    }
    await Array.fromAsync(this.ctx.waterfall('llm/stream', [{ ...selection, sessionId: id }], stream))
    return answer
  }

  async use(execution, input) {
    const { name, signal } = execution
    const callId = `call-${this.stored.events.length}`
    this.session.append('tool/call', { callId, name, arguments: JSON.stringify(input) })
    const failed = (text) => ({ isError: true, content: [{ type: 'text', text }] })
    const run = () =>
      this.execute(execution, input, callId).then(
        (content) => ({ isError: false, content }),
        ({ message }) => failed(message),
      )
    const denial = this.registered.guards.map((guard) => guard(execution)).find(Boolean)
    const result = denial ? failed(denial) : await this.ctx.waterfall('tools/execute', [execution], run)
    this.session.append('tool/result', {
      message: { role: 'tool', source: { callId }, ...result },
      error: signal.aborted ? { code: 'ABORTED' } : undefined,
      meta: { diffs: [] },
    })
  }

  async execute(execution, input, callId) {
    const { name, signal } = execution
    const own = this.registered.tools.find((tool) => tool.name === name)
    if (own) return own.output.render(input, await own.execute(input, execution))
    if (input.sandbox_permissions) {
      const outcome = await this.ctx.waterfall(
        'approval/request',
        [{ agent: this, toolName: name, callId, reason: input.justification, signal }],
        async () => 'unavailable',
      )
      if (outcome !== 'allowed-once') throw new Error(`The call was ${outcome}.`)
    }
    const { cwd } = this.session.header
    if (!input.run_in_background) return [{ type: 'text', text: await useRealTool(name, input, cwd, signal) }]
    const stop = new AbortController()
    this.jobs.push({
      id: callId,
      owner: this.id,
      stop,
      done: runCommand(input.command, cwd, stop.signal).catch(() => {}),
    })
    return [{ type: 'text', text: callId }]
  }
}
