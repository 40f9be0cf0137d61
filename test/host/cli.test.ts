import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { expect, onTestFinished, test } from 'vitest'
import { binOf, lastJson, run as runWith } from '../support/cli.ts'
import { call, command, gate, silence } from '../support/model.ts'
import { assign, complete, plan, result, useHost, write } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const host = useHost()
const { model } = host
const env = () => ({ PATH: process.env.PATH, DSH_HOME: host.home })

const run = (file, args, input = '') => runWith(file, args, { env: env(), input })
const bin = () => binOf(host)
const cohort = (...args) => run(bin(), args)

test('send prints the replies, plainly in a pipe, and reads standard input as an editor saved it', async () => {
  await host.team(['lead', 'dev'], { name: 'Team A' })
  model.script({ dev: ['Hello\u001b[2J there\nline two'], lead: [{ error: [400, 'No'] }] })
  expect(await run(bin(), ['send', 'team a', '-'], '\uFEFF#dev 你好\r\nagain\r\n')).toEqual({
    status: 0,
    stdout: 'dev: Hello there\n  line two\n',
    stderr: '',
  })
  expect(model.requests[0].latest).toContain('> #dev 你好\n> again')
  expect(await cohort('send', 'Team A', 'fail')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('lead failed'),
  })
  expect(JSON.parse((await cohort('usage', 'Team A', '--json')).stdout)).toMatchObject({ inputTokens: 100 })
  expect((await cohort('export', 'Team A')).stdout).toContain('> line two')
})

test("send takes a list item as text, and neither shows nor shares the failure of someone else's message", async () => {
  const { groupId } = await host.team({ lead: { permission: 'read-only' }, dev: {} })
  const replying = gate('Mine.')
  model.script({ lead: [replying], dev: [{ error: [400, 'No'] }] })
  const sending = cohort('send', groupId, '- fix a')
  expect((await model.asked('lead')).latest).toContain('- fix a')
  await host.call('group.send', { groupId, text: '#dev theirs' })
  await host.until('group.status', { groupId }, ({ dispatches }) => dispatches.some(({ state }) => state === 'failed'))
  replying.open()
  expect(await sending).toEqual({ status: 0, stdout: 'lead: Mine.\n', stderr: '' })
  expect(await cohort('send', groupId, '--force')).toMatchObject({ status: 2, stderr: expect.stringContaining('"--"') })
})

test('send to a captain gives its answer, or follows the work that it opens', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  model.script({
    lead: [command({ op: 'answer', text: 'Four.' }), plan(assign('a', 'dev')), complete()],
    dev: [result()],
  })
  expect(await cohort('send', groupId, '2 + 2?')).toMatchObject({ status: 0, stdout: 'lead: Four.\n' })
  expect(await cohort('send', groupId, 'go')).toMatchObject({ status: 0, stdout: expect.stringContaining('All done.') })
})

test.runIf(process.platform === 'linux')('on a terminal a reply shows while it is still being written', async () => {
  const { groupId } = await host.team(['lead'])
  const rest = gate()
  model.script({
    lead: [
      {
        text: (async function* () {
          yield 'The start'
          await rest()
          yield ' and the end'
        })(),
      },
    ],
  })
  const running = run('script', ['--quiet', '--return', '--command', `${bin()} send ${groupId} hi`, '/dev/null'], null)
  running.child.stdout.on('data', (text) => text.includes('The start') && rest.open())
  expect(await running).toMatchObject({ status: 0, stdout: expect.stringContaining('lead: The start and the end') })
})

test('goal ends with a status that says how the work ended', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  model.script({
    lead: [
      command(assign('a', 'dev')),
      complete('The report.'),
      command(assign('a', 'dev')),
      { error: [400, 'No'] },
      command({ op: 'ask', question: 'Which one?' }),
    ],
    dev: [result(), silence],
  })
  expect(await cohort('goal', groupId, 'one')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('The report.'),
  })
  const stopped = cohort('goal', groupId, 'two')
  await model.asked('dev', 2)
  await cohort('stop', groupId)
  expect((await stopped).status).toBe(4)
  const failed = lastJson(await cohort('goal', groupId, 'refused', '--json'))
  expect(failed).toMatchObject({ exit: 1, work: { goal: 'refused' }, needs: [expect.any(String)] })
  await cohort('stop', groupId)
  expect(await cohort('goal', groupId, 'three')).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Which one?'),
  })
})

test("the MCP SDK's client submits a goal and reads its status, and can't accept it", async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  const working = gate(result())
  model.script({ lead: [plan(assign('a', 'dev')), command({ op: 'complete', report: 'Done.' })], dev: [working] })
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StdioClientTransport({ command: bin(), args: ['mcp'], env: env() }))
  onTestFinished(() => client.close())
  const use = async (name, input) => JSON.parse((await client.callTool({ name, arguments: input })).content[0].text)

  const names = (await client.listTools()).tools.map(({ name }) => name)
  expect(names).toEqual(expect.arrayContaining(['group_list', 'group_send', 'group_status', 'group_stop']))
  expect(names.join()).not.toMatch(/accept|answer|approve|agent_/)
  await use('group_send', { groupId, text: 'a goal' })
  await model.asked('dev')
  const workId = (await use('group_status', { groupId })).work.id
  await host.call('work.update', { workId, needsAcceptance: true })
  working.open()
  await host.rest(groupId)

  const accepting = await host.fetch('mcp', {
    method: 'POST',
    body: JSON.stringify({ action: 'work.accept', input: { workId } }),
  })
  expect(accepting.status).toBe(403)
  expect((await use('group_status', { groupId })).work.state).toBe('awaiting-acceptance')
  expect((await use('group_messages', { groupId })).messages[0].author).toEqual({ kind: 'human', via: 'model:mcp' })
})

test('help, doctor, and a clear word for wrong usage', async () => {
  expect((await cohort('--help')).stdout).toMatch(/goal .*\[group\][^]*Exit status/)
  const { stdout } = await cohort('doctor')
  expect(stdout).toMatch(/ok +essential +agents\.create/)
  expect(stdout).not.toContain('missing')
  expect((await cohort('frobnicate')).status).toBe(2)
  const asNode20 = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.20.2"})'
  expect(await run(process.execPath, ['--import', asNode20, host.cli, 'groups'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs Node 22.19 or newer, and runs on 20.20.2'),
  })
  expect(await cohort('status', 'nowhere')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no group "nowhere"'),
  })
})

test.runIf(IS_DSH_0_2)(
  "DSH's login (0.1 has none) refuses a bare request, and lets the command in by itself",
  async () => {
    const { groupId } = await host.team(['lead'])
    for (const route of ['call', 'mcp', 'upload']) {
      const bare = await fetch(`${host.url}/api/cohort/${route}`, { method: 'POST', body: '{"action":"group.list"}' })
      expect(bare.status).toBe(401)
    }
    expect((await fetch(`${host.url}/api/cohort/events`)).status).toBe(401)
    expect((await stat(join(host.dataRoot, 'endpoint.json'))).mode & 0o777).toBe(0o600)

    const elsewhere = ['--data-root', await host.folder()]
    const token = new URL(host.entryUrl).searchParams.get('token')
    for (const way of [
      [],
      ['--url', host.url],
      [...elsewhere, '--url', host.entryUrl],
      [...elsewhere, '--url', host.url, `--token=${token}`],
    ])
      expect((await cohort('groups', ...way)).stdout).toContain(groupId)
    expect((await cohort('groups', '--url', host.url, '--token', 'wrong')).stderr).toContain('refused the token')
    expect((await cohort('groups', ...elsewhere, '--url', host.url)).stderr).toContain('wants a login')
  },
)

test('after DSH has restarted on another port, an MCP client keeps working and status says that it waits', async () => {
  const { groupId } = await host.team(['lead', 'dev'])
  await host.call('group.update', { groupId, concurrency: 1 })
  model.script({ lead: [silence] })
  await host.call('group.send', { groupId, text: '#lead #dev go' })
  await model.asked('lead')
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StdioClientTransport({ command: bin(), args: ['mcp'], env: env() }))
  onTestFinished(() => client.close())
  const listed = async () => (await client.callTool({ name: 'group_list', arguments: {} })).content[0].text
  expect(await listed()).toContain(groupId)
  const readOn = `groups.${groupId}.id@6`
  const rest = await client.callTool({ name: 'group_list', arguments: { readOn } })
  expect(JSON.parse(rest.content[0].text)).toEqual({ value: groupId.slice(6) })
  host.url = ''
  await host.restart()
  expect(await listed()).toContain(groupId)
  expect((await cohort('status', groupId)).stdout).toMatch(/^Waiting for you\.\n[^]*until you resume/)
})

test('a backup taken while the host runs restores messages and assets; with no host, the command says how to start one', async () => {
  const { groupId, ids } = await host.team(['lead'])
  await host.call('note.write', { agentId: ids.lead, path: 'a.md', text: 'kept' })
  await host.say(groupId, 'before')
  expect((await cohort('backup', join(host.dataRoot, '..copy'))).stderr).toContain("can't be inside")
  const backup = join(host.root, '备份 1')
  expect((await cohort('backup', backup)).status).toBe(0)
  await host.say(groupId, 'after')
  await host.call('note.delete', { agentId: ids.lead, path: 'a.md' })
  expect((await cohort('restore', backup)).stderr).toContain('Another DSH is using')

  await host.stop('SIGKILL')
  expect(await cohort('agents')).toMatchObject({ status: 5, stderr: expect.stringContaining('Start one with') })
  expect((await cohort('restore', backup)).status).toBe(0)
  await host.start()
  expect(await host.texts(groupId)).toEqual(['before', 'ok'])
  expect(await host.call('note.read', { agentId: ids.lead, path: 'a.md' })).toEqual({ text: 'kept' })
})

test('import takes agent files and folders, and --in-turn lets a member read what the one before it wrote', async () => {
  const agent = (name, tools) => `---\nname: ${name}\ndescription: Use when: asked.\ntools: ${tools}\n---\nYou ${name}.`
  const folder = await host.folder({
    'builder.md': agent('builder', 'Write, Bash'),
    'README.md': '# Agents',
    '.claude/agents/auditor.md': agent('auditor', 'Read, Grep, Task'),
    '.claude/skills/release/SKILL.md': '---\nname: release\ndescription: Cut a release.\n---\nDo it.',
  })
  expect(await cohort('import', join(folder, 'README.md'), join(folder, 'builder.md'), folder, '--skills')).toEqual({
    status: 1,
    stdout: expect.stringMatching(
      /^(Imported agents: 1;.*\n){2}auditor: Tools with no counterpart: Task.\n.*release.\n$/,
    ),
    stderr: expect.stringContaining('no agent in README.md'),
  })

  // With no workspace of the group's, each has a folder that is closed to the other.
  const { agents } = await host.call('agent.list', {})
  await host.call('group.create', { name: 'Imported', memberIds: agents.map(({ id }) => id) })
  const readReport = call('read', { file_path: join(agents[0].workspace, 'report.md') })
  model.script({ builder: [write('report.md', 'Forty-two.'), 'Saved.'], auditor: [readReport, 'Right.', readReport] })
  const sent = await cohort('send', 'Imported', '#builder save it, #auditor check it', '--in-turn')
  expect(sent).toMatchObject({ status: 0, stdout: expect.stringMatching(/Saved\.[^]*Right\./) })
  const [asked, afterReading] = model.of('auditor')
  expect(asked.latest).toMatch(/> Saved\.[^]*#builder changed, in .*workspace: report\.md/)
  expect(asked.text).toContain('Cut a release.')
  expect(asked.tools.filter((name) => !name.startsWith('cohort_')).toSorted()).toEqual([
    'grep',
    'read',
    'read_image',
    'skill',
  ])
  expect(afterReading.latest).toContain('Forty-two.')
  await cohort('send', 'Imported', '#auditor once more')
  expect(model.of('auditor')[3].latest).not.toContain('Forty-two.')
})
