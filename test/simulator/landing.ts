// The morning after: the human commits, sends back and discards finished works, and the faults come back meanwhile.
import { openDispatches } from '../../src/team/dispatch/store.ts'
import { works } from '../../src/team/work/store.ts'
import { branchOf } from '../../src/team/work/worktrees.ts'

const FINISHED = "status IN ('completed', 'stopped') AND startedAt IS NOT NULL"
const HUMAN = { kind: 'human' }

export class Landings {
  /** By work: the round in which git made a commit of it. */
  committed = new Map()
  discarded = new Set()
  run

  constructor(run) {
    this.run = run
  }

  /** False if there was nothing to review. */
  async review() {
    const { run } = this
    const { random } = run
    if (!works.first(run.team, FINISHED)) return false
    Object.assign(run, { healing: false, crashChance: random.pick([0, 0.03, 0.08]) })
    for (let steps = 14; steps > 0 && !run.violation; steps--)
      await run.step(run.pending.length > 0 && random.chance(0.7) ? run.proceed : () => void this.act())
    return true
  }

  async act() {
    const { run } = this
    const work = run.random.pick(works.where(run.team, FINISHED))
    if (!work) return
    const [action, input] = run.random.pick([
      ...Array(5).fill(['work.apply']),
      ['work.requestChanges', { text: `comment ${run.unique()}` }],
      ['work.reopen'],
      ['work.discard'],
    ])
    const answer = await run.act(work.groupId, action, { workId: work.id, ...input })
    if (answer !== undefined && action === 'work.discard') this.discarded.add(work.id)
  }

  onCommitMade({ folder, branch }, isRepeat) {
    const { team, checker } = this.run
    const jobs = openDispatches(team).filter(({ kind, state }) => kind === 'apply' && state === 'running')
    const work = works.get(team, jobs.find(({ workspace }) => workspace === folder).workId)
    checker.require(!isRepeat, 'committed once', work.id)
    checker.require(
      works.first(team, `id = ? AND ${FINISHED}`, work.id) && !this.discarded.has(work.id),
      'commit',
      work.id,
    )
    checker.require(branch === branchOf(work), 'commit', work.id)
    this.committed.set(work.id, work.round)
  }

  onDiscard(branch) {
    const { team, checker } = this.run
    const users = openDispatches(team).filter(({ workId }) => workId && branchOf(works.get(team, workId)) === branch)
    checker.require(
      users.every(({ kind, state }) => kind === 'discard' || state === 'queued'),
      'discard',
      branch,
    )
  }

  /** What git did is what the page says, whenever the process died. */
  async atRest() {
    const { team, checker } = this.run
    const shown = (workId) => team.act(HUMAN, 'work.get', { workId })
    for (const workId of this.discarded) checker.require((await shown(workId)).discarded, 'discard', workId)
    for (const [workId, round] of this.committed) {
      const { applied, discarded } = await shown(workId)
      checker.require(
        applied || discarded || works.get(team, workId).round > round,
        'nothing lost',
        `the commit of ${workId}`,
      )
    }
  }
}
