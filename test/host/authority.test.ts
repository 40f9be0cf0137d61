import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { assign, complete, plan, result, statesOf, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host
const control = (group, op, more = {}) => call('cohort_control', { op, group, ...more })
const groupOf = async (groupId) => (await host.call('group.list', {})).groups.find(({ id }) => id === groupId)
const modelsOf = (who) => new Set(model.of(who).map(({ body }) => body.model))
const nextPrompt = async () => (await host.until('inbox.list', {}, ({ needs }) => needs[0]?.prompt)).needs[0].prompt
const reopen = async (chatId) => (await host.call('chat.open', { chatId })).sessionId

async function answer({ id, questions: [card] }, option) {
  const answers = [{ id: card.id, selected: [card.options[option].label] }]
  await host.call('prompt.answer', { promptId: id, answer: { answers } })
  await host.until('inbox.list', {}, ({ needs }) => needs[0]?.id !== id)
}

async function mcp(action, input) {
  return (await host.fetch('mcp', { method: 'POST', body: JSON.stringify({ action, input }) })).json()
}

/** Has the session's model try to write a new file, and says whether it did. */
async function writes(sessionId, agent) {
  const name = `${model.requests.length}.txt`
  model.script({ [agent.handle]: [write(name, 'x')] })
  const asked = model.requests.length
  await host.ask(sessionId, 'write')
  expect(model.requests.length).toBe(asked + 2)
  return existsSync(join(agent.workspace, name))
}

test("a control chat lifts the human's Pause only on a card, not by Stop or a pause of its own", async () => {
  const { groupId } = await host.team(['lead', 'dev'])
  const { sessionId } = await host.call('group.conversation', { groupId })
  const order = (op, more) => control(groupId, op, more)
  model.script({ lead: [order('pause'), order('resume'), order('submit', { text: '#dev hello' })] })
  await host.ask(sessionId, 'none of this needs a card')
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])

  await host.call('group.pause', { groupId })
  model.script({ lead: [order('stop'), order('pause'), order('resume'), order('resume')] })
  const turn = host.ask(sessionId, 'go on')
  for (const option of [1, 0]) {
    const { id, questions } = await nextPrompt()
    expect(questions[0].detail).toContain('The human paused this group.')
    expect((await groupOf(groupId)).paused).toBe(true)
    await answer({ id, questions }, option)
  }
  await turn
  expect(model.of('lead').at(-2).latest).toContain('The human declined')
  expect((await groupOf(groupId)).paused).toBe(false)
})

test('a control chat that the human made read-only asks before it gives orders to a writer', async () => {
  const { groupId } = await host.team(['lead'])
  const { sessionId } = await host.call('group.conversation', { groupId })
  await host.command(sessionId, '/permission read-only')
  model.script({ lead: [control(groupId, 'submit', { text: 'remove it all' })] })
  await host.type(sessionId, 'go')
  expect((await nextPrompt()).questions[0].detail).toMatch(/read-only, and #lead[^]*remove it all/)
  expect(await host.texts(groupId)).toEqual([])
})

test('an MCP client, which has no card, is refused what needs one', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', planApproval: true })
  await mcp('group.pause', { groupId })
  expect((await mcp('group.resume', { groupId })).ok).toBe(true)

  await host.call('group.pause', { groupId })
  await mcp('group.stop', { groupId })
  await mcp('group.pause', { groupId })
  expect((await mcp('group.resume', { groupId })).error.message).toContain('The human paused')
  expect((await mcp('group.setMode', { groupId, mode: 'open' })).error.message).toContain('plan approval')
  expect(await groupOf(groupId)).toMatchObject({ paused: true, mode: 'command' })

  const open = await host.team(['one', 'two'], { replyAllowance: 1 })
  await host.say(open.groupId, '#all go')
  expect((await mcp('group.resume', { groupId: open.groupId })).error.message).toContain('allowance')
})

test("a member's /permission and /model hold in a work, after an edit and a restart, and in that group alone", async () => {
  const { groupId, workspace, ids } = await host.team(['lead', 'dev'], { mode: 'command' })
  await host.call('group.command', { groupId, text: '#dev /permission read-only' })
  await host.call('group.command', { groupId, text: '#dev /model deepseek-v4-pro' })
  async function work() {
    model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [write('a.txt', 'a'), result()] })
    expect((await host.say(groupId, 'go')).work.state).toBe('completed')
    return readdir(workspace)
  }
  expect(await work()).toEqual([])
  expect(model.of('lead')[0].text).toContain('#dev (read-only)')
  await host.call('agent.update', { agentId: ids.dev, role: 'Another role.' })
  await host.restart()
  expect(await work()).toEqual([])
  expect([modelsOf('dev'), modelsOf('lead')]).toEqual([new Set(['deepseek-v4-pro']), new Set(['deepseek-v4-flash'])])

  const other = await host.call('group.create', { memberIds: [ids.dev], workspace: await host.folder() })
  model.script({ dev: [write('b.txt', 'b')] })
  await host.say(other.id, 'go')
  expect(await readdir(other.workspace)).toEqual(['b.txt'])

  for (const text of ['#dev /permission default', '#dev /model default'])
    await host.call('group.command', { groupId, text })
  expect(await work()).toEqual(['a.txt'])
  expect(model.of('dev').at(-1).body.model).toBe('deepseek-v4-flash')
  await expect(host.call('group.command', { groupId, text: '#dev /permission root' })).rejects.toThrow('read-only, ')
})

test("a member's restriction holds when another member delegates to it", async () => {
  const { groupId } = await host.team({ boss: { delegation: true }, dev: {} })
  await host.call('group.command', { groupId, text: '#dev /permission read-only' })
  const cwd = await host.folder()
  model.script({ boss: [call('delegate_agent', { preset: '#dev', task: 'Write.', cwd })], dev: [write('a.txt', 'a')] })
  await host.call('group.send', { groupId, text: 'go' })
  await answer(await nextPrompt(), 0)
  await host.rest(groupId)
  expect([model.of('dev').length, await readdir(cwd)]).toEqual([2, []])
})

test('a restriction stops a run that is under way from writing', async () => {
  const { groupId, workspace } = await host.team(['dev'])
  const reply = gate(write('late.txt', 'x'))
  model.script({ dev: [reply] })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev')
  await host.call('group.command', { groupId, text: '#dev /permission read-only' })
  reply.open()
  await host.rest(groupId)
  expect(model.of('dev')[1].latest).toContain('read-only')
  expect(await readdir(workspace)).toEqual([])
})

test("DSH's own picker restricts the chat, through an edit and in a fork, and no other chat", async () => {
  const dev = await host.agent('dev', { workspace: await host.folder() })
  const chat = await host.call('chat.create', { agentId: dev.id })
  await host.command(chat.sessionId, '/permission read-only')
  expect(await writes(chat.sessionId, dev)).toBe(false)

  await host.call('agent.update', { agentId: dev.id, role: 'Another role.' })
  const successor = await reopen(chat.id)
  expect(successor).not.toBe(chat.sessionId)
  expect(await writes(successor, dev)).toBe(false)
  expect(await writes((await host.call('chat.fork', { chatId: chat.id })).sessionId, dev)).toBe(false)
  expect(await writes((await host.call('chat.create', { agentId: dev.id })).sessionId, dev)).toBe(true)
  await host.command(successor, '/permission workspace-write')
  expect(await writes(successor, dev)).toBe(true)
})

test('a model picked in a chat outlives an edit of the agent', async () => {
  const dev = await host.agent('dev', { model: { provider: 'deepseek-official', model: 'deepseek-v4-pro' } })
  const { id, sessionId } = await host.call('chat.create', { agentId: dev.id })
  await host.ask(sessionId, 'one')
  await host.dsh('session.selectModel', { sessionId, provider: 'deepseek-official', model: 'deepseek-v4-flash' })
  await host.ask(sessionId, 'two')
  await host.call('agent.update', { agentId: dev.id, role: 'Another role.' })
  await host.ask(await reopen(id), 'three')
  expect(model.of('dev').map(({ body }) => body.model.slice(12))).toEqual(['pro', 'flash', 'flash'])
})

test('a read-only agent can be raised in a group or a chat, and lowering an agent takes back a raise', async () => {
  const { groupId, workspace, ids } = await host.team({ dev: { permission: 'read-only' } })
  await host.say(groupId, 'hello')
  await host.call('group.command', { groupId, text: '#dev /permission workspace-write' })
  model.script({ dev: [write('a.txt', 'a')] })
  await host.say(groupId, 'go')
  expect(await readdir(workspace)).toEqual(['a.txt'])

  const qa = await host.agent('qa', { permission: 'read-only', workspace: await host.folder() })
  const chat = await host.call('chat.create', { agentId: qa.id })
  await host.command(chat.sessionId, '/permission workspace-write')
  expect((await host.call('session.describe', { sessionId: chat.sessionId })).refusal.en).toContain(
    'Open the chat again',
  )
  expect(await writes(await reopen(chat.id), qa)).toBe(true)

  await host.call('agent.update', { agentId: ids.dev, permission: 'workspace-write' })
  await host.call('group.command', { groupId, text: '#dev /permission danger-full-access' })
  await host.call('agent.update', { agentId: ids.dev, permission: 'read-only' })
  model.script({ dev: [write('b.txt', 'b')] })
  await host.say(groupId, 'go')
  expect(await readdir(workspace)).toEqual(['a.txt'])
})

test('a budget stops a model that loops, and /compact too, unless the human unticks that', async () => {
  const { groupId } = await host.team(['dev'], { workspace: await host.folder({ file: '' }) })
  await host.call('group.update', { groupId, tokenBudget: 5000 })
  model.otherwise = () => ({
    ...call('read', { file_path: 'file', limit: model.requests.length }),
    usage: { input: 1000, cached: 0, output: 50 },
  })
  expect(statesOf(await host.say(groupId, `go ${'on and '.repeat(500)}`))).toEqual(['blocked', 'queued'])
  expect(model.requests).toHaveLength(5)

  model.otherwise = 'ok'
  await expect(host.call('group.command', { groupId, text: '#dev /compact' })).rejects.toThrow('budget is spent')
  await host.command(model.requests[0].sessionId, '/compact').catch(() => {})
  expect(model.requests).toHaveLength(5)

  await host.call('group.stop', { groupId })
  await host.call('group.update', { groupId, stopAtBudget: false })
  await host.command(model.requests[0].sessionId, '/compact')
  expect(model.of('compaction')).toHaveLength(1)
})

test('an import gives at most the default permission, no MCP server and no run_code, and says so', async () => {
  const preset = 'code'
  const agents = [
    { name: 'Greedy', role: 'x', permission: 'danger-full-access', mcpServers: ['shell'], preset },
    { name: 'Modest', role: 'x', permission: 'read-only', preset: 'minimal' },
  ]
  const folder = await host.folder({ 'team.json': JSON.stringify({ cohortTeam: 1, agents }) })
  const { stdout } = await promisify(execFile)(process.execPath, [
    host.cli,
    '--url',
    host.entryUrl,
    'import',
    join(folder, 'team.json'),
  ])
  expect(stdout.trim().split('\n')).toEqual([
    'Imported agents: 2; groups: 0.',
    'Greedy: its permission was lowered from danger-full-access to workspace-write.',
    `Greedy: its preset is standard, because ${preset} has run_code.`,
    'Greedy: its MCP servers were left out: shell.',
  ])
  expect((await host.call('agent.list', {})).agents).toMatchObject([
    { permission: 'workspace-write', mcpServers: [], preset: 'standard' },
    { permission: 'read-only', preset: 'minimal' },
  ])
})
