import type { Fault } from '../../contract/faults.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'

/** DSH's session list doesn't say whose last turn failed, so that is noted as turns end. */
export const failedSessions = new Table<{ id: string; fault: Fault | null }>({
  name: 'failedSessions',
  noun: 'session',
  json: ['fault'],
})

export function noteLastTurn(team: Context, id: string, failed: boolean, fault: Fault | null = null): void {
  if (failed) failedSessions.save(team, { id, fault })
  else if (failedSessions.find(team, id)) failedSessions.remove(team, 'id = ?', id)
  team.announceActivity()
}
