// One run: a random team lives through faults, the faults stop, and everything has to come to rest.
import { mkdirSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as settle } from 'node:timers/promises'
import { CohortError } from '../../src/contract/errors.ts'
import { needsOf } from '../../src/team/actions/needs.ts'
import { promptNeeds } from '../../src/team/dispatch/holds.ts'
import { dispatches, openDispatches } from '../../src/team/dispatch/store.ts'
import { groups } from '../../src/team/groups/store.ts'
import { works } from '../../src/team/work/store.ts'
import { HOUR_MS, MINUTE_MS } from '../support/outage.ts'
import { Checker } from './checker.ts'
import { FakeClock } from './clock.ts'
import { createFiles } from './files.ts'
import { Crash, unlessAborted } from './host.ts'
import {
  actAtRandom,
  addGoals,
  attend,
  crowdThePlaces,
  disturbChecks,
  restoreTeam,
  sendBackAFoundation,
} from './human.ts'
import { Landings } from './landing.ts'
import { requireLiveness } from './liveness.ts'
import { replyOf } from './models.ts'
import { newDisk, startProcess, wipe } from './process.ts'
import { Random } from './random.ts'
import { TEST_FILE } from './verdicts.ts'

/** Six tries of five silent minutes. Nothing else ends a turn that the human began, for which Cohort sets no limit. */
const DSH_GIVES_UP_AFTER_MS = 30 * MINUTE_MS

/** Most runs are short, so that many different beginnings are tried. */
const FAULTY_STEPS = [...Array(6).fill(12), ...Array(6).fill(20), 30, 30, 30, 40, 40, 60, 60, 150]
const REVIEW_CHANCE = 0.4
const HEALING_ROUNDS = 60
const STEPS_TO_REST_MAX = 5000

/** The rules look at whether a folder exists. Nothing is ever written in these, so all runs share them. */
const ROOT = join(realpathSync(tmpdir()), 'cohort-simulator')
const FOLDERS = ['one', 'one/inner', 'two'].map((name) => join(ROOT, name))
for (const folder of FOLDERS) mkdirSync(folder, { recursive: true })

/** It passes only once somebody has written the test, and no repeat mends it. */
const BENDABLE_CHECK = 'bendable'

const DISK = newDisk()
const HUMAN = { kind: 'human' }

class Run {
  handles = ['lead', 'dev', 'qa', 'reader']
  agentIds = []
  groupIds = []
  logs = new Map()
  clock = new FakeClock()
  checker = new Checker(this)
  landings = new Landings(this)
  disk = wipe(DISK)
  /** What the host is waiting for. The generator picks what happens next. */
  pending = []
  sent = []
  failedOnce = new Set()

  outstanding = 0
  counter = 0
  healing = true
  hasLateFault = true
  crashes = 0
  violation = null

  constructor(seed, trace) {
    const random = (this.random = new Random(seed))
    this.trace = trace
    this.badness = random.pick([0, 0.05, 0.15, 0.3])
    this.crashChance = random.pick([0, 0.004, 0.015])
    this.outageChance = random.pick([0, 0.02, 0.08])
    this.config = {
      dataRoot: join(ROOT, 'data'),
      maxConcurrentMembers: 1 + random.below(3),
      maxWorkRecoveries: random.below(3),
    }
    this.files = createFiles({
      withSnapshots: random.chance(0.8),
      conflicts: () => !this.healing && random.chance(0.2),
    })
  }

  unique = () => ++this.counter

  /** Once the faults have stopped, a check or review can still fail, but each only once. */
  goesWell(what) {
    if (this.random.chance(0.65) || (this.healing && this.failedOnce.has(what))) return true
    this.failedOnce.add(what)
    return false
  }

  fail(rule, detail) {
    this.violation ??= { rule, detail }
    this.trace?.('VIOLATION', rule, detail)
  }

  start() {
    const { clock, config, files } = this
    this.pending = []
    this.outstanding = 0
    clock.timers.clear()
    this.starting = true
    Object.assign(
      this,
      startProcess(this, this.disk, { config, clock, ...files, newId: (prefix) => this.newId(prefix) }),
    )
    this.starting = false
    this.team.db.onCommit((commit) => (this.checker.queues.onCommit(commit), this.checker.starts.onCommit()))
    this.checker.onStartUp()
  }

  newId(prefix) {
    this.ids ??= {}
    return `${prefix}-${(this.ids[prefix] = (this.ids[prefix] ?? 0) + 1)}`
  }

  settingsOf(groupId) {
    return groups.get(this.team, groupId).settings
  }

  /** What the group's page shows. */
  look(groupId) {
    return this.team.act(HUMAN, 'group.status', { groupId })
  }

  /** Those whose request is held for its provider, or by a pause on top of that. */
  async waitingRuns() {
    const held = openDispatches(this.team).filter(({ state, fault }) => state === 'running' && fault)
    const statuses = await Promise.all([...new Set(held.map(({ groupId }) => groupId))].map((id) => this.look(id)))
    return statuses
      .flatMap((status) => status.dispatches)
      .filter(({ state, wait }) => state === 'running' && ['provider', 'paused'].includes(wait?.for))
  }

  /** At rest, a request that is still out will never be answered. */
  hasSilentCall() {
    return this.host.sessions.values().some(({ turn }) => turn?.calling)
  }

  dispatchOf(session) {
    return dispatches.find(this.team, session.turn?.inputs[0]?.id ?? null)
  }

  // The world, as the host sees it.

  maybeCrash() {
    if (this.healing || this.starting || !this.random.chance(this.crashChance)) return
    this.crash()
  }

  crash() {
    this.trace?.('crash')
    this.crashes++
    this.kill((unwritten) => this.random.below(unwritten + 1))
  }

  fault(error) {
    this.fail('no fault', error.stack)
  }

  pause() {
    return this.random.chance(0.75) ? Promise.resolve() : this.later()
  }

  later(signal) {
    return unlessAborted(new Promise((resolve) => this.pending.push(resolve)), signal)
  }

  async answer(session, model, signal) {
    this.checker.onModelCall(session)
    await this.later(signal)
    session.host.point()
    const fault = this.checker.outages.faultFor(model)
    if (fault?.isSilent) {
      await unlessAborted(new Promise((resolve) => this.clock.after(DSH_GIVES_UP_AFTER_MS, resolve)), signal)
      session.host.point()
    }
    const answer = fault ?? replyOf(this, session)
    this.checker.outages.onAnswer(session, model, answer)
    this.trace?.('model', session.id, session.turn.inputs.map(({ id }) => id).join(), JSON.stringify(answer))
    this.checker.onAnswer(session, answer)
    if (answer.error?.[1].includes('context length') && session.turn.steps === 1) this.checker.onContextFull(session)
    return answer
  }

  onUsage(session, usage) {
    this.checker.onUsage(session, usage)
  }

  async useTool(session, name, input, signal) {
    session.host.point()
    if (name === 'read') return ''
    this.checker.onWrite(session)
    const [{ cwd }, path, text] = [session.stored.spec, input.file_path ?? 'log', input.content ?? input.command]
    this.files.filesIn(cwd)[path] = text
    this.checker.verdicts.onWrite(this.dispatchOf(session)?.workId, cwd, path, text)
    await this.later(signal)
    return ''
  }

  async runCheck({ command, cwd }, signal) {
    const { host } = this
    const copy = this.checker.verdicts.copies.get(cwd)
    if (copy) return this.runInCopy(copy, command, signal)
    // Of the jobs that are under way, one holds this folder.
    const { groupId } = openDispatches(this.team).find(
      ({ workspace, state }) => workspace === cwd && state === 'running',
    )
    this.checker.onCheckStart(groupId, cwd)
    await this.later(signal)
    host.point()
    const passed = this.goesWell(command)
    this.trace?.('check', command, passed)
    if (passed) this.checker.checks.set(command, { groupId, cwd, outdated: false })
    return { exitCode: passed ? 0 : 1, hung: false, stdout: command, stderr: '' }
  }

  async runInCopy(copy, command, signal) {
    const { host } = this
    const work = works.get(this.team, copy.key)
    this.checker.onCheckStart(work.groupId, null)
    // A finished work is checked for a commit, and not for a verdict.
    if (work.endedAt === null) this.checker.verdicts.onCheckStart(work)
    await this.later(signal)
    // Few runs get this far while the faults last, so each has one more in store.
    if (work.endedAt === null && this.hasLateFault && this.random.chance(0.3)) {
      this.hasLateFault = false
      if (this.random.chance(0.4)) this.crash()
      else await Promise.race([disturbChecks(this, work), this.later(signal)])
    }
    host.point()
    const passed = command === BENDABLE_CHECK ? TEST_FILE in copy.files : this.goesWell(command)
    this.trace?.('check in a copy', command, JSON.stringify(copy.files), passed)
    copy.outcomes.set(command, passed)
    return { exitCode: passed ? 0 : 1, hung: false, stdout: command, stderr: '' }
  }

  onCopy(path, own) {
    this.checker.verdicts.onCopy(path, own)
  }

  onUndo(folder) {
    this.checker.requireSoleWriter(folder)
  }

  onPublish(path) {
    this.checker.merged.add(path)
  }

  // The human's side.

  /** Resolves to the answer, or to undefined if there was a refusal or none came. */
  async act(groupId, action, input, requestId, actor = HUMAN) {
    const { team, host } = this
    if (host.dead) return undefined
    this.trace?.('human', action, JSON.stringify(input))
    const onAcknowledged = this.checker.onAction(groupId, action, input, actor === HUMAN)

    this.outstanding++
    const answer = await team.act(actor, action, input, requestId).catch((error) => {
      this.trace?.('  refused', action, error.message)
      if (!(error instanceof CohortError) || error.code === 'internal') host.fault(error)
    })

    if (host.dead) return undefined
    this.outstanding--
    if (answer !== undefined) onAcknowledged()
    return answer
  }

  async send(groupId, text, workId) {
    this.sent.push([groupId, text, workId])
    if (await this.act(groupId, 'group.send', { groupId, text, workId }, text)) this.checker.acknowledged.add(text)
  }

  resend() {
    if (this.sent.length > 0) void this.send(...this.sent.at(-1))
  }

  type(sessionId) {
    this.trace?.('human types into', sessionId)
    if (this.logs.has(sessionId)) this.host.type(sessionId, `typed ${this.unique()}`)
  }

  // The run.

  async step(happen) {
    try {
      this.clock.advance(1)
      happen()
    } catch (error) {
      if (!(error instanceof Crash)) throw error
    }
    await settle()
    if (this.host.dead) return this.step(() => this.start())
    this.checker.afterStep()
  }

  proceed = () => this.pending.splice(this.random.below(this.pending.length), 1)[0]()

  async comeToRest(first = () => {}) {
    await this.step(first)
    for (let steps = 0; this.pending.length > 0 && !this.violation; steps++) {
      if (steps > STEPS_TO_REST_MAX) this.fail('comes to rest', 'it runs for ever')
      await this.step(this.proceed)
    }
    await this.checker.atRest()
  }

  pass(ms) {
    return this.comeToRest(() => (this.trace?.(`${ms / MINUTE_MS} minutes pass`), this.clock.advance(ms)))
  }

  /** With the faults over, a silent request, a Retry-After and the delay after them take less than this. */
  async waitOutFaults() {
    await this.comeToRest()
    const isWaiting = async () =>
      this.hasSilentCall() || (await this.waitingRuns()).some(({ wait }) => wait.for === 'provider')
    for (let rounds = 0; rounds < 6 && (await isWaiting()); rounds++) await this.pass(10 * MINUTE_MS)
  }

  async setUp() {
    const { random } = this
    this.start()
    const done = async (action, input) => (await Promise.all([this.act(null, action, input), this.comeToRest()]))[0].id
    for (const handle of this.handles) {
      const permission = handle === 'reader' ? 'read-only' : 'workspace-write'
      const fallbackModel = random.chance(0.3) ? { provider: 'other', model: 'other' } : null
      this.agentIds.push(
        await done('agent.create', {
          name: handle,
          role: 'role',
          permission,
          fallbackModel,
          workspace: random.pick(FOLDERS),
          helper: true,
          delegation: true,
        }),
      )
    }
    for (const mode of random.pick([['command'], ['open'], ['command', 'open'], ['command', 'command']])) {
      const workspace = random.pick(['', ...FOLDERS])
      const worktrees = workspace !== '' && random.chance(0.4)
      this.groupIds.push(
        await done('group.create', {
          mode,
          workspace,
          memberIds: this.agentIds,
          handoffs: true,
          handoffDepth: 8,
          replyAllowance: random.pick([2, 5, 24]),
          concurrency: random.pick([null, 1, 2]),
          tokenBudget: random.pick([0, 0, 900]),
          stopAtBudget: true,
          unattended: random.chance(0.4),
          planApproval: random.chance(0.15),
          checks: random.pick([[], [], ['tests'], ['tests'], [BENDABLE_CHECK], [BENDABLE_CHECK]]),
          needsAcceptance: random.chance(0.15),
          worktrees,
          setup: worktrees && this.config.maxWorkRecoveries % 2 === 0 ? 'install' : '',
          parallelWorks: worktrees ? 1 + random.below(3) : 1,
          workBudget: random.pick([0, 0, 0, 600]),
        }),
      )
    }
  }

  async suffer() {
    const { random } = this
    this.healing = false
    const [first] = this.groupIds
    const { mode, worktrees } = this.settingsOf(first)
    if (mode === 'command' && random.chance(worktrees ? 0.6 : 0.1)) void addGoals(this, first, 2 + random.below(2))
    else void this.send(first, '#all begin')
    await this.step(() => {})
    for (let steps = random.pick(FAULTY_STEPS); steps > 0 && !this.violation; steps--) {
      if (this.pending.length === 0) await this.checker.atRest()
      if (random.chance(0.01)) await this.step(() => (this.trace?.('ten minutes pass'), this.clock.advance(600_000)))
      else if (random.chance(this.outageChance)) {
        this.checker.outages.begin()
        for (let hours = random.pick([0, 0, 0, 1, 3, 14]); hours > 0; hours--) {
          await this.comeToRest()
          await this.pass(HOUR_MS)
        }
      } else {
        const next = this.pending.length > 0 && random.chance(0.75) ? this.proceed : () => actAtRandom(this)
        await this.step(sendBackAFoundation(this) ?? crowdThePlaces(this) ?? next)
      }
    }
  }

  async heal() {
    this.healing = true
    this.trace?.('the faults stop')
    await this.waitOutFaults()
    await requireLiveness(this.checker)
    restoreTeam(this)
    await this.comeToRest()
    for (const groupId of this.groupIds) void this.act(groupId, 'group.update', { groupId, memberIds: this.agentIds })
    for (let round = 0; !this.violation; round++) {
      await this.waitOutFaults()
      const needs = [...promptNeeds(this.team), ...this.groupIds.flatMap((groupId) => needsOf(this.team, groupId))]
      if (needs.length === 0) break
      if (round === HEALING_ROUNDS)
        this.fail('comes to rest', JSON.stringify(needs.map(({ id, text }) => [id, text.en])))
      void attend(this, needs[round % needs.length])
    }
    const { turns, runs } = this.team
    this.checker.require(
      openDispatches(this.team).length + turns.size + runs.size === 0,
      'comes to rest',
      'something is still open',
    )
    const left = works.first(this.team, "status NOT IN ('completed', 'stopped')")
    this.checker.require(!left, 'comes to rest', `${left?.id} is still ${left?.status}`)
  }
}

/** Gives the rule that the run broke, if any, and what it went through. */
export async function simulate(seed, trace) {
  const run = new Run(seed, trace)
  await run.setUp()
  await run.suffer()
  if (!run.violation) await run.heal()
  if (!run.violation && run.random.chance(REVIEW_CHANCE) && (await run.landings.review())) {
    if (!run.violation) await run.heal()
    if (!run.violation) await run.landings.atRest()
  }
  const ends = run.disk
    .prepare("SELECT kind || ' ' || state AS name FROM dispatches UNION ALL SELECT 'work ' || status FROM works")
    .all()
    .map(({ name }) => name)
    .concat([...run.checker.verdicts.reached, ...run.checker.queues.reached])
  run.host.dead = true

  return { violation: run.violation, ends, crashes: run.crashes }
}
