// A double of DSH 0.2, shaped from its source, with the real plugin loaded into it.
import assert from 'node:assert/strict'
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { CohortError } from '../../../src/contract/errors.ts'
import { apply } from '../../../src/index.ts'
import { Driver } from '../driver.ts'
import { runCommand, temporaryFolder } from '../in-process.ts'
import { Agent, PRESET_TOOLS } from './agent.ts'
import { Context } from './context.ts'

class Double extends Driver {
  stored = new Map()

  call = async (action, input, requestId) => {
    const request = new Request('dsh-app://app/api/cohort/call', {
      method: 'POST',
      body: JSON.stringify({ action, input, requestId }),
    })
    const { ok, value, error } = await (await this.routes.get('/api/cohort/call').fetch(request)).json()
    if (!ok) throw new CohortError(error.code, error.message)
    return value
  }

  start() {
    this.ctx = new Context()
    this.live = new Map()
    this.routes = new Map()
    Object.assign(this.ctx.shared.services, servicesOf(this))
    this.alter(this.ctx.shared.services)
    apply(this.ctx, {})
    this.ctx.get('cohort')?.onChange(() => this.changed())
  }

  async stop() {
    await this.ctx.dispose()
    for (const agent of this.live.values()) await agent.ctx.dispose()
  }

  /** A kill leaves the disk as it is at that moment. So that is copied, and put back after a tidy stop. */
  async restart() {
    const [data, image] = [join(this.root, 'cohort'), join(this.root, 'image')]
    cpSync(data, image, { recursive: true, filter: (path) => !path.endsWith('-shm') && existsSync(path) })
    const stored = structuredClone(this.stored)
    await this.stop()
    rmSync(data, { recursive: true })
    renameSync(image, data)
    for (const { events } of stored.values())
      if (events.length > 0 && events.at(-1).type !== 'turn/end')
        events.push({ type: 'turn/end', data: { reason: { kind: 'interrupted' } } })
    this.stored = stored
    this.start()
  }
}

function servicesOf(host) {
  const storedAs = (id) => host.stored.get(id) ?? assert.fail(`session "${id}" not found`)
  const jobOf = (id, caller) => host.live.get(caller).jobs.find((job) => job.id === id)
  async function publish(stored, { agentOptions, setup }, isNew) {
    const agent = new Agent(host, stored, agentOptions)
    await setup(agent.ctx, agent)
    host.live.set(agent.id, agent)
    if (isNew) stored.permission = 'workspace-write'
    agent.ctx.emit('agent/created', { agent })
    return { agent, dispose: () => agent.ctx.dispose().then(() => host.live.delete(agent.id)) }
  }

  return {
    profileContext: { dir: host.root },
    connection: {
      fetch: { register: (route) => (host.routes.set(route.path, route), () => host.routes.delete(route.path)) },
    },
    agents: {
      get: (id) => host.live.get(id),
      list: () => [...host.live.values()],
      resume: async (options) => publish(storedAs(options.resumeSessionId), options),
      create({ sessionId: id, meta, seed = [], inheritedEventCount = 0, ...options }) {
        assert.deepEqual(
          [meta.seedLength, Boolean(meta.isSeeded), inheritedEventCount],
          [undefined, seed.length > 0, seed.length],
        )
        host.stored.set(id, { header: { id, createdAt: Date.now(), ...meta }, events: [...seed] })
        return publish(storedAs(id), options, true)
      },
    },
    sessions: { flush: async () => {} },
    sessionQuery: { readSession: async (id) => storedAs(id), listSessions: async () => [...host.stored.values()] },
    sessionTitle: { rename() {} },
    agentPresets: {
      defaultId: 'standard',
      list: async () => [{ id: 'standard' }],
      mount: async () => {},
      readDocument: async () => ({ content: '[]' }),
      acquireScope: async () => ({ key: {}, async [Symbol.asyncDispose]() {} }),
    },
    permissionPresets: {
      names: ['read-only', 'workspace-write'],
      defaultPreset: 'workspace-write',
      resolve: (sandbox) => ({ sandbox }),
      optionOf: () => ({}),
      current: ({ id }) => storedAs(id).permission,
      set: ({ id }, name) => void (storedAs(id).permission = name),
    },
    agentDefaultModel: { currentSelection: () => ({ provider: 'deepseek-official', model: 'deepseek-v4-flash' }) },
    llm: { listProviders: () => [], resolveModelInfo: async () => ({}) },
    tools: {
      register: assert.fail,
      restrict: assert.fail,
      guard: assert.fail,
      schemas: () => PRESET_TOOLS.map((name) => ({ name, description: name })),
    },
    systemPrompt: { variable: assert.fail, section: assert.fail },
    sandboxPolicy: { resolve: () => ({}) },
    shell: {
      resolve: (request) => request,
      execute: async ({ command, workdir, signal }) => ({
        result: () =>
          runCommand(command, workdir, signal).then(({ exitCode, output }) => ({
            exitCode,
            timedOut: false,
            stdout: { text: output },
            stderr: { text: '' },
          })),
      }),
    },
    jobs: {
      events: {},
      list: (caller) => host.live.get(caller).jobs,
      kill: (id, caller) => jobOf(id, caller).stop.abort(),
      wait: (id, _ms, caller) => jobOf(id, caller).done,
    },
    // No page is open, so only a listener can answer.
    userQuestions: {
      ask: (request) => request.agent.ctx.waterfall('user-questions/request', [request], () => new Promise(() => {})),
    },
  }
}

/** `alter` may take services or methods away. */
export async function doubleOfNewerDsh(alter = () => {}) {
  const host = Object.assign(new Double(), { alter, root: await temporaryFolder() })
  host.start()
  onTestFinished(() => host.stop().then(() => rmSync(host.root, { recursive: true })))
  return host
}
