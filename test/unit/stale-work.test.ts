// "Done" can't go stale, and nothing that the human says to a work is lost or overridden.
import { expect, test } from 'vitest'
import { command, gate } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, complete, plan, result, write } from '../support/suite.ts'

const READER = { permission: 'read-only' }
const AS_CHANGE = [{ op: 'classify', as: 'change' }, { op: 'acknowledge' }]
const ASK = command({ op: 'ask', question: 'Anything else?' })

async function team(settings = {}, members = { lead: {}, dev: {}, qa: READER }) {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(members, { mode: 'command', ...settings })
  const work = async () => host.call('work.get', { workId: (await host.call('group.status', { groupId })).work.id })
  const assignment = async (key) => (await work()).assignments.find((each) => each.key === key)
  return {
    host,
    model: host.model,
    groupId,
    ids,
    work,
    assignment,
    send: (text = 'go') => host.call('group.send', { groupId, text }),
    say: (text = 'go') => host.say(groupId, text),
    rest: () => host.rest(groupId),
    order: () => host.model.requests.map(({ who }) => who).join(' '),
    move: async (key, move) => host.call('assignment.move', { assignmentId: (await assignment(key)).id, move }),
    set: async (key, terms) => host.call('assignment.update', { assignmentId: (await assignment(key)).id, ...terms }),
  }
}

const API_THEN_UI = plan(assign('api', 'dev'), assign('ui', 'qa', { after: ['api'] }))

test('a queued successor waits when its predecessor is sent back', async () => {
  const { host, model, groupId, send, move, rest, order } = await team()
  const first = gate(result('First API.'))
  model.script({ lead: [API_THEN_UI, complete()], dev: [first, result('Second API.')], qa: [result()] })
  await send()
  await model.asked('dev')
  await host.call('group.pause', { groupId })
  first.open()
  expect((await rest()).dispatches.at(-1)).toMatchObject({ kind: 'assignment', state: 'queued' })
  await move('api', 'send-back')
  await host.call('group.resume', { groupId })
  expect((await rest()).work.state).toBe('completed')
  expect(order()).toBe('lead dev dev qa lead')
  expect(model.of('qa')[0].latest).toContain('Second API.')
})

test.for(['running', 'done'])('a %s successor runs again when its predecessor is sent back', async (state) => {
  const { model, send, move, rest, assignment } = await team()
  const early = gate(result('On the first API.'))
  model.script({
    lead: [API_THEN_UI, ASK],
    dev: [result('First API.'), result('Second API.')],
    qa: [early, result('On the second API.')],
  })
  await send()
  await model.asked('qa')
  if (state === 'done') {
    early.open()
    await rest()
  }
  await move('api', 'send-back')
  expect((await assignment('ui')).state).toBe('pending')
  early.open()
  await rest()
  expect(model.of('qa')[1].latest).toContain('Second API.')
  expect(await assignment('ui')).toMatchObject({ state: 'done', result: { summary: 'On the second API.' } })
})

test('a done assignment runs again under new requirements, and shows no check or review meanwhile', async () => {
  const { model, say, set, rest, assignment } = await team()
  const again = gate(result())
  model.script({
    lead: [plan(assign('a', 'dev', { reviewer: 'qa', check: 'true' })), ASK],
    dev: [result(), again],
    qa: [assess(), assess()],
  })
  await say()
  await set('a', { requirements: 'Something else.' })
  expect((await model.asked('dev', 2)).latest).toContain('Something else.')
  expect(await assignment('a')).toMatchObject({ state: 'running', evidence: ['claimed'] })
  again.open()
  await rest()
  expect(await assignment('a')).toMatchObject({ state: 'done', evidence: ['claimed', 'reviewed', 'check-passed'] })
})

test('what is pending waits for the captain when the goal is edited', async () => {
  const { host, model, send, work, rest, assignment } = await team()
  const [api, captain] = [
    gate(result()),
    gate(command({ op: 'acknowledge' }, assign('ui', 'qa', { requirements: 'Blue.' }))),
  ]
  model.script({ lead: [API_THEN_UI, captain, complete()], dev: [api], qa: [result()] })
  await send()
  await model.asked('dev')
  await host.call('work.update', { workId: (await work()).id, goal: 'Make it blue.' })
  expect((await model.asked('lead', 2)).latest).toContain('"acknowledge"')
  api.open()
  await host.eventually(
    () => assignment('api'),
    ({ state }) => state === 'done',
  )
  expect((await work()).runs.map(({ kind }) => kind)).toEqual(['captain', 'assignment', 'captain'])
  captain.open()
  expect((await rest()).work.state).toBe('completed')
  expect(model.of('qa').map(({ latest }) => latest.includes('> Blue.'))).toEqual([true])
})

test('a change is not dropped when a further goal is queued for later', async () => {
  const { host, model, groupId, send, rest } = await team()
  const [api, busy] = [gate(result()), gate(command({ op: 'classify', as: 'question' }))]
  const later = { op: 'open', goal: 'Write the docs.', later: true }
  model.script({ lead: [API_THEN_UI, busy, 'Fine.', command(later)], dev: [api], qa: [result()] })
  await send()
  await model.asked('dev')
  await send('How is it going?')
  await model.asked('lead', 2)
  await send('Make it blue.')
  const { messageId } = await send('Afterwards, write the docs.')
  model.script({ lead: [command({ ...later, message: messageId }), command(...AS_CHANGE), 'Noted.', complete()] })
  busy.open()
  expect((await model.asked('lead', 5)).latest).toContain('Several messages wait')
  await model.asked('lead', 7)
  api.open()
  await rest()
  const [docs, first] = (await host.call('work.list', { groupId })).works
  expect(await host.call('work.get', { workId: first.id })).toMatchObject({
    state: 'completed',
    changes: ['Make it blue.'],
  })
  expect(docs).toMatchObject({ goal: 'Write the docs.', startedAt: expect.any(Number) })
})

test('the captain drops an assignment that the human wants skipped', async () => {
  const { model, send, rest, assignment } = await team()
  const api = gate(result())
  model.script({
    lead: [API_THEN_UI, command(...AS_CHANGE, { op: 'drop', key: 'ui' }), 'Skipped.', complete()],
    dev: [api],
  })
  await send()
  await model.asked('dev')
  await send('Skip the UI.')
  await model.asked('lead', 3)
  api.open()
  expect((await rest()).work.state).toBe('completed')
  expect([(await assignment('ui')).state, model.of('qa')]).toEqual(['dropped', []])
})

test('a deleted assignment stays deleted', async () => {
  const { model, send, move, rest } = await team()
  const api = gate(result())
  model.script({ lead: [API_THEN_UI, command(assign('ui', 'qa')), complete()], dev: [api] })
  await send()
  await model.asked('dev')
  await move('ui', 'delete')
  api.open()
  expect((await rest()).work.state).toBe('completed')
  expect(model.of('lead')[2].latest).toContain('The human has deleted "ui"')
  expect(model.of('qa')).toEqual([])
})

test('complete is refused while the brief names an obstacle', async () => {
  const { model, say, work } = await team()
  const brief = command({ op: 'brief', progress: 'Written.', obstacles: 'There is no API key.' })
  model.script({ lead: [plan(assign('a', 'dev')), brief, complete(), ASK], dev: [result()] })
  expect((await say()).work.state).toBe('waiting')
  expect(model.of('lead')[3].latest).toContain('names an obstacle')
  expect((await work()).brief.obstacles).toBe('There is no API key.')
})

test.for(['the human', 'the captain'])('%s corrects a check with a typo, and nobody works again', async (who) => {
  const { model, say, set, rest } = await team()
  model.script({ lead: [plan(assign('a', 'dev', { check: 'ture' }))], dev: Array(3).fill(result()) })
  expect((await say()).needs).toMatchObject([{ kind: 'assignment' }])
  if (who === 'the human') {
    model.script({ lead: [complete()] })
    await set('a', { check: 'true' })
  } else {
    model.script({ lead: [command(...AS_CHANGE, { op: 'assign', key: 'a', check: 'true' }), complete()] })
    await say('The check should be "true".')
  }
  expect((await rest()).work.state).toBe('completed')
  expect(model.of('dev')).toHaveLength(3)
})

test('a work that awaits acceptance completes when that is no longer required', async () => {
  const { host, model, groupId, send, work, rest } = await team()
  const working = gate(result())
  model.script({ lead: [plan(assign('a', 'dev')), complete('The report.')], dev: [working] })
  await send()
  await model.asked('dev')
  const workId = (await work()).id
  await host.call('work.update', { workId, needsAcceptance: true })
  working.open()
  expect((await rest()).work.state).toBe('awaiting-acceptance')
  await host.call('work.update', { workId, needsAcceptance: false })
  expect(await work()).toMatchObject({ state: 'completed', acceptedAt: null })
  expect((await host.texts(groupId)).filter((text) => text === 'The report.')).toHaveLength(1)
})

const routineFor = (host, groupId) =>
  host.call('routine.create', {
    name: 'Daily',
    target: { kind: 'group', id: groupId },
    text: 'What is due?',
    cron: '0 9 * * *',
    timeZone: 'UTC',
  })

test("only the human's own words get past a pause and a spent allowance", async () => {
  const { host, model, groupId, say, rest } = await team({ replyAllowance: 1 })
  model.script({ lead: [plan(assign('a', 'dev'))] })
  await say()
  await host.call('group.pause', { groupId })
  await host.call('routine.run', { routineId: (await routineFor(host, groupId)).id })
  await host.process.team.act({ kind: 'relay', via: 'mcp' }, 'group.send', { groupId, text: 'News?' })
  expect((await rest()).dispatches.at(-1)).toMatchObject({ kind: 'captain', wait: { for: 'allowance' } })
  expect(model.requests).toHaveLength(1)
  await say('And now?')
  expect(model.requests).toHaveLength(2)
})

test('Continue refills an allowance once however often it is clicked, and leaves a pause', async () => {
  const { host, model, groupId, say, rest, order } = await team({ replyAllowance: 1 })
  model.script({
    lead: [plan(assign('a', 'dev'), assign('b', 'dev'), assign('c', 'dev'))],
    dev: Array(3).fill(result()),
  })
  const clickTwice = async ([{ id: needId }]) => {
    await host.call('group.continue', { groupId, needId })
    await rest()
    await host.call('group.continue', { groupId, needId })
    return rest()
  }
  const { needs } = await clickTwice((await say()).needs)
  expect(order()).toBe('lead dev')

  await host.call('group.pause', { groupId })
  expect(await clickTwice(needs)).toMatchObject({ paused: true, needs: [{ kind: 'paused' }] })
  await host.call('group.resume', { groupId })
  await rest()
  expect(order()).toBe('lead dev dev')
})

test('a task that is continued in a command group follows the work', async () => {
  const { host, model, groupId, send, rest } = await team()
  const { messageId } = await send('Write a parser.')
  await rest()
  const { id: taskId } = await host.call('task.create', { messageId })
  const task = async () => (await host.call('task.list', { groupId })).tasks[0]
  const working = gate(result())
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [working] })
  await host.call('task.move', { taskId, move: 'continue' })
  await model.asked('dev')
  await host.until('group.status', { groupId }, ({ dispatches }) => dispatches[1].state === 'completed')
  expect((await task()).state).toBe('running')
  working.open()
  await rest()
  expect(await task()).toMatchObject({ state: 'awaiting-acceptance', runs: 3 })
})

test("a routine's question ends with its answer, whatever becomes of the work", async () => {
  const { host, model, groupId, send } = await team()
  model.script({
    lead: [plan(assign('a', 'dev')), command({ op: 'classify', as: 'question' }), 'Nothing is due.'],
    dev: [gate()],
  })
  await send()
  await model.asked('dev')
  await host.call('routine.run', { routineId: (await routineFor(host, groupId)).id })
  await host.until('routine.list', {}, ({ routines }) => routines[0].runs[0].state === 'completed')
  await host.call('group.stop', { groupId })
  expect((await host.call('routine.list', {})).routines[0].runs).toMatchObject([{ state: 'completed' }])
})

test('a check runs before another writer gets the workspace', async () => {
  const { model, say, assignment } = await team({}, { lead: {}, dev: {}, qa: {} })
  model.script({
    lead: [plan(assign('a', 'dev', { check: 'test ! -e b.txt' }), assign('b', 'qa')), ASK],
    dev: [result()],
    qa: [write('b.txt', 'b'), result()],
  })
  await say()
  expect(await assignment('a')).toMatchObject({ state: 'done', repeats: 0, checkRun: { exitCode: 0, outdated: true } })
})

test("a work costs what its own runs did, from its captain's first call, and only its own changes carry its id", async () => {
  const { host, model, say, work } = await team()
  await say('Hello.')
  const changes = []
  host.process.team.db.onCommit((commit) => changes.push(...commit.changes))
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [result()] })
  await say()
  const { id, usage } = await work()
  expect(usage).toEqual({
    inputTokens: 300,
    cachedInputTokens: 120,
    outputTokens: 30,
    coverage: 'complete',
    cost: null,
  })
  expect(new Set(changes.filter(({ workId }) => workId === id).map(({ topic }) => topic))).toEqual(
    new Set(['work', 'dispatches', 'usage', 'messages', 'notifications']),
  )

  changes.length = 0
  await say('Thanks.')
  expect([(await work()).usage, changes.filter(({ workId }) => workId)]).toEqual([usage, []])
})

test('the sessions of old works are let go, and one that is needed again comes back with its history', async () => {
  const { host, model, say } = await team()
  const open = await host.team(['member'])
  await host.say(open.groupId, 'Remember the word "marmot".')
  for (let works = 0; works < 20; works++) {
    model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [result()] })
    await say()
  }
  expect(host.process.host.sessions.size).toBe(32)
  await host.say(open.groupId, 'Which word?')
  expect(model.of('member')[1].text).toContain('marmot')
})
