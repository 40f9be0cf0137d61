// What the human changes in a workspace obeys the same rule as a run: one writer at a time.
import { refused } from '../../contract/errors.ts'
import { agentOf } from '../agents/store.ts'
import type { Claim } from './pick.ts'
import type { Team } from './team.ts'

function writingIn(workspace: string, id: string): Claim {
  return { id, agentId: null, exclusive: [], slot: false, group: null, workspace }
}

export function requireNoWriter(team: Team, workspace: string): void {
  const [writer] = team.scheduler.blockersOf(writingIn(workspace, ''))
  if (!writer) return
  const name = writer.agentId ? agentOf(team, writer.agentId).name : 'Cohort'
  throw refused(
    `${name} is writing in this workspace. Wait for it, or stop it.`,
    `${name} 正在写入此工作区。请等待，或先停止它。`,
  )
}

/** Runs `change` as the workspace's only writer, or refuses if it has one. */
export async function whileHolding<Value>(team: Team, workspace: string, change: () => Promise<Value>): Promise<Value> {
  requireNoWriter(team, workspace)
  const claim = writingIn(workspace, team.newId('hold'))
  team.scheduler.hold(claim)
  try {
    return await change()
  } finally {
    team.scheduler.release(claim.id)
  }
}
