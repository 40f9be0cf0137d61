// The ways on after a run has failed, or a budget has blocked it.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, command } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, bash, complete, plan, result, statesOf } from '../support/suite.ts'

const ONCE = bash('echo once >> log')
const REFUSED = { error: [400, 'Content Exists Risk'] }
const logIn = (workspace) => readFile(join(workspace, 'log'), 'utf8')
const retryable = ({ dispatches }) => dispatches.filter(({ canRetry }) => canRetry).map(({ id }) => id)

test.for([
  [{ error: [401, 'Bad key sk-123'] }, "did not accept the API key (HTTP 401). Correct the key in DSH's settings"],
  [{ error: [429, 'Slow down'] }, 'is limiting requests (HTTP 429: Slow down). Retry in a while'],
  [{ error: [500, 'Oops'] }, 'is down or overloaded (HTTP 500: Oops). Retry in a while'],
  [{ text: 'Half', finish: 'cut' }, 'broke off its reply. Retry in a while'],
])('in a discussion, %j is named, and Retry goes on from there, once', async ([fault, words]) => {
  const host = await simulatedHost()
  const { groupId, workspace } = await host.team(['dev'])
  host.model.script({ dev: [ONCE, fault, 'Done.'] })
  const [dispatchId] = retryable(await host.say(groupId, 'go'))
  expect((await host.call('group.messages', { groupId })).messages.at(-1)).toMatchObject({
    dispatchId,
    text: expect.stringContaining(`dev failed: deepseek-official ${words}`),
  })
  await host.call('dispatch.retry', { dispatchId })
  await expect(host.call('dispatch.retry', { dispatchId })).rejects.toThrow(/nothing has taken its place/)
  expect(statesOf(await host.rest(groupId))).toEqual(['failed', 'completed'])
  expect(host.model.of('dev')[2].sessionId).toBe(host.model.of('dev')[0].sessionId)
  expect(await logIn(workspace)).toBe('once\n')
})

test('a member whose history is refused starts afresh, and a message that is left out reaches no model', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev', 'qa'])
  host.model.otherwise = ({ text }) => (text.includes('taboo') ? REFUSED : 'Fine.')
  const { messageId } = await host.call('group.send', { groupId, text: 'A taboo word' })
  await host.rest(groupId)
  const failed = retryable(await host.say(groupId, 'Never mind'))
  expect(failed).toHaveLength(1)
  await host.call('dispatch.retry', { dispatchId: failed[0], afresh: true })
  expect(statesOf(await host.rest(groupId))).toEqual(['failed', 'failed', 'completed'])
  expect(host.model.requests.at(-1).text).toContain('Never mind')

  await host.call('message.leaveOut', { messageId })
  expect(statesOf(await host.say(groupId, '#qa and you?')).at(-1)).toBe('completed')
  expect(await host.texts(groupId)).toContain('A taboo word')
})

test('a captain, an owner and a reviewer are each retried with no repeat, and a fresh owner is told what was done', async () => {
  const host = await simulatedHost({ config: { maxWorkRecoveries: 0 } })
  const { groupId, workspace } = await host.team(['lead', 'dev', 'qa'], { mode: 'command' })
  host.model.script({
    lead: [REFUSED, plan(assign('a', 'dev', { reviewer: 'qa' }))],
    dev: [ONCE, REFUSED, result()],
    qa: [REFUSED, assess()],
  })
  host.model.otherwise = () => (host.model.of('qa').length === 2 ? complete() : 'I see.')
  let status = await host.say(groupId, 'go')
  for (const kind of ['captain', 'assignment', 'review']) {
    const failed = status.dispatches.filter(({ canRetry }) => canRetry)
    expect(failed).toMatchObject([{ kind, fault: { kind: 'rejected', status: 400 } }])
    await host.call('dispatch.retry', { dispatchId: failed[0].id, afresh: true })
    status = await host.rest(groupId)
  }
  expect(status.work.state).toBe('completed')
  expect(await logIn(workspace)).toBe('once\n')
  const [first, , fresh] = host.model.of('dev')
  expect(fresh.sessionId).not.toBe(first.sessionId)
  expect(fresh.text).toMatch(/Its last calls were:\n- ok: bash .*echo once/)
})

test.for(['open', 'command'])('in %s mode, a run that the budget blocked goes on when it is raised', async (mode) => {
  const host = await simulatedHost({ config: { maxWorkRecoveries: 0 } })
  const isWork = mode === 'command'
  const settings = { mode, tokenBudget: isWork ? 200 : 100, replyAllowance: isWork ? 3 : 1 }
  const { groupId, workspace } = await host.team(['lead', 'dev'], settings)
  host.model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [ONCE, isWork ? result() : 'Done.'] })
  expect((await host.say(groupId, isWork ? 'go' : '#dev go')).needs).toMatchObject([{ kind: 'budget' }])
  await host.call('group.update', { groupId, tokenBudget: 10_000 })
  const status = await host.rest(groupId)
  expect(statesOf(status)).toEqual(
    isWork ? ['completed', 'blocked', 'completed', 'completed'] : ['blocked', 'completed'],
  )
  expect(status.needs).toEqual([])
  expect(await logIn(workspace)).toBe('once\n')
})

test("a routine's failed run in a chat is taken up there", async () => {
  const host = await simulatedHost()
  const { id, workspace } = await host.agent('dev', { workspace: await host.folder() })
  const routine = { name: 'Daily', target: { kind: 'agent', id }, text: 'Go.', cron: '0 9 * * *', timeZone: 'UTC' }
  const ended = async () =>
    (await host.until('routine.list', {}, (list) => list.routines[0].runs[0].state !== 'running')).routines[0]
  host.model.script({ dev: [ONCE, { error: [500, 'Oops'] }] })
  await host.call('routine.run', { routineId: (await host.call('routine.create', routine)).id })
  const { runs, retryableRunId } = await ended()
  expect(runs[0].reason.en).toContain('deepseek-official is down or overloaded (HTTP 500: Oops)')
  await host.call('dispatch.retry', { dispatchId: retryableRunId })
  expect(await ended()).toMatchObject({ runs: [{ state: 'completed' }, { state: 'failed' }], retryableRunId: null })
  expect(host.model.of('dev')[2].text).toMatch(/is due[^]*is due[^]*don't repeat a call/)
  expect(await logIn(workspace)).toBe('once\n')
})

test.for([
  [0, /^Delegated\./],
  [1, /The delegate ended failed\. deepseek-official is limiting requests \(HTTP 429/],
])("a delegate's failure is put to the human, whose option %i retries or gives up", async ([option, outcome]) => {
  const host = await simulatedHost()
  const { groupId, workspace } = await host.team({ dev: { delegation: true } })
  host.model.script({
    dev: [call('delegate_agent', { preset: 'standard', task: 'Do it.' })],
    delegate: [ONCE, { error: [429, 'Slow down'] }, 'Delegated.'],
  })
  await host.call('group.send', { groupId, text: 'go' })
  for (const [words, choice] of [
    ['Do it.', 0],
    ['HTTP 429', option],
  ]) {
    const { needs } = await host.until('group.status', { groupId }, (status) =>
      status.needs[0]?.prompt.questions[0].detail.includes(words),
    )
    const { id: promptId, questions } = needs[0].prompt
    const answers = [{ id: questions[0].id, selected: [questions[0].options[choice].label] }]
    await host.call('prompt.answer', { promptId, answer: { answers } })
  }
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
  expect(host.model.of('dev')[1].latest).toMatch(outcome)
  expect(await logIn(workspace)).toBe('once\n')
})

test('a member that fails until its repeats are spent can still start afresh', async () => {
  const host = await simulatedHost({ config: { maxWorkRecoveries: 1 } })
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  const again = command({ op: 'assign', key: 'a' })
  host.model.script({ lead: [plan(assign('a', 'dev')), again, again], dev: [REFUSED, REFUSED, result()] })
  host.model.otherwise = () => (host.model.of('dev').length === 3 ? complete() : 'It waits for you.')
  const stuck = await host.say(groupId, 'go')
  expect(stuck.needs).toMatchObject([{ kind: 'assignment' }])
  await host.call('dispatch.retry', { dispatchId: retryable(stuck)[0], afresh: true })
  expect((await host.rest(groupId)).work.state).toBe('completed')
})
