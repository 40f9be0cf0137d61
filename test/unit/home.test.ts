import { join } from 'node:path'
import { expect, test } from 'vitest'
import { amountPhrase } from '../../src/contract/cost.ts'
import { standingOf } from '../../src/team/work/standings.ts'
import { works } from '../../src/team/work/store.ts'
import { createFiles } from '../simulator/files.ts'
import { unlessAborted } from '../simulator/host.ts'
import { commitAll } from '../support/git.ts'
import { command } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, complete, plan, result, write } from '../support/suite.ts'

const needsOf = async (host) => (await host.call('inbox.list', {})).needs

test('a folder has one group, also from inside its repository, and one team serves every folder', async () => {
  const host = await simulatedHost()
  const top = commitAll(await host.folder({ 'package.json': '{"scripts":{"test":"node --test"}}', 'src/a.js': '' }))
  const [first, second] = await Promise.all(
    [join(top, 'src'), top].map((workspace) => host.call('project.open', { workspace })),
  )
  expect(first.group).toMatchObject({
    workspace: top,
    mode: 'command',
    worktrees: true,
    checks: ['npm test'],
    unattended: false,
  })
  expect([second.group.id, first.created !== second.created]).toEqual([first.group.id, true])

  const other = await host.call('project.open', { workspace: await host.folder(), language: 'zh' })
  expect([other.created, other.group.memberIds]).toEqual([true, first.group.memberIds])
  await expect(host.call('project.open', { workspace: join(top, 'gone') })).rejects.toThrow("doesn't exist")
})

test.for([
  [1222.296, false, '1,222.30'],
  [1222.296, true, 'at least 1,222.30'],
  [1.005, false, '1.01'],
  [0.004, false, 'under 0.01'],
  [0, false, '0.00'],
])('a cost of %d, partial: %s, reads %s', ([amount, partial, text]) => {
  expect(amountPhrase({ amount, partial }).en).toBe(text)
})

test('a cost is partial while a model has no price, or a call was not metered', async () => {
  const host = await simulatedHost()
  const { provider, model } = (await host.call('catalog.get', {})).defaults.model
  const { groupId } = await host.team({ lead: {}, dev: { model: { provider, model: 'other' } } }, { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [result()] })
  const { work } = await host.say(groupId, 'go')
  const costs = async () => [
    (await host.call('group.usage', { groupId })).cost,
    (await host.call('work.get', { workId: work.id })).usage.cost,
  ]
  const price = { input: 1000, cachedInput: 100, output: 3000 }
  expect(await costs()).toEqual([null, null])
  await host.call('price.set', { model: `${provider}/${model}`, price })
  expect(await costs()).toEqual(Array(2).fill({ amount: 0.188, partial: true }))
  await host.call('price.set', { model: `${provider}/other`, price })
  expect(await costs()).toEqual(Array(2).fill({ amount: 0.282, partial: false }))
  host.model.script({ lead: [{ ...command({ op: 'answer', text: 'Yes.' }), usage: null }] })
  await host.say(groupId, 'Done?')
  expect((await costs())[0]).toEqual({ amount: 0.282, partial: true })
})

test("a need has the reviewer's reasons, and its moves resolve it", async () => {
  const host = await simulatedHost({ config: { maxWorkRecoveries: 0 } })
  const { groupId } = await host.team(['lead', 'dev', 'qa'], { mode: 'command' })
  host.model.script({
    lead: [plan(assign('a', 'dev', { reviewer: 'qa' }))],
    dev: [result()],
    qa: [assess('reject', 'No test.')],
  })
  await host.say(groupId, 'go')
  const [{ text, grounds, assignment, revision }] = await needsOf(host)
  expect([text.en, grounds, assignment.moves]).toEqual([
    'qa rejects "a" after 1 attempt.',
    [{ kind: 'words', markdown: 'No test.' }],
    ['send-back', 'accept'],
  ])
  host.model.script({ lead: [complete()] })
  await host.call('assignment.move', { assignmentId: assignment.id, revision, move: 'accept' })
  expect((await host.rest(groupId)).work.state).toBe('completed')
})

test("a conflict's need names the files, and doesn't offer to accept what can't be merged", async () => {
  const files = createFiles({ withSnapshots: false, conflicts: () => true })
  const host = await simulatedHost({ ...files, config: { maxWorkRecoveries: 0 } })
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', worktrees: true })
  host.model.script({ lead: [plan(assign('a', 'dev'))], dev: [write('a.txt', 'a'), result()] })
  await host.say(groupId, 'go')
  expect(await needsOf(host)).toMatchObject([
    { grounds: [{ kind: 'files', paths: [expect.any(String)] }], assignment: { moves: ['send-back'] } },
  ])
})

test('a work is not offered for review while it is being discarded', async () => {
  const files = createFiles({ withSnapshots: false, conflicts: () => false })
  const host = await simulatedHost(files)
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', worktrees: true })
  host.model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [write('a.txt', 'a'), result()] })
  await host.say(groupId, 'go')
  const [{ id: workId }] = (await host.call('work.toReview', {})).works
  const { team } = host.process
  const seen = []
  team.db.onCommit(() => {
    const work = works.get(team, workId)
    if (work.chores.includes('discard')) seen.push(standingOf(team, work).readyToReview)
  })
  await host.call('work.discard', { workId })
  expect(new Set(seen)).toEqual(new Set([false]))
})

test.for([true, false])('Discard ends a commit that is still being checked (worktrees: %s)', async (worktrees) => {
  const files = createFiles({ withSnapshots: true, conflicts: () => false })
  const checking = Promise.withResolvers()
  files.commits.commit = (_host, _changes, _order, signal) => (
    checking.resolve(),
    unlessAborted(new Promise(() => {}), signal)
  )
  files.fileSets.ofEdits = () => files.fileSets.ofBranch(null, '', 'changed')
  files.merges.set('changed', 1)
  const host = await simulatedHost(files)
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', worktrees })
  host.model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [write('a.txt', 'a'), result()] })
  await host.say(groupId, 'go')
  const [{ id: workId }] = (await host.call('work.list', { groupId })).works
  const committing = host.call('work.apply', { workId }).catch((error) => error.message)
  await checking.promise
  await host.call('work.discard', { workId })
  expect(await committing).toBe('The work was discarded before it was committed.')
  expect(await host.call('work.get', { workId })).toMatchObject({ discarded: true, applied: false })
})

test('a routine that turned itself off is a need, and can be left off although its agent is deleted', async () => {
  const host = await simulatedHost()
  const { id } = await host.agent('dev')
  const settings = { name: 'Daily', target: { kind: 'agent', id }, text: 'Report.', cron: '0 9 * * *', timeZone: 'UTC' }
  const { id: routineId } = await host.call('routine.create', settings)
  await host.call('routine.run', { routineId })
  const { routines } = await host.until('routine.list', {}, (list) => list.routines[0].runs[0].state === 'completed')
  expect(routines[0].runs[0].output).toEqual({ in: 'chat', chatId: (await host.call('chat.list', {})).chats[0].id })

  await host.call('agent.delete', { agentId: id })
  for (let count = 0; count < 3; count++) await host.call('routine.run', { routineId })
  expect(await needsOf(host)).toMatchObject([
    { kind: 'routine', text: { en: expect.stringMatching(/3 times.*deleted/) } },
  ])
  await expect(host.call('routine.setEnabled', { routineId, enabled: true })).rejects.toThrow('deleted')
  await host.call('routine.update', { routineId, ...settings, enabled: false })
  expect(await needsOf(host)).toEqual([])
})

test('works are found by any part of their goals, and by all of the words', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  await host.call('group.pause', { groupId })
  await host.call('work.create', { groupId, goals: ['统一优惠券的计算', 'Round prices to 100%', 'Round corners'] })
  const found = async (query) => (await host.call('work.search', { query })).works.map(({ number }) => number)
  expect(await Promise.all(['优惠', 'round', 'PRICE round', '%', '_', ' '].map(found))).toEqual([
    [1],
    [3, 2],
    [2],
    [2],
    [],
    [],
  ])
})
