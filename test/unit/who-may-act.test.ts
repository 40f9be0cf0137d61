import { expect, test } from 'vitest'
import { actions } from '../../src/contract/index.ts'
import { simulatedHost } from '../support/simulated.ts'

const CONTROL = [
  'group.list',
  'group.setMode',
  'group.send',
  'group.messages',
  'group.status',
  'group.pause',
  'group.resume',
  'group.stop',
  'group.usage',
  'work.list',
  'work.get',
  'notification.list',
]
const HUMANS_READS = ['notifier.list', 'file.find', 'file.read', 'folder.offer']
const READS = Object.keys(actions).filter((name) => 'watches' in actions[name] && !HUMANS_READS.includes(name))
const OF_MEMBERS = ['command', 'post', 'addTask', 'conclude', 'proposeMemory'].map((name) => `member.${name}`)
const PLUGIN = [...CONTROL, ...READS, 'group.conversation', 'work.pause', 'work.stop']

test.for([
  ['the human', { kind: 'human' }, Object.keys(actions).filter((name) => !OF_MEMBERS.includes(name))],
  ['a member', { kind: 'member', sessionId: 's' }, OF_MEMBERS],
  ['a plugin', { kind: 'plugin', name: 'p', channel: false }, PLUGIN],
  [
    'a channel to the human',
    { kind: 'plugin', name: 'p', channel: true },
    [...PLUGIN, 'prompt.answer', 'work.answer', 'work.accept', 'work.create'],
  ],
  ['a control chat', { kind: 'relay', via: 'control-chat', groupId: 'g' }, CONTROL],
  ['an ordinary session', { kind: 'relay', via: 'session' }, CONTROL],
  ['an MCP client', { kind: 'relay', via: 'mcp' }, CONTROL],
])('%s may call exactly its own actions', async ([, actor, expected]) => {
  const { team } = (await simulatedHost()).process
  const allowed = new Set()
  // No action has this field, so one that is allowed is refused as invalid, and none runs.
  for (const name of Object.keys(actions))
    await team
      .act(actor, name, { noSuchField: true })
      .catch(({ code }) => code === 'invalid-input' && allowed.add(name))
  expect(allowed).toEqual(new Set(expected))
})
