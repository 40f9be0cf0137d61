import * as z from 'zod'
import { operations } from '../../contract/members.ts'
import type { ToolReply } from '../../host/port.ts'
import { callingDispatch } from '../dispatch/caller.ts'
import { CAPTAIN_OPS, endsTurn } from '../work/operations.ts'
import { describeKept, workStatus } from '../work/prompts.ts'
import { findKept } from '../work/worktrees.ts'
import { defineTool, statusReply, type ToolCall } from './define.ts'

const input = z.object({ ops: operations, operationId: z.string().max(200).optional() })
const words = z.string().optional()
const list = z.array(z.string()).optional()

export const captainTool = defineTool({
  name: 'cohort_command',
  description: `Run the work. The ops of one call are stored together or not at all. assign, ask and complete end your turn.
open {goal, missing?, later?, message?}: start a work; later saves a second goal as a task.
assign {key, owner, requirements, after?, reviewer?, check?}: run an assignment. key is your short name for it; after lists keys that must first be done, checked and reviewed; owner and reviewer are handles; check is a shell command that must exit 0. The owner sees only the goal, its requirements and its predecessors' results. Assign a key again to change it (omitted fields stay) or have what is left done.
draft: as assign, but only recorded.
drop {key}: skip an assignment.
classify {as, message?}: what the human's new message is.
acknowledge {key?}: your plan covers the human's change; with key, that partial result is enough.
brief {progress, next?, obstacles?}: update the human's overview.
report {report, sources?}: a stage report; sources are keys.
ask {question}: ask the human.
complete {report}: finish, with the final report.
read: states and tool records of runs.`,
  input,
  shown: z.object({
    ops: z.array(
      z.object({
        op: z.enum(CAPTAIN_OPS),
        goal: words,
        missing: words,
        later: z.boolean().optional(),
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
      }),
    ),
  }),
  run,
})

async function run(call: ToolCall, { ops, operationId }: z.output<typeof input>): Promise<ToolReply> {
  const { team, sessionId } = call
  const dispatch = callingDispatch(call)
  const status = (): string => workStatus(team, callingDispatch(call), team.config.maxWorkContextChars / 2)
  if (ops.every(({ op }) => op === 'read')) return statusReply(call, status())

  await call.act('member.command', { ops }, operationId && `${sessionId}:${operationId}`)
  if (!endsTurn(ops)) return { text: ops.some(({ op }) => op === 'read') ? `Recorded.\n\n${status()}` : 'Recorded.' }
  const { kept = {} } = dispatch.kind === 'assignment' ? await findKept(team, dispatch) : {}
  return { text: `Recorded. ${describeKept(Object.values(kept).flat())}`.trim(), endsTurn: true }
}
