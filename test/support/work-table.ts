// A work with nothing around it: the pure rules, and a stand-in for the shell that starts and ends what they want.
import { DEFAULT_PROJECT, NO_RUNS } from '../../src/contract/proof.ts'
import { decide, newWork } from '../../src/team/work/rules/decide.ts'
import { emptyInbox } from '../../src/team/work/rules/inbox.ts'
import { wanted } from '../../src/team/work/rules/wanted.ts'

const MEMBERS = ['lead', 'dev', 'qa']
const FOLDER = '/project'

export const order = (key, terms = {}) => ({
  op: 'assign',
  key,
  id: key,
  terms: { ownerId: 'dev', requirements: `Do ${key}.`, ...terms },
  withShell: MEMBERS,
})
export const amend = (key, terms = {}) => ({ ...order(key), terms })

const trialOf = (passes) => ({ setup: null, checks: [{ command: 'npm test', exitCode: passes ? 0 : 1, output: '' }] })
export const proofOf = (result, knownTests, startCode = false) => ({
  ...NO_RUNS,
  result: trialOf(result),
  knownTests: trialOf(knownTests),
  startCode: trialOf(startCode),
})

export class WorkTable {
  effects = []
  messages = 0
  haveRun = new Set()

  /** The captain's first turn has placed `orders`, and has ended. */
  constructor(orders, { repository = null, ...settings } = {}) {
    this.work = newWork(emptyInbox(), {
      id: 'work',
      groupId: 'group',
      number: 1,
      after: null,
      predecessor: 'ready',
      goal: 'The goal.',
      missing: null,
      repository,
      active: [],
      settings: {
        project: DEFAULT_PROJECT,
        captainId: 'lead',
        available: MEMBERS,
        commandMode: true,
        planApproval: false,
        repeatsMax: 2,
        ...settings,
      },
    })
    this.work.inbox.captain = { is: 'called', messageId: null, free: false }
    this.send({ type: 'admitted' }).captain(orders)
  }

  /** As `key: state`. */
  get states() {
    return Object.fromEntries(this.work.assignments.map(({ key, state }) => [key, state]))
  }

  /** As `kind key`. */
  get wanted() {
    return wanted(this.work).map(nameOf)
  }

  get(key) {
    return this.work.assignments.find((assignment) => assignment.key === key)
  }

  send(event) {
    const { work, effects } = decide(this.work, event)
    this.work = work
    this.effects.push(...effects)
    return this
  }

  start(name) {
    const step = wanted(this.work).find((each) => nameOf(each) === name)
    if (!step) throw new Error(`"${name}" is not wanted. These are: ${this.wanted}.`)
    this.haveRun.add(step.assignmentId)
    this.send({ type: 'started', step })
    return step.kind === 'captain' ? this.send({ type: 'read' }) : this
  }

  end(name, ending = {}) {
    const step = this.work.active.find((each) => nameOf(each) === name)
    return this.send({ type: 'ended', step, ending: { ...this.goodEnding(step), ...ending } })
  }

  run(name, ending) {
    return this.start(name).end(name, ending)
  }

  /** Lets every step but the captain's go well. */
  runAll() {
    for (let name; (name = this.wanted.find((each) => each !== 'captain'));) this.run(name)
    return this
  }

  captain(orders, ending) {
    return this.start('captain').send({ type: 'commanded', orders }).end('captain', ending)
  }

  complete() {
    return this.captain([{ op: 'complete' }], { report: 'All done.', trees: { [FOLDER]: 'tree' } })
  }

  say(text = 'A message.', firstHand = true) {
    return this.send({ type: 'message', request: { messageId: ++this.messages, text, firstHand } })
  }

  move(key, move) {
    return this.send({ type: 'moved', assignmentId: key, move, hasRun: this.haveRun.has(key) })
  }

  set(key, terms) {
    return this.send({ type: 'terms-set', assignmentId: key, terms })
  }

  undo(key, runId = 'run') {
    const change = { folder: this.folderOf(key), paths: [`${key}.txt`] }
    const isRedo = this.get(key).undoneRuns.includes(runId)
    return this.send({ type: 'run-restored', assignmentId: key, runId, change, isRedo })
  }

  folderOf(key) {
    return this.work.repository ? `/worktrees/${key}` : FOLDER
  }

  goodEnding({ kind, agentId, assignmentId: key }) {
    const workspace = key && kind !== 'review' ? this.folderOf(key) : null
    const base = { state: 'completed', reason: null, who: `#${agentId}`, hasStarted: true, text: '', workspace }
    const handIn = {
      assignment: { result: { status: 'done', summary: 'Done.' }, paths: [`${key}.txt`] },
      review: { assessment: { verdict: 'approve', reasons: 'Right.' } },
      check: { checkRun: { command: this.get(key)?.check, exitCode: 0, output: '' }, trees: { [workspace]: 'tree' } },
      verify: { proof: proofOf(true, true) },
    }
    return { ...base, paths: null, unknownCalls: [], inspection: null, ...handIn[kind] }
  }
}

export function nameOf({ kind, assignmentId }) {
  return assignmentId === null ? kind : `${kind} ${assignmentId}`
}
