// One live session of the simulated host: DSH's turn loop, as far as the port shows it.
import { CohortError } from '../../src/contract/errors.ts'
import { faultOf, GIVEN_UP } from '../../src/host/dsh/faults.ts'
import { USAGE } from '../support/model.ts'

export const PRESET_TOOLS = ['read', 'write', 'bash', 'pwsh']

export class Session {
  /** Set while a turn runs. `admitted` once it has been allowed to call a model. */
  turn = null
  idle = Promise.resolve()
  nextTurn = []
  nextStep = []
  host
  /** What outlives the process: the spec, the log and how much of it is on disk. */
  stored
  attachment

  constructor(host, stored) {
    this.host = host
    this.stored = stored
    const { id, parentId } = stored.spec
    this.attachment = host.hooks.attach(id, parentId && { id: parentId, isChild: true })
  }

  get id() {
    return this.stored.spec.id
  }

  take(input, how) {
    this[how === 'steer' && this.turn ? 'nextStep' : 'nextTurn'].push(input)
    if (!this.turn) this.idle = this.drain()
  }

  cancel() {
    for (const { id, typed } of [...this.nextTurn.splice(0), ...this.nextStep.splice(0)])
      if (!typed) this.emit({ type: 'discarded', deliveryId: id })
    this.turn?.abort.abort()
    return this.idle
  }

  emit(event) {
    this.host.emit(this.id, event)
  }

  log(event) {
    if (this.host.dead) return
    this.stored.log.push(event)
    if (event.type !== 'input') this.emit(event)
  }

  /** DSH writes its log out before each model request and each tool call. */
  checkpoint() {
    this.host.point()
    this.stored.flushed = this.stored.log.length
  }

  async drain() {
    while (this.nextTurn.length > 0 && !this.host.dead) {
      const turn = (this.turn = { abort: new AbortController(), admitted: false, calling: false, inputs: [], steps: 0 })
      this.emit({ type: 'turn-started' })
      const end = await this.run(turn, turn.abort.signal).catch((error) => {
        if (turn.abort.signal.aborted) return { kind: 'aborted' }
        if (!(error instanceof CohortError)) this.host.fault(error)
        return { kind: 'error', message: error.message, contextFull: false }
      })
      turn.admitted = false
      this.log({ type: 'turn-ended', end })
    }
    this.turn = null
  }

  async run(turn, signal) {
    const { hooks } = this.host
    for (let inputs = this.nextTurn.splice(0, 1); ; inputs = []) {
      inputs.push(...this.nextStep.splice(0))
      for (const { id, typed } of inputs) if (!typed) this.emit({ type: 'claimed', deliveryId: id })
      await this.host.pause(signal)
      const humanText = inputs.flatMap(({ text, typed }) => (typed ? text : [])).join('\n')
      const added = hooks.beforeStep(this.id, { first: turn.steps++ === 0, humanText, hasInput: inputs.length > 0 })
      if (added === 'end') return { kind: 'blocked' }
      for (const input of [...added.map((text) => ({ text })), ...inputs]) this.log({ type: 'input', ...input })
      turn.inputs.push(...inputs)

      const { text, calls = [], finish, error } = await this.request(turn, signal)
      if (error) return { kind: 'error', message: error[1], contextFull: /context length/.test(error[1]) }
      this.log({ type: 'reply', text })
      if (finish === 'length') return { kind: 'output-limit' }
      let concluded = calls.length === 0
      for (const [name, input] of calls) concluded = (await this.use(name, input, signal)) || concluded
      signal.throwIfAborted()
      if (!concluded || this.nextStep.length > 0) continue
      const note = hooks.beforeEnd(this.id)
      if (note === null) return { kind: 'completed' }
      this.nextStep.push({ text: note })
    }
  }

  async request(turn, signal) {
    const { hooks, world } = this.host
    for (;;) {
      const { model } = hooks.planRequest(this.id)
      if (!(await hooks.beforeRequest(this.id, signal))) continue
      this.checkpoint()
      signal.throwIfAborted()
      const observer = hooks.onModelCall(this.id, model, true)
      Object.assign(turn, { admitted: true, calling: true, model })
      let usage = null
      let failure = null
      let answer
      try {
        answer = await world.answer(this, model, AbortSignal.any([signal, observer.giveUp ?? []].flat()))
        this.host.point()
        failure = failureOf(answer)
        if (answer.compacts) {
          usage = 'declined'
          this.emit({ type: 'compacted' })
          for (const text of hooks.beforeRetry(this.id)) this.log({ type: 'input', text })
          continue
        }
        if (answer.text?.[Symbol.asyncIterator]) answer = { ...answer, text: await streamed(answer.text, observer) }
        else if (answer.text && !answer.error) observer.delta('text', answer.text)
        usage = answer.error ? 'declined' : failure ? null : answer.usage === undefined ? USAGE : answer.usage
      } catch (error) {
        if (signal.aborted || !observer.giveUp?.aborted) throw error
        failure = GIVEN_UP
      } finally {
        turn.calling = false
        observer.end(usage, Boolean(answer) && !failure)
        world.onUsage?.(this, usage)
      }
      if (!failure) return { text: '', ...answer }
      const fault = faultOf(model.provider, failure, answer?.finish === 'cut')
      if (fault) this.emit({ type: 'request-failed', fault })
      // DSH's own retry is a request like any other, and passes the gate again.
      if (answer?.isRetried) continue
      if (!fault || !hooks.onProviderDown(this.id, fault, true)) return { error: [failure.status, failure.message] }
    }
  }

  /** True if the call ends the turn. */
  async use(name, input, signal) {
    signal.throwIfAborted()
    const { hooks, world } = this.host
    const callId = `call-${this.stored.log.length}`
    this.log({ type: 'tool-started', callId, name, arguments: JSON.stringify(input) })
    this.checkpoint()
    const own = this.attachment.tools.find((tool) => tool.name === name)
    const ended = { type: 'tool-ended', callId, outcome: 'error', output: '', diffs: [] }
    let endsTurn = false
    const run = async () => {
      try {
        signal.throwIfAborted()
        if (own) ({ text: ended.output, endsTurn } = await own.execute(this.id, input, signal))
        else ended.output = await world.useTool(this, name, await this.approved(name, input, signal), signal)
        ended.outcome = 'ok'
        return null
      } catch (error) {
        if (!signal.aborted && !(error instanceof CohortError)) this.host.fault(error)
        return Object.assign(ended, { outcome: signal.aborted ? 'unknown' : 'error', output: error.message }).output
      }
    }

    ended.output = own ? undefined : PRESET_TOOLS.includes(name) ? this.attachment.refusal(name) : 'unknown tool'
    const notice = ended.output ? null : await hooks.aroundTool(this.id, name, run, signal)
    if (name === 'write' && ended.outcome === 'ok')
      ended.diffs = [{ path: input.file_path, before: null, after: input.content }]
    if (ended.outcome === 'error') world.trace?.('  refused', ended.output)
    this.log(ended)
    if (notice) this.log({ type: 'input', text: notice })
    return endsTurn
  }

  async approved(tool, input, signal) {
    if (!input.sandbox_permissions) return input
    const { allow } = await this.host.prompt(
      { sessionId: this.id, kind: 'approval', tool, command: input.command, reason: input.justification },
      signal,
    )
    if (!allow) throw new CohortError('refused', 'The user rejected the call.')
    return input
  }
}

async function streamed(pieces, observer) {
  let text = ''
  for await (const piece of pieces) {
    observer.delta('text', piece)
    text += piece
  }
  return text
}

/** As DSH's adapter for DeepSeek reports a failed answer. */
function failureOf({ error, finish, retryAfter = 0 }) {
  if (!error) return finish === 'cut' ? { code: 'TRANSPORT', message: 'The stream failed' } : null
  const [status, message] = error
  const code = /context length/.test(message)
    ? 'CONTEXT_WINDOW_EXCEEDED'
    : ({ 400: 'INVALID_REQUEST', 401: 'AUTH', 429: 'RATE_LIMIT' }[status] ??
      (status >= 500 ? 'SERVER' : `HTTP_${status}`))
  return { code, status, message, providerRetryAfterMs: retryAfter * 1000 }
}
