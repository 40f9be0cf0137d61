// How what a run's model wrote reaches its group. Each answer is a message, and the narration before it one folded message.
import { PASS } from '../../contract/events.ts'
import { isDocument } from '../../contract/files.ts'
import type { About, Message } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { headline, listed } from '../../text/clip.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { agentOf } from '../agents/store.ts'
import { messages, postMessage, postNotice } from '../groups/messages.ts'
import { isAvailable } from '../groups/store.ts'
import type { Reply, TurnRecord } from './record.ts'
import type { Changes } from './snapshots.ts'
import type { DispatchRow } from './store.ts'
import type { Team } from './team.ts'

const PATHS_NAMED = 4

type Passage = Pick<Reply, 'text' | 'isAnswer'> & Partial<Pick<Message, 'unfinished' | 'about'>>

/** Posts what a run that goes on has written so far. Its latest reply has to be an answer. */
export function postSoFar(team: Team, dispatch: DispatchRow, record: TurnRecord): void {
  post(team, dispatch, record.replies)
}

/** Posts the rest, once the dispatch has ended. Gives the message with its last answer, if there is one. */
export function postAtEnd(
  team: Team,
  dispatch: DispatchRow,
  record?: TurnRecord,
  partialText = '',
  changes?: Changes,
): number | null {
  const unfinished = dispatch.state !== 'completed'
  const text = unfinished ? partialText || (record?.reply ?? '') : record?.reply || summaryOf(dispatch)
  const replies = record?.replies ?? []
  // Whoever passes leaves no narration either.
  const earlier = replies.filter((reply) => reply.text !== text && (text !== PASS || reply.isAnswer))
  return post(team, dispatch, [
    ...earlier,
    { text, isAnswer: true, unfinished, about: aboutEnd(team, dispatch, changes) },
  ])
}

/** A model may well say "done" after its edit failed, and its reply alone would be believed. */
export function postFailedEdits(team: Team, dispatch: DispatchRow, record?: TurnRecord, changes?: Changes): void {
  const unwritten = record?.unwritten ?? []
  if (dispatch.state !== 'completed' || unwritten.length === 0 || changes?.files.length) return
  const { name } = agentOf(team, dispatch.agentId)
  const files = listed(
    unwritten.map((path) => headline(path, 200)),
    PATHS_NAMED,
  )
  const notice = say(
    `${name}'s edit of ${files} failed, and Cohort saw no file change in this run.`,
    `${name} 对 ${files} 的修改没有成功，Cohort 在这次运行中没有看到任何文件改动。`,
  )
  postNotice(team, dispatch, notice, 'error')
}

/** The message in which a run has already said just this. */
export function findPosted(team: Team, dispatchId: string, text: string): Message | undefined {
  return messages
    .where(team, "dispatchId = ? AND author ->> 'kind' = 'agent'", dispatchId)
    .find((message) => message.text.trim() === text.trim())
}

/** Safe to do again, as after a crash: nothing is posted twice. */
function post(
  team: Team,
  { id: dispatchId, groupId, workId, agentId }: DispatchRow,
  passages: Passage[],
): number | null {
  if (!isAvailable(team, groupId, agentId)) return null
  const postOnce = (text: string, marks: Partial<Message>): Message | undefined =>
    text === '' || text === PASS
      ? undefined
      : (findPosted(team, dispatchId, text) ??
        postMessage(team, { groupId, workId, author: { kind: 'agent', agentId }, text, dispatchId, ...marks }))
  let narration: string[] = []
  let lastId: number | null = null
  for (const { text, isAnswer, unfinished = false, about = null } of passages) {
    if (isAnswer) {
      postOnce(paragraphs([...new Set(narration)]), { about: { kind: 'narration' } })
      narration = []
      lastId = postOnce(text, { unfinished, about })?.id ?? lastId
    } else narration.push(text)
  }
  return lastId
}

/** A member that handed in without a word is heard through what it handed in. */
function summaryOf({ handIn }: DispatchRow): string {
  return (handIn?.result?.summary ?? handIn?.assessment?.reasons ?? '').trim()
}

/** What was handed in counts only if the turn ended well. */
function aboutEnd(team: Team, { state, handIn, assignmentId }: DispatchRow, changes?: Changes): About | null {
  const { result, assessment } = (state === 'completed' && handIn) || {}
  const key = team.db.get<{ key: string }>('SELECT key FROM assignments WHERE id = ?', assignmentId)?.key
  if (key && assessment) return { kind: 'review', key, approved: assessment.verdict === 'approve' }
  const files = changes?.files ?? []
  const handedIn = key && result ? { key, status: result.status } : null
  if (!handedIn && files.length === 0) return null
  const paths = files
    .filter(({ change, ignored, tool }) => change !== 'deleted' && (tool !== null || !ignored))
    .map(({ path }) => path)
    .sort((one, other) => Number(isDocument(other)) - Number(isDocument(one)))
  return { kind: 'outcome', result: handedIn, paths: paths.slice(0, PATHS_NAMED), fileCount: files.length }
}
