import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'

/** DSH's session list doesn't say whose last turn failed, so that is noted as turns end. */
export const failedSessions = new Table<{ id: string }>({ name: 'failedSessions', noun: 'session' })

export function noteLastTurn(team: Context, id: string, failed: boolean): void {
  if (failed !== (failedSessions.find(team, id) !== undefined)) {
    if (failed) failedSessions.insert(team, { id })
    else failedSessions.remove(team, 'id = ?', id)
  }
  team.announceActivity()
}
