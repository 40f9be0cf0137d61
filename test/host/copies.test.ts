import { existsSync } from 'node:fs'
import { readdir, readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { command, gate } from '../support/model.ts'
import { makeProject, NPM_PROJECT } from '../support/projects.ts'
import { assign, bash, complete, ownHost, plan, result, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host

async function workIn(workspace, settings, script, on = host) {
  const { groupId } = await on.team(['lead', 'a', 'b'], { mode: 'command', workspace, ...settings })
  on.model.script(script)
  const { work } = await on.say(groupId, 'go')
  return { groupId, work: await on.call('work.get', { workId: work.id }) }
}

async function tried(workspace, settings) {
  const { id } = await host.agent('checker')
  return host.call('project.try', { workspace, memberIds: [id], ...settings })
}

const changed = (workspace, work) => git(workspace, 'diff', '--name-only', 'HEAD', work.branch).split('\n')

test('the proposed settings take a project from a goal to a verified result, with its dependencies', async () => {
  const workspace = makeProject(await host.folder(), NPM_PROJECT)
  await writeFiles(workspace, { 'notes.txt': 'mine', 'src/add.js': 'half done' })
  const { settings, carried } = await host.call('project.propose', { workspace })
  expect(settings).toEqual({ checks: ['npm test'], setup: 'npm install', protect: [], worktrees: true })
  expect(carried).toEqual(['.env', 'node_modules'])

  const { groupId, work } = await workIn(workspace, settings, {
    lead: [plan(assign('a', 'a', { check: 'npm test | tee test.log' })), complete()],
    a: [bash(`${NPM_PROJECT.fix}; cat .env; git status --short`), result()],
  })
  expect(work).toMatchObject({ state: 'completed', verdict: 'verified', assignments: [{ kept: [] }] })
  expect(model.of('a')[0].text).toContain("add, mv, rm, commit, stash, checkout and restore don't")
  expect(model.of('a')[1].latest).toMatch(/MODE=test\n M src\/add\.js/)
  expect(changed(workspace, work)).toEqual(['src/add.js'])
  expect((await host.texts(groupId)).filter((text) => text.includes('leaves out'))).toEqual([
    expect.stringMatching(/uncommitted changes to: src\/add\.js, notes\.txt$/),
  ])
  for (const folder of ['copies', 'carried', 'worktrees'])
    await expect.poll(() => readdir(join(host.dataRoot, folder)), { timeout: 10_000 }).toEqual([])
})

test('setup is a job before the first run, runs again for a merged manifest, and its failure is told', async () => {
  const workspace = commitAll(await host.folder({ 'requirements.txt': 'one\n' }))
  const held = gate(bash('touch b'))
  const setup = 'cp requirements.txt installed; grep -q two installed || { echo No index; exit 3; }'
  const { groupId } = await host.team(['lead', 'a', 'b'], { mode: 'command', workspace, worktrees: true, setup })
  model.script({
    lead: [plan(assign('a', 'a'), assign('b', 'b', { check: 'cmp installed requirements.txt' })), complete()],
    a: [() => model.asked('b').then(() => bash('echo two >> requirements.txt')), result()],
    b: [held, result()],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await host.until('group.status', { groupId }, ({ dispatches }) =>
    dispatches.some(({ kind, state }) => kind === 'merge' && state === 'completed'),
  )
  held.open()
  const work = await host.call('work.get', { workId: (await host.rest(groupId)).work.id })
  expect(work.state).toBe('completed')
  expect(work.runs.slice(1, 3).map(({ kind }) => kind)).toEqual(['setup', 'setup'])
  expect(model.of('a')[0].text).toMatch(/setup failed here.*exit status 3.*No index/s)
  expect(changed(workspace, work)).toEqual(['b', 'requirements.txt'])
})

test("a proposal protects the check's own script, and says why a folder can't have worktrees", async () => {
  const workspace = await host.folder({ Makefile: 'test:\n\tsh tools/all.sh\n', 'tools/all.sh': '' })
  git(workspace, 'init', '--quiet')
  expect(await host.call('project.propose', { workspace })).toMatchObject({
    settings: { checks: ['make test'], protect: ['/tools/all.sh'], worktrees: false },
    obstacle: { en: expect.stringContaining('has none yet') },
  })
  await expect(host.team(['a'], { workspace, worktrees: true })).rejects.toThrow(/has none yet/)
  const { groupId } = await host.team(['b'], { workspace })
  await expect(host.call('group.update', { groupId, worktrees: true })).rejects.toThrow(/has none yet/)
})

test('a pipeline fails with any part, a server ends with its check, and both streams keep start and end', async () => {
  const workspace = await host.folder({
    'test.sh': 'echo broken; exit 1',
    'server.js': "require('net').createServer((to) => to.end('up')).listen('server.sock')",
  })
  const call = `node -e "require('net').connect('server.sock').pipe(process.stdout)"`
  const { checks } = await tried(workspace, {
    checks: [
      'sh test.sh 2>&1 | tail -20',
      `node server.js & until ${call} 2>/dev/null; do sleep 0.1; done`,
      call,
      'echo FAILED; seq 30000; echo first warning >&2; seq 30000 | sed s/^/warning/ >&2; exit 2',
      `git status --short; git log --format=%s; ! touch ${host.root}/home/outside 2>/dev/null`,
    ],
  })
  expect(checks.map(({ exitCode }) => exitCode)).toEqual([1, 0, 1, 2, 0])
  const { output, logId } = checks[3]
  expect(output).toMatch(/^FAILED\n.*\n30000\n+first warning\n.*warning30000\n$/s)
  expect(output.length).toBeLessThan(8200)
  expect((await host.call('check.output', { logId })).text).toMatch(/^FAILED\n.*\n15000\n.*\nwarning15000\n/s)
  expect(checks[4].output).toContain('The files to check')
  expect(await readdir(workspace)).toEqual(['server.js', 'test.sh'])
})

test('a trial runs no check after a setup that failed, and can be stopped', async () => {
  const workspace = commitAll(await host.folder({ base: '' }))
  const { id } = await host.agent('checker')
  const input = { workspace, memberIds: [id], worktrees: true, checks: ['touch started; sleep 600'] }
  expect(await host.call('project.try', { ...input, setup: 'echo No index; exit 3' })).toEqual({
    setup: { command: 'echo No index; exit 3', exitCode: 3, output: 'No index\n' },
    checks: [],
  })
  const ended = host.call('project.try', input).catch((error) => error.message)
  const copies = join(host.dataRoot, 'copies')
  const hasStarted = async () => (await readdir(copies)).some((name) => existsSync(join(copies, name, 'started')))
  await expect.poll(hasStarted, { timeout: 20_000 }).toBe(true)
  await host.call('project.stopTrying', { workspace })
  expect(await ended).toContain('The trial was stopped.')
})

test("a hung check is named with its output, and the result stands under the human's corrected check", async () => {
  const own = await ownHost({ config: { checkTimeoutMs: 2000 } })
  const { groupId, work } = await workIn(
    await own.folder(),
    {},
    {
      lead: [
        plan(assign('a', 'a', { check: 'echo Watching for changes; sleep 600' })),
        command({ op: 'ask', question: 'Which check?' }),
        complete(),
      ],
      a: [write('a.txt', 'a'), result()],
    },
    own,
  )
  const [{ id: assignmentId, ...assignment }] = work.assignments
  expect(assignment).toMatchObject({ result: { status: 'done' }, checkRun: { hung: true, exitCode: null } })
  expect(own.model.of('lead')[1].latest).toMatch(/hung, and was ended:\n.*Watching for changes/)
  await own.call('assignment.update', { assignmentId, check: 'test -f a.txt' })
  await own.rest(groupId)
  expect((await own.call('work.get', { workId: work.id })).assignments[0].evidence).toContain('check-passed')
  expect(own.model.of('a')).toHaveLength(2)
})

test("in a repository's sub-folder, its ignore rules hold and what a check writes is no part of the result", async () => {
  const repository = commitAll(await host.folder({ '.gitignore': '*.out\n', 'app/base': '' }))
  const { work } = await workIn(
    join(repository, 'app'),
    { checks: ['test -f a -a ! -e a.out'] },
    { lead: [plan(assign('a', 'a', { check: 'date > test.log' })), complete()], a: [bash('touch a a.out'), result()] },
  )
  expect(work.verdict).toBe('verified')
  expect(model.of('a')[0].text).toContain('git data lies outside your sandbox')
  expect((await host.call('work.changes', { workId: work.id })).files.map(({ path }) => path)).toEqual(['a'])
})

test('a workspace that is renamed in mid-run stops the run, and is not made again', async () => {
  const workspace = await host.folder({ base: 'base' })
  const { groupId } = await host.team(['a'], { workspace })
  model.script({ a: [() => rename(workspace, `${workspace}-moved`).then(() => write('src/new.txt', 'new')), 'Done.'] })
  const { dispatches } = await host.say(groupId, 'go')
  expect(dispatches).toMatchObject([{ state: 'failed', reason: { en: expect.stringContaining('is no longer there') } }])
  expect(existsSync(workspace)).toBe(false)
  expect(await readFile(join(`${workspace}-moved`, 'base'), 'utf8')).toBe('base')
})
