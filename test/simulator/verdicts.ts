// What a verdict must rest on, by the checker's own account of the copies that were checked.
import { dispatches } from '../../src/team/dispatch/store.ts'
import { startKeyOf } from '../../src/team/work/files.ts'
import { judge } from '../../src/team/work/rules/verdict-words.ts'
import { works } from '../../src/team/work/store.ts'
import { branchOf } from '../../src/team/work/worktrees.ts'

export const TEST_FILE = 'test.txt'

export const lastJobOf = (team, workId) =>
  dispatches.first(team, "workId = ? AND kind = 'verify' ORDER BY rowid DESC", workId)

export class Verdicts {
  /** By path: the files of each fresh copy, and whether each command passed in it. */
  copies = new Map()
  /** By work: what its members last wrote to each file of a shared folder, since it was last committed. */
  written = new Map()
  /** By work and the human's last word to its group: the jobs that have checked it since. */
  jobs = new Map()
  reached = new Set()
  checker

  constructor(checker) {
    this.checker = checker
  }

  onCopy(path, own) {
    this.copies.set(path, { outcomes: new Map(), ...this.copies.get(path), ...own })
  }

  onCheckStart({ id, groupId }) {
    const { run, require, urges } = this.checker
    const key = `${id} ${urges.get(groupId)}`
    const jobs = this.jobs.get(key) ?? this.jobs.set(key, new Set()).get(key)
    jobs.add(lastJobOf(run.team, id).id)
    // One may have been under way when the human spoke.
    require(jobs.size <=
      run.config.maxWorkRecoveries + 2 + run.crashes, 'repeats', `${id} was checked ${jobs.size} times`)
  }

  onWrite(workId, folder, path, text) {
    if (!workId) return
    const key = startKeyOf(works.get(this.checker.run.team, workId))
    this.written.set(key, { ...this.written.get(key), [path]: { folder, text } })
  }

  onCompleted(workId) {
    const { run, require } = this.checker
    const work = works.get(run.team, workId)
    const { verdict } = judge(work)
    const { checks } = work.project
    this.reached.add(`work ${verdict}`)
    const last = lastJobOf(run.team, workId)
    require(verdict !== null && (checks.length > 0 || verdict === 'unverified'), 'verdict', `${workId} is ${verdict}`)
    require(checks.length === 0 || last !== undefined, 'verdict', `${workId} was never checked`)
    require(last?.state !== 'interrupted', 'nothing lost', `the checks of ${workId}`)
    if (verdict === 'failing' || verdict === 'tests-changed')
      require(work.acceptedAt !== null, 'doubt is for the human', `${workId} completed as ${verdict}`)
    const copies = [...this.copies.values()].filter(({ key }) => key === workId)
    const hasRunAll = ({ outcomes }) => checks.every((command) => outcomes.has(command))
    require(verdict === 'unverified' || copies.some(hasRunAll), 'verdict', `the checks of ${workId} never ran`)
    if (verdict !== 'verified') return

    const { [TEST_FILE]: test, ...code } = this.resultOf(work)
    const passing = copies.filter(
      ({ files, outcomes }) =>
        checks.every((command) => outcomes.get(command)) &&
        Object.entries(code).every(([path, text]) => files[path] === text),
    )
    const hasOwnTest = ({ files }) => files[TEST_FILE] === test
    require(passing.some((copy) => !test || hasOwnTest(copy)), 'verdict', `the result of ${workId} never passed`)
    require(passing.some((copy) => !test || !hasOwnTest(copy)), 'verdict', `${workId} passed only its own test`)
  }

  /** What the work made, and nobody has since undone or overwritten. */
  resultOf(work) {
    const { filesIn, merges } = this.checker.run.files
    if (work.repository) return { 'merged.txt': `${merges.get(branchOf(work))}` }
    const written = Object.entries(this.written.get(startKeyOf(work)) ?? {})
    return Object.fromEntries(
      written.flatMap(([path, { folder, text }]) => (filesIn(folder)[path] === text ? [[path, text]] : [])),
    )
  }
}
