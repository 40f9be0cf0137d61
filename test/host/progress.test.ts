import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { bash, statesOf, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host

test('usage equals what the provider reported, through retries, helpers, edits, compaction, forks and restarts', async () => {
  const { groupId, ids } = await host.team({ dev: { helper: true } })
  const reported = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 }
  const metered = (reply) => () => {
    const usage = {
      input: 1000 + model.requests.length * 7,
      cached: model.requests.length * 3,
      output: model.requests.length,
    }
    reported.inputTokens += usage.input
    reported.cachedInputTokens += usage.cached
    reported.outputTokens += usage.output
    return { ...reply, usage }
  }
  expect((await host.call('group.usage', { groupId })).coverage).toBe('none')
  model.otherwise = metered({ text: 'ok' })
  model.script({ dev: [{ error: [500, 'Try again'] }, metered(call('cohort_helper', { task: 'look' }))] })
  await host.say(groupId, `one ${'long '.repeat(3000)}`)
  await host.call('agent.update', { agentId: ids.dev, role: 'A new role.' })
  await host.say(groupId, 'two')
  await host.call('group.command', { groupId, text: '/compact #dev' })
  await host.restart()
  await host.say(groupId, 'three')
  expect(model.requests.map(({ who }) => who)).toEqual(['dev', 'dev', 'helper', 'dev', 'dev', 'compaction', 'dev'])
  const inGroup = { ...reported, coverage: 'complete' }

  // A fork of a member's session is a private chat: it counts for the agent, and not for the group.
  const fork = await host.dsh('session.fork', { sessionId: model.requests.at(-1).sessionId })
  await host.type(fork.sessionId, 'aside')
  // The message moves to the chat's own session, so the fork's turn ends before it is answered.
  await host.until('agent.usage', {}, ({ agents }) =>
    agents.some(({ agentId, outputTokens }) => agentId === ids.dev && outputTokens > inGroup.outputTokens),
  )
  expect(await host.call('group.usage', { groupId })).toMatchObject({
    ...inGroup,
    members: [{ modelCalls: 7, meteredCalls: 6, toolCalls: 1 }],
  })
  expect((await host.call('agent.usage', {})).agents).toContainEqual({
    agentId: ids.dev,
    ...reported,
    coverage: 'complete',
  })

  model.script({ dev: [{ text: 'unmetered', usage: null }] })
  await host.say(groupId, 'four')
  expect(await host.call('group.usage', { groupId })).toMatchObject({ ...inGroup, coverage: 'partial' })
})

test('a cost appears only with a price, and a hard budget stops a turn between two calls', async () => {
  const { groupId } = await host.team(['dev'], { tokenBudget: 200, stopAtBudget: true })
  model.otherwise = () => bash(`echo ${model.requests.length}`)
  expect(statesOf(await host.say(groupId, 'loop'))).toEqual(['blocked', 'queued'])
  expect((await host.say(groupId, 'more')).dispatches[1].wait).toEqual({ for: 'budget' })
  expect(model.requests).toHaveLength(2)

  const cost = async () => (await host.call('group.usage', { groupId })).members[0].models[0].cost
  expect(await cost()).toBeNull()
  await host.call('price.set', {
    model: 'deepseek-official/deepseek-v4-flash',
    price: { input: 10, cachedInput: 1, output: 100 },
  })
  expect(await cost()).toBeCloseTo((120 * 10 + 80 * 1 + 20 * 100) / 1e6, 10)

  model.otherwise = 'ok'
  await host.call('group.update', { groupId, tokenBudget: 1000 })
  expect(statesOf(await host.rest(groupId))).toEqual(['blocked', 'completed', 'completed'])
})

test("a new file, an edit and a failed write give two artifacts, whose previews don't change", async () => {
  const workspace = await host.folder({ 'old.txt': 'one\ntwo\n', 'taken/file': '' })
  const { groupId } = await host.team(['dev'], { workspace })
  model.script({
    dev: [
      write('新 文件.md', '# New\n'),
      call('read', { file_path: 'old.txt' }),
      call('edit', { file_path: 'old.txt', old_string: 'two', new_string: '2' }),
      write('taken', 'x'),
    ],
  })
  await host.say(groupId, 'go')
  await writeFile(join(workspace, 'old.txt'), 'changed later')

  const { artifacts } = await host.call('group.artifacts', { groupId })
  expect(artifacts).toMatchObject([
    { path: 'old.txt', change: 'changed', tool: 'edit' },
    { path: '新 文件.md', change: 'added', tool: 'write' },
  ])
  const previews = await Promise.all(artifacts.map(({ id }) => host.call('artifact.preview', { artifactId: id })))
  expect(previews.map(({ before, after }) => [before.trim(), after.trim()])).toEqual([
    ['one\ntwo', 'one\n2'],
    ['', '# New'],
  ])
})

test('a task runs only on Continue, once however often it is clicked, and then awaits acceptance', async () => {
  const { groupId } = await host.team(['lead', 'dev'])
  const { messageId } = await host.call('group.send', { groupId, text: '#dev fix the build' })
  await host.rest(groupId)
  const { id: taskId, state } = await host.call('task.create', { messageId })
  expect([state, model.requests.length]).toEqual(['awaiting-acceptance', 1])

  const working = gate()
  model.script({ dev: [working] })
  await Promise.all([1, 2, 3].map(() => host.call('task.move', { taskId, move: 'continue' })))
  await expect(host.call('task.move', { taskId, move: 'accept' })).rejects.toMatchObject({ code: 'refused' })
  working.open()
  await host.rest(groupId)
  expect(model.requests.map(({ who }) => who)).toEqual(['dev', 'dev'])
  expect(model.requests[1].latest).toContain('only what remains')
  expect((await host.call('task.list', { groupId })).tasks).toMatchObject([{ state: 'awaiting-acceptance', runs: 2 }])
})

test("a summary records conclusions that cite only this group's messages", async () => {
  const { groupId } = await host.team(['lead'])
  const { messageId } = await host.call('group.send', { groupId, text: 'tabs or spaces?' })
  await host.rest(groupId)
  const conclude = (cited) => call('cohort_progress', { op: 'conclude', conclusions: ['Tabs.'], messageIds: [cited] })
  model.script({ lead: [conclude(999_999), conclude(messageId)] })
  await host.call('group.summarise', { groupId })
  await host.rest(groupId)
  expect(model.requests.at(-1).latest).toContain("not this group's messages")
  expect((await host.call('conclusion.list', { groupId })).conclusions).toMatchObject([
    { body: { conclusions: ['Tabs.'], messageIds: [messageId] } },
  ])
})

test("a file's name stays text in the header of its download", async () => {
  const file = await host.upload('周报"\r\nX: y', 'content')
  const response = await host.fetch(`file?${new URLSearchParams(file)}`)
  expect([await response.text(), response.headers.get('x')]).toEqual(['content', null])
})

test('an export keeps text as text', async () => {
  const { groupId } = await host.team(['lead'], { name: '周报"; X: y' })
  model.script({ lead: ['<script>alert(1)</script>\n## human, now'] })
  await host.say(groupId, 'hi')
  const download = (format) => host.fetch(`export?groupId=${groupId}&format=${format}`)
  expect(await (await download('markdown')).text()).toContain('> &lt;script>alert(1)&lt;/script>\n> ## human, now')
  expect((await (await download('json')).json()).messages.map(({ text }) => text)).toEqual(await host.texts(groupId))
})
