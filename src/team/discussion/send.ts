import type { Agent } from '../../contract/agents.ts'
import { invalid } from '../../contract/errors.ts'
import type { StoredFile } from '../../contract/fields.ts'
import type { Author, Group } from '../../contract/groups.ts'
import { handleKey } from '../../contract/handles.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { asksInTurn } from '../../text/in-turn.ts'
import { findMentions } from '../../text/mentions.ts'
import { quoteOf } from '../../text/quote.ts'
import { preferencesOf } from '../base/preferences.ts'
import { enqueue, startDiscussion } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { requireUpload } from '../files/uploads.ts'
import { messages, postMessage, postNotice } from '../groups/messages.ts'
import { activeGroup, membersOf } from '../groups/store.ts'
import { putBeforeCaptain } from '../work/shell.ts'
import { works } from '../work/store.ts'

export interface Sent {
  messageId: number
  /** Null in command mode, and when nobody was dispatched. */
  discussionId: string | null
}

interface Extras {
  attachments?: StoredFile[]
  replyTo?: number
  workId?: string
  inTurn?: boolean
}

export function sendMessage(
  team: Team,
  groupId: string,
  author: Author,
  text: string,
  { attachments = [], replyTo, workId, inTurn }: Extras = {},
): Sent {
  const group = activeGroup(team, groupId)
  if (text.trim() === '' && attachments.length === 0) throw invalid('The message is empty.', '消息不能为空。')
  for (const file of attachments) requireUpload(team.config.dataRoot, file)
  const quoted = replyTo === undefined ? null : messages.get(team, replyTo)
  if (quoted && quoted.groupId !== groupId)
    throw invalid(`Message ${quoted.id} is in another group.`, `消息 ${quoted.id} 属于另一个群。`)
  if (workId !== undefined && works.get(team, workId).groupId !== groupId)
    throw invalid('That work is in another group.', '该事项属于另一个群。')
  const message = postMessage(team, {
    groupId,
    workId: workId ?? quoted?.workId ?? null,
    author,
    text,
    attachments,
    replyTo: quoted && quoteOf(quoted),
  })
  const messageId = message.id
  if (group.mode === 'command') {
    putBeforeCaptain(team, message)
    return { messageId, discussionId: null }
  }

  const { members, problems } = whoAnswers(team, group, text)
  for (const problem of problems) postNotice(team, groupId, problem)
  if (members.length === 0) return { messageId, discussionId: null }
  const ids = members.map(({ id }) => id)
  const isInTurn = ids.length > 1 && (inTurn ?? asksInTurn(text))
  const discussionId = startDiscussion(team, group, isInTurn ? ids : [])
  for (const agentId of isInTurn ? ids.slice(0, 1) : ids)
    enqueue(team, { groupId, agentId, discussionId, kind: 'message', sourceMessageId: messageId })
  return { messageId, discussionId }
}

/** The members that a message names, enabled or not, and whether it has any mention at all. */
export function namedMembers(
  team: Team,
  group: Group,
  text: string,
): { named: Agent[]; unknown: string[]; any: boolean } {
  const members = membersOf(team, group)
  const keys = [...members.map((member) => member.handle), 'all', 'human', preferencesOf(team).nickname].map(handleKey)
  const { known, unknown } = findMentions(text, keys)
  const named = known.includes('all')
    ? members.filter((member) => member.enabled)
    : known.flatMap((key) => members.filter((member) => handleKey(member.handle) === key))
  return { named, unknown, any: known.length + unknown.length > 0 }
}

/** Whom `#word` would name if names counted as handles do. Only for a hint. */
function memberCalled(members: Agent[], word: string): Agent | undefined {
  const names = members.map(({ name }) => handleKey(name))
  const [key] = findMentions(`#${word}`, names).known
  return members.find(({ name }) => handleKey(name) === key)
}

function whoAnswers(team: Team, group: Group, text: string): { members: Agent[]; problems: Phrase[] } {
  const { named, unknown, any } = namedMembers(team, group, text)
  const wanted = any ? named : membersOf(team, group).filter((member) => member.id === group.leadId)
  const problems = wanted
    .filter((member) => !member.enabled)
    .map(({ handle }) => say(`#${handle} is disabled, and was not dispatched.`, `#${handle} 已停用，未派发。`))
  const members = membersOf(team, group)
  const shown = unknown.slice(0, 10)
  const meant = new Set(shown.flatMap((word) => memberCalled(members, word) ?? []))
  for (const { name, handle } of meant)
    problems.push(say(`To name ${name}, write #${handle}.`, `要点名 ${name}，请写 #${handle}。`))
  const strangers = shown.filter((word) => !memberCalled(members, word))
  if (strangers.length > 0) {
    const list = strangers.map((word) => `#${word}`).join(' ')
    problems.push(say(`No member of this group is called ${list}.`, `此群中没有叫 ${list} 的成员。`))
    // Pasted text has such words, as in a YAML comment.
    if (wanted.length === 0)
      problems.push(
        say(
          'Nobody was asked. Name a member, and it gets this message too.',
          '没有派发给任何人。点名一位成员，它也会收到这条消息。',
        ),
      )
  }
  if (wanted.length === 0 && problems.length === 0) {
    problems.push(
      say(
        'This message names no enabled member, so nobody was dispatched.',
        '这条消息没有点名任何已启用的成员，因此未派发。',
      ),
    )
  }
  return { members: wanted.filter((member) => member.enabled), problems }
}
