import { execFileSync, spawnSync } from 'node:child_process'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, onTestFinished, test } from 'vitest'
import { silence } from '../support/model.ts'
import { bash, ownHost, statesOf, write } from '../support/suite.ts'

const failureOf = (host) =>
  host.call('agent.list', {}).then(
    () => 'none',
    ({ message }) => message,
  )

async function expectOrdinaryChatToWork(host) {
  const { sessionId } = await host.dsh('session.create', { cwd: await host.folder() })
  host.model.script({ ordinary: ['An ordinary answer.'] })
  expect(await host.ask(sessionId, 'hello')).toContain('An ordinary answer.')
  return host.model.of('ordinary').at(-1)
}

test('a command cut off by a kill is listed as unknown, and the resumed member only looks until the human confirms', async () => {
  const host = await ownHost()
  const { groupId, workspace } = await host.team(['dev'])
  host.model.script({
    dev: [bash('echo once >> log; sleep 5'), write('blind.txt', 'x'), 'The log has one line.', write('after.txt', 'x')],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await host.call('group.send', { groupId, text: '#human acknowledged' })
  await expect.poll(() => readFile(join(workspace, 'log'), 'utf8')).toBe('once\n')
  await host.restart('SIGKILL')

  const {
    dispatches: [cutOff],
    needs,
  } = await host.rest(groupId)
  expect(cutOff).toMatchObject({ state: 'interrupted', unknownCalls: [expect.stringContaining('echo once')] })
  expect(needs.map(({ kind }) => kind)).toEqual(['interrupted', 'unknown-effects'])
  expect(host.model.requests).toHaveLength(1)

  await host.call('group.resume', { groupId })
  await host.rest(groupId)
  await host.call('dispatch.confirm', { dispatchId: cutOff.id })
  expect(statesOf(await host.rest(groupId))).toEqual(['interrupted', 'completed', 'completed'])
  expect((await host.call('group.artifacts', { groupId })).artifacts.map(({ path }) => path)).toEqual([
    'after.txt',
    'log',
  ])
  expect(await readFile(join(workspace, 'log'), 'utf8')).toBe('once\n')
  expect(await host.texts(groupId)).toContain('#human acknowledged')
})

test('disabling the plugin on a live host ends its runs, and enabling it finds everything', async () => {
  const host = await ownHost()
  const { groupId, ids } = await host.team(['dev'])
  const chat = await host.call('chat.create', { agentId: ids.dev })
  await host.ask(chat.sessionId, 'hello')
  host.model.script({ dev: [silence] })
  await host.call('group.send', { groupId, text: 'go' })
  const { closed } = await host.model.asked('dev', 2)

  await host.configure({ patch: [{ id: 'cohort', disabled: true }] })
  expect(await closed).toBe(true)
  await expect.poll(() => failureOf(host)).toContain('not as Cohort')
  expect((await expectOrdinaryChatToWork(host)).raw).not.toMatch(/cohort_|delegate_agent/)

  await host.configure({})
  await expect.poll(() => failureOf(host)).toBe('none')
  expect(statesOf(await host.rest(groupId))).toEqual(['interrupted'])
  await host.call('group.resume', { groupId })
  expect(statesOf(await host.rest(groupId))).toEqual(['interrupted', 'completed'])
  await host.ask(chat.sessionId, 'again')
  expect(host.model.requests.at(-1).system).toContain('You do the dev work.')
  expect(host.log).not.toContain('cohort:')
})

test('with ordinarySessionTools off, an ordinary request is byte for byte that of the bare host', async () => {
  const host = await ownHost({ config: { ordinarySessionTools: false } })
  const cwd = await host.folder()
  const request = async () => {
    await host.ask((await host.dsh('session.create', { cwd })).sessionId, 'hello')
    // 0.2 tells the model the time.
    return host.model
      .of('ordinary')
      .at(-1)
      .raw.replaceAll(/\d{4}-\d\d-\d\dT[\d:]+/g, '')
  }
  const withCohort = await request()
  await host.stop()
  await host.configure({ patch: [{ id: 'cohort', disabled: true }] })
  await host.start()
  expect(await request()).toBe(withCohort)
})

test('a newer or damaged database is refused and left untouched, and its sessions run with their guards or not at all', async () => {
  const host = await ownHost()
  const { sessionId } = await host.call('chat.create', { agentId: (await host.agent('dev')).id })
  await host.ask(sessionId, 'hello')
  await host.stop()
  const file = join(host.dataRoot, 'cohort.db')
  const sound = await readFile(file)

  const makeNewer = () => {
    using db = new DatabaseSync(file)
    db.exec('PRAGMA user_version = 99')
  }
  for (const [spoil, cause] of [
    [makeNewer, 'from a newer Cohort'],
    [() => writeFile(file, Buffer.from(sound).fill(7, 8192)), 'is damaged'],
  ]) {
    await spoil()
    const spoilt = await readFile(file)
    await host.start()
    expect(await failureOf(host)).toContain(cause)
    expect(await host.ask(sessionId, `typed while ${cause}`)).toMatch(
      new RegExp(`typed while ${cause}.*Cohort is off.*${cause}`),
    )
    await host.stop()
    expect((await readFile(file)).equals(spoilt)).toBe(true)
  }
  expect(host.model.requests).toHaveLength(1)
})

test('a second host on the same data, or a bad setting, turns Cohort off by name and leaves DSH running', async () => {
  const first = await ownHost()
  await first.agent('dev')
  const second = await ownHost({ config: { dataRoot: first.dataRoot } })
  expect(await failureOf(second)).toContain('Another DSH is using')
  expect((await second.dsh('session.list')).items).toEqual([])

  await second.configure({ config: { maxConcurrentMembers: 99 } })
  await expect.poll(() => failureOf(second)).toContain('maxConcurrentMembers')
  await first.stop('SIGKILL')
  await second.configure({ config: { dataRoot: first.dataRoot } })
  await expect.poll(() => failureOf(second)).toBe('none')
  expect((await second.call('agent.list', {})).agents).toHaveLength(1)
})

test('a full disk fails the request and not the data, and holds up neither Stop nor a start', async ({ skip }) => {
  const dataRoot = await mkdtemp(join(tmpdir(), 'cohort-disk-'))
  onTestFinished(() => rm(dataRoot, { recursive: true }))
  skip(
    spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', dataRoot]).status !== 0,
    'Mounting a small disk needs root on Linux.',
  )
  onTestFinished(() => execFileSync('umount', [dataRoot]))
  const host = await ownHost({ config: { dataRoot } })
  const { groupId } = await host.team(['dev'])
  await host.say(groupId, 'before')

  const filler = join(dataRoot, 'filler')
  await expect(writeFile(filler, Buffer.alloc(8 * 2 ** 20))).rejects.toThrow('ENOSPC')
  await expect(host.call('group.send', { groupId, text: 'refused' }, 'retried')).rejects.toMatchObject({
    code: 'storage-full',
  })
  await expect(host.upload('a.bin', Buffer.alloc(100_000))).rejects.toMatchObject({ code: 'storage-full' })
  expect(await host.texts(groupId)).toEqual(['before', 'ok'])

  await rm(filler)
  await host.call('group.send', { groupId, text: 'after' }, 'retried')
  await host.rest(groupId)
  await host.restart('SIGKILL')
  expect(await host.texts(groupId)).toEqual(['before', 'ok', 'after', 'ok'])

  const fill = () => expect(writeFile(filler, Buffer.alloc(8 * 2 ** 20))).rejects.toThrow('ENOSPC')
  async function startRun() {
    host.model.script({ dev: [silence] })
    const asked = host.model.asked('dev', host.model.requests.length + 1)
    await host.call('group.send', { groupId, text: 'go' })
    return asked
  }
  const lastState = () => host.call('group.status', { groupId }).then((status) => statesOf(status).at(-1), String)

  const { closed } = await startRun()
  await fill()
  expect(await host.call('group.stop', { groupId })).toEqual({ saved: false })
  expect(await closed).toBe(true)
  await rm(filler)
  await expect.poll(lastState).toBe('cancelled')

  // After a kill the database opens, and the run's end can't be stored. After a clean exit it doesn't even open.
  for (const [signal, cause] of [
    ['SIGKILL', 'nothing was saved'],
    ['SIGTERM', 'starts once there is room'],
  ]) {
    await startRun()
    await host.stop(signal)
    await fill()
    await host.start()
    await expect(host.call('group.resume', { groupId })).rejects.toThrow(cause)
    await rm(filler)
    await expect.poll(lastState).toBe('interrupted')
    await expect
      .poll(async () => JSON.parse(await readFile(join(dataRoot, 'endpoint.json'), 'utf8').catch(() => '{}')).pid)
      .toBe(host.pid)
    await host.call('group.stop', { groupId })
  }
  expect(await host.ask((await host.call('group.conversation', { groupId })).sessionId, 'hello')).not.toContain(
    'disk is full',
  )
})
