// A work's whole life from a terminal: on a host that runs, and then with none.
import { existsSync, globSync, readFileSync } from 'node:fs'
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { delimiter, dirname, join } from 'node:path'
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { ROOT } from '../../scripts/dsh.ts'
import { binOf, lastJson, onTerminal, run } from '../support/cli.ts'
import { commitAll, git } from '../support/git.ts'
import { TestHost } from '../support/host.ts'
import { command, silence } from '../support/model.ts'
import { assign, bash, complete, result } from '../support/suite.ts'
import { TEST_DSH } from '../support/template.ts'

const host = new TestHost()
const { model } = host
const CHECK = ['--check', 'grep -q fixed a.txt']
const FIX = 'echo fixed > a.txt'
const assigning = (key = 'a') => command(assign(key, 'builder'))
const asking = command({ op: 'ask', question: 'Which \u001b[2Jcolour?' })
let cwd

const settings = (...path) => ({
  cwd,
  env: {
    ...host.installation.env,
    HOME: host.root,
    DSH_HOME: host.home,
    COHORT_HOME: `${host.home}/`,
    PATH: [...path, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
  },
})
const withDsh = () => settings(join(host.root, 'bin'))
const cohort = (...args) => run(binOf(host), args, withDsh())
const read = (path) => readFile(join(cwd, path), 'latin1')

beforeAll(async () => {
  await host.launch()
  await mkdir(join(host.root, 'bin'))
  await symlink(TEST_DSH ?? join(ROOT, 'node_modules/@deepseek-ai/dsh/lib/bin.js'), join(host.root, 'bin/dsh'))
})
beforeEach(async () => {
  model.reset()
  cwd = commitAll(await host.folder({ 'a.txt': 'broken\n', 'old.txt': 'one\ntwo\n', 'run.sh': 'true\n' }))
})
afterAll(() => host.close())

describe('on a host that runs', () => {
  test('a goal is answered, read as a patch, commented on and committed', async () => {
    await writeFile(join(cwd, 'mine.txt'), 'uncommitted')
    const awkward = String.raw`mv old.txt 新.txt; chmod +x run.sh; printf '\0\1' > b.bin; printf '\326\320\r\n' > gbk.txt`
    model.script({
      captain: [asking, { error: [401, 'Bad key'] }, assigning(), complete(), complete('Mended.')],
      builder: [bash(`${FIX}; ${awkward}`), result(), bash('echo more >> a.txt'), result()],
    })
    const asked = await cohort('goal', '- fix a', ...CHECK)
    expect(asked).toMatchObject({ status: 3, stderr: expect.stringMatching(/Made the group[^]*cohort answer 1/) })
    expect((await cohort('inbox')).stdout).toMatch(/Work 1 {2}- fix a[^]*Which colour\?/)
    expect((await cohort('answer', 'blue')).status).toBe(0)
    await host.until('inbox.list', {}, ({ needs }) => needs.some(({ kind }) => kind === 'provider'))
    expect((await cohort('queue')).stdout).toMatch(/1 +Held up +- fix a\n.*did not accept the API key.*Next try at \d/)
    expect((await cohort('inbox')).stdout).toContain('cohort answer deepseek-official retry')
    expect((await cohort('answer', 'deepseek-official', 'retry')).status).toBe(0)
    const watched = await cohort('watch', '1')
    expect(watched).toMatchObject({ status: 0, stdout: expect.stringMatching(/mine\.txt[^]*completed · Verified/) })

    const clone = await host.folder()
    git(clone, 'clone', '--quiet', cwd, '.')
    expect(await run('sh', ['-c', `${binOf(host)} diff | git -C ${clone} apply --index`], withDsh())).toMatchObject({
      status: 0,
    })
    const { branch } = lastJson(await cohort('watch', '1', '--json')).work
    expect(git(clone, 'write-tree')).toBe(git(cwd, 'rev-parse', `${branch}^{tree}`))
    expect((await cohort('diff', '--stat')).stdout).toMatch(/renamed +old.txt → 新.txt[^]*5 files, \+2 -1/)

    expect((await cohort('comment', '--on', './a.txt:1: say more')).status).toBe(0)
    expect(model.of('builder')[2].latest).toContain('say more')
    await writeFile(join(cwd, 'a.txt'), 'mine\n')
    git(cwd, 'commit', '--quiet', '--all', '--message', 'Mine')
    expect((await cohort('commit')).stderr).toMatch(/conflicts[^]*"cohort comment 1 --rebase"/)
    expect((await cohort('inbox')).stdout).toMatch(
      /1 +Conflict[^]*your branch in a\.txt\.\n +cohort comment 1 --rebase/,
    )
    git(cwd, 'reset', '--quiet', '--hard', 'HEAD~')
    expect((await cohort('commit', '-m', 'Fix a')).stdout).toMatch(/^Committed \w{10} on \w+: Fix a\n$/)
    expect(await read('a.txt')).toBe('fixed\nmore\n')
    expect(git(cwd, 'status', '--short')).toBe('?? mine.txt')
  })

  test('the inbox names the conflict of a work that awaits acceptance, and the way on', async () => {
    const { group } = await host.call('project.open', { workspace: cwd })
    await host.call('group.update', { groupId: group.id, needsAcceptance: true })
    model.script({ captain: [assigning(), complete()], builder: [bash(FIX), result()] })
    await cohort('queue', 'fix')
    await host.rest(group.id)
    await writeFile(join(cwd, 'a.txt'), 'mine\n')
    git(cwd, 'commit', '--quiet', '--all', '--message', 'Mine')
    expect((await cohort('inbox')).stdout).toMatch(
      /your branch in a\.txt\.\n[^]*cohort answer 1 accept[^]*cohort comment 1 --rebase/,
    )
    git(cwd, 'reset', '--quiet', '--hard', 'HEAD~')
    expect((await cohort('queue')).stdout).toMatch(/1 +To accept.*\n +The project has no check\./)
    expect(await cohort('commit', '1', '-y')).toMatchObject({ status: 0, stderr: 'The project has no check.\n' })
  })

  test('an outage is named by watch and status, and the queue is listed in its order', async () => {
    const { group } = await host.call('project.open', { workspace: cwd })
    model.script({ captain: [{ error: [429, 'Slow down'], retryAfter: 600 }, asking] })
    const { ids } = await host.call('work.create', { groupId: group.id, goals: ['first', 'second', 'third'] })
    await host.call('work.update', { workId: ids[1], after: ids[0] })
    await host.call('work.move', { workId: ids[2], before: ids[1] })
    const outage = /limiting requests \(HTTP 429: Slow down\)\. Next try at/
    const watching = cohort('watch', '1')
    let said = ''
    watching.child.stderr.on('data', (text) => (said += text))
    await expect.poll(() => said).toMatch(outage)
    const { stdout } = await cohort('status', group.id)
    expect(stdout).toMatch(/^Waiting for a model\.\nWork \(running\): first\nCaptain: waiting\./)
    expect((await cohort('queue')).stdout).toMatch(/first\n.*\n.*third\n.*second\n +It starts once work 1/)
    for (const workId of ids.slice(1)) await host.call('work.stop', { workId })
    const { dispatches } = await host.call('group.status', { groupId: group.id })
    await host.call('dispatch.retry', { dispatchId: dispatches[0].id })
    expect((await watching).status).toBe(3)
    await cohort('stop', group.id)
  })

  test.runIf(process.platform === 'linux')(
    'on a terminal, a question, an approval and acceptance are asked in place',
    async () => {
      const { group } = await host.call('project.open', { workspace: cwd })
      await host.call('group.update', { groupId: group.id, needsAcceptance: true })
      const outside = bash(FIX, { sandbox_permissions: 'danger-full-access', justification: 'It needs more.' })
      model.script({ captain: [asking, assigning(), complete()], builder: [outside, result()] })
      const replies = [
        [/colour\?[^]*›/, 'blue'],
        [/echo fixed[^]*›/, 'y'],
        [/accept[^]*›/, 'd'],
        [/\+fixed[^]*›/, 'accept if it is right'],
        [/Reply with[^]*›/, 'a'],
      ]
      const { status, stdout } = await onTerminal(`${binOf(host)} goal fix --commit`, replies, withDsh())
      expect([status, replies]).toEqual([0, []])
      expect(stdout).not.toContain('\u001b[2J')
      expect(await read('a.txt')).toBe('fixed\n')
    },
  )

  test('a time limit stops the work, and a name is needed where several fit', async () => {
    model.script({ captain: [silence] })
    expect(lastJson(await cohort('goal', 'slow', '--timeout', '1s', '--json'))).toMatchObject({
      exit: 4,
      work: { state: 'stopped' },
    })
    await cohort('pause', (await host.call('project.open', { workspace: cwd })).group.id)
    await writeFile(join(cwd, 'goals.md'), '# Tonight\r\n- [ ] 第一\r\n- [x] done\r\n- [ ] second\r\n')
    expect((await cohort('queue', '-f', 'goals.md')).stdout).toMatch(/2 +Queued +第一\n +3 +Queued +second\n$/)
    expect(await cohort('discard')).toMatchObject({ status: 1, stderr: expect.stringContaining('any of 2 works') })
    expect(await cohort('watch', '2')).toMatchObject({ status: 3, stderr: expect.stringContaining('answer 2 resume') })
    expect((await cohort('discard', '#3')).stdout).toBe('Discarded work 3.\n')
  })
})

describe('with no host running', () => {
  /** Whatever was started for this home has its variable. */
  function processesLeft() {
    const environmentOf = (file) => {
      try {
        return readFileSync(file, 'utf8').split('\0')
      } catch {
        return []
      }
    }
    return globSync('/proc/[0-9]*/environ').filter((file) => environmentOf(file).includes(`DSH_HOME=${host.home}`))
  }

  beforeAll(() => host.stop())

  test('a verified result gives 0 and can be read and committed, while a queued goal stays queued', async () => {
    model.script({ captain: [assigning(), complete()], builder: [bash(FIX), result()] })
    await cohort('queue', 'for later')
    expect(lastJson(await cohort('goal', 'fix a', ...CHECK, '--json'))).toMatchObject({
      exit: 0,
      work: { number: 2, verdict: 'verified', proof: { result: { checks: [{ exitCode: 0 }] } } },
    })
    expect(processesLeft()).toEqual([])
    expect((await cohort('diff')).stdout).toContain('-broken\n+fixed\n')
    expect((await cohort('commit')).status).toBe(0)
    expect(await read('a.txt')).toBe('fixed\n')
    expect(model.of('captain')).toHaveLength(2)
  })

  test('one that changed nothing gives 6', async () => {
    model.script({ captain: [assigning(), complete()], builder: [result()] })
    expect(await cohort('goal', 'fix a', '--check', 'true', '--commit')).toMatchObject({
      status: 6,
      stdout: expect.stringContaining('Nothing was changed.'),
    })
    expect(processesLeft()).toEqual([])
  })

  test.for([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('%s stops the work and leaves no process, and the work can be discarded', async ([signal, status]) => {
    model.script({ captain: [assigning()], builder: [bash('touch began; sleep 600')] })
    const running = cohort('goal', 'fix a')
    await model.asked('builder')
    const began = () => globSync('**/began', { cwd: join(host.dataRoot, 'worktrees') }).length
    await expect.poll(began, { timeout: 30_000 }).toBe(1)
    running.child.kill(signal)
    expect(await running).toMatchObject({ status, stderr: expect.stringContaining('The work is stopped.') })
    expect(processesLeft()).toEqual([])
    expect((await cohort('discard', '1')).status).toBe(0)
    expect(git(cwd, 'branch', '--list', 'cohort*')).toBe('')
  })

  test.runIf(process.platform === 'linux')('the host ends by itself if the command is killed', async () => {
    model.script({ captain: [silence] })
    const running = cohort('goal', 'fix a')
    await model.asked('captain')
    expect(processesLeft()).not.toEqual([])
    running.child.kill('SIGKILL')
    await expect.poll(processesLeft, { timeout: 30_000 }).toEqual([])
    expect(existsSync(join(host.dataRoot, 'endpoint.json'))).toBe(false)
  })

  test('with no dsh either, it says how to get one', async () => {
    const { env } = settings()
    expect(await run(process.execPath, [host.cli, 'goal', 'fix a'], { cwd, env: { ...env, PATH: '' } })).toMatchObject({
      status: 5,
      stderr: expect.stringContaining('pip install'),
    })
  })
})
