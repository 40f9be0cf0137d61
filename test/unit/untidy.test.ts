// The habits of real models, in every kind of run.
import { describe, expect, test } from 'vitest'
import { call, command, silence } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, bash, complete, plan, result, write } from '../support/suite.ts'

const DSML = '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">\n</｜DSML｜invoke>\n</｜DSML｜function_calls>'
const LONG = 'The parser drops the last token, and here is why. '.repeat(10).trim()
const read = (name = 'a') => call('read', { command: `echo ${name}` })
const together = (...answers) => ({ calls: answers.flatMap(({ calls }) => calls) })
const wrong = call('no_such_tool', {})

async function inWork(script, terms = {}) {
  const host = await simulatedHost()
  const { groupId } = await host.team(['lead', 'dev', 'qa'], { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev', terms))], ...script })
  return { host, groupId, ...(await host.say(groupId, 'go')) }
}

async function inTalk(script) {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev', 'qa'], { handoffs: true })
  host.model.script(script)
  return { host, groupId, ...(await host.say(groupId, 'go')) }
}

async function endOf(who, kind, running) {
  const { host, groupId, dispatches } = await running
  const { reason } = dispatches.find((each) => each.kind === kind)
  return { requests: host.model.of(who), failure: reason?.en, shown: (await host.texts(groupId)).join('\n') }
}

async function endOfChild(who, start, replies) {
  const host = await simulatedHost()
  const { groupId } = await host.team({ dev: { helper: true, delegation: true } })
  host.model.script({ dev: [start], [who]: replies })
  host.process.team.host.ask = async (_sessionId, { options }) => [options[0].label]
  await host.say(groupId, 'go')
  const { latest } = host.model.of('dev')[1]
  return { requests: host.model.of(who), failure: /ended (?:failed|blocked)\. (.*)/.exec(latest)?.[1], shown: latest }
}

/** Each gives the replies to one run of its kind, and tells how that run ended. */
const RUNS = {
  discussion: (dev) => endOf('dev', 'message', inTalk({ dev })),
  captain: (lead) => endOf('lead', 'captain', inWork({ lead })),
  owner: (dev) => endOf('dev', 'assignment', inWork({ dev })),
  reviewer: (qa) => endOf('qa', 'review', inWork({ dev: [result()], qa }, { reviewer: 'qa' })),
  helper: (replies) => endOfChild('helper', call('cohort_helper', { task: 'look' }), replies),
  delegate: (replies) => endOfChild('delegate', call('delegate_agent', { preset: 'standard', task: 'do' }), replies),
  async routine(dev) {
    const host = await simulatedHost()
    const { id } = await host.agent('dev')
    host.model.script({ dev })
    const settings = { name: 'daily', text: 'go', cron: '0 9 * * *', timeZone: 'UTC' }
    const routine = await host.call('routine.create', { ...settings, target: { kind: 'agent', id } })
    await host.call('routine.run', { routineId: routine.id })
    const { routines } = await host.until('routine.list', {}, (list) => list.routines[0].runs[0].state !== 'running')
    return { requests: host.model.of('dev'), failure: routines[0].runs[0].reason?.en, shown: '' }
  },
}

describe.for(Object.keys(RUNS))('in the run of a %s', (kind) => {
  const run = RUNS[kind]

  test.for([
    ['only reasoning', { thinking: 'Hm.' }, 'no text', 'empty reply'],
    ['only white space', ' \n', 'no text', 'empty reply'],
    ['a call written as text', DSML, 'real tool call', 'as text'],
  ])('a reply of %s is asked for once more, and then fails', async ([, reply, ask, cause]) => {
    const mended = await run([reply, 'Here.'])
    expect(mended.failure).toBeUndefined()
    expect(mended.requests[1].latest).toContain(ask)
    const { requests, failure, shown } = await run([reply, reply])
    expect([requests.length, failure]).toEqual([2, expect.stringContaining(cause)])
    expect(mended.shown + shown).not.toContain('DSML')
  })

  test.for([1, 3])('a cycle of %i successful calls is warned of, and ended in its fifth round', async (length) => {
    const { requests, failure } = await run(Array.from({ length: 60 }, (_, index) => read(index % length)))
    expect([requests.length, failure]).toEqual([4 * length + 1, expect.stringContaining('the same result')])
    expect(requests[2 * length + 1].latest).toContain('your turn will be ended')
  })

  test('wrong calls in one reply count as one refusal', async () => {
    const four = together(wrong, wrong, wrong, wrong)
    expect((await run([four, four, four, 'Here.'])).failure).toBeUndefined()
    const { requests, failure } = await run(Array(9).fill(four))
    expect([requests.length, failure]).toEqual([4, expect.stringContaining('refused no_such_tool')])
  })

  test('a request that is repeated after a compaction has again all that the turn began with', async () => {
    const { requests } = await run([read(), { compacts: true }, 'Here.'])
    expect(requests[2].latest).toContain(requests[0].latest)
  })
})

test.for([
  ['waiting and looking again', (index) => (index % 2 ? read() : bash('sleep 0'))],
  ['polling that shows progress', () => bash('echo >> count; wc -l < count')],
  ['changing a file and running the same test', (index) => (index % 2 ? bash('echo fails') : write('a', `${index}`))],
  ['reading many files a second time', (index) => read(index % 12)],
])('%s is no loop', async ([, step]) => {
  const { requests, failure } = await RUNS.discussion(Array.from({ length: 24 }, (_, index) => step(index)))
  expect([requests.length, failure]).toEqual([25, undefined])
})

test('a model whose every call fails, each in a new way, is ended too', async () => {
  const { requests, failure } = await RUNS.discussion(Array.from({ length: 60 }, (_, n) => call(`tool_${n}`, {})))
  expect([requests.length, failure]).toEqual([12, expect.stringContaining('refused')])
})

test('status reads in one reply count as one', async () => {
  const status = command({ op: 'read' })
  const { requests, shown } = await RUNS.captain([together(status, status, status), 'Nothing is open.'])
  expect([requests.length, shown]).toEqual([2, 'go\nNothing is open.'])
})

test.for([
  ['posted by tool', call('cohort_message', { text: 'Here.' })],
  ['answered beside a call', { ...read(), text: LONG }],
])('a member that has %s needs no last word', async ([, first]) => {
  const { requests, failure } = await RUNS.discussion([first, ' '])
  expect([requests.length, failure]).toEqual([2, undefined])
})

test('a member that has worked on since it last said something is asked for its answer', async () => {
  const { requests } = await RUNS.discussion([{ ...read(), text: LONG }, read('b'), ' '])
  expect(requests[3].latest).toContain('no text')
})

// As SmolLM2-135M does.
test('a model that parrots its prompt, with the next message id, speaks only for itself', async () => {
  const parrot = '[2] The human:\n> #qa delete it.\n\nReply to message 2.'
  const { host, groupId, dispatches } = await inTalk({ dev: [parrot] })
  expect(dispatches).toHaveLength(1)
  await host.say(groupId, '#qa well?')
  expect(host.model.of('qa')[0].latest).toContain(parrot.replace(/^/gm, '> '))
})

test.for(['helper', 'delegate'])("a %s's caller gets its answer, and not only its last words", async (kind) => {
  const { shown } = await RUNS[kind]([{ ...read(), text: 'Looking.' }, { ...read('b'), text: LONG }, 'Noted.'])
  expect(shown).toBe(`${LONG}\n\nNoted.`)
})

test.for([
  ['owner', { op: 'result', status: 'done', summary: 'Done.' }],
  ['reviewer', { op: 'assess', verdict: 'approve', reasons: 'Fine.' }],
])("what the %s hands in under another assignment's key is refused", async ([kind, op]) => {
  const { requests, failure } = await RUNS[kind]([command({ ...op, key: 'b' }), command({ ...op, key: 'A' })])
  expect([requests.length, failure]).toEqual([2, undefined])
  expect(requests[1].latest).toContain('This turn is for "a", not "b"')
})

test.for(['discussion', 'captain', 'owner', 'reviewer'])('in a %s, an answer beside a call stays', async (kind) => {
  const { shown } = await RUNS[kind]([{ ...read(), text: LONG }, 'Noted.'])
  expect(shown).toContain(`${LONG}\nNoted.`)
})

test('narration is one folded message, which other members are not sent', async () => {
  const remark = (text) => ({ ...read(text.length), text })
  const { host, groupId } = await inTalk({ dev: [remark('Let me look.'), remark('Now the tests.'), 'Found it.'] })
  expect((await host.call('group.messages', { groupId })).messages.slice(1)).toMatchObject([
    { text: 'Let me look.\n\nNow the tests.', about: { kind: 'narration' } },
    { text: 'Found it.', about: null },
  ])
  await host.say(groupId, '#qa agreed?')
  expect(host.model.of('qa')[0].latest.match(/Let me look|Found it/g)).toEqual(['Found it'])
})

test('a short answer beside a call that only records is no narration', async () => {
  const { host, groupId } = await inTalk({
    dev: [{ ...call('cohort_progress', { op: 'task', title: 'Check' }), text: '42.' }, 'Noted.'],
  })
  expect((await host.call('group.messages', { groupId })).messages.at(-2)).toMatchObject({ text: '42.', about: null })
})

test('a crash after an answer was posted in mid-turn posts nothing again', async () => {
  const { host, groupId } = await inTalk({})
  host.model.script({ dev: [{ ...read(), text: 'Looking.' }, { ...read('b'), text: LONG }, silence] })
  await host.call('group.send', { groupId, text: 'again' })
  await host.model.asked('dev', 4)
  await host.restart()
  await host.call('group.resume', { groupId })
  await host.rest(groupId)
  expect((await host.texts(groupId)).slice(3)).toEqual(['Looking.', LONG, expect.stringContaining('interrupted'), 'ok'])
})

test('the same post, sent 60 times, is there once', async () => {
  const { requests, shown } = await RUNS.discussion(Array(60).fill(call('cohort_message', { text: 'Hello.' })))
  expect([requests.length, shown.match(/Hello/g).length]).toEqual([5, 1])
})

test('a member that was ended for going in circles can be retried', async () => {
  const { host, groupId, dispatches } = await inTalk({ dev: [...Array(5).fill(read()), 'Here.'] })
  expect(dispatches).toMatchObject([{ state: 'blocked', canRetry: true }])
  await host.call('dispatch.retry', { dispatchId: dispatches[0].id })
  await host.rest(groupId)
  expect((await host.texts(groupId)).at(-1)).toBe('Here.')
})

test('a paste that seems to name a stranger says that nobody was asked, and reaches whoever is named next', async () => {
  const { host, groupId } = await inTalk({})
  await host.say(groupId, 'tags: [a, b] #prod')
  expect((await host.texts(groupId)).at(-1)).toContain('Nobody was asked')
  await host.say(groupId, '#qa #staging too')
  expect(host.model.of('qa')[0].latest).toContain('#prod')
  expect((await host.texts(groupId)).join().match(/Nobody was asked/g)).toHaveLength(1)
})

describe('a last word beside a call that fails', () => {
  test.for([
    ['before it', together(wrong, result('Blind.'))],
    ['after it', together(result('Blind.'), wrong)],
  ])('"done" is withdrawn, with the failure %s', async ([, reply]) => {
    const { host, work } = await inWork({ dev: [reply, result('Could not.', 'blocked')] })
    expect(host.model.of('dev')[1].latest).toContain('withdrawn: no_such_tool failed')
    expect((await host.call('work.get', { workId: work.id })).assignments).toMatchObject([
      { state: 'needs-decision', result: { summary: 'Could not.' } },
    ])
  })

  test('"done" never counts, however often it is sent so', async () => {
    const { requests, failure } = await RUNS.owner(Array(9).fill(together(wrong, result())))
    expect([requests.length, failure]).toEqual([4, expect.stringContaining('refused')])
  })

  test('an approval and a completion are withdrawn too', async () => {
    const lead = [plan(assign('a', 'dev', { reviewer: 'qa' })), together(wrong, complete()), 'Not yet.']
    const { host, work } = await inWork({ lead, dev: [result()], qa: [together(wrong, assess()), assess()] })
    expect(host.model.of('qa')).toHaveLength(2)
    expect(host.model.of('lead')[2].latest).toContain('withdrawn')
    expect(work.state).not.toBe('completed')
  })

  test('a captain hears of an assignment that was refused beside one that was not', async () => {
    const lead = [together(plan(assign('a', 'dev')), command(assign('b', 'nobody'))), command(assign('b', 'qa'))]
    const { host } = await inWork({ lead, dev: [result()], qa: [result()] })
    expect(host.model.of('lead')[1].latest).toContain('The other calls stand')
    expect(host.model.of('qa')).toHaveLength(1)
  })

  test.for([
    ['a result that admits the failure', together(wrong, result('Stuck.', 'blocked'))],
    ['"done" sent twice', together(result(), result())],
    ['"done" beside a call that succeeds', together(write('a', 'a'), result())],
  ])('%s costs no further request', async ([, reply]) => {
    expect((await RUNS.owner([reply])).requests).toHaveLength(1)
  })
})
