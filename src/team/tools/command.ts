import * as z from 'zod'
import { operations, type Operation } from '../../contract/members.ts'
import type { ToolReply } from '../../host/port.ts'
import { clip } from '../../text/clip.ts'
import { upTo } from '../../text/fit.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { callingDispatch } from '../dispatch/caller.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { CAPTAIN_OPS, endsTurn } from '../work/operations.ts'
import { ordersInFull } from '../work/orders.ts'
import { describeInFull, describeOtherWorks, searchWorks } from '../work/overview.ts'
import { readOn, workStatus } from '../work/prompts.ts'
import { inState } from '../work/rules/inbox.ts'
import { loadInbox, workByNumber } from '../work/store.ts'
import { defineTool, statusReply, type ToolCall } from './define.ts'

const input = z.object({ ops: operations, operationId: z.string().max(200).optional() })
const words = z.string().optional()
const list = z.array(z.string()).optional()

export const captainTool = defineTool({
  name: 'cohort_command',
  description: `Run the work. The ops of one call are stored together or not at all. assign, answer, place, ask and complete end your turn.
open {goal, missing?, later?, follows?, message?}: start a work; with later, add it to the queue, with a goal that says all its own captain must know. follows is the number of a work whose result it builds on.
assign {key, owner, requirements, after?, reviewer?, check?}: run an assignment. key is your short name for it; after lists keys that must first be done, checked and reviewed; owner and reviewer are handles; check is a shell command that must exit 0. The owner sees only the goal, the human's message, its requirements and its predecessors' results. Assign a key again to change it (omitted fields stay) or have what is left done.
draft: as assign, but only recorded.
drop {key}: skip an assignment.
answer {text, message?}: reply to the human; alone, it handles the message as a question.
classify {as, message?}: what the human's new message is.
place {work, message?}: hand the message to the work with that number.
acknowledge {key?}: your plan covers the human's change; with key, that partial result is enough.
brief {progress, next?, obstacles?}: update the human's overview.
report {report, sources?}: a stage report; sources are keys.
ask {question}: ask the human.
complete {report, commit?}: finish, with the final report.
read {work?, search?}: states and tool records of runs; or another work, by number or by words.`,
  input,
  shown: z.object({
    ops: z.array(
      z.object({
        op: z.enum(CAPTAIN_OPS),
        goal: words,
        missing: words,
        later: z.boolean().optional(),
        follows: z.int().optional(),
        text: words,
        work: z.int().optional(),
        search: words,
        key: words,
        owner: words,
        requirements: words,
        after: list,
        reviewer: words,
        check: words,
        as: z.enum(['question', 'change']).optional(),
        message: z.int().optional(),
        progress: words,
        next: words,
        obstacles: words,
        report: words,
        sources: list,
        question: words,
        commit: words,
        from: z.number().optional(),
      }),
    ),
    operationId: words,
  }),
  run,
})

export const workerTool = defineTool({
  name: 'cohort_command',
  description: `Hand in; result and assess end your turn.
result {status, summary}: your assignment's outcome, with what the next member needs to know.
assess {verdict, reasons}: your review.
read: the state of the work.`,
  input,
  shown: z.object({
    ops: z.array(
      z.object({
        op: z.enum(['result', 'assess', 'read']),
        status: z.enum(['done', 'partial', 'blocked']).optional(),
        summary: words,
        verdict: z.enum(['approve', 'reject']).optional(),
        reasons: words,
        from: z.number().optional(),
      }),
    ),
  }),
  run,
})

async function run(call: ToolCall, { ops, operationId }: z.output<typeof input>): Promise<ToolReply> {
  const { team, sessionId } = call
  const status = (): Promise<string> => answerReads(team, callingDispatch(call), ops)
  if (ops.every(({ op }) => op === 'read')) return statusReply(call, await status())

  await call.act('member.command', { ops }, operationId && `${sessionId}:${operationId}`)
  if (!endsTurn(ops)) {
    const left = inState(loadInbox(team, callingDispatch(call)), 'unclassified').map(({ messageId }) => messageId)
    return {
      text: paragraphs([
        'Recorded.',
        left.length > 0 && `Still to handle: message ${left.join(', ')}.`,
        await status(),
      ]),
    }
  }
  return { text: 'Recorded.', endsTurn: true }
}

/** Only a captain looks beyond its own work. */
async function answerReads(team: Team, dispatch: DispatchRow, ops: Operation[]): Promise<string> {
  const reads = ops.filter((each) => each.op === 'read')
  const room = Math.floor(team.config.maxWorkContextChars / 2 / reads.length)
  const { kind, groupId, workId } = dispatch
  const answers = reads.map(async ({ work, search, from }) => {
    if (from) return pageOf(await ordersInFull(team, dispatch), from, room)
    if (kind !== 'captain') return workStatus(team, dispatch, room)
    if (search !== undefined && !work) return clip(searchWorks(team, groupId, search), room)
    const named = work ? workByNumber(team, groupId, work) : undefined
    if (named && named.id !== workId) return describeInFull(team, named, room)
    return (workId === null && describeOtherWorks(team, dispatch, room)) || workStatus(team, dispatch, room)
  })
  return paragraphs(await Promise.all(answers))
}

function pageOf(text: string, from: number, room: number): string {
  const page = upTo(text.slice(from), room)
  return from + page.length < text.length ? `${page}\n${readOn(from + page.length)}` : page || 'There is no more.'
}
