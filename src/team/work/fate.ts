// What came of a message to a captain, for the task or routine that sent it.
import { say, type Phrase } from '../../contract/phrase.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { loadInbox, requests, works } from './store.ts'

export type Fate = { is: 'queued' | 'running' | 'awaiting-acceptance' | 'completed' } | { is: 'failed'; reason: Phrase }

/** A goal or a change shares the fate of its work. A question ends with the turn that answers it. */
export function fateOf(team: Team, requestId: number): Fate {
  const request = requests.get(team, requestId)
  switch (request.state) {
    case 'taken':
      return fateOfWork(team, request.workId)
    case 'answered':
    case 'saved': {
      const { endedAt, reason } = dispatches.get(team, request.dispatchId)
      return reason ? { is: 'failed', reason } : { is: endedAt === null ? 'running' : 'completed' }
    }
    case 'dropped':
      return {
        is: 'failed',
        reason: say('It was stopped before the captain had handled it.', '队长处理之前，它已被停止。'),
      }
    default: {
      const { captain } = loadInbox(team, request)
      if (captain.is === 'halted') return { is: 'failed', reason: captain.reason }
      return { is: request.state === 'unread' ? 'queued' : 'running' }
    }
  }
}

export function fateOfWork(team: Team, workId: string | null): Fate {
  const status = works.find(team, workId)?.status
  if (!status) return { is: 'failed', reason: say('The work was removed from the queue.', '事项已从队列中移除。') }
  if (status === 'stopped') return { is: 'failed', reason: say('The work was stopped.', '事项已停止。') }
  return { is: status === 'open' || status === 'completing' ? 'running' : status }
}

/** The work that took the message up, if one did. */
export function workOfRequest(team: Team, requestId: number | null): string | null {
  const request = requests.find(team, requestId)
  return request?.state === 'taken' ? request.workId : null
}
