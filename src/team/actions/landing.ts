// What the human does with a work's changes: read them, comment on them, commit them or discard them.
import { invalid, refused } from '../../contract/errors.ts'
import type { JobKind } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { Look } from '../../contract/work.ts'
import { realFolder } from '../../paths/folders.ts'
import { listed } from '../../text/clip.ts'
import { cancelDispatches, untilEnded } from '../dispatch/cancel.ts'
import { requireNoWriter } from '../dispatch/writers.ts'
import { clearInterruption, openDispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Call, Handlers, Team } from '../dispatch/team.ts'
import { authorFor, postMessage } from '../groups/messages.ts'
import { activeGroup } from '../groups/store.ts'
import { changesOfWork, patchOfWork, textsOfFile } from '../work/changes.ts'
import { describeFailure, draftOf, gitChangesOf, previewCommit } from '../work/commit.ts'
import { describeForPullRequest } from '../work/description.ts'
import { folderOf } from '../work/files.ts'
import { lookAtEvidence } from '../work/look.ts'
import { toRemarks } from '../work/remarks.ts'
import { isClosed, type Remark } from '../work/rules/work.ts'
import { changeWork } from '../work/shell.ts'
import { readStandings } from '../work/standing.ts'
import { commitHolding, standingOf } from '../work/standings.ts'
import { openSteps, works } from '../work/store.ts'
import { toWorkSummaries } from '../work/view.ts'
import { continueWork, stopWork } from './work-controls.ts'

/** For this long, a list notices that a work's commit has been dropped. The work's own page always does. */
const COMMITS_WATCHED_MS = 7 * 86_400_000
const REVIEWS_LISTED = 200
const DISCARDED = say('The work was discarded before it was committed.', '事项在提交之前已被丢弃。')

export const landingHandlers = {
  'work.changes': ({ team }, { workId }) => changesOfWork(team, workId),
  'work.fileChange': ({ team }, wanted) => textsOfFile(team, wanted),
  'work.patch': async ({ team }, { workId }) => ({ base64: (await patchOfWork(team, workId)).toString('base64') }),
  'work.previewCommit': ({ team }, { workId }) => previewCommit(team, workId),
  'work.description': ({ team }, { workId }) => describeForPullRequest(team, works.get(team, workId)),
  async 'work.toReview'({ team }, { groupId = null }) {
    const rows = works.where(
      team,
      `status IN ('completed', 'stopped') AND NOT discarded AND groupId = coalesce(?, groupId)
       AND groupId IN (SELECT id FROM groups WHERE NOT archived)
       AND NOT EXISTS (SELECT 1 FROM standings WHERE standings.id = works.id AND standings.round = works.round
         AND heldBy IS NOT NULL AND works.touchedAt < ?)
       ORDER BY rowid DESC LIMIT ?`,
      groupId,
      team.clock.now() - COMMITS_WATCHED_MS,
      REVIEWS_LISTED,
    )
    await readStandings(team, rows)
    const ready = rows.filter((work) => standingOf(team, work).readyToReview)
    return { works: ready.flatMap((work) => toWorkSummaries(team, work.groupId, [work])) }
  },
  'work.apply': {
    async prepare({ team }, { workId, revision, message, branch = null, trustGitChanges }) {
      await settled(team, workId, 'revert')
      const look = works.get(team, workId).status === 'awaiting-acceptance' ? await lookAtEvidence(team, workId) : {}
      return () => {
        const work = works.get(team, workId)
        const changed = trustGitChanges ? '' : listed(gitChangesOf(team, work))
        if (changed) {
          throw refused(
            `The work changed ${changed}, which a commit would run with your rights. Look at that first, then confirm it (trustGitChanges).`,
            `此事项改动了 ${changed}，提交时它会以你的权限运行。请先查看，再确认（trustGitChanges）。`,
          )
        }
        if (work.status === 'awaiting-acceptance') acceptFirst(team, workId, revision, look)
        const [folder, isOneOfSeveral] = [
          folderOf(team, work),
          openDispatches(team, work.groupId).some(({ kind }) => kind === 'apply'),
        ]
        changeWork(team, workId, { type: 'apply-asked', order: { message: message ?? draftOf(work), branch } })
        if (folder !== null && !isOneOfSeveral) requireNoWriter(team, realFolder(folder))
        return jobFor(team, workId, 'apply')
      }
    },
    async finish(team, jobId) {
      const { workId, handIn, reason } = await untilEnded(team, jobId)
      const [work, committed] = [works.get(team, workId), handIn?.committed]
      if (committed && !('failure' in committed)) {
        await readStandings(team, [work])
        return { files: committed.files, commit: committed.commit ?? commitHolding(team, work) }
      }
      const { en, zh } = committed ? describeFailure(work, committed.failure) : (reason as Phrase)
      throw refused(en, zh)
    },
  },
  'work.requestChanges': {
    async prepare(call, { workId, text, comments }) {
      const { team } = call
      if (text === undefined && comments.length === 0)
        throw invalid('Give a text or a comment.', '请填写说明或至少一条评论。')
      const remarks = [
        ...(text ? [{ assignmentId: null, text }] : []),
        ...(await toRemarks(team, works.get(team, workId), comments)),
      ]
      return prepareSendBack(call, workId, remarks, 'if-committed')
    },
    finish: untilDone,
  },
  'work.reopen': { prepare: (call, { workId }) => prepareSendBack(call, workId, [], 'always'), finish: untilDone },
  'work.discard': {
    async prepare(call, { workId }) {
      const { team } = call
      await readStandings(team, [works.get(team, workId)])
      return () => {
        stopWork(call, workId)
        cancelDispatches(call, jobsOf(team, workId, 'apply'), DISCARDED, { quiet: true })
        changeWork(team, workId, { type: 'discard-asked', commit: commitHolding(team, works.get(team, workId)) })
        jobFor(team, workId, 'discard')
        return workId
      }
    },
    async finish(team, workId) {
      // Its job is queued only once all else of the work has ended.
      const scope = { groupId: works.get(team, workId).groupId, workId }
      for (let last: DispatchRow | undefined; !works.get(team, workId).discarded;) {
        const [next] = openSteps(team, scope)
        if (!next) return untilDone(team, last?.id ?? '')
        last = await untilEnded(team, next.id)
      }
    },
  },
} satisfies Partial<Handlers>

/** To commit a work is to accept it. */
function acceptFirst(team: Team, workId: string, revision: number | undefined, look: Look): void {
  changeWork(team, workId, { type: 'accepted', revision, at: team.clock.now(), look })
  if (isClosed(works.get(team, workId))) return
  throw refused(
    'Files have changed since the checks ran. Accept the work first, which runs them again.',
    '检查之后文件有改动。请先验收此事项，届时将重新运行检查。',
  )
}

async function prepareSendBack(
  { team, actor }: Call,
  workId: string,
  remarks: Remark[],
  moves: 'always' | 'if-committed',
): Promise<() => string> {
  await settled(team, workId, 'cleanup')
  await readStandings(team, [works.get(team, workId)])
  return () => {
    const work = works.get(team, workId)
    const { id: groupId } = activeGroup(team, work.groupId)
    if (work.startedAt === null)
      throw refused('The work has not started. Edit its goal instead.', '事项尚未开始，请直接编辑目标。')
    const text = remarks.map((remark) => remark.text).join('\n\n')
    if (text) postMessage(team, { groupId, workId, author: authorFor(actor), text, about: { kind: 'comments' } })
    const isCommitted = commitHolding(team, work) !== null
    const newBase = moves === 'always' || isCommitted ? { isCommitted, at: team.clock.now() } : null
    changeWork(team, workId, { type: 'changes-requested', remarks, newBase })
    continueWork(team, work, 'all')
    return jobFor(team, workId, 'rebase')
  }
}

function jobsOf(team: Team, workId: string, kind: JobKind): DispatchRow[] {
  return openSteps(team, { groupId: works.get(team, workId).groupId, workId }).filter((step) => step.kind === kind)
}

/** Empty if none was needed. Asking again is all that a finished work needs after a crash. */
function jobFor(team: Team, workId: string, kind: JobKind): string {
  const [job] = jobsOf(team, workId, kind)
  if (job && isClosed(works.get(team, workId))) clearInterruption(team, job.discussionId)
  return job?.id ?? ''
}

async function settled(team: Team, workId: string, kind: JobKind): Promise<void> {
  for (const { id } of jobsOf(team, workId, kind)) await team.runs.get(id)?.settled.promise
}

async function untilDone(team: Team, jobId: string): Promise<void> {
  const { reason = null } = jobId ? await untilEnded(team, jobId) : {}
  if (reason) throw refused(reason.en, reason.zh)
}
