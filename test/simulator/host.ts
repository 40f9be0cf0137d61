// The host port without DSH. A `world` supplies the model, the effects of tools, the order of events and the crashes.
import { refused } from '../../src/contract/errors.ts'
import { PRESET_TOOLS, Session } from './session.ts'

const MODEL = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }

export class Crash extends Error {}

/** Settles as `promise` does, or rejects once `signal` aborts. */
export function unlessAborted(promise, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const abort = () => reject(signal.reason)
    signal?.addEventListener('abort', abort)
    promise.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort))
  })
}

/** One process's host. `world.logs` is the disk, and outlives it. */
export class SimulatedHost {
  dead = false
  sessions = new Map()
  prompts = new Map()
  promptCount = 0
  hooks
  world

  constructor(world) {
    this.world = world
  }

  /** `keep` says how many of a log's unwritten entries reached the disk after all. */
  die(keep) {
    this.dead = true
    for (const stored of this.world.logs.values()) {
      stored.log.length = stored.flushed += keep(stored.log.length - stored.flushed)
      if (stored.log.length > 0 && stored.log.at(-1).type !== 'turn-ended')
        stored.log.push({ type: 'turn-ended', end: { kind: 'interrupted' } })
      stored.flushed = stored.log.length
    }
  }

  /** A moment at which the process may die. A dead one gets no further. */
  point() {
    if (!this.dead) this.world.maybeCrash()
    if (this.dead) throw new Crash()
  }

  async pause(signal) {
    this.point()
    await unlessAborted(this.world.pause(), signal)
    this.point()
  }

  fault(error) {
    if (!this.dead) this.world.fault(error)
  }

  emit(sessionId, event) {
    try {
      if (!this.dead) this.hooks.onEvent(sessionId, event)
    } catch (error) {
      this.fault(error)
    }
  }

  async prompt(request, signal) {
    const id = `prompt-${++this.promptCount}`
    const { promise, resolve } = Promise.withResolvers()
    this.prompts.set(id, resolve)
    this.emit(request.sessionId, { type: 'prompt-opened', prompt: { id, ...request } })
    try {
      return await unlessAborted(promise, signal)
    } finally {
      this.prompts.delete(id)
      this.emit(request.sessionId, { type: 'prompt-closed', promptId: id })
    }
  }

  /** As DSH's own composer does, waking the session if it is cold. */
  type(sessionId, text) {
    this.wake(sessionId).take({ text, typed: true }, 'turn')
  }

  wake(sessionId) {
    if (!this.sessions.has(sessionId)) this.sessions.set(sessionId, new Session(this, this.world.logs.get(sessionId)))
    return this.sessions.get(sessionId)
  }

  // The port.

  home = '/simulated/dsh'
  features = () => []
  pageUrl = () => null
  sandbox = async () => ({ name: null, gaps: [] })
  connect = (hooks) => void (this.hooks = hooks)
  defaultModel = () => MODEL
  lacksKey = async () => false
  isReadOnly = (permission) => permission === 'read-only'
  reachOf = (permission) => (this.isReadOnly(permission) ? 0 : 1)
  presetFingerprint = async (preset) => (preset === 'standard' ? 'present' : null)
  presetTools = async () => PRESET_TOOLS.map((name) => ({ name, description: name }))
  runsCode = async () => false
  modelInfo = () => this.pause().then(() => ({ images: false, contextTokens: null, efforts: [] }))
  stopJobs = () => this.pause()
  whenJobsEnd = () => null
  loggedSettings = async () => ({})
  rename() {}

  catalog = async () => ({
    presets: [{ id: 'standard', name: 'standard', builtin: true }],
    permissions: ['read-only', 'workspace-write'].map((id) => ({ id, name: id, readOnly: this.isReadOnly(id) })),
    providers: [],
    defaults: { preset: 'standard', permission: 'workspace-write', model: MODEL },
    folders: [],
  })

  async openSession(spec) {
    await this.pause()
    const { logs } = this.world
    if (!logs.has(spec.id)) {
      const history = logs.get(spec.seedId)?.log ?? []
      const log = history.slice(0, history.findLastIndex(({ type }) => type === 'turn-ended') + 1)
      logs.set(spec.id, { spec, log, flushed: log.length })
    }
    this.wake(spec.id)
    this.point()
  }

  async closeSession(sessionId) {
    await this.cancel(sessionId)
    this.sessions.delete(sessionId)
  }

  liveSession(sessionId) {
    const { cwd, permission } = this.sessions.get(sessionId)?.stored.spec ?? {}
    return cwd && { cwd, permission }
  }

  setPermission(sessionId, permission) {
    const stored = this.sessions.get(sessionId)?.stored
    if (stored) stored.spec = { ...stored.spec, permission }
  }

  async deliver(sessionId, delivery, how, signal) {
    await this.pause()
    if (!signal.aborted) this.sessions.get(sessionId).take(delivery, how)
    this.point()
  }

  async cancel(sessionId) {
    this.point()
    await this.sessions.get(sessionId)?.cancel()
    this.point()
  }

  async readTurn(sessionId, deliveryId) {
    await this.pause()
    const log = this.world.logs.get(sessionId)?.log ?? []
    const start = log.findLastIndex(({ type, id }) => type === 'input' && id === deliveryId)
    if (start < 0) return null
    const rest = log.slice(start).filter(({ type }) => type !== 'input')
    return rest.slice(0, rest.findIndex(({ type }) => type === 'turn-ended') + 1 || undefined)
  }

  async runCheck(check, signal) {
    this.point()
    signal.throwIfAborted()
    return this.world.runCheck(check, signal)
  }

  async answer(promptId, answer) {
    this.point()
    if (!this.prompts.has(promptId)) throw refused('That request is no longer waiting.')
    this.prompts.get(promptId)(answer)
  }

  async ask(sessionId, question, signal) {
    const { answers } = await this.prompt({ sessionId, kind: 'question', questions: [question] }, signal)
    return answers.flatMap(({ selected }) => selected)
  }
}
