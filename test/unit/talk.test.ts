// What was said in a group carries into its tasks and works, and what happens there shows in the chat.
import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assign, complete, plan, result, write } from '../support/suite.ts'

const handOff = (text, ...to) => call('cohort_message', { text, to })
const conclude = (body) => call('cohort_progress', { op: 'conclude', ...body })

async function newTeam(settings = {}, options = {}) {
  const host = await simulatedHost(options)
  const team = await host.team(['lead', 'dev', 'qa'], settings)
  const { groupId } = team
  const messages = async () => (await host.call('group.messages', { groupId, limit: 500 })).messages
  const tasks = async () => (await host.call('task.list', { groupId })).tasks
  const send = async (text) => {
    const { messageId } = await host.call('group.send', { groupId, text })
    await host.rest(groupId)
    return messageId
  }
  return { host, model: host.model, messages, tasks, send, ...team }
}

/** A question, two answers and a summary. */
async function afterDiscussion(options) {
  const team = await newTeam({}, options)
  const { host, model, groupId, send } = team
  model.script({ dev: ['SQLite is enough.'], qa: ['It needs backups.'] })
  const questionId = await send('#dev #qa which database?')
  model.script({
    lead: [conclude({ conclusions: ['Use SQLite.'], nextSteps: ['Add nightly backups.'], messageIds: [questionId] })],
  })
  await host.call('group.summarise', { groupId })
  await host.rest(groupId)
  return { ...team, questionId }
}

test('a captain gets the discussion as handled, its conclusions once, and only the goal as new', async () => {
  const { host, model, groupId, send, questionId } = await afterDiscussion()
  await host.call('group.setMode', { groupId, mode: 'command' })
  model.script({ lead: [plan(assign('db', 'dev')), complete()], dev: [result()] })
  await send('build what we agreed')
  const [, first, second] = model.of('lead')
  const [, earlier, current] = first.latest.split(/^(?:Earlier talk.*already handled.*|New, for you to handle:)$/m)
  expect(earlier).toMatch(/the human:\n> #dev #qa which database\?/)
  expect(earlier).toMatch(/#dev:\n> SQLite is enough\./)
  expect(earlier).toMatch(/#qa:\n> It needs backups\./)
  expect(current).toMatch(/^\s*\[\d+\] the human:\n> build what we agreed/)
  expect(current).toContain(`Summary by #lead, citing ${questionId}:`)
  expect(current).toContain('> - Add nightly backups.')
  expect(second.latest).not.toMatch(/Earlier talk|SQLite/)
})

test("long talk crowds out neither the conclusions nor the goal, and the captain's turn stays within its bound", async () => {
  const { host, model, groupId, send } = await afterDiscussion({ config: { maxWorkContextChars: 16_000 } })
  model.otherwise = 'Well. '.repeat(1000)
  for (let round = 0; round < 12; round++) await send(`#dev more ${round}`)
  await host.call('group.setMode', { groupId, mode: 'command' })
  await send('build what we agreed')
  const { latest } = model.requests.at(-1)
  for (const part of ['Use SQLite.', 'build what we agreed', 'left out; cohort_history reads them'])
    expect(latest).toContain(part)
  expect(latest.length).toBeLessThan(16_000)
})

test('a captain, an owner and the control chat read the history, tasks, conclusions and brief', async () => {
  const { host, model, groupId, send, questionId } = await afterDiscussion()
  await host.call('task.create', { messageId: questionId })
  await host.call('group.setMode', { groupId, mode: 'command' })
  const history = ['cohort_history', { query: 'enough' }]
  const reading = { calls: [history, ['cohort_progress', {}]] }
  const brief = { op: 'brief', progress: 'Planned.', next: 'The schema.' }
  model.script({ lead: [plan(brief, assign('db', 'dev')), reading, complete('Built.')], dev: [reading, result()] })
  await send('build it')
  const [owner, captain] = [model.of('dev').at(-1), model.of('lead').at(-1)]

  const { sessionId } = await host.call('group.conversation', { groupId })
  model.script({ lead: [{ calls: [history, ['cohort_control', { op: 'status' }]] }] })
  const asked = model.of('lead').length
  host.process.team.host.type(sessionId, 'what did we decide?')
  const control = await model.asked('lead', asked + 2)

  for (const { latest } of [owner, captain, control]) {
    expect(latest).toContain('> SQLite is enough.')
    expect(latest).toMatch(/Tasks:\n- task-\d+ \S+ #dev: .*which database\?/)
    expect(latest).toMatch(/Summary by #lead.*\n> \*\*Conclusions/)
  }
  expect(owner.latest).toContain('Brief:\n> Planned.\n> The schema.')
  expect(control.latest).toContain('Brief:\n> Built.')
})

test('a summary ends with its result in the chat, in both languages, and the members hear of it', async () => {
  const { model, messages, send, ids } = await afterDiscussion()
  expect((await messages()).at(-1)).toMatchObject({
    author: { agentId: ids.lead },
    text: '**Conclusions**\n\n- Use SQLite.\n\n**Next steps**\n\n- Add nightly backups.',
    textZh: '**结论**\n\n- Use SQLite.\n\n**下一步**\n\n- Add nightly backups.',
  })
  await send('#dev go on')
  expect(model.requests.at(-1).latest).toContain('Use SQLite.')
})

test('a work that the captain completed can be accepted, once; a stopped or running one can not', async () => {
  const { host, model, groupId, send, messages } = await newTeam({ mode: 'command' })
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [result()] })
  await send('build it')
  const workId = (await host.rest(groupId)).work.id
  const before = await messages()
  await host.call('work.accept', { workId })
  const accepted = await host.call('work.get', { workId })
  expect(accepted).toMatchObject({ state: 'completed', acceptedAt: host.clock.now() })
  expect(accepted.assignments[0].evidence).toContain('accepted')
  await host.call('work.accept', { workId })
  expect([await host.call('work.get', { workId }), await messages()]).toEqual([accepted, before])

  model.script({ lead: [plan(assign('b', 'dev'))], dev: [gate()] })
  await host.call('group.send', { groupId, text: 'and another' })
  await model.asked('dev', 2)
  const second = { workId: (await host.call('group.status', { groupId })).work.id }
  await expect(host.call('work.accept', second)).rejects.toThrow('not completed')
  await host.call('group.stop', { groupId })
  await expect(host.call('work.accept', second)).rejects.toThrow('has ended')
})

test('a task made from a message has its runs and files, down every hand-off, and follows those under way', async () => {
  const { host, model, groupId, messages, tasks, ids } = await newTeam({ handoffs: true })
  const writing = gate(handOff('Check it.', 'qa'))
  const checking = gate('Fine.')
  model.script({ dev: [write('plan.md', '# Plan'), writing], qa: [checking] })
  const { messageId } = await host.call('group.send', { groupId, text: '#dev write the plan' })
  await model.asked('dev', 2)
  const task = await host.call('task.create', { messageId })
  expect(task).toMatchObject({ title: 'write the plan', ownerId: ids.dev, state: 'running', runs: 1 })
  writing.open()
  await model.asked('qa')
  expect(await tasks()).toMatchObject([{ state: 'running', runs: 2 }])
  checking.open()
  await host.rest(groupId)
  const done = { state: 'awaiting-acceptance', runs: 2, paths: ['plan.md'] }
  expect(await tasks()).toMatchObject([done])

  const [, passedOn, reply] = await messages()
  expect(passedOn.about).toEqual({ kind: 'handoff', agentIds: [ids.qa] })
  expect(model.of('qa')[0].latest).toContain('#dev, handing off to #qa:')
  expect(await host.call('task.create', { messageId: passedOn.id })).toMatchObject({ ownerId: ids.qa, runs: 1 })
  expect(await host.call('task.create', { messageId: reply.id })).toMatchObject({ state: 'todo', runs: 0 })
  expect((await tasks()).find(({ id }) => id === task.id)).toMatchObject(done)
})

test("one member's failure needs attention though another ends later, and a deleted task can be made again", async () => {
  const { host, model, send, tasks } = await newTeam()
  model.script({ dev: [{ error: [400, 'Bad request'] }] })
  const messageId = await send('#dev #qa look')
  const expected = { title: 'look', state: 'needs-attention', runs: 2 }
  const { id: taskId } = await host.call('task.create', { messageId })
  expect(await tasks()).toMatchObject([expected])
  await host.call('task.move', { taskId, move: 'delete' })
  expect(await host.call('task.create', { messageId })).toMatchObject(expected)
})

test('a continued task is marked as one, names its present owner once, and makes no second task', async () => {
  const { host, model, groupId, send, messages, tasks, ids } = await newTeam()
  const { id: taskId } = await host.call('task.create', { messageId: await send('#dev 写一份周报') })
  await host.call('task.update', { taskId, ownerId: ids.qa })
  await host.call('task.move', { taskId, move: 'continue' })
  await host.rest(groupId)
  const posted = (await messages()).at(-2)
  expect(posted).toMatchObject({ text: '写一份周报', about: { kind: 'task', taskId, ownerId: ids.qa } })
  expect(model.requests.map(({ who }) => who)).toEqual(['dev', 'qa'])
  await host.call('task.create', { messageId: posted.id })
  expect(await tasks()).toMatchObject([{ id: taskId, state: 'awaiting-acceptance', runs: 2 }])
})

test('a task made from a goal follows its work, and is accepted with it', async () => {
  const { host, model, groupId, send, tasks } = await newTeam({ mode: 'command' })
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [write('a.txt', 'a'), result()] })
  const task = await host.call('task.create', { messageId: await send('build it') })
  expect(task).toMatchObject({ state: 'awaiting-acceptance', runs: 3, paths: ['a.txt'] })
  await host.call('work.accept', { workId: (await host.rest(groupId)).work.id })
  expect(await tasks()).toMatchObject([{ state: 'accepted' }])
})

test("a member's question and its answer stay in the chat, for everyone but the session that has them", async () => {
  const { host, model, groupId, send, messages, ids } = await newTeam()
  const questions = [{ id: 'q', question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }]
  const asks = async ({ sessionId }) => {
    await host.process.team.host.ask(sessionId, questions[0], new AbortController().signal)
    return 'Blue'
  }
  model.script({ dev: [asks] })
  await host.call('group.send', { groupId, text: '#dev paint' })
  const { needs } = await host.until('group.status', { groupId }, (status) => status.needs.length > 0)
  await host.call('prompt.answer', { promptId: needs[0].id, answer: { answers: [{ id: 'q', selected: ['Blue'] }] } })
  await host.rest(groupId)
  expect((await messages()).slice(1)).toMatchObject([
    { author: { agentId: ids.dev }, about: { kind: 'question' }, text: 'Which colour?\n\n- Red\n- Blue' },
    { author: { kind: 'human' }, text: 'Blue', replyTo: { excerpt: 'Which colour?' } },
    { author: { agentId: ids.dev }, text: 'Blue' },
  ])
  await send('#dev #qa next')
  expect(model.of('qa')[0].latest).toContain('Which colour?')
  expect(model.of('dev')[1].latest).not.toContain('Which colour?')
})

test("a member's old session sends the human to its group", async () => {
  const { host, model, send, ids } = await newTeam()
  await send('#dev first')
  const refusal = async () => (await host.call('session.describe', { sessionId: model.of('dev')[0].sessionId })).refusal
  expect(await refusal()).toBeNull()
  await host.call('agent.update', { agentId: ids.dev, role: 'A new role.' })
  expect((await refusal()).en).toContain('Go on in its group')
  await send('#dev second')
  expect((await refusal()).en).toContain('Go on in its group')
})

test('a search hit shows a summary in either language, without Markdown', async () => {
  const { host } = await afterDiscussion()
  for (const query of ['nightly', '下一步'])
    expect((await host.call('message.search', { query })).hits).toMatchObject([
      {
        excerpt: 'Conclusions Use SQLite. Next steps Add nightly backups.',
        excerptZh: '结论 Use SQLite. 下一步 Add nightly backups.',
      },
    ])
})

test("the desk titles, dates and filters a group's session by its latest run", async () => {
  const { host, model, groupId, ids, send } = await newTeam({ name: 'Us' })
  const questionId = await send('which database?')
  const [{ id }] = host.process.team.db.all('SELECT id FROM sessions WHERE agentId = ?', ids.lead)
  const asDshHasIt = { id, title: '', parentId: null, running: false, updatedAt: host.clock.now() }
  host.process.team.host.listSessions = async () => [asDshHasIt]
  const desk = async () => (await host.call('desk.get', { days: 7 })).rows.find((row) => row.id === ids.lead).sessions
  host.clock.time += 10 * 86_400_000
  expect(await desk()).toEqual([])
  model.script({ lead: [conclude({ conclusions: ['Use SQLite.'], messageIds: [questionId] })] })
  await host.call('group.summarise', { groupId })
  await host.rest(groupId)
  expect(await desk()).toMatchObject([{ titleZh: '总结本轮讨论 · Us', updatedAt: host.clock.now() }])
})

test('a name in place of a handle dispatches nobody, and the notice gives the handle', async () => {
  const { host, model, ids, send, messages } = await newTeam()
  await host.call('agent.update', { agentId: ids.qa, name: '审查' })
  for (const text of ['#审查 看看', '#审查看一下']) {
    await send(text)
    expect((await messages()).at(-1).textZh).toBe('要点名 审查，请写 #qa。')
  }
  expect(model.requests).toEqual([])
})

test('the Chinese starter team is named in Chinese', async () => {
  const host = await simulatedHost()
  await host.call('team.starter', { language: 'zh' })
  const { agents } = await host.call('agent.list', {})
  expect(agents.map(({ handle }) => handle)).toEqual(['队长', '开发', '审查', '调研'])
})

test('a task whose owner was deleted says how to go on, and that works', async () => {
  const { host, ids, send } = await newTeam()
  const { id: taskId } = await host.call('task.create', { messageId: await send('#dev fix it') })
  await host.call('agent.delete', { agentId: ids.dev })
  const resume = () => host.call('task.move', { taskId, move: 'continue' })
  await expect(resume()).rejects.toThrow('dev was deleted. Edit the task to give it another owner')
  await host.call('task.update', { taskId, ownerId: ids.qa })
  await resume()
  expect((await host.model.asked('qa')).latest).toContain('fix it')
})
