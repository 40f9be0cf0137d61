// Cohort on the simulator's host, with a scripted model and a fake clock, and without its faults.
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { FakeClock } from '../simulator/clock.ts'
import { createFiles } from '../simulator/files.ts'
import { newDisk, startProcess } from '../simulator/process.ts'
import { PRESET_TOOLS } from '../simulator/session.ts'
import { Driver } from './driver.ts'
import { askModel, runCommand, temporaryFolder, useRealTool } from './in-process.ts'

class Simulated extends Driver {
  clock = new FakeClock()
  faults = []
  ids = 0
  world = {
    logs: new Map(),
    maybeCrash() {},
    pause: async () => {},
    fault: (error) => this.faults.push(error),
    useTool: ({ stored }, name, input, signal) => useRealTool(name, input, stored.spec.cwd, signal),
    runCheck: ({ command, cwd }, signal) => runCommand(command, cwd, signal),
    answer: ({ id, stored, attachment }, { model }, signal) => {
      const roles = { input: 'user', reply: 'assistant', 'tool-ended': 'tool' }
      const messages = stored.log
        .filter(({ type }) => roles[type])
        .map(({ type, text, output }) => ({ role: roles[type], content: text ?? output }))
      const tools = [...PRESET_TOOLS.filter(attachment.shows), ...attachment.tools.map(({ name }) => name)]
      return askModel(
        this.model,
        id,
        { model, tools, messages: [{ role: 'system', content: attachment.persona }, ...messages] },
        signal,
      )
    },
  }

  call = (action, input, requestId) => this.process.team.act({ kind: 'human' }, action, input, requestId)

  start() {
    const { config, ...ports } = this.options
    this.process = startProcess(this.world, this.disk, {
      ...createFiles({ withSnapshots: false, conflicts: () => false }),
      ...ports,
      config: { dataRoot: join(this.root, 'data'), ...config },
      clock: this.clock,
      newId: (prefix) => `${prefix}-${++this.ids}`,
    })
    this.process.team.db.onCommit(() => this.changed())
  }

  async restart() {
    this.process.kill()
    this.start()
  }

  async close() {
    this.process.kill()
    await rm(this.root, { recursive: true })
  }
}

export async function startSimulated(options = {}, disk = newDisk()) {
  const host = Object.assign(new Simulated(), { options, disk, root: await temporaryFolder() })
  host.start()
  return host
}

export async function simulatedHost(options, disk) {
  const host = await startSimulated(options, disk)
  onTestFinished(async () => {
    await host.close()
    expect(host.faults).toEqual([])
  })
  return host
}
