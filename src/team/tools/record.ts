// A group's brief, tasks, conclusions and artifacts, as models read them.
import * as z from 'zod'
import type { Task } from '../../contract/progress.ts'
import type { ToolReply } from '../../host/port.ts'
import { clip } from '../../text/clip.ts'
import { listTasks } from '../actions/tasks.ts'
import { mentionOf } from '../agents/store.ts'
import { pageOfArtifacts } from '../dispatch/artifacts.ts'
import { callingAgent } from '../dispatch/caller.ts'
import type { Team } from '../dispatch/team.ts'
import { listConclusions } from '../progress/conclusions.ts'
import { quoteConclusion } from '../prompts/conclusions.ts'
import { oneLine, quote } from '../prompts/quote.ts'
import { describeBrief } from '../work/prompts.ts'
import { closedWorks, openWorks } from '../work/store.ts'
import { defineTool, statusReply, type ToolCall } from './define.ts'

const TASKS_SHOWN = 20
const CONCLUSIONS_SHOWN = 3
const ARTIFACTS_PER_PAGE = 32

/** For the roles in a work, who read the record and don't write it. */
export const recordTool = defineTool({
  name: 'cohort_progress',
  description: "Read the group's brief, tasks, conclusions and artifacts.",
  input: z.object({ before: z.int().optional() }),
  run: (call, { before }) => readRecord(call, before),
})

export function readRecord(call: ToolCall, before: number | undefined): ToolReply {
  const { team } = call
  const groupId = callingAgent(call).session.groupId ?? ''
  const page = pageOfArtifacts(team, groupId, ARTIFACTS_PER_PAGE + 1, before)
  const artifacts = section(
    'Artifacts',
    page.map(({ id, change, path }) => `- ${id} ${change}: ${oneLine(path)}`),
    ARTIFACTS_PER_PAGE,
    `There are older artifacts: read with before=${page[ARTIFACTS_PER_PAGE - 1]?.id}.`,
  )
  return statusReply(call, before ? artifacts : `${describeRecord(team, groupId)}\n\n${artifacts}`)
}

export function describeRecord(team: Team, groupId: string): string {
  const tasks = listTasks(team, groupId, TASKS_SHOWN + 1).map((task) => describeTask(team, task))
  const conclusions = listConclusions(team, groupId, CONCLUSIONS_SHOWN + 1).map((conclusion, index) =>
    quoteConclusion(team, conclusion, index === 0 ? 6000 : 2000),
  )
  const open = openWorks(team, groupId)
  const briefs = (open.length > 0 ? open : closedWorks(team, groupId, 1)).flatMap(({ number, brief }) =>
    brief ? `Work ${number}. ${describeBrief(brief)}` : [],
  )
  return [
    ...(briefs.length > 0 ? briefs : ['Brief: none']),
    section('Tasks', tasks, TASKS_SHOWN),
    section('Conclusions, newest first', conclusions, CONCLUSIONS_SHOWN),
  ].join('\n\n')
}

function describeTask(team: Team, { id, state, ownerId, title, description }: Task): string {
  const line = `- ${id} ${state} ${mentionOf(team, ownerId)}: ${oneLine(title)}`
  const addsNothing = ['', title].includes(description.trim()) || state === 'accepted' || state === 'shelved'
  return addsNothing ? line : `${line}\n${quote(clip(description, 400))}`
}

function section(heading: string, entries: string[], limit: number, more = 'Older ones are left out.'): string {
  if (entries.length === 0) return `${heading}: none`
  return [`${heading}:`, ...entries.slice(0, limit), ...(entries.length > limit ? [more] : [])].join('\n')
}
