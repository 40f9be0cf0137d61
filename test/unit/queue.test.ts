// The queue, on the simulated host.
import { expect, test } from 'vitest'
import { answer, ask, crew, later, PARALLEL } from '../support/crew.ts'
import { goalOf } from '../support/goals.ts'
import { call, command, gate, silence } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assign, bash, plan, result, write } from '../support/suite.ts'

test('queued goals cost no call, can be edited, moved and removed, and run in order, each in its own sessions', async () => {
  const first = gate(result())
  const { host, model, add, reach, list } = await crew({}, { 'dev A': [first] })
  const [a, b, c, d] = await add(['A', 'B', 'C', 'D'])
  await model.asked('dev')
  await host.call('work.update', { workId: b, goal: 'B2' })
  await host.call('work.move', { workId: d, before: b })
  await host.call('work.remove', { workId: c })
  await expect(host.call('work.remove', { workId: a })).rejects.toMatchObject({ code: 'stale' })
  expect((await list()).map(({ state, wait }) => [state, wait?.en])).toEqual([
    ['running', undefined],
    ['queued', 'It waits for its turn.'],
    ['queued', 'It waits for its turn.'],
  ])
  expect(model.requests).toHaveLength(2)

  first.open()
  await reach('completed', 'completed', 'completed')
  expect(model.requests.map(goalOf)).toEqual(['A', 'A', 'A', 'D', 'D', 'D', 'B2', 'B2', 'B2'])
  expect(new Set(model.requests.map(({ sessionId }) => sessionId)).size).toBe(6)
})

test('with worktrees, one builder runs several works, and an approval holds up neither them nor another group', async () => {
  const busy = gate(result())
  const replies = {
    'dev A': [bash('deploy', { sandbox_permissions: 'all', justification: 'Needed.' })],
    'dev B': [busy],
  }
  const { host, model, groupId, ids, add, reach } = await crew({ ...PARALLEL, parallelWorks: 2 }, replies)
  const [a] = await add(['A', 'B', 'C'])
  await reach('waiting', 'running', 'completed')
  expect((await host.call('group.status', { groupId })).needs).toMatchObject([{ kind: 'prompt', workId: a }])

  const other = await host.call('group.create', { memberIds: [ids.dev], workspace: await host.folder() })
  model.script({ dev: ['Here.'] })
  await host.say(other.id, 'Are you there?')
  expect(await host.texts(other.id)).toContain('Here.')
})

test('no more works run than parallelWorks, which needs worktrees', async () => {
  const { host, model, groupId, add, states } = await crew({ ...PARALLEL, parallelWorks: 2 })
  model.script({ dev: [silence, silence] })
  await add(['A', 'B', 'C'])
  await model.asked('dev', 2)
  expect(await states()).toEqual(['running', 'running', 'queued'])
  await expect(host.call('group.update', { groupId, worktrees: false })).rejects.toThrow('needs isolated worktrees')
})

test('a work that asks is parked with worktrees, and in a shared folder the next waits and says why', async () => {
  const isolated = await crew({ worktrees: true }, { 'lead A': [ask] })
  await isolated.add(['A', 'B'])
  await isolated.reach('waiting', 'completed')

  const shared = await crew({}, { 'lead A': [ask] })
  const [a] = await shared.add(['A', 'B'])
  await shared.needs()
  expect((await shared.list())[1].wait.en).toContain('shares its folder with work 1, which waits for you')
  await shared.host.call('work.answer', { workId: a, text: 'Blue.' })
  await shared.reach('completed', 'completed')
})

test('a work waits for the one that it comes after, and is parked if that is stopped', async () => {
  const { host, model, groupId, add, reach, list, needs } = await crew(PARALLEL, { 'dev A': [silence] })
  const [a, b, c] = await add(['A', 'B', 'C'], { chained: true })
  await model.asked('dev')
  expect((await list())[1].wait.en).toBe('It starts once work 1 is completed.')
  await expect(host.call('work.update', { workId: b, after: c })).rejects.toThrow('after itself')
  await expect(host.call('work.remove', { workId: b })).rejects.toThrow('Work 3 comes after it')

  await host.call('work.stop', { workId: a })
  await reach('stopped', 'waiting', 'queued')
  expect(await needs()).toMatchObject([{ kind: 'predecessor', workId: b }])
  expect((await host.call('notification.list', { groupId })).notifications).toMatchObject([{ workId: b }])
  await expect(add(['D'], { after: a })).rejects.toThrow('was stopped')
  await host.call('work.update', { workId: b, after: null })
  await reach('stopped', 'completed', 'completed')
})

test('a work whose predecessor is discarded while it runs starts nothing more, until the human decides', async () => {
  const building = gate(result())
  const { host, model, groupId, add, reach, needs } = await crew(PARALLEL, {
    'dev A': [write('a.txt', 'A')],
    'lead B': [command(assign('it', 'dev'), assign('next', 'dev', { after: ['it'] }))],
    'dev B': [building],
  })
  const [a, b] = await add(['A', 'B'], { chained: true })
  await model.asked('dev', 3)
  await host.call('work.discard', { workId: a })
  building.open()
  expect(await needs()).toMatchObject([{ kind: 'predecessor', workId: b }])
  expect(model.of('dev')).toHaveLength(3)
  expect((await host.call('notification.list', { groupId })).notifications.at(-1).workId).toBe(b)
  await host.call('work.update', { workId: b, after: null })
  await reach('completed', 'completed')
})

test('a captain is told that Cohort reruns an outdated check, and Cohort does', async () => {
  const { host, model, add, reach } = await crew(
    {},
    {
      'lead A': [command(assign('it', 'dev', { check: 'true' }), assign('next', 'dev', { after: ['it'] }))],
      'dev A': [result(), write('later.txt', 'Later.')],
    },
  )
  const [workId] = await add(['A'])
  await reach('completed')
  expect(model.of('lead')[1].latest).toContain('the check is outdated, and Cohort reruns it before the work ends')
  const { runs } = await host.call('work.get', { workId })
  expect(runs.map(({ kind }) => kind).join(' ')).toBe('captain assignment check assignment captain check')
})

test('Pause and Stop of one work leave the others alone', async () => {
  const planning = gate(command(assign('it', 'dev')))
  const { host, model, add, reach, needs } = await crew(PARALLEL, { 'lead A': [planning], 'dev B': [silence] })
  const [a, b] = await add(['A', 'B', 'C'])
  await reach('running', 'running', 'completed')
  await host.call('work.pause', { workId: a })
  planning.open()
  await host.call('work.stop', { workId: b })
  expect(await needs()).toMatchObject([{ kind: 'paused', workId: a }])
  expect(model.of('dev').map(goalOf)).not.toContain('A')
  await host.call('work.resume', { workId: a })
  await reach('completed', 'stopped', 'completed')
})

test("the group's Pause, a restart and its Stop each keep the whole queue from starting", async () => {
  const { host, model, groupId, add, states, needs } = await crew({ worktrees: true }, { 'dev A': [silence] })
  await host.call('group.pause', { groupId })
  await add(['A', 'B'])
  expect([await states(), await needs()]).toMatchObject([['queued', 'queued'], [{ kind: 'paused' }]])
  await host.call('group.resume', { groupId })
  await model.asked('dev')
  await host.restart()
  await needs()
  expect(await states()).toEqual(['waiting', 'queued'])
  await host.call('group.stop', { groupId })
  expect([await needs(), await states(), model.requests.length]).toEqual([[], ['stopped', 'stopped'], 2])
})

test('each work has an allowance of its own, and Continue refills only that one', async () => {
  const { host, groupId, add, reach, needs } = await crew({ ...PARALLEL, replyAllowance: 2 })
  const ids = await add(['A', 'B'])
  const spent = await needs()
  expect(spent.map(({ kind, workId }) => [kind, workId]).toSorted()).toEqual(
    ids.map((id) => ['allowance', id]).toSorted(),
  )
  await host.call('group.continue', { groupId, needId: spent.find(({ workId }) => workId === ids[1]).id })
  await reach('waiting', 'completed')
})

test('a work stops at its budget in mid-run, says so once, and goes on from there when continued', async () => {
  const looks = Array.from({ length: 3 }, (_, index) => bash(`echo ${index}`))
  const { host, model, groupId, add, reach, needs } = await crew(
    { worktrees: true, workBudget: 400 },
    { 'dev A': looks },
  )
  const [a] = await add(['A', 'B'])
  await reach('waiting', 'completed')
  const [need, ...others] = await needs()
  expect([need, others]).toMatchObject([{ kind: 'budget', workId: a }, []])
  expect(model.requests.filter((request) => goalOf(request) === 'A')).toHaveLength(4)
  const { notifications } = await host.call('notification.list', { groupId })
  expect(notifications.filter(({ workId }) => workId === a).map(({ kind }) => kind)).toEqual(['budget'])

  await host.call('group.continue', { groupId, needId: need.id })
  await reach('completed', 'completed')
  expect((await host.call('work.get', { workId: a })).assignments[0].repeats).toBe(0)
})

test('a helper stops at the budget of the work that it serves', async () => {
  const replies = { 'dev A': [call('cohort_helper', { task: 'Look.' })] }
  const { host, model, groupId, ids, add, reach, needs } = await crew({ workBudget: 400 }, replies)
  await host.call('agent.update', { agentId: ids.dev, helper: true })
  model.script({ helper: [...Array.from('abcd', (name) => call('read', { file_path: name })), 'Nothing there.'] })
  await add(['A'])
  const [need] = await reach('waiting').then(needs)
  expect([need.kind, model.requests.map(({ who }) => who)]).toEqual(['budget', ['lead', 'dev', 'helper', 'helper']])
  await host.call('group.continue', { groupId, needId: need.id })
  await reach('completed')
})

test('by default a work waits for the human after 20 million tokens', async () => {
  const spend = (input) => ({ ...bash(`echo ${input}`), usage: { input, cached: 0, output: 0 } })
  const { model, add, reach, needs } = await crew({}, { 'dev A': [spend(19_999_000), spend(1000)] })
  await add(['A'])
  expect(await reach('waiting').then(needs)).toMatchObject([{ kind: 'budget' }])
  expect(model.of('dev')).toHaveLength(2)
})

test('a captain that leaves nothing running is reminded once, and then its work is parked', async () => {
  const replies = { 'lead A': ['I will do that.'], 'lead B': ['Soon.', 'Really.'] }
  const { model, add, reach, needs } = await crew({ worktrees: true }, replies)
  const [, b] = await add(['A', 'B', 'C'])
  await reach('completed', 'waiting', 'completed')
  expect(model.of('lead')[1].latest).toContain('left nothing running and nothing asked')
  expect(await needs()).toMatchObject([{ kind: 'halted', workId: b }])
})

test("a parked work stays parked when the group's pause ends, or when the group's own captain is told to continue", async () => {
  const { host, model, groupId, add, send, reach, needs } = await crew(
    { worktrees: true },
    { 'lead A': ['Soon.', 'Really.'], 'lead B': ['Soon.', 'Really.'] },
  )
  const [a, b] = await add(['A', 'B'])
  await reach('waiting', 'waiting')
  const parked = [
    { kind: 'halted', workId: a },
    { kind: 'halted', workId: b },
  ]
  await host.call('group.pause', { groupId })
  await host.call('group.resume', { groupId })
  expect([await needs(), model.requests.length]).toMatchObject([parked, 4])

  model.script({ lead: [{ error: [400, 'Bad request'] }, command(answer('Both wait for you.'))] })
  await send('How is it going?')
  const own = (await needs()).find(({ workId }) => !workId)
  await host.call('group.continue', { groupId, needId: own.id })
  expect([await needs(), model.requests.length]).toMatchObject([parked, 6])

  await host.call('group.continue', { groupId })
  await reach('completed', 'completed')
})

test('goals that the captain keeps for later are started, with the message that asked for them', async () => {
  const { host, model, groupId, send, reach, list } = await crew()
  model.script({ lead: [plan(later('Second.'), later('Third.', { follows: 2 }), assign('it', 'dev'))] })
  await send('Do three things.')
  await reach('completed', 'completed', 'completed')
  const [, second, third] = await list()
  expect(third.after).toBe(second.id)
  expect(model.of('lead')[2].latest).toMatch(/already handled[^]*Do three things[^]*no plan yet/)
  expect((await host.call('task.list', { groupId })).tasks).toEqual([])
})

test('a captain that opens a queued work again out of habit is forgiven', async () => {
  const { model, add, reach } = await crew({}, { 'lead A': [plan(assign('it', 'dev'))] })
  await add(['A'])
  await reach('completed')
  expect(model.requests).toHaveLength(3)
})

test('a question about a running work takes one call, in its thread or with three works open', async () => {
  const { host, model, groupId, add, send } = await crew(PARALLEL)
  model.script({ dev: [silence, silence, silence] })
  const [, b] = await add(['A', 'B', 'C', 'D'])
  await model.asked('dev', 3)
  const answered = (text) =>
    host.until(
      'group.status',
      { groupId },
      ({ dispatches }) => model.requests.at(-1).latest.includes(text) && dispatches.at(-1).state === 'completed',
    )

  model.script({ lead: [command(answer('B is being built.')), command(answer('Three run, one waits.'))] })
  await send('How is it going?', { workId: b })
  await answered('How is it going?')
  await send('And overall?')
  await answered('And overall?')
  const [inThread, overall] = model.requests.slice(6)
  expect(model.requests).toHaveLength(8)
  expect(goalOf(inThread)).toBe('B')
  expect(overall.latest).toMatch(/Work 1 \(running\)[^]*"it" \(#dev\) is running[^]*Work 3[^]*queue of 1[^]*> D/)
  expect(overall.latest).not.toContain('How is it going?')
  const { messages } = await host.call('group.messages', { groupId, workId: b })
  expect(messages.map(({ text }) => text)).toEqual([
    'Work 2 has started: B',
    'Assigned: it.',
    'How is it going?',
    'B is being built.',
  ])
})

test('of messages that pile up, each is placed, queued or answered by itself', async () => {
  const { host, model, groupId, add, send, list } = await crew({ ...PARALLEL, parallelWorks: 2 })
  model.script({ dev: [silence, silence] })
  const [a] = await add(['A', 'B'])
  await model.asked('dev', 2)
  await host.call('group.pause', { groupId })
  const [change, goal, question] = [await send('Make A blue.'), await send('Then do C.'), await send('All well?')]
  const sorted = [{ op: 'place', work: 1, message: change }, later('C', { message: goal })]
  model.script({
    lead: [
      command(later('C'), answer('Fine.')),
      command(...sorted, answer('Done.')),
      command(...sorted, answer('All is well.', { message: question })),
      command({ op: 'classify', as: 'change' }, { op: 'acknowledge' }, answer('Noted.')),
    ],
  })
  await host.call('group.resume', { groupId })
  expect((await host.until('work.get', { workId: a }, ({ changes }) => changes.length)).changes).toEqual([
    'Make A blue.',
  ])
  const [, second, third, placed] = model.of('lead').slice(2)
  expect(second.latest).toContain('Several messages wait')
  expect(third.latest).toContain(`First classify the human's message ${question}`)
  expect(placed.latest).toMatch(/New, for you to handle:\n\n\[\d+\] the human:\n> Make A blue\./)
  expect((await list()).map((work) => work.goal)).toEqual(['A', 'B', 'C'])
})

test('a message to a queued work waits for it, at no cost', async () => {
  const first = gate(result())
  const { model, add, send } = await crew({}, { 'dev A': [first], 'lead B': [silence] })
  const [, b] = await add(['A', 'B'])
  await model.asked('dev')
  await send('Use Postgres.', { workId: b })
  first.open()
  const { latest } = await model.asked('lead', 3)
  expect([goalOf({ text: latest }), latest.includes('Use Postgres.')]).toEqual(['B', true])
  expect(model.of('lead')[1].text).not.toContain('Use Postgres.')
})

test('a follow-up reaches a captain that knows the last works, can look up older ones, and starts from that work', async () => {
  const { host, model, groupId, add, send, reach, list } = await crew(
    {},
    { 'dev Essay': [write('essay.md', 'Short.')] },
  )
  const ids = await add(['Old poem', 'B', 'C', 'Essay'])
  await reach('completed', 'completed', 'completed', 'completed')
  const calls = model.of('lead').length
  model.script({
    lead: [command({ op: 'read', search: 'POEM' }), command({ op: 'read', work: 1 }), plan(assign('it', 'dev'))],
  })
  await send('That is too short, expand it.', { workId: ids[3] })
  await host.rest(groupId)
  const [first, found, read] = model.of('lead').slice(calls)
  expect(first.latest).toMatch(
    /Work 4 \(completed; verdict unverified[^]*> Essay\nReport:\n> Report on Essay\.\nFiles changed: essay\.md/,
  )
  expect(first.latest).not.toContain('Old poem')
  expect(found.latest).toMatch(/^Work 1 .*\n> Old poem$/)
  expect(read.latest).toContain('Old poem is built.')
  expect((await list()).at(-1)).toMatchObject({ state: 'completed', after: ids[3] })
})

test('a captain is told the goal of each earlier work that is still to be reviewed', async () => {
  const { host, model, groupId, add, send, reach } = await crew(PARALLEL, {
    'dev Poem': [write('poem.md', 'Short.')],
    'dev Essay': [write('essay.md', 'Short.')],
  })
  const [, essay] = await add(['Poem', 'Essay'])
  await reach('completed', 'completed')
  await host.call('work.discard', { workId: essay })
  await host.rest(groupId)
  await add(['C', 'D', 'E'])
  await reach(...Array(5).fill('completed'))
  model.script({ lead: [command(answer('That is work 1.'))] })
  await send('Where is the poem?')
  await host.rest(groupId)
  const { latest } = model.of('lead').at(-1)
  expect(latest).toContain('has yet to review:\nWork 1:\n> Poem\n')
  expect(latest).not.toContain('Essay')
})

test('a request for changes to a stopped work does not approve the plan that it was stopped over', async () => {
  const { host, model, add, reach, needs } = await crew({ planApproval: true })
  const [workId] = await add(['A'])
  await reach('waiting')
  await host.call('work.stop', { workId })
  await host.call('work.requestChanges', { workId, text: 'Not like that.' })
  expect(await needs()).toMatchObject([{ kind: 'plan' }])
  expect(model.of('dev')).toHaveLength(0)
  await host.call('work.approvePlan', { workId })
  await reach('completed')
})

test('every turn is told the local time, after all that it was told before', async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['dev'])
  await host.say(groupId, 'One.')
  host.clock.advance(86_400_000)
  await host.say(groupId, 'Two.')
  const routine = { name: 'Due', text: 'What is due?', cron: '0 9 * * *', timeZone: 'UTC' }
  const { id } = await host.call('routine.create', { ...routine, target: { kind: 'agent', id: ids.dev } })
  await host.call('routine.run', { routineId: id })
  await host.model.asked('dev', 3)
  const [one, two] = host.model.requests
  const times = host.model.requests.map(
    ({ latest }) => /^Local time: (\w+day, .*\d\d:\d\d GMT.* \(.+\))\.$/m.exec(latest)[1],
  )
  expect(times[1]).not.toBe(times[0])
  expect(times[2]).toContain(new Date(host.clock.now()).toLocaleDateString('en-US', { dateStyle: 'long' }))
  expect(two.text.startsWith(one.text)).toBe(true)
})

test('a routine adds a goal to the queue, and each skip for a stuck run is a failure that it tells of', async () => {
  const { host, groupId, reach, needs } = await crew({}, { 'lead Tidy up.': [ask] })
  const settings = { name: 'Hourly', text: 'Tidy up.', cron: '0 * * * *', timeZone: 'UTC', asGoal: true }
  await host.call('routine.create', { ...settings, target: { kind: 'group', id: groupId } })
  host.clock.advance(3_600_000)
  await reach('waiting')
  await needs()
  for (let hours = 0; hours < 3; hours++) host.clock.advance(3_600_000)
  const [routine] = (await host.call('routine.list', {})).routines
  expect([routine.enabled, routine.runs.map(({ state }) => state)]).toEqual([
    false,
    ['skipped', 'skipped', 'skipped', 'running'],
  ])
  expect(routine.runs[0].reason.en).toContain('counts as a failure')
  const { notifications } = await host.call('notification.list', { groupId })
  expect(notifications.slice(-3).map(({ kind, text }) => [kind, text.en])).toEqual([
    ['failure', expect.stringContaining('"Hourly" was skipped')],
    ['failure', expect.stringContaining('"Hourly" was skipped')],
    ['attention', expect.stringContaining('is turned off')],
  ])
})

test('goals are refused whole, with the cause', async () => {
  const { host, groupId, ids, add, list } = await crew()
  await host.call('group.pause', { groupId })
  await add(Array(199).fill('Goal.'))
  await expect(add(['One.', 'Too many.'])).rejects.toThrow('at most 200')
  expect(await list()).toHaveLength(199)
  await expect(host.call('work.create', { groupId })).rejects.toMatchObject({ code: 'invalid-input' })
  const open = await host.call('group.create', { memberIds: [ids.dev] })
  await expect(host.call('work.create', { groupId: open.id, goal: 'Goal.' })).rejects.toThrow('command mode')
  const [{ id: workId }] = await list()
  await expect(host.call('group.send', { groupId: open.id, workId, text: 'Hello.' })).rejects.toThrow('another group')
  const channel = { kind: 'plugin', name: 'bridge', channel: true }
  const withCheck = host.process.team.act(channel, 'work.create', { groupId, goal: 'Goal.', checks: ['true'] })
  await expect(withCheck).rejects.toMatchObject({ code: 'forbidden' })
})

test('a captain that drops an assignment of a work without a plan is told that there is none', async () => {
  const { model, add, reach } = await crew({}, { 'lead A': [command({ op: 'drop', key: 'extra' })] })
  await add(['A'])
  expect((await model.asked('lead', 2)).latest).toContain('There is no assignment "extra". This work has none yet.')
  await reach('completed')
})
