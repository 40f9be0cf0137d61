import * as z from 'zod'
import type { Actor } from '../../contract/action.ts'
import { refused } from '../../contract/errors.ts'
import { filledText, id } from '../../contract/fields.ts'
import { mentionOf } from '../../team/agents/store.ts'
import { pageOfMessages } from '../../team/groups/messages.ts'
import { statusOf } from '../../team/groups/status.ts'
import { groupOf, groups, toGroup } from '../../team/groups/store.ts'
import { sessions } from '../../team/sessions/store.ts'
import type { Team } from '../../team/team.ts'
import { latestWork } from '../../team/work/store.ts'
import { isOpen } from '../../contract/groups.ts'
import { oneLine, quoteMessage } from '../prompts/quote.ts'
import { describeWork } from '../prompts/work.ts'
import { defineTool, required, statusReply } from './define.ts'

export const controlTool = defineTool({
  name: 'cohort_control',
  description:
    "Oversee the human's groups of agents. list: the groups. For one group (its id; implied in a control chat): status; submit {text}: relay a goal or an addition in the human's words, without waiting for the work; mode {mode}; pause; resume; stop.",
  input: z.object({
    op: z.enum(['list', 'status', 'submit', 'mode', 'pause', 'resume', 'stop']),
    group: id.optional(),
    text: filledText.optional(),
    mode: z.enum(['open', 'command']).optional(),
  }),
  async run(call, { op, group, text, mode }) {
    const { team, sessionId } = call
    const own = sessions.find(team, sessionId)?.groupId ?? undefined
    if (op === 'list') return listGroups(team)
    const groupId = own ?? required(group, 'group')
    if (group !== undefined && group !== groupId)
      throw refused('This control chat belongs to another group. Leave out "group".')
    if (!groups.find(team, groupId))
      throw refused(`There is no group "${groupId}". The groups are:\n${listGroups(team)}`)
    if (op === 'status') return statusReply(call, describeGroup(team, groupId))
    const actor: Actor = { kind: 'relay', via: own ? 'control-chat' : 'session', groupId: own }
    if (op === 'submit') await team.act(actor, 'group.send', { groupId, text: required(text, 'text') })
    else if (op === 'mode') await team.act(actor, 'group.setMode', { groupId, mode: required(mode, 'mode') })
    else await team.act(actor, `group.${op}`, { groupId })
    return op === 'submit' ? "Submitted. The group works on it by itself; don't poll." : 'Done.'
  },
})

function listGroups(team: Team): string {
  const all = groups.where(team, 'NOT archived ORDER BY updatedAt DESC').map((row) => toGroup(team, row))
  return (
    all.map((group) => `${group.id} (${group.mode} mode): ${oneLine(group.title)}`).join('\n') || 'There are no groups.'
  )
}

function describeGroup(team: Team, groupId: string): string {
  const { title, mode } = groupOf(team, groupId)
  const { paused, dispatches, needs, work } = statusOf(team, groupId)
  const open = dispatches
    .filter(({ state }) => isOpen(state))
    .map(({ agentId, state }) => `${mentionOf(team, agentId)} ${state}`)
  const row = latestWork(team, groupId)
  return [
    `${oneLine(title)}: ${mode} mode${paused ? ', paused' : ''}. Open runs: ${open.join(', ') || 'none'}.`,
    ...needs.map((need) => `Waits for the human: ${oneLine(need.text.en)}`),
    row && `The work is ${work?.state}.\n${describeWork(team, row, 6000)}`,
    ...pageOfMessages(team, groupId, { limit: 5 }).map((message) => quoteMessage(team, message, 600)),
  ]
    .filter(Boolean)
    .join('\n\n')
}
