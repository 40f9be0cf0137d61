// What a test does with Cohort, whichever host it runs on.
import { EventEmitter, once } from 'node:events'
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Agent } from '../../src/contract/agents.ts'
import { isOpen, type GroupStatus } from '../../src/contract/groups.ts'
import type { CallAction, Input, ReadName, Value } from '../../src/contract/index.ts'
import { ScriptedModel } from './model.ts'

export async function writeFiles(root: string, files: Record<string, string | Uint8Array>): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true })
    await writeFile(join(root, path), content)
  }
}

export abstract class Driver {
  readonly model = new ScriptedModel()
  /** A temporary folder of its own. */
  root = ''
  private readonly changes = new EventEmitter().setMaxListeners(0)
  private version = 0

  abstract readonly call: CallAction

  /** Reads again after each of Cohort's events, until `holds`. */
  async eventually<Seen>(read: () => Promise<Seen>, holds: (seen: Seen) => unknown): Promise<Seen> {
    this.listen()
    for (;;) {
      const version = this.version
      const seen = await read()
      if (holds(seen)) return seen
      if (version === this.version) await once(this.changes, 'change')
    }
  }

  until<Name extends ReadName>(
    action: Name,
    input: Input<Name>,
    holds: (value: Value<Name>) => unknown,
  ): Promise<Value<Name>> {
    return this.eventually(() => this.call(action, input), holds)
  }

  /** Waits until nothing in the group can move without the human. */
  rest(groupId: string): Promise<GroupStatus> {
    const held = ['paused', 'allowance', 'budget', 'interrupted']
    return this.until('group.status', { groupId }, ({ dispatches }) =>
      dispatches.every(({ state, wait }) => !isOpen(state) || held.includes(wait?.for ?? '')),
    )
  }

  async say(groupId: string, text: string): Promise<GroupStatus> {
    await this.call('group.send', { groupId, text })
    return this.rest(groupId)
  }

  async texts(groupId: string): Promise<string[]> {
    return (await this.call('group.messages', { groupId, limit: 500 })).messages.map(({ text }) => text)
  }

  async folder(files: Record<string, string | Uint8Array> = {}): Promise<string> {
    const folder = await mkdtemp(join(this.root, 'folder-'))
    await writeFiles(folder, files)
    return folder
  }

  agent(handle: string, settings: Partial<Input<'agent.create'>> = {}): Promise<Agent> {
    return this.call('agent.create', {
      name: handle,
      handle,
      role: `You do the ${handle} work.`,
      permission: 'workspace-write',
      ...settings,
    })
  }

  /** New agents in a new group with a new workspace. The first is the lead. */
  async team(
    members: string[] | Record<string, Partial<Input<'agent.create'>>>,
    settings: Partial<Input<'group.create'>> = {},
  ): Promise<{ groupId: string; workspace: string; ids: Record<string, string> }> {
    const ids: Record<string, string> = {}
    const wanted = Array.isArray(members) ? Object.fromEntries(members.map((handle) => [handle, {}])) : members
    for (const [handle, own] of Object.entries(wanted)) ids[handle] = (await this.agent(handle, own)).id
    const { id, workspace } = await this.call('group.create', {
      memberIds: Object.values(ids),
      workspace: await this.folder(),
      ...settings,
    })
    return { groupId: id, workspace, ids }
  }

  /** From here on `changed` has to be called after each commit. */
  protected listen(): void {}

  protected changed(): void {
    this.version++
    this.changes.emit('change')
  }
}
