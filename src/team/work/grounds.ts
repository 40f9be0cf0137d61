// Why an assignment waits for the human's decision, and which decisions would change something.
import type { Need } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import type { Move } from '../../contract/work.ts'
import { agentOf } from '../agents/store.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { awaitsCheck } from './rules/attempts.ts'
import type { Assignment } from './rules/work.ts'

type Cause = Pick<Need, 'text' | 'grounds'>

export function explainDecision(team: Team, assignment: Assignment): Cause & { moves: Move[] } {
  const { id, workId, key, state, escalation, result } = assignment
  if (state === 'undone') {
    const text = say(
      `You undid "${key}". Send it back, or accept it as it is.`,
      `你撤销了“${key}”。请将其退回，或按现状验收。`,
    )
    return { text, moves: ['send-back', 'accept'] }
  }
  const ofAssignment = 'workId = ? AND assignmentId = ?'
  const last = dispatches.first(team, `${ofAssignment} AND startedAt IS NOT NULL ORDER BY +rowid DESC`, workId, id)
  // What can't be merged would only come back, and until the human has confirmed, an owner may only look.
  const canAccept = result !== null && last?.kind !== 'merge' && !last?.handIn?.conflicts?.length
  const canRun = !dispatches.first(team, `${ofAssignment} AND unknownCalls <> '[]'`, workId, id)
  const moves = [canRun && ('send-back' as const), canAccept && ('accept' as const)].filter((move) => move !== false)
  if (escalation !== 'unknown-effects') return { ...failureOf(team, assignment, last), moves }
  return { text: awaitsCheck(assignment), grounds: result ? [{ kind: 'words', markdown: result.summary }] : [], moves }
}

/** Its last run or job is the one that used up its repeats. */
function failureOf(team: Team, { key, repeats, feedback }: Assignment, last: DispatchRow | undefined): Cause {
  const { conflicts, checkRun, assessment } = last?.handIn ?? {}
  const after = say(`after ${repeats + 1} ${repeats === 0 ? 'attempt' : 'attempts'}`, `尝试 ${repeats + 1} 次后`)
  if (conflicts?.length) {
    return {
      text: say(`"${key}" still has conflicts ${after.en}.`, `“${key}”${after.zh}仍有冲突。`),
      grounds: [{ kind: 'files', paths: conflicts }],
    }
  }
  if (checkRun && checkRun.exitCode !== 0) {
    const text =
      last?.kind === 'merge'
        ? say(`With "${key}" merged, a check fails ${after.en}.`, `${after.zh}，合并“${key}”仍使检查未通过。`)
        : say(`"${key}" fails its check ${after.en}.`, `“${key}”${after.zh}仍未通过检查。`)
    return { text, grounds: [{ kind: 'output', run: checkRun }] }
  }
  if (last && assessment?.verdict === 'reject') {
    const { name } = agentOf(team, last.agentId)
    return {
      text: say(`${name} rejects "${key}" ${after.en}.`, `“${key}”${after.zh}仍未通过 ${name} 的审查。`),
      grounds: [{ kind: 'words', markdown: assessment.reasons }],
    }
  }
  const { en = '', zh = '' } = last?.reason ?? {}
  return {
    text: say(`"${key}" could not be finished. ${en}`.trim(), `“${key}”未能完成。${zh}`),
    grounds: feedback && !en ? [{ kind: 'words', markdown: feedback }] : [],
  }
}
