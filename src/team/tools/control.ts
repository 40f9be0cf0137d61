import * as z from 'zod'
import type { Actor } from '../../contract/action.ts'
import { refused } from '../../contract/errors.ts'
import { filledText, id } from '../../contract/fields.ts'
import { isOpen } from '../../contract/groups.ts'
import type { ActionName } from '../../contract/index.ts'
import { headline } from '../../text/clip.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { whyAsk } from '../actions/consent.ts'
import { statusOf } from '../actions/group-status.ts'
import { mentionOf } from '../agents/store.ts'
import type { Team } from '../dispatch/team.ts'
import { pageOfMessages } from '../groups/messages.ts'
import { groupOf, groups, toGroup } from '../groups/store.ts'
import { controlCard, isApproved, type Order } from '../prompts/consent.ts'
import { oneLine, quoteMessage } from '../prompts/quote.ts'
import { overridesOf } from '../sessions/overrides.ts'
import { sessions } from '../sessions/store.ts'
import { describeOtherWorks } from '../work/overview.ts'
import { describeWork } from '../work/prompts.ts'
import { loadWork, onlyOpenWork } from '../work/store.ts'
import { workState } from '../work/view.ts'
import { defineTool, required, statusReply, type ToolCall } from './define.ts'
import { describeRecord } from './record.ts'

export const controlTool = defineTool({
  name: 'cohort_control',
  description:
    "Oversee the human's groups of agents. list: the groups. For one group (its id; implied in a control chat): status, with the brief, tasks and conclusions; submit {text}: relay a goal or an addition in the human's words, without waiting for the work; mode {mode}; pause; resume; stop.",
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
    if (op === 'submit') await relay(call, groupId, 'group.send', { op, text: required(text, 'text') })
    else if (op === 'mode') await relay(call, groupId, 'group.setMode', { op, mode: required(mode, 'mode') })
    else if (op === 'resume') await relay(call, groupId, 'group.resume', { op })
    else await team.act(actorOf(call), `group.${op}`, { groupId })
    return op === 'submit' ? "Submitted. The group works on it by itself; don't poll." : 'Done.'
  },
})

/** A control chat is there to relay the human's orders, so only a restriction that the human put on it counts. */
function actorOf({ team, sessionId }: ToolCall): Actor & { kind: 'relay' } {
  const session = sessions.find(team, sessionId)
  if (session?.groupId)
    return {
      kind: 'relay',
      via: 'control-chat',
      groupId: session.groupId,
      permission: overridesOf(team, session).permission,
    }
  const permission = team.host.liveSession(sessionId)?.permission
  return { kind: 'relay', via: 'session', permission }
}

async function relay(call: ToolCall, groupId: string, action: ActionName, order: Order): Promise<void> {
  const { team, sessionId, signal } = call
  const actor = actorOf(call)
  const reason = whyAsk(team, actor, groupId, order)
  if (
    reason &&
    !isApproved(await team.host.ask(sessionId, controlCard(groupOf(team, groupId).title, order, reason), signal))
  )
    throw refused('The human declined this. Nothing was changed. Do not try another way.')
  const { op: _op, ...input } = order
  await team.act({ ...actor, consented: reason !== null }, action, { groupId, ...input })
}

function listGroups(team: Team): string {
  const all = groups.where(team, 'NOT archived ORDER BY updatedAt DESC').map((row) => toGroup(team, row))
  return (
    all.map((group) => `${group.id} (${group.mode} mode): ${headline(group.title, 200)}`).join('\n') ||
    'There are no groups.'
  )
}

function describeGroup(team: Team, groupId: string): string {
  const { title, mode } = groupOf(team, groupId)
  const { paused, dispatches, needs } = statusOf(team, groupId)
  const open = dispatches
    .filter(({ state }) => isOpen(state))
    .map(({ agentId, state }) => `${mentionOf(team, agentId)} ${state}`)
  const only = onlyOpenWork(team, groupId)
  return paragraphs([
    `${oneLine(title)}: ${mode} mode${paused ? ', paused' : ''}. Open runs: ${open.join(', ') || 'none'}.`,
    ...needs.map((need) => `Waits for the human: ${oneLine(need.text.en)}`),
    only && `The work is ${workState(team, only)}.\n${describeWork(team, loadWork(team, only.id), 6000)}`,
    describeOtherWorks(team, { groupId, workId: only?.id ?? null }, 8000),
    describeRecord(team, groupId),
    ...pageOfMessages(team, groupId, { limit: 5 }).map((message) => quoteMessage(team, message, 600)),
  ])
}
