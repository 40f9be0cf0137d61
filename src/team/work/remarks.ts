// The human's comments on a work's diff, worded for those who have to act on them.
import type { Comment } from '../../contract/changes.ts'
import { clip } from '../../text/clip.ts'
import { artifacts, previews } from '../dispatch/artifacts.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { changedFiles } from './files.ts'
import { ownerOf } from './rules/landing.ts'
import type { Remark } from './rules/work.ts'
import { assignmentsOf, type WorkRow } from './store.ts'

const LINE_CHARACTERS_MAX = 200

/** Each quotes its line, whose number may have changed by the time that its owner looks. */
export async function toRemarks(team: Team, work: WorkRow, comments: Comment[]): Promise<Remark[]> {
  const sides = comments.length > 0 ? await changedFiles(team, work, 'live') : null
  const assignments = assignmentsOf(team, work.id)
  const remarks: Remark[] = []
  for (const [path, onFile] of Map.groupBy(comments, (comment) => comment.path)) {
    const lines = (sides && (await team.fileSets.read(sides.result, path)))?.toString().split('\n') ?? []
    const changes = changesTo(team, work, path)
    for (const { line, text } of onFile) {
      const content = (line && lines[line - 1]?.trim()) || ''
      const writer = changes.find(
        ({ before, after }) => content && after.includes(content) && !before.includes(content),
      )
      const quoted = content && ` \`${clip(content, LINE_CHARACTERS_MAX)}\``
      remarks.push({
        assignmentId: writer?.assignmentId ?? ownerOf({ assignments }, path)?.id ?? null,
        text: `${path}${line ? `:${line}` : ''}${quoted}\n${text}`,
      })
    }
  }
  return remarks
}

/** What each run of the work did to a file, newest first. */
function changesTo(
  team: Team,
  { id, groupId }: WorkRow,
  path: string,
): { assignmentId: string | null; before: string; after: string }[] {
  const clause = `groupId = ? AND path = ? AND dispatchId IN (SELECT id FROM dispatches WHERE workId = ?) ORDER BY id DESC`
  return artifacts.where(team, clause, groupId, path, id).map((artifact) => ({
    assignmentId: dispatches.get(team, artifact.dispatchId).assignmentId,
    ...previews.get(team, artifact.id).preview,
  }))
}
