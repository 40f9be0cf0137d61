// Ten goals in the evening, a bad night, and no human until the morning.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { command, silence } from '../support/model.ts'
import { DOWN, untilWaiting } from '../support/outage.ts'
import { useReceiver } from '../support/receiver.ts'
import { assign, bash, complete, ownHost, result } from '../support/suite.ts'

const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
const [RATE_LIMITED, UNDECIDED, KILLED, SILENT] = [2, 3, [4, 5, 6], 4]
const QUESTION = 'Should prices include tax?'
const RETRY_AFTER_S = 3

const goalOf = ({ text }) => Number([...text.matchAll(/^Goal of the work:\n> Add feature (\d+)/gm)].at(-1)[1])
const hasUsedTool = ({ body }) => body.messages.some(({ role }) => role === 'tool')

/** Each does what its session shows is left, so a lost history would repeat a command. */
function dutifully(request) {
  const goal = goalOf(request)
  if (request.who === 'builder') return hasUsedTool(request) ? result() : bash(`echo built >> feature-${goal}.txt`)
  if (goal === UNDECIDED) return command({ op: 'ask', question: QUESTION })
  return hasUsedTool(request) ? complete() : command(assign('build', 'builder'))
}

test('nine goals are verified by the morning, and the tenth has its question', { timeout: 300_000 }, async () => {
  const host = await ownHost({ config: { memberTimeoutMs: 15_000 } })
  const { model } = host
  const workspace = commitAll(
    await host.folder({ 'README.md': '# Shop\n', 'test.sh': 'grep -q built feature-*.txt\n' }),
  )
  await writeFiles(workspace, { 'README.md': '# Shop, half edited\n', 'staged.txt': 'staged', 'notes.txt': 'mine' })
  git(workspace, 'add', 'staged.txt')
  const personsOwn = async () => [
    await readFile(join(workspace, '.git', 'index')),
    git(workspace, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
    git(workspace, '--no-optional-locks', 'status', '--porcelain', '--ignored'),
    ...(await Promise.all(['README.md', 'staged.txt', 'notes.txt'].map((name) => readFile(join(workspace, name))))),
  ]
  const evening = await personsOwn()
  const phone = await useReceiver()
  await host.call('notifier.create', { kind: 'webhook', url: phone.url })
  const { groupId } = await host.team(['captain', 'builder'], {
    mode: 'command',
    workspace,
    worktrees: true,
    unattended: true,
    parallelWorks: 3,
    checks: ['sh test.sh'],
  })

  const faults = new Map([[RATE_LIMITED, { error: [429, 'Slow down'], retryAfter: RETRY_AFTER_S }]])
  const faulty = new Map()
  const unanswered = new Set()
  const allWait = Promise.withResolvers()
  model.otherwise = DOWN
  await host.call('work.create', { groupId, goals: NUMBERS.map((number) => `Add feature ${number}`) })
  await untilWaiting(host, groupId, 3)
  model.otherwise = (request) => {
    const goal = goalOf(request)
    if (request.who !== 'builder' || !hasUsedTool(request)) return dutifully(request)
    if (faults.has(goal) && !faulty.has(goal)) return (faulty.set(goal, request), faults.get(goal))
    if (!KILLED.includes(goal) || unanswered.size === KILLED.length) return dutifully(request)
    if (unanswered.add(goal).size === KILLED.length) allWait.resolve()
    return silence
  }
  await allWait.promise
  await host.stop('SIGKILL')
  faults.set(SILENT, silence)
  await host.start()

  await host.until('work.list', { groupId }, ({ works }) =>
    works.every(({ state }) => state !== 'queued' && state !== 'running'),
  )
  const { needs } = await host.rest(groupId)
  const { works: listed } = await host.call('work.list', { groupId })
  const works = await Promise.all(listed.map(({ id }) => host.call('work.get', { workId: id })))
  const [parked] = works.filter(({ number }) => number === UNDECIDED)
  const done = works.filter((work) => work !== parked)
  expect(done.map(({ state, verdict }) => `${state} ${verdict}`)).toEqual(Array(9).fill('completed verified'))
  expect(parked).toMatchObject({ state: 'waiting', question: QUESTION })
  expect(needs).toMatchObject([{ kind: 'question', workId: parked.id }])
  for (const { number, branch } of done) {
    expect(git(workspace, 'diff', '--name-only', 'HEAD', branch)).toBe(`feature-${number}.txt`)
    expect(git(workspace, 'show', `${branch}:feature-${number}.txt`)).toBe('built')
  }
  expect(await personsOwn()).toEqual(evening)

  // No fault woke a captain, Retry-After was obeyed, and the silent request was closed.
  for (const { runs } of done) expect(runs.filter(({ kind }) => kind === 'captain')).toHaveLength(2)
  const limited = faulty.get(RATE_LIMITED)
  const next = model.requests.find(({ sessionId, at }) => sessionId === limited.sessionId && at > limited.at)
  expect(next.at - limited.at).toBeGreaterThan(RETRY_AFTER_S * 990)
  expect(await faulty.get(SILENT).closed).toBe(true)

  // One that was under way at the kill may come twice, with the same id.
  const heard = () => [
    ...new Map(phone.requests.map(({ headers, body }) => [headers['webhook-id'], JSON.parse(body)])).values(),
  ]
  while (heard().length < NUMBERS.length) await phone.request(phone.requests.length + 1)
  expect(
    heard()
      .map(({ type, data }) => `${type} ${data.work.id} ${data.work.verdict}`)
      .toSorted(),
  ).toEqual(
    [...done.map(({ id }) => `cohort.completed ${id} verified`), `cohort.question ${parked.id} null`].toSorted(),
  )
})
