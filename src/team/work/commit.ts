// Commit: what it would do, and the jobs that commit a finished work, move it onto a new base, or discard it.
import type { CommitFailure, CommitPreview } from '../../contract/changes.ts'
import type { NamedRun } from '../../contract/checks.ts'
import { refused } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { failuresOf } from '../../contract/proof.ts'
import type { HandIn } from '../../contract/work.ts'
import { headline, listed } from '../../text/clip.ts'
import { clipOutput } from '../../text/command-output.ts'
import type { Changeset } from '../../workspace/commits/port.ts'
import type { FileSet, Sides } from '../../workspace/file-sets/port.ts'
import { artifacts } from '../dispatch/artifacts.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { checkFreshCopy } from './copies.ts'
import { changedFiles, changesetOf } from './files.ts'
import { commitFirst, uncommittedPredecessor } from './hindrance.ts'
import { commitObstacle } from './rules/landing.ts'
import { checksOf, findingOf } from './rules/verdict.ts'
import { readStandings } from './standing.ts'
import { commitHolding, standingOf, standings } from './standings.ts'
import { assignmentsOf, loadWork, works, type WorkRow } from './store.ts'
import { branchOf, worktreeOf } from './worktrees.ts'

const OUTPUT_CHARACTERS_MAX = 8000
const SUBJECT_LENGTH = 72
const NO_REPOSITORY = say("The work's files are not in one git repository.", '此事项的文件不在同一个 git 仓库中。')
const NO_CHANGES = say('The work has changed nothing that could be committed.', '此事项没有可提交的改动。')
const MEND_THE_BRANCH = say(
  'Your branch fails it without this work too. Mend that and commit again, or reopen the work to have the team do it.',
  '即使没有此事项，你的分支也通不过这项检查。请先修复再提交，或重新打开事项交给团队处理。',
)
const REOPEN_TO_MEND = say('Reopen the work on the new base to have it mended.', '可在新基础上重新打开事项来修复。')

export function draftOf({ landing, goal }: WorkRow): string {
  return landing.draft ?? headline(goal, SUBJECT_LENGTH)
}

export async function previewCommit(team: Team, workId: string): Promise<CommitPreview> {
  const work = works.get(team, workId)
  const found = await whatToCommit(team, work)
  const prospect = 'folder' in found ? await team.commits.preview(found) : null
  const { repository = null, branch = null, files = [], tree = null, conflicts = [] } = prospect ?? {}
  const conflict = conflicts.length > 0 ? ({ kind: 'conflict', files: conflicts } as const) : null
  const commit = commitHolding(team, work)?.slice(0, 10)
  const obstacles = [
    commitObstacle(loadWork(team, workId)),
    commit ? say(`It is committed already, in ${commit}.`, `它已提交，位于 ${commit}。`) : null,
    'folder' in found ? (prospect ? prospect.obstacle : NO_REPOSITORY) : found,
    conflict && describeFailure(work, conflict),
  ]
  const { failure } = work.landing
  return {
    repository,
    branch,
    message: draftOf(work),
    files,
    checks: tree === null ? [] : checksBefore(work, tree),
    gitChanges: gitChangesOf(team, work),
    obstacle: obstacles.find(Boolean) ?? null,
    // In a shared folder a conflict is with the human's own changes, which the team can't resolve.
    failure: (work.repository !== null && conflict) || (failure?.kind === 'conflict' ? null : failure),
  }
}

export async function commitWork(team: Team, { workId }: DispatchRow, signal: AbortSignal): Promise<HandIn> {
  const work = works.get(team, workId)
  const found = await whatToCommit(team, work)
  const commit = commitHolding(team, work)
  if (commit !== null || found === NO_CHANGES) return { committed: { commit, files: [] } }
  if (!('folder' in found)) throw refused(found.en, found.zh)
  const { message, branch } = work.landing.order ?? { message: draftOf(work), branch: null }
  const check = (sides: Sides): Promise<CommitFailure | null> => findFailure(team, work, sides, signal)
  const order = { message, branch, timeoutMs: team.config.checkTimeoutMs, check }
  const head = standings.find(team, work.id)?.changed?.head ?? null
  const committed = await team.commits.commit(found, order, signal)
  if (!('failure' in committed)) return { committed }
  const failure = { ...committed.failure, head }
  if (failure.kind === 'hook') failure.output = clipOutput(failure.output, OUTPUT_CHARACTERS_MAX)
  return { committed: { failure } }
}

export async function moveWork(team: Team, { workId }: DispatchRow): Promise<HandIn> {
  const work = works.get(team, workId)
  const waiting = await predecessorObstacle(team, work)
  if (waiting) throw refused(waiting.en, waiting.zh)
  const isCommitted = commitHolding(team, work) !== null
  return { conflicts: await team.commits.moveOntoHead(work.repository ?? '', branchOf(work) ?? '', isCommitted) }
}

export async function discardWork(team: Team, { workId }: DispatchRow): Promise<HandIn> {
  const work = works.get(team, workId)
  const ids = assignmentsOf(team, work.id).map(({ id }) => id)
  const worktrees = ids.flatMap((id) => worktreeOf(team, work, id) ?? [])
  await team.commits.discard(work.repository ?? '', branchOf(work) ?? '', worktrees)
  return { kept: Object.fromEntries(ids.map((id) => [id, []])) }
}

export function describeFailure({ repository }: WorkRow, failure: CommitFailure): Phrase {
  switch (failure.kind) {
    case 'conflict': {
      const files = listed(failure.files)
      return repository === null
        ? say(
            `The work can't be told apart from your own changes in: ${files}. Commit yours first, or both by hand.`,
            `这些文件中，事项的改动无法与你自己的改动分开：${files}。请先提交你的改动，或手动一并提交。`,
          )
        : say(
            `Your branch conflicts with the work in: ${files}. Reopen it on the new base, and the team resolves that.`,
            `你的分支与此事项冲突：${files}。可在新基础上重新打开它，由团队解决。`,
          )
    }
    case 'checks': {
      const { command, output, failsWithoutWork } = failure
      const { en, zh } = failsWithoutWork ? MEND_THE_BRANCH : REOPEN_TO_MEND
      return say(
        `Nothing was committed: on top of your branch, \`${command}\` fails. ${en}\n${output}`,
        `没有提交：在你的分支之上，\`${command}\` 未通过。${zh}\n${output}`,
      )
    }
    case 'hook':
      return say(
        `Your git hook refused the commit. Reopen the work to send that to the team.\n${failure.output}`,
        `你的 git 钩子拒绝了这次提交。可重新打开事项，交给团队处理。\n${failure.output}`,
      )
  }
}

/** No diff shows these, and a commit would run what they name with the human's rights. */
export function gitChangesOf(team: Team, { id, groupId }: WorkRow): string[] {
  const clause = `groupId = ? AND dispatchId IN (SELECT id FROM dispatches WHERE workId = ?)
    AND (path GLOB '.git/hooks/*' OR path GLOB '.git/config*' OR path = '.git') AND path NOT GLOB '*.sample'`
  return [...new Set(artifacts.where(team, clause, groupId, id).map(({ path }) => path))].toSorted()
}

/** Or why there is nothing to commit yet. */
async function whatToCommit(team: Team, work: WorkRow): Promise<Changeset | Phrase> {
  const waiting = await predecessorObstacle(team, work)
  await readStandings(team, [work])
  const sides = await changedFiles(team, work)
  if (!sides || sides.start.tree === sides.result.tree) return NO_CHANGES
  return waiting ?? changesetOf(team, work, sides) ?? NO_REPOSITORY
}

async function predecessorObstacle(team: Team, work: WorkRow): Promise<Phrase | null> {
  for (let row = works.find(team, work.after); row; row = works.find(team, row.after)) {
    await readStandings(team, [row])
    if (standingOf(team, row).changed) break
  }
  const first = uncommittedPredecessor(team, work)
  return first && commitFirst(first)
}

/** None where these very files were checked, or no copy can be made. A failure that the human has accepted stays accepted. */
function checksBefore(work: WorkRow, tree: string): string[] {
  const proof = findingOf(work) === 'outdated' ? null : work.proof
  if (proof?.tree === tree || proof?.obstacle?.kind === 'no-copy') return []
  const accepted = proof?.result ? failuresOf(proof.result).map(({ command }) => command) : []
  return checksOf(work).filter((command) => !accepted.includes(command))
}

async function findFailure(
  team: Team,
  work: WorkRow,
  { start, result }: Sides,
  signal: AbortSignal,
): Promise<CommitFailure | null> {
  const firstFailure = async (files: FileSet, checks: string[]): Promise<NamedRun | undefined> =>
    checks.length === 0 ? undefined : failuresOf(await checkFreshCopy(team, work, { files, checks }, signal))[0]
  const failed = await firstFailure(result, checksBefore(work, result.tree))
  if (!failed) return null
  const { command, output } = failed
  // A work's own check is meant to fail without it.
  const ofProject = work.project.checks.filter((check) => check === command)
  const failsWithoutWork = (await firstFailure(start, ofProject))?.command === command
  return { kind: 'checks', command, output, failsWithoutWork }
}
