import { existsSync } from 'node:fs'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { call, command, gate, silence } from '../support/model.ts'
import { costOf, REFERENCE_GOAL, REFERENCE_SCRIPT, REFERENCE_TEAM } from '../support/reference-job.ts'
import { assess, assign, bash, complete, plan, result, statesOf, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host
const team = (members = ['lead', 'dev', 'qa'], settings = {}) => host.team(members, { mode: 'command', ...settings })
const workOf = async (groupId) =>
  host.call('work.get', { workId: (await host.call('group.status', { groupId })).work.id })
const READER = { permission: 'read-only' }

test('the reference job takes 9 calls within its byte budgets, and B starts with the goal and the result of A', async () => {
  const { groupId, workspace } = await team(REFERENCE_TEAM)
  model.script(REFERENCE_SCRIPT)
  expect((await host.say(groupId, REFERENCE_GOAL)).work.state).toBe('completed')
  expect(await readFile(join(workspace, 'b.txt'), 'utf8')).toBe('alpha beta\n')
  expect(model.of('b')[0].latest).toMatch(/Write a\.txt, then b\.txt[^]*a\.txt says alpha\./)
  expect((await workOf(groupId)).assignments.map(({ evidence }) => evidence)).toEqual([
    ['claimed', 'changed-files'],
    ['claimed', 'changed-files', 'reviewed'],
  ])

  const { calls, bytes, uncached } = costOf(model.requests)
  expect(calls).toBe(9)
  expect(bytes).toBeLessThanOrEqual(190_000)
  expect(uncached).toBeLessThanOrEqual(88_000)

  // What Cohort itself says to each role.
  const prompts = ['captain', 'b', 'c']
    .map((who) => model.of(who)[0])
    .concat(model.of('captain')[1])
    .map(({ system, latest, body }) =>
      [
        system.slice(system.indexOf('You do the'), system.indexOf('Your working directory')),
        ...body.tools
          .filter((tool) => tool.function.name === 'cohort_command')
          .map((tool) => tool.function.description),
        latest
          .split('\nCurrent runtime context')[0]
          .replaceAll(workspace, '<workspace>')
          .replace(/^Local time: .*/m, 'Local time: <time>')
          .replace(/^\[\d+\]/gm, '[id]'),
      ].join('\n'),
    )
  await expect(`${prompts.join('\n\n========\n\n')}\n`).toMatchFileSnapshot('prompts.snapshot.txt')
})

test('a false claim comes back with the output until the repeats are spent; nothing follows, and nothing completes', async () => {
  const { groupId } = await team()
  model.script({
    lead: [plan(assign('a', 'dev', { check: 'echo "3 tests" "failed"; exit 1' }), assign('b', 'qa', { after: ['a'] }))],
    dev: Array(5).fill(result('All tests pass.')),
  })
  const status = await host.say(groupId, 'go')
  expect(model.of('dev').map(({ latest }) => latest.includes('3 tests failed'))).toEqual([false, true, true])
  expect(status).toMatchObject({ work: { state: 'waiting' }, needs: [{ kind: 'assignment' }] })

  model.script({
    lead: [
      command({ op: 'classify', as: 'question' }, { op: 'complete', report: 'Done.' }),
      command({ op: 'classify', as: 'question' }),
    ],
  })
  await host.say(groupId, 'are you done?')
  expect(model.of('lead')[2].latest).toContain(
    "can't be completed. a waits for the human: the last run of its check failed (exit status 1). b is not done",
  )
  expect(model.of('qa')).toEqual([])
  expect((await workOf(groupId)).assignments[0].evidence).toEqual(['claimed'])
})

test("a check can't do what its owner's sandbox forbids, and needs an owner with a shell", async () => {
  // DSH lets every sandbox write to /tmp, where the checkout may be too.
  const outside = await mkdtemp('/var/tmp/cohort-')
  onTestFinished(() => rm(outside, { recursive: true }))
  const { groupId, workspace } = await team({ lead: {}, dev: {}, qa: READER })
  const check = `touch inside && touch '${outside}/escaped'`
  model.script({
    lead: [plan(assign('a', 'qa', { check })), plan(assign('a', 'dev', { check }))],
    dev: Array(3).fill(result()),
  })
  await host.say(groupId, 'go')
  expect(model.of('lead')[1].latest).toContain('this owner has none')
  expect([existsSync(join(workspace, 'inside')), existsSync(join(outside, 'escaped'))]).toEqual([true, false])
  expect((await workOf(groupId)).assignments[0].checkRun.output).toMatch(/denied|read-only/i)
})

test('a rejected review goes back to the owner, and an outdated check runs again before completion', async () => {
  const { groupId } = await team()
  model.script({
    lead: [
      plan(assign('a', 'dev', { reviewer: 'qa', check: 'test -f a.txt' }), assign('b', 'dev', { after: ['a'] })),
      complete(),
      complete(),
    ],
    dev: [write('a.txt', 'a'), result(), result(), bash('rm a.txt'), result(), bash('touch a.txt'), result(), result()],
    qa: [assess('reject', 'Too short.'), assess(), assess()],
  })
  expect((await host.say(groupId, 'go')).work.state).toBe('completed')
  expect(model.of('dev')[2].latest).toContain('Too short.')
  expect(model.of('dev')[5].latest).toContain('The check failed')
  expect(model.of('lead')).toHaveLength(3)
})

test('missed join: results that arrive during and after a turn of the captain give one later turn with both', async () => {
  const { groupId } = await team({ lead: {}, dev: READER, qa: READER })
  const [first, second, captain] = [
    gate(result('First result.')),
    gate(result('Second result.')),
    gate(command({ op: 'classify', as: 'question' })),
  ]
  model.script({
    lead: [plan(assign('a', 'dev'), assign('b', 'qa')), captain, 'Under way.', complete()],
    dev: [first],
    qa: [second],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('qa')
  await host.call('group.send', { groupId, text: 'news?' })
  await model.asked('lead', 2)
  const ended = (count) =>
    host.until(
      'group.status',
      { groupId },
      (status) => statesOf(status).filter((state) => state === 'completed').length === count,
    )
  first.open()
  await ended(2)
  captain.open()
  await ended(3)
  second.open()
  expect((await host.rest(groupId)).work.state).toBe('completed')
  expect(model.of('lead')).toHaveLength(4)
  expect(model.of('lead')[3].latest).toMatch(/First result\.[^]*Second result\./)
})

test('stale orders: five edits and a new owner give one more run, after the old one, with the last text', async () => {
  const { groupId, ids } = await team({ lead: {}, dev: READER, qa: READER })
  const late = gate(result('Late result.'))
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [late], qa: [result('New result.')] })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev')
  const [{ id: assignmentId, revision }] = (await workOf(groupId)).assignments
  for (let edit = 1; edit <= 5; edit++)
    await host.call('assignment.update', { assignmentId, requirements: `Version ${edit}.` })
  await expect(
    host.call('assignment.update', { assignmentId, revision, requirements: 'An old form.' }),
  ).rejects.toMatchObject({ code: 'stale' })
  await host.call('assignment.update', { assignmentId, ownerId: ids.qa })
  expect(statesOf(await host.call('group.status', { groupId }))).toEqual(['completed', 'running'])

  late.open()
  await host.rest(groupId)
  expect(model.requests.map(({ who }) => who)).toEqual(['lead', 'dev', 'qa', 'lead'])
  expect(model.of('qa')[0].latest.match(/Version \d/g)).toEqual(['Version 5'])
  expect((await workOf(groupId)).assignments[0].result).toMatchObject({ summary: 'New result.', agentId: ids.qa })
})

test('near-miss name and argument shape: the unambiguous is forgiven, and the rest is explained', async () => {
  await host.agent('outsider')
  const { groupId } = await team()
  const ops = [
    { op: 'open', goal: 'g', missing: null },
    ...['#dev', 'DEV', ' dev '].map((owner, key) => assign(key, owner, { reviewer: '', after: null, check: null })),
  ]
  model.script({
    lead: [
      plan(assign('a', 'outsider')),
      plan(assign('a', 'dev', { after: ['a'] })),
      call('cohort_command', { ops: JSON.stringify(ops) }),
      complete(),
    ],
    dev: Array(3).fill(result()),
  })
  expect((await host.say(groupId, 'go')).work.state).toBe('completed')
  expect(model.of('lead')[1].latest).toContain('Use one of: lead, dev, qa')
  expect(model.of('lead')[2].latest).toContain('circle: a → a')
})

test('argument shape: JSON that is cut off for ever is named as the cause, and the turn is ended', async () => {
  const { groupId } = await team()
  model.otherwise = call('cohort_command', '{"ops":[{"op":"open","goal":"cut')
  const { dispatches, needs } = await host.say(groupId, 'go')
  expect(model.requests.slice(1).map(({ latest }) => latest)).toEqual(
    Array(3).fill(expect.stringContaining('not valid JSON')),
  )
  expect(dispatches).toMatchObject([{ state: 'blocked', reason: { en: expect.stringMatching(/valid JSON/) } }])
  expect(needs).toMatchObject([{ kind: 'halted' }])
})

test('forgotten role: after a compaction the captain still has its role, roster, goal and assignments', async () => {
  const { groupId } = await team()
  const working = gate(result())
  model.script({ lead: [plan(assign('parser', 'dev'))], dev: [working], compaction: ['Nothing of note.'] })
  await host.call('group.send', { groupId, text: `go ${'long '.repeat(3000)}` })
  await model.asked('dev')
  await host.call('group.command', { groupId, text: '/compact #lead' })
  working.open()
  const { system, text } = await model.asked('lead', 2)
  expect(text).not.toContain('long long')
  expect(system).toContain('You are the captain')
  expect(text).toMatch(/- #qa[^]*The goal\.[^]*"parser"/)
})

test('false completion: a claim cut at the output limit is unfinished, has no artifact, and completes nothing', async () => {
  const { groupId } = await team()
  model.script({
    lead: [plan(assign('a', 'dev')), complete(), 'I see.'],
    dev: [{ text: 'I wrote report.md and', finish: 'length' }],
  })
  expect((await host.say(groupId, 'go')).work.state).toBe('waiting')
  expect(model.of('lead')[2].latest).toContain('a is unfinished')
  expect((await host.call('group.messages', { groupId })).messages).toContainEqual(
    expect.objectContaining({ text: 'I wrote report.md and', unfinished: true }),
  )
  expect((await host.call('group.artifacts', { groupId })).artifacts).toEqual([])
})

test('polling captain: it is told to end its turn, then ended, and woken by the result', async () => {
  const { groupId } = await team()
  const working = gate(result())
  const read = command({ op: 'read' })
  model.script({
    lead: [plan(assign('a', 'dev')), command({ op: 'classify', as: 'question' }), read, read, read, complete()],
    dev: [working],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev')
  await host.call('group.send', { groupId, text: 'news?' })
  await host.until('group.status', { groupId }, ({ dispatches }) => dispatches[2].state === 'completed')
  expect(model.of('lead')[4].latest).toContain('end your turn now')
  expect(model.of('lead')).toHaveLength(5)
  working.open()
  expect((await host.rest(groupId)).work.state).toBe('completed')
})

test('swallowed failure: a refused request names member and cause, and the captain hears once', async () => {
  const { groupId } = await team()
  model.script({ lead: [plan(assign('a', 'dev')), command({ op: 'ask', question: 'It is refused. What now?' })] })
  model.otherwise = { error: [400, 'Content Exists Risk'] }
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed', 'failed', 'completed'])
  expect((await host.texts(groupId)).filter((text) => /^dev failed: \S/.test(text))).toHaveLength(1)
  expect(model.of('lead')[1].latest.match(/ended failed/g)).toHaveLength(1)
})

test("a question is answered while a member writes, and a change reaches what hasn't started", async () => {
  const { groupId } = await team()
  const working = gate(result())
  model.script({
    lead: [
      plan(assign('a', 'dev'), assign('b', 'qa', { after: ['a'] })),
      command({ op: 'classify', as: 'question' }),
      'Going well.',
      command({ op: 'classify', as: 'change' }, { op: 'acknowledge' }),
      'Noted.',
      complete(),
    ],
    dev: [working],
    qa: [result()],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev')
  for (const [text, answer] of [
    ['How is it going?', 'Going well.'],
    ['Make it blue.', 'Noted.'],
  ]) {
    await host.call('group.send', { groupId, text })
    await host.eventually(
      () => host.texts(groupId),
      (texts) => texts.includes(answer),
    )
  }
  working.open()
  expect((await host.rest(groupId)).work.state).toBe('completed')
  expect(model.of('dev')).toHaveLength(1)
  expect(model.of('qa')[0].latest).toContain('The human added:\n> Make it blue.')
  expect(model.of('qa')[0].latest).not.toContain('How is it going?')
})

test('the control chat answers while the group is busy, only reads and controls, and is confined to its group', async () => {
  const { groupId } = await team()
  model.script({ lead: [plan(assign('a', 'dev'))], dev: [silence] })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev')
  const { sessionId } = await host.call('group.conversation', { groupId })
  const control = (input) => call('cohort_control', input)
  model.script({ lead: [control({ op: 'status' }), control({ op: 'stop', group: 'other' }), control({ op: 'stop' })] })
  await host.ask(sessionId, 'stop it')
  const [, first, status, foreign] = model.of('lead')
  expect(first.tools.filter((name) => /cohort|bash|^write|edit|delegate/.test(name))).toEqual([
    'cohort_control',
    'cohort_history',
  ])
  expect(status.latest).toContain('#dev running')
  expect(foreign.latest).toContain('another group')
  expect((await host.call('group.status', { groupId })).work.state).toBe('stopped')
})
