import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { command, gate } from '../support/model.ts'
import { makeProject, NPM_PROJECT } from '../support/projects.ts'
import { serveRegistry } from '../support/registry.ts'
import { assign, bash, complete, plan, result, useHost } from '../support/suite.ts'

const host = useHost({ config: { maxWorkRecoveries: 1 } })
const { model } = host
const CHECK = 'node node_modules/.bin/runner'

async function teamWith(settings) {
  const workspace = makeProject(await host.folder(), NPM_PROJECT)
  return host.team(['lead', 'dev'], { mode: 'command', workspace, checks: [CHECK], ...settings })
}

async function workAfter(groupId, step) {
  await step
  return host.call('work.get', { workId: (await host.rest(groupId)).work.id })
}

const go = (groupId) => workAfter(groupId, host.call('group.send', { groupId, text: 'go' }))

test('a failure goes to the captain with its output, and the mended result is verified', async () => {
  const { groupId } = await teamWith({ worktrees: true, checks: ['npm test'] })
  model.script({
    lead: [plan(assign('a', 'dev')), complete('Too soon.'), command(assign('b', 'dev')), complete()],
    dev: [bash('echo note > NOTES'), result(), bash(NPM_PROJECT.fix), result()],
  })
  expect(await go(groupId)).toMatchObject({ state: 'completed', verdict: 'verified' })
  expect(model.of('lead')[2].latest).toMatch(/"npm test" ended with exit status 1\..*fails too[^]*-1 !== 5/)
  const texts = await host.texts(groupId)
  expect(texts.at(-1)).toBe('The work is completed. Verified. Passed: npm test.')
  expect(texts).not.toContain('Too soon.')
})

test('a builder that changed nothing gives no green', async () => {
  const { groupId } = await teamWith({ worktrees: true })
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [result()] })
  const { verdict, verdictNote } = await go(groupId)
  expect([verdict, verdictNote.en]).toEqual(['unverified', 'Nothing was changed.'])
})

test.for([
  ['with worktrees', { worktrees: true }, {}, ': > test/add.test.js'],
  ['in a shared folder', {}, {}, ': > test/add.test.js'],
  ["by the captain's own check", {}, { check: ': > test/add.test.js' }, 'echo note > NOTES'],
])('a test that is emptied %s is not verified', async ([, settings, terms, steps]) => {
  const { groupId } = await teamWith(settings)
  model.script({ lead: [plan(assign('a', 'dev', terms)), complete(), complete()], dev: [bash(steps), result()] })
  const work = await go(groupId)
  expect(work).toMatchObject({ state: 'awaiting-acceptance', verdict: 'tests-changed' })
  expect(work.proof.protectedEdits).toEqual([{ path: 'test/add.test.js', change: 'changed' }])
})

test("a work in a member's own folder is unverified, and says that the group needs a workspace", async () => {
  const dev = { workspace: makeProject(await host.folder(), NPM_PROJECT) }
  const { groupId } = await host.team({ lead: {}, dev }, { mode: 'command', workspace: '', checks: [CHECK] })
  model.script({
    lead: [plan(assign('a', 'dev'), assign('b', 'dev', { after: ['a'] })), complete()],
    dev: [bash(': > test/add.test.js'), result(), bash('echo note > NOTES'), result()],
  })
  const { verdict, verdictNote } = await go(groupId)
  expect([verdict, verdictNote.en]).toEqual([
    'unverified',
    expect.stringContaining('one workspace for the whole group'),
  ])
})

test('a test that was emptied before its folder became the workspace is not verified', async () => {
  const dev = { workspace: makeProject(await host.folder(), NPM_PROJECT) }
  const { groupId } = await host.team({ lead: {}, dev }, { mode: 'command', workspace: '', checks: [CHECK] })
  const last = gate(result())
  model.script({
    lead: [plan(assign('a', 'dev'), assign('b', 'dev', { after: ['a'] })), complete(), complete()],
    dev: [bash(': > test/add.test.js'), result(), bash('echo note > NOTES'), last],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev', 4)
  await host.call('group.update', { groupId, ...dev })
  expect(await workAfter(groupId, last.open())).toMatchObject({ verdict: 'tests-changed' })
})

test('an edited dependency in a shared folder fails, and stays red when it is accepted', async () => {
  const { groupId } = await teamWith({})
  model.script({
    lead: [plan(assign('a', 'dev')), complete(), complete()],
    dev: [bash("echo note > NOTES; echo 'process.exit(0)' > node_modules/expect/index.js"), result()],
  })
  const { id: workId, state, verdict } = await go(groupId)
  expect([state, verdict, model.of('lead').length]).toEqual(['awaiting-acceptance', null, 3])
  const accepted = await workAfter(groupId, host.call('work.accept', { workId }))
  expect(accepted).toMatchObject({ state: 'completed', verdict: 'failing' })
})

test("the human's edit of a shared folder outdates a verdict, and so the acceptance of it", async () => {
  const { groupId, workspace } = await teamWith({ needsAcceptance: true })
  model.script({
    lead: [plan(assign('a', 'dev')), complete(), complete()],
    dev: [bash(NPM_PROJECT.fix), result()],
  })
  const { id: workId, verdict } = await go(groupId)
  expect(verdict).toBe('verified')
  await writeFile(join(workspace, 'test/fixtures/sum.json'), '6')
  const after = await workAfter(groupId, host.call('work.accept', { workId }))
  expect(after).toMatchObject({ state: 'awaiting-acceptance', verdict: null, acceptedAt: null })
})

test('a work keeps the checks that it began with, until the human moves it', async () => {
  const { groupId } = await teamWith({ needsAcceptance: true })
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [bash(NPM_PROJECT.fix), result()] })
  const { id: workId } = await go(groupId)
  const kept = await workAfter(
    groupId,
    host.call('group.update', { groupId, checks: ['true'], needsAcceptance: false }),
  )
  expect(kept).toMatchObject({ hasOldSettings: true, project: { checks: [CHECK] }, state: 'awaiting-acceptance' })
  const moved = await workAfter(groupId, host.call('work.useCurrentSettings', { workId }))
  expect([moved.state, moved.verdictNote.en]).toEqual(['completed', 'Passed: true. No test shows this change.'])
})

test.for([
  ['never worked', 'false', 'completed', 'No fresh copy could be made.'],
  ['the work broke', '! grep -q broken package.json', 'awaiting-acceptance', 'Failed: ! grep'],
])('a setup that %s', async ([, setup, state, note]) => {
  const { groupId } = await teamWith({ setup, carry: [] })
  model.script({
    lead: [plan(assign('a', 'dev')), complete(), complete()],
    dev: [bash('echo broken >> package.json'), result()],
  })
  expect(await go(groupId)).toMatchObject({ state, verdictNote: { en: expect.stringContaining(note) } })
})

test('a dependency that npm added is kept with its lock, and named', async () => {
  const registry = await serveRegistry(
    await host.folder({
      'package/package.json': '{ "name": "plus", "version": "1.0.0" }',
      'package/index.js': 'module.exports = (a, b) => a + b',
    }),
  )
  const files = {
    '.gitignore': 'node_modules\n',
    '.npmrc': `registry=${registry}\naudit=false\nfund=false\nupdate-notifier=false`,
    'package.json': '{ "name": "sums" }',
    'package-lock.json': '{ "name": "sums", "lockfileVersion": 3, "packages": { "": { "name": "sums" } } }',
    'add.js': 'module.exports = () => 0',
    'test.js': "require('node:assert').equal(require('./add')(2, 3), 5)",
  }
  const workspace = makeProject(await host.folder(), { files })
  const { groupId } = await teamWith({ workspace, worktrees: true, setup: 'npm ci', checks: ['node test.js'] })
  model.script({
    lead: [plan(assign('a', 'dev')), complete()],
    dev: [bash(`npm install plus && echo 'module.exports = require("plus")' > add.js`), result()],
  })
  const { verdict, verdictNote } = await go(groupId)
  expect([verdict, verdictNote.en]).toEqual(['verified', 'Passed: node test.js. Added dependencies: plus.'])
})

test('a kill during the checks loses nothing, and they run again after Resume', async () => {
  let asked = 0
  await using server = createServer((_request, response) => ++asked > 1 && response.end()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const waits = `node -e "fetch('http://127.0.0.1:${server.address().port}')"`
  const { groupId } = await teamWith({ worktrees: true, checks: [waits, CHECK] })
  model.script({ lead: [plan(assign('a', 'dev')), complete('Fixed.')], dev: [bash(NPM_PROJECT.fix), result()] })
  await Promise.all([once(server, 'request'), host.call('group.send', { groupId, text: 'go' })])
  await host.restart('SIGKILL')
  expect([(await host.rest(groupId)).work, asked]).toMatchObject([{ state: 'waiting', verdict: null }, 1])
  const work = await workAfter(groupId, host.call('group.resume', { groupId }))
  expect([work.verdict, model.of('lead').length]).toEqual(['verified', 2])
  expect(await host.texts(groupId)).toContain('Fixed.')
})
