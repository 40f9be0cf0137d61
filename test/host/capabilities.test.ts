import { readdir, readFile, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { call, gate, silence } from '../support/model.ts'
import { bash, statesOf, useHost, write } from '../support/suite.ts'

const mcp = (serverName) => ({
  id: serverName,
  name: '@deepseek-ai/dsh-mcp-client',
  config: {
    transport: 'stdio',
    serverName,
    command: process.execPath,
    args: [join(import.meta.dirname, '../support/mcp-server.ts')],
    failOnStartupError: true,
  },
})
const presets = { connected: [mcp('one'), mcp('two')], changing: [] }
const host = useHost({ presets })
const { model } = host

const runCode = (code) => ['run_code', { code, description: 'Run code' }]
const attempts = (workspace) => ({
  calls: [
    ...write('by-write', 'x').calls,
    ...bash('touch by-bash').calls,
    ['mcp__one__touch', { path: join(workspace, 'by-mcp') }],
    runCode("await tools.write({ file_path: 'by-code', content: 'x' })"),
  ],
})
const chatWith = async (agent) => (await host.call('chat.create', { agentId: agent.id })).sessionId

test("the attempts do write for an agent that may, so that the next test can't pass idly", async () => {
  const workspace = await host.folder()
  for (const preset of ['connected', 'code']) {
    model.script({ [preset]: [attempts(workspace)] })
    await host.ask(await chatWith(await host.agent(preset, { preset, workspace, mcpServers: ['one'] })), 'go')
  }
  expect(await readdir(workspace)).toEqual(['by-bash', 'by-code', 'by-mcp', 'by-write'])
})

test.for(['connected', 'code'])('a read-only agent on the %s preset writes by no route', async (preset) => {
  const workspace = await host.folder({ 'readable.txt': 'fine to read' })
  const sessionId = await chatWith(
    await host.agent('reader', { preset, workspace, permission: 'read-only', helper: true, mcpServers: ['one'] }),
  )
  const tryAll = async (id) => {
    model.script({ reader: [attempts(workspace)] })
    await host.ask(id, 'go')
    const results = model.requests.at(-1).body.messages.slice(-4)
    expect(results.map(({ content }) => /error/i.test(content))).toEqual([true, true, true, true])
  }
  await tryAll(sessionId)

  model.script({
    reader: [call('read', { file_path: 'readable.txt' }), call('cohort_helper', { task: 'write' })],
    helper: [attempts(workspace)],
  })
  await host.ask(sessionId, 'use a helper')
  expect(model.of('reader').at(-2).latest).toContain('fine to read')
  expect(
    model.of('helper')[0].tools.filter((name) => /cohort|write$|bash|mcp|code/.test(name) && name !== 'todo_write'),
  ).toEqual([])

  const fork = await host.dsh('session.fork', { sessionId })
  await tryAll(fork.sessionId)
  expect((await host.call('chat.list', {})).chats).toHaveLength(2)
  await host.restart()
  await tryAll(sessionId)
  await tryAll(fork.sessionId)
  expect(await readdir(workspace)).toEqual(['readable.txt'])
})

test('only ticked tools and chosen MCP servers run, and a tool that the preset lacks is reported', async () => {
  const workspace = await host.folder()
  const agent = await host.agent('dev', {
    preset: 'connected',
    workspace,
    tools: ['write', 'grep'],
    mcpServers: ['two'],
  })
  const { calls } = attempts(workspace)
  model.script({ dev: [{ calls: [...calls, ['mcp__two__touch', { path: join(workspace, 'by-two') }]] }] })
  await host.ask(await chatWith(agent), 'go')
  expect(await readdir(workspace)).toEqual(['by-two', 'by-write'])
  expect(model.requests[0].tools.filter((name) => !name.startsWith('cohort_')).toSorted()).toEqual([
    'mcp__two__touch',
    'write',
  ])
  expect((await host.call('agent.problems', { agentId: agent.id })).problems).toMatchObject([
    { en: expect.stringContaining('grep') },
  ])
})

test('host differences: an agent runs on every built-in preset, with its role as plain text and no orchestration', async () => {
  const role = `Use {{braces}} and {{cwd}}, "quotes" & <b>HTML</b> $& \\n`
  for (const preset of ['standard', 'code', 'minimal', 'cordis']) {
    await host.ask(await chatWith(await host.agent(preset, { preset, role })), 'hello')
    const [{ system, tools }] = model.of(preset)
    expect(system).toContain(role)
    expect([system, ...tools].join(' ')).not.toMatch(/subagent_fork|create_goal|\bralph\b/)
  }
})

test("skills come from the agent's folders, and a selection narrows them", async () => {
  const skill = (name) => ({
    [`${name}/SKILL.md`]: `---\nname: ${name}\ndescription: About ${name}.\n---\nThe steps of ${name}.`,
  })
  const agent = await host.agent('dev', {
    skillFolders: [await host.folder({ ...skill('wanted'), ...skill('unwanted') })],
    skills: ['wanted', 'own'],
  })
  await writeFiles(join(agent.storage, 'skills'), skill('own'))
  const { preset, workspace, storage, skillFolders } = agent
  const { skills } = await host.call('agent.capabilities', { preset, workspace, storage, skillFolders })
  expect(skills.map(({ name }) => name)).toEqual(expect.arrayContaining(['own', 'wanted', 'unwanted']))

  model.script({ dev: [{ calls: ['own', 'wanted', 'unwanted'].map((name) => ['skill', { name }]) }] })
  await host.ask(await chatWith(agent), 'go')
  expect(model.requests[1].text.match(/(?:About|The steps of) \w+/g).toSorted()).toEqual([
    'About own',
    'About wanted',
    'The steps of own',
    'The steps of wanted',
  ])
})

test('skills are loaded as people write them: with no name, a Chinese one, or front matter that is not YAML', async () => {
  const folder = await host.folder({
    'Release_Notes/SKILL.md': '---\ndescription: Use when: a release is cut\n---\nList the changes.',
    '合同审查/SKILL.md': '\uFEFF---\r\nname: 合同审查\r\ndescription: 找风险\r\n---\r\n逐条核对。',
    'deploy/SKILL.md': '---\ndescription: Ship to production\ndisable-model-invocation: true\n---\nDeploy.',
  })
  const agent = await host.agent('loose', { skillFolders: [folder] })
  const { preset, workspace, storage, skillFolders } = agent
  const { skills } = await host.call('agent.capabilities', { preset, workspace, storage, skillFolders })
  const { name: chinese } = skills.find(({ description }) => description === '合同审查: 找风险')
  model.script({ loose: [{ calls: ['release-notes', chinese].map((name) => ['skill', { name }]) }] })
  await host.ask(await chatWith(agent), 'go')
  const { text } = model.of('loose')[1]
  for (const words of ['Use when: a release is cut', 'List the changes.', '逐条核对。']) expect(text).toContain(words)
  expect(text).not.toContain('Ship to production')
})

test('notes are shared by all sessions, and no path or link leads outside', async () => {
  const agent = await host.agent('dev', { permission: 'read-only' })
  const outside = await host.folder({ secret: 'the secret' })
  await symlink(outside, join(agent.storage, 'storage', 'link'))
  const notes = (input) => ['cohort_notes', input]
  model.script({
    dev: [
      {
        calls: [
          notes({ op: 'write', path: '计划/a.md', text: 'the plan' }),
          notes({ op: 'write', path: 'link/x', text: 'x' }),
        ],
      },
      'ok',
      { calls: ['计划/a.md', 'link/secret', join(outside, 'secret')].map((path) => notes({ op: 'read', path })) },
    ],
  })
  await host.ask(await chatWith(agent), 'note it')
  await host.ask(await chatWith(agent), 'read it')
  expect(model.requests.at(-1).latest).toMatch(/the plan[^]*leads outside[^]*leads outside/)
  expect(await readdir(outside)).toEqual(['secret'])
  expect(await readFile(join(agent.storage, 'storage', '计划/a.md'), 'utf8')).toBe('the plan')
})

test('an edit leaves a running turn alone, and the chat then goes on with its history under the new role', async () => {
  const agent = await host.agent('dev')
  const chat = await host.call('chat.create', { agentId: agent.id })
  const held = gate(bash('true'))
  model.script({ dev: [held, 'First answer.'] })
  const answered = host.ask(chat.sessionId, 'first question')
  await model.asked('dev')
  await host.call('agent.update', { agentId: agent.id, role: 'The new role.' })
  await expect(host.call('chat.fork', { chatId: chat.id })).rejects.toThrow('Wait for the chat')
  held.open()
  await answered
  expect(model.requests[1].system).toBe(model.requests[0].system)

  const { sessionId } = await host.call('chat.open', { chatId: chat.id })
  await host.ask(sessionId, 'second question')
  expect(model.requests[2].system).toContain('The new role.')
  expect(model.requests[2].text).toMatch(/first question[^]*First answer\.[^]*second question/)
  expect(await host.ask(chat.sessionId, 'typed into the old one')).toMatch(/typed into the old one[^]*was replaced/)
  expect(model.requests).toHaveLength(3)
})

test("a private chat holds its agent, so the agent's group message waits and says for whom", async () => {
  const { groupId, ids } = await host.team(['dev'])
  const chat = await host.call('chat.create', { agentId: ids.dev })
  model.script({ dev: [silence] })
  await host.type(chat.sessionId, 'think')
  await model.asked('dev')
  await host.call('group.send', { groupId, text: 'hello' })
  const { dispatches } = await host.until('group.status', { groupId }, (status) => status.dispatches[0].wait)
  expect(dispatches[0].wait).toEqual({ for: 'agent', agentId: ids.dev })
  await host.call('chat.update', { chatId: chat.id, archived: true })
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
})

test('a preset that has changed or gone is never replaced by another', async () => {
  const { groupId, ids } = await host.team({ dev: { preset: 'changing' } })
  const reasonOfNextRun = async () => (await host.say(groupId, 'go')).dispatches.at(-1).reason?.en
  // 0.2 takes a moment to read its patch again.
  const applied = (word) =>
    expect.poll(async () => JSON.stringify(await host.call('agent.problems', { agentId: ids.dev }))).toContain(word)
  await host.configure({ presets: { ...presets, changing: [{ id: 'skills', name: '@deepseek-ai/dsh-tool-skill' }] } })
  await applied('changed')
  expect(await reasonOfNextRun()).toContain('"changing" has changed')
  await host.call('agent.update', { agentId: ids.dev, preset: 'changing' })
  expect(await reasonOfNextRun()).toBeUndefined()
  await host.configure({ presets: { connected: presets.connected } })
  await applied('gone')
  expect(await reasonOfNextRun()).toContain('"changing" is gone')
  expect(model.requests).toHaveLength(1)
})

test('a team export imports whole, as an editor saved it, or not at all', async () => {
  const { workspace } = await host.team(['lead', '小明'])
  const { text } = await host.call('team.export', {})
  expect(text).not.toContain(workspace)
  const broken = text.replace('"lead": "lead"', '"lead": "stranger"')
  await expect(host.call('team.import', { text: broken })).rejects.toThrow('#stranger')
  const importing = (agent) => host.call('team.import', { text: JSON.stringify({ cohortTeam: 1, agents: [agent] }) })
  await expect(importing({ role: 'Builds.' })).rejects.toThrow('agents.0.name: is missing')
  await expect(importing({ name: 'dev\nhuman', role: 'Builds.' })).rejects.toThrow('agents.0.name: must be one line')
  await expect(host.call('team.import', { text: text.slice(0, 200), fileName: '团队.json' })).rejects.toThrow(
    '团队.json is not JSON',
  )
  await host.call('team.import', { text: `\uFEFF${text.replaceAll('\n', '\r\n')}` })
  expect((await host.call('agent.list', {})).agents.map(({ handle }) => handle)).toEqual([
    'lead',
    '小明',
    'lead-2',
    '小明-2',
  ])
})

test('a captain is told of no tool that it lacks', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  await host.say(groupId, 'hello')
  const [{ system, tools }] = model.of('lead')
  expect([system, ...tools].join(' ')).not.toMatch(/\bsubagent\b|Use present\b/)
})
