// What only the real DSH can show of an untidy model. The rules themselves are in test/unit/untidy.test.ts.
import { expect, test } from 'vitest'
import { call } from '../support/model.ts'
import { assign, bash, complete, plan, result, statesOf, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host

const DSML = '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">\n</｜DSML｜invoke>\n</｜DSML｜function_calls>'
const OVERFLOW = { error: [400, "This model's maximum context length is 1000 tokens"] }
const together = (...answers) => ({ calls: answers.flatMap(({ calls }) => calls) })

test('a reply that says nothing is asked for once more and then fails, unless it ran into the output limit', async () => {
  const { groupId } = await host.team(['dev'])
  const thinking = 'Hm.'
  model.script({ dev: [{ thinking }, 'Here.', ' \n', DSML, { thinking, finish: 'length' }, 'Still here.'] })
  for (const text of ['one', 'two', 'three']) await host.say(groupId, text)
  expect(statesOf(await host.say(groupId, 'four'))).toEqual(['completed', 'failed', 'output-limit', 'completed'])
  expect(model.requests).toHaveLength(6)
  expect(await host.texts(groupId)).toEqual([
    'one',
    'Here.',
    'two',
    expect.stringContaining('dev failed: Its model wrote a tool call as text'),
    'three',
    expect.stringContaining('output limit'),
    'four',
    'Still here.',
  ])
})

test('a reply with no content at all is asked for once more, unless the member has posted already', async () => {
  const { groupId } = await host.team(['dev'])
  model.script({ dev: [{}, call('cohort_message', { text: 'Here.' }), {}] })
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed'])
  expect(model.requests.map(({ latest }) => latest.includes('no text'))).toEqual([false, true, false])
  expect(await host.texts(groupId)).toEqual(['go', 'Here.'])
})

test('the same successful call ends the turn after five, and the member can go on afterwards', async () => {
  const { groupId, workspace } = await host.team(['dev'])
  model.otherwise = call('glob', { pattern: '*', path: workspace })
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['blocked'])
  expect(model.requests).toHaveLength(5)
  model.otherwise = 'Here.'
  expect(statesOf(await host.say(groupId, 'again'))).toEqual(['blocked', 'completed'])
})

test('"done" beside an edit or a command that fails, or with cut-off JSON, gets a turn to put it right', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  const edit = call('edit', { file_path: 'a.txt', old_string: 'x', new_string: 'y' })
  model.script({
    lead: [plan(assign('a', 'dev')), complete()],
    dev: [
      together(edit, result()),
      together(result(), bash('exit 3')),
      { ...call('cohort_command', '{"ops":[{"op":"res'), thinking: 'Hm.' },
      together(write('b.txt', 'y'), result()),
    ],
  })
  expect((await host.say(groupId, 'go')).work.state).toBe('completed')
  expect(model.of('dev').map(({ latest }) => /withdrawn: \w+|not valid JSON/.exec(latest)?.[0])).toEqual([
    undefined,
    'withdrawn: edit',
    'withdrawn: bash',
    'not valid JSON',
  ])
})

test.for([
  ['nothing else', [], true],
  ['a write that succeeds', [write('b.txt', 'b')], false],
  ['a command that changes a file', [bash('echo b > b.txt')], false],
])('"done" after an edit that failed, and %s', async ([, more, isTold]) => {
  const { groupId } = await host.team(['dev'])
  model.script({ dev: [call('edit', { file_path: 'a.txt', old_string: 'x', new_string: 'y' }), ...more, 'Done.'] })
  await host.say(groupId, 'go')
  const notice = "dev's edit of a.txt failed, and Cohort saw no file change in this run."
  expect(await host.texts(groupId)).toEqual(['go', 'Done.', ...(isTold ? [notice] : [])])
})

test('after an overflow in mid-assignment, the retried request has identity, goal and orders, once', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  model.script({
    lead: [plan(assign('parser', 'dev')), complete()],
    dev: [write('a.txt', 'long '.repeat(2000)), write('b.txt', 'b'), OVERFLOW, write('c.txt', 'c'), result()],
    compaction: ['Nothing of note.'],
  })
  expect((await host.say(groupId, 'go')).work.state).toBe('completed')
  expect(model.of('compaction')).toHaveLength(1)
  expect(model.of('dev')).toHaveLength(5)
  for (const { text } of model.of('dev').slice(3))
    for (const needed of ['Nothing of note.', 'You are dev (#dev)', '> The goal.', '> Do parser.'])
      expect(text.split(needed)).toHaveLength(2)
})

test('an overflow on the first request of a turn repeats no message that the compaction kept', async () => {
  const { groupId } = await host.team(['dev'])
  model.script({ dev: ['Earlier.', OVERFLOW, 'Here.'], compaction: ['Nothing of note.'] })
  await host.say(groupId, 'long '.repeat(2000))
  expect(statesOf(await host.say(groupId, 'the question'))).toEqual(['completed', 'completed'])
  expect(model.of('compaction')).toHaveLength(1)
  expect(model.of('dev')[2].text.split('> the question')).toHaveLength(2)
})
