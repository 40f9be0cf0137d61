import { CohortError } from '../../contract/errors.ts'
import { excerpt } from '../../text/full-text.ts'
import { plainText } from '../../text/markdown.ts'
import { withTitles } from '../../text/references.ts'
import { alone } from '../base/alone.ts'
import { keepingInChat } from '../discussion/questions.ts'
import { sendMessage } from '../discussion/send.ts'
import { openDispatches } from '../dispatch/store.ts'
import type { Handlers } from '../dispatch/team.ts'
import { authorFor, pageOfMessages, searchMessages } from '../groups/messages.ts'
import { groups, toGroup } from '../groups/store.ts'
import { chats } from '../sessions/chats.ts'
import { sessions } from '../sessions/store.ts'
import { liveWorks, works } from '../work/store.ts'
import { requireConsent } from './consent.ts'
import { continueGroup, pauseGroup, resumeGroup, stopGroup, stopUnsaved } from './group-controls.ts'
import { archiveGroup, createGroup, updateGroup } from './group-settings.ts'
import { statusOf } from './group-status.ts'
import { runMemberCommand } from './member-commands.ts'
import { findReferences } from './member-session.ts'
import { requireFitForWorktrees } from './project.ts'
import { needsOf } from './needs.ts'
import { continueWork } from './work-controls.ts'

/** The excerpt of a longer reply keeps its marks, so that fifty hits don't hold up the host. */
const UNMARKED_CHARACTERS_MAX = 20_000

export const groupHandlers = {
  'group.list': ({ team }) => ({
    groups: groups.where(team, 'true ORDER BY position').map((row) => ({
      ...toGroup(team, row),
      activity:
        alone(team, () => needsOf(team, row.id).length) !== 0
          ? 'waiting'
          : openDispatches(team, row.id).length > 0
            ? 'running'
            : 'idle',
      controlSessionId:
        chats.first(team, 'groupId = ? AND agentId = ?', row.id, row.settings.leadId)?.sessionId ?? null,
    })),
  }),
  'group.create': {
    async prepare({ team }, input) {
      await requireFitForWorktrees(team, input)
      return () => createGroup(team, input)
    },
  },
  'group.update': {
    async prepare(call, { groupId, ...patch }) {
      if (patch.worktrees || patch.workspace !== undefined)
        await requireFitForWorktrees(call.team, { ...groups.get(call.team, groupId).settings, ...patch })
      return () => updateGroup(call, groupId, patch)
    },
  },
  'group.setMode'(call, { groupId, mode }) {
    requireConsent(call, groupId, { op: 'mode', mode })
    return updateGroup(call, groupId, { mode })
  },
  'group.archive'(call, { groupId, archived }) {
    if (archived) archiveGroup(call, groupId)
    else groups.update(call.team, groupId, { archived })
  },
  'group.markRead': ({ team }, { groupId }) => void groups.update(team, groupId, { unread: false }),
  'group.send'(call, { groupId, text, ...more }) {
    requireConsent(call, groupId, { op: 'submit', text })
    return { messageId: sendMessage(call.team, groupId, authorFor(call.actor), text, more).messageId }
  },
  'group.messages': ({ team }, { groupId, ...page }) => ({
    messages: pageOfMessages(team, groups.get(team, groupId).id, page),
  }),
  'group.status': ({ team }, { groupId }) => statusOf(team, groupId),
  'group.feed': ({ team }, { groupId, workId, after }) => ({
    status: statusOf(team, groupId),
    messages: pageOfMessages(team, groupId, { workId, after, limit: after === undefined ? 50 : 500 }),
    live: team.live.runsOf(groupId),
  }),
  'group.pause': (call, { groupId }) => pauseGroup(call, groupId),
  'group.resume'(call, { groupId }) {
    requireConsent(call, groupId, { op: 'resume' })
    resumeGroup(call.team, groupId)
  },
  'group.continue'({ team }, { groupId, needId }) {
    // A second click on the same card finds its need gone.
    const need = needsOf(team, groupId).find(({ id }) => id === needId)
    if (need?.workId) continueWork(team, works.get(team, need.workId), 'spent')
    else if (needId === undefined || need) continueGroup(team, groupId)
    if (needId === undefined) for (const work of liveWorks(team, groupId)) continueWork(team, work, 'spent')
  },
  'group.stop': {
    commit(call, { groupId }) {
      stopGroup(call, groupId)
      return { saved: true }
    },
    onFullDisk: (call, { groupId }) => stopUnsaved(call, groupId).then(() => ({ saved: false })),
  },
  'group.memberSession': ({ team }, { groupId, agentId }) => ({
    sessionId:
      sessions.first(
        team,
        'groupId = ? AND agentId = ? AND EXISTS (SELECT 1 FROM dispatches WHERE sessionId = sessions.id) ORDER BY rowid DESC',
        groupId,
        agentId,
      )?.id ?? null,
  }),
  'group.references': {
    async prepare({ team }, { groupId, agentId, trigger, query }) {
      const references = await findReferences(team, groupId, agentId, trigger, query)
      return () => ({ references })
    },
  },
  'group.command': { prepare: (call, { groupId, text }) => runMemberCommand(call, groupId, text) },
  'message.search': ({ team }, { query }) => ({
    hits: searchMessages(team, query, null, 50).map(({ groupId, id, author, text, textZh, createdAt }) => {
      // The chat shows the human's words as typed, and a member's as Markdown.
      const shown = (words: string): string =>
        excerpt(
          author.kind === 'human' || words.length > UNMARKED_CHARACTERS_MAX
            ? withTitles(words)
            : plainText(withTitles(words)),
          query,
        )
      return { groupId, messageId: id, excerpt: shown(text), excerptZh: textZh && shown(textZh), createdAt }
    }),
  }),
  'prompt.answer': {
    async prepare({ team, actor }, { promptId, answer }) {
      const prompt = team.prompts.get(promptId)
      if (!prompt) throw new CohortError('stale', 'That request is no longer waiting.', '该请求已不再等待回复。')
      if ('allow' in answer !== (prompt.kind === 'approval')) {
        throw new CohortError('invalid-input', 'Answer an approval with "allow", and a question with "answers".')
      }
      const keep = keepingInChat(team, prompt, answer, authorFor(actor))
      await team.host.answer(promptId, answer)
      return keep
    },
  },
} satisfies Partial<Handlers>
