import * as z from 'zod'
import { refused } from '../../contract/errors.ts'
import type { ToolReply } from '../../host/port.ts'
import { digestOf, earlierReceipt, receipts } from '../../store/receipts.ts'
import { groupOf, membersOf } from '../../team/groups/store.ts'
import { asMember } from '../../team/sessions/overrides.ts'
import { profileFor } from '../../team/sessions/profile.ts'
import type { Team } from '../../team/team.ts'
import { hasShell } from '../../team/work/jobs.ts'
import { applyOperations, CAPTAIN_OPS, endsTurn, operation, type Operation } from '../../team/work/operations.ts'
import { findKept } from '../../team/work/worktrees.ts'
import { describeKept, workStatus } from '../prompts/work.ts'
import { callingDispatch, defineTool, statusReply, type ToolCall } from './define.ts'

const input = z.object({ ops: z.array(operation).min(1).max(250), operationId: z.string().max(200).optional() })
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
  const { team } = call
  const withShell = await membersWithShell(team, callingDispatch(call).groupId, ops)
  const dispatch = callingDispatch(call)
  if (dispatch.handIn) throw refused('You have already handed in. Your turn is over.')
  const status = (): string => workStatus(team, callingDispatch(call), team.config.maxWorkContextChars / 2)
  if (ops.every(({ op }) => op === 'read')) return statusReply(call, status())

  const receipt = operationId === undefined ? null : { id: `${call.sessionId}:${operationId}`, digest: digestOf(ops) }
  team.db.transact(() => {
    if (receipt && earlierReceipt(team.db, receipt.id, receipt.digest)) return
    applyOperations(team, dispatch.id, ops, [...withShell])
    if (receipt) receipts.insert(team, { ...receipt, answer: { ok: true, value: null }, pending: false })
  })
  if (endsTurn(ops)) {
    const { kept = {} } = dispatch.kind === 'assignment' ? await findKept(team, dispatch) : {}
    return { text: `Recorded. ${describeKept(Object.values(kept).flat())}`.trim(), endsTurn: true }
  }
  return { text: ops.some(({ op }) => op === 'read') ? `Recorded.\n\n${status()}` : 'Recorded.' }
}

async function membersWithShell(team: Team, groupId: string, ops: Operation[]): Promise<Set<string>> {
  const able = new Set<string>()
  if (!ops.some(({ op }) => op === 'assign' || op === 'draft')) return able
  for (const member of membersOf(team, groupOf(team, groupId))) {
    // A member whose preset is gone fails in its own dispatch, with the reason.
    if (
      await hasShell(team, profileFor(team, asMember(team, groupId, member), 'worker', member.workspace)).catch(
        () => false,
      )
    )
      able.add(member.id)
  }
  return able
}
