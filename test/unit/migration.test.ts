import { mkdir, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, onTestFinished, test } from 'vitest'
import { DATABASE_FILE, openDatabase } from '../../src/store/open.ts'
import { MIGRATIONS } from '../../src/store/schema.ts'
import { temporaryFolder } from '../support/in-process.ts'
import { command } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { complete, result } from '../support/suite.ts'

/** Cohort on the data that 0.1.0 left, and the group of that name in it. */
async function upgraded(name) {
  const root = await temporaryFolder()
  await mkdir(join(root, 'workspace'))
  const rows = await readFile(new URL('../fixtures/schema-1.sql', import.meta.url), 'utf8')
  {
    using old = new DatabaseSync(join(root, DATABASE_FILE))
    old.exec(`${MIGRATIONS[0]}; ${rows.replaceAll('<root>', root.replaceAll('\\', '/'))}; PRAGMA user_version = 1`)
    old.exec("UPDATE agents SET presetFingerprint = 'present'")
  }
  const { connection } = openDatabase(root)
  onTestFinished(() => (connection.close(), rm(root, { recursive: true })))
  const host = await simulatedHost({}, connection)
  const groupId = (await host.call('group.list', {})).groups.find((group) => group.name === name).id
  const status = await host.rest(groupId)
  const work = status.work && (await host.call('work.get', { workId: status.work.id }))
  expect(host.model.requests).toEqual([])
  return { host, model: host.model, groupId, work, needs: status.needs.map(({ kind }) => kind) }
}

test('a finished work keeps its report, results, evidence and runs', async () => {
  const { work, needs } = await upgraded('finished')
  expect(needs).toEqual([])
  expect(work).toMatchObject({
    state: 'completed',
    brief: { progress: 'Both are written.' },
    assignments: [
      { key: 'api', state: 'done', evidence: ['claimed', 'changed-files', 'reviewed', 'check-passed'] },
      { key: 'ui', state: 'done', after: ['api'], result: { summary: 'The page is there.' }, paths: ['ui.txt'] },
    ],
  })
  expect(work.runs.map(({ kind }) => kind)).toEqual([
    'captain',
    'assignment',
    'review',
    'assignment',
    'captain',
    'check',
  ])
})

test('a plan that awaited approval still does, and then runs', async () => {
  const { host, model, groupId, work, needs } = await upgraded('awaiting approval')
  expect(needs).toEqual(['plan'])
  model.script({ lead: [complete()], dev: [result()] })
  await host.call('work.approvePlan', { workId: work.id, revision: work.revision })
  expect((await host.rest(groupId)).work.state).toBe('completed')
})

test('a work that awaited acceptance can be accepted', async () => {
  const { host, groupId, work, needs } = await upgraded('awaiting acceptance')
  expect(needs).toEqual(['acceptance'])
  await host.call('work.accept', { workId: work.id })
  expect((await host.rest(groupId)).work.state).toBe('completed')
})

test('a captain that had failed still waits, with its reason and its message', async () => {
  const { host, model, groupId, needs } = await upgraded('captain failed')
  expect(needs).toEqual(['halted'])
  expect((await host.call('group.status', { groupId })).needs[0].text.en).toContain('Bad request')
  await host.call('group.continue', { groupId })
  expect((await host.rest(groupId)).needs).toEqual([])
  expect(model.of('lead')).toHaveLength(1)
})

test('an interrupted work goes on after Resume with what had piled up, and repeats nothing that was done', async () => {
  const { host, model, groupId, work, needs } = await upgraded('interrupted')
  expect(needs).toEqual(['interrupted'])
  expect(work.assignments.map(({ state }) => state)).toEqual(['done', 'needs-decision', 'pending'])
  model.script({
    lead: [command({ op: 'classify', as: 'question' }, { op: 'assign', key: 'two' }), complete()],
    dev: [result()],
    qa: [result()],
  })
  await host.call('group.resume', { groupId })
  expect((await host.rest(groupId)).work.state).toBe('completed')
  expect(model.of('lead')[0].latest).toMatch(
    /one: #dev handed in[^]*ended interrupted[^]*handle the human's message 17/,
  )
  expect(model.of('dev').map(({ latest }) => /Your assignment "(\w+)"/.exec(latest)[1])).toEqual(['two'])
})
