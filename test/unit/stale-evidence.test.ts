// Evidence follows the files, whoever changes them, and each role is told what became of a result.
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createSnapshots } from '../../src/workspace/snapshots/index.ts'
import { temporaryFolder } from '../support/in-process.ts'
import { command, gate } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, bash, complete, plan, result, write } from '../support/suite.ts'

const READER = new URL('../../src/workspace/snapshots/reader-worker.ts', import.meta.url)
const AS_CHANGE = [{ op: 'classify', as: 'change' }, { op: 'acknowledge' }]
const ASK = command({ op: 'ask', question: 'Anything else?' })
const CHECKED = assign('a', 'dev', { reviewer: 'qa', check: 'grep good a.txt' })
const GOOD = [write('a.txt', 'good'), result()]

/** On real snapshots, so that an edit by hand is one. */
async function team() {
  const root = await temporaryFolder()
  const real = createSnapshots(root, READER, (error) => expect.unreachable(error))
  onTestFinished(async () => {
    await real.close()
    await rm(root, { recursive: true })
  })
  const snapshots = Object.fromEntries(Object.keys(real).map((name) => [name, (_host, ...rest) => real[name](...rest)]))
  const host = await simulatedHost({ snapshots })
  const members = { lead: {}, dev: {}, qa: { permission: 'read-only' } }
  const { groupId, workspace } = await host.team(members, { mode: 'command' })
  const work = async () => host.call('work.get', { workId: (await host.call('group.status', { groupId })).work.id })
  const act = async (action, input) => {
    await host.call(action, input)
    await host.rest(groupId)
    return work()
  }
  return {
    host,
    model: host.model,
    groupId,
    work,
    act,
    say: (text = 'go') => act('group.send', { groupId, text }),
    byHand: (name, text) => writeFile(join(workspace, name), text),
    told: (who) => host.model.of(who).at(-1).latest,
  }
}

async function awaitingAcceptance() {
  const made = await team()
  made.model.script({ lead: [plan(CHECKED), ASK, complete(), ASK], dev: [...GOOD, ...GOOD], qa: [assess(), assess()] })
  const { id: workId } = await made.say()
  await made.act('work.update', { workId, needsAcceptance: true })
  expect((await made.act('work.answer', { workId, text: 'No.' })).state).toBe('awaiting-acceptance')
  return { ...made, workId }
}

const checksOf = ({ runs }) => runs.filter(({ kind }) => kind === 'check').length

test.for([
  ['work.accept', {}],
  ['work.update', { needsAcceptance: false }],
])('%s does not complete a work whose file was broken by hand', async ([action, input]) => {
  const { act, byHand, told, workId } = await awaitingAcceptance()
  await byHand('a.txt', 'broken')
  expect(await act(action, { workId, ...input })).toMatchObject({ state: 'waiting', acceptedAt: null })
  expect(told('lead')).toContain('a is not done (pending): the last run of its check failed (exit status 1)')
})

test.for([
  ['nothing', null, 1, false],
  ['another file', 'other.txt', 2, false],
  ['the reviewed file', 'a.txt', 2, true],
])('acceptance after a harmless edit of %s', async ([, name, checks, outdated]) => {
  const { act, byHand, workId } = await awaitingAcceptance()
  if (name) await byHand(name, 'good, and more')
  const work = await act('work.accept', { workId })
  expect([work.state, checksOf(work)]).toEqual(['completed', checks])
  expect(work.assignments).toMatchObject([{ accepted: true, checkRun: { outdated: false }, review: { outdated } }])
})

test('a review with no check is outdated by an edit before "complete"', async () => {
  const { model, say, act, byHand } = await team()
  model.script({ lead: [plan(assign('a', 'dev', { reviewer: 'qa' })), ASK, complete()], dev: GOOD, qa: [assess()] })
  const { id: workId } = await say()
  await byHand('a.txt', 'other')
  const work = await act('work.answer', { workId, text: 'No.' })
  expect(work).toMatchObject({ state: 'completed', assignments: [{ review: { outdated: true } }] })
})

test('the reason for a send-back reaches the reviewer and the captain, whose news ends on what holds now', async () => {
  const { host, model, groupId, work, say, act, told } = await team()
  const b = gate(result())
  model.script({
    lead: [plan(CHECKED, assign('b', 'lead', { after: ['a'] })), b, result(), ASK],
    dev: [...GOOD, result()],
    qa: [assess(), assess()],
  })
  const sent = say()
  await model.asked('lead', 2)
  const assignmentId = (await work()).assignments[0].id
  await host.call('assignment.move', { assignmentId, move: 'send-back', reason: 'Handle null.' })
  b.open()
  await sent
  await act('group.resume', { groupId })
  expect(
    model
      .of('dev')
      .at(-1)
      .latest.match(/Handle null/g),
  ).toHaveLength(1)
  expect(told('qa')).toContain('> Handle null.')
  expect(told('lead')).toMatch(/> Handle null\.[^]*sent it back for rework[^]*- a is done/)
})

test('the captain is told which files a dropped assignment has left', async () => {
  const { host, model, groupId, told } = await team()
  const running = gate(result())
  model.script({
    lead: [plan(assign('a', 'dev')), command(...AS_CHANGE, { op: 'drop', key: 'a' }), 'Dropped.', ASK],
    dev: [write('a.txt', 'half'), running],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev', 2)
  await host.call('group.send', { groupId, text: 'Skip a.' })
  await model.asked('lead', 3)
  running.open()
  await host.rest(groupId)
  expect(told('lead')).toContain('Its changes are still in: a.txt.')
})

test('a result that is accepted after an undo is passed on as undone', async () => {
  const { model, say, act, told } = await team()
  model.script({
    lead: [plan(assign('a', 'dev'), assign('b', 'qa', { after: ['a'] })), ASK, ASK],
    dev: GOOD,
    qa: [result(), result()],
  })
  const { id: workId, runs, assignments } = await say()
  await act('dispatch.undo', { dispatchId: runs.find(({ kind }) => kind === 'assignment').id })
  await act('assignment.move', { assignmentId: assignments[0].id, move: 'accept' })
  await act('work.answer', { workId, text: 'No.' })
  for (const who of ['qa', 'lead']) {
    expect(told(who)).toMatch(/done, then undone by the human \(evidence: claimed, accepted\)[^]*The undo put.*a\.txt/)
    expect(told(who)).not.toContain('Files changed')
  }
})

test('the captain sees how a check failed, and never that it is outdated', async () => {
  const { model, say, told } = await team()
  model.script({
    lead: [
      plan(assign('a', 'dev', { check: 'echo No such script; exit 3' })),
      command(...AS_CHANGE, assign('b', 'dev')),
      command({ op: 'classify', as: 'question' }),
      'Its check fails.',
    ],
    dev: [result(), result(), result(), ...GOOD],
  })
  await say()
  await say('Add b.')
  await say('What is wrong with a?')
  const { latest } = model.of('lead')[2]
  expect(latest).toMatch(/claimed done, but its check failed[^]*exit 3" ended with exit status 3:\n> No such script/)
  expect(latest + told('lead')).not.toContain('outdated')
})

test('a turn that may only look is not asked to do the assignment', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team({ lead: {}, dev: {} }, { mode: 'command' })
  const running = Promise.withResolvers()
  host.world.useTool = () => new Promise(running.resolve)
  host.model.script({
    lead: [plan(assign('a', 'dev', { check: 'true' })), command({ op: 'assign', key: 'a' })],
    dev: [bash('deploy'), result('It was deployed.', 'partial')],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await running.promise
  await host.restart()
  await host.call('group.resume', { groupId })
  const { latest } = await host.model.asked('dev', 2)
  expect(latest).toMatch(/This turn is read-only[^]*status "partial"/)
  expect(latest).not.toMatch(/what is left|"done"/)
})
