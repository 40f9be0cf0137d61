import { say } from '../../contract/phrase.ts'
import { headline, listed } from '../../text/clip.ts'
import type { Team } from '../dispatch/team.ts'
import { postNotice } from '../groups/messages.ts'
import { assignmentsOf } from './store.ts'

const TITLE_CHARACTERS = 160

/** Puts what the captain has just assigned into the work's thread. */
export function announcePlan(team: Team, place: { groupId: string; workId: string | null }, keys: string[]): void {
  if (place.workId === null) return
  const steps = assignmentsOf(team, place.workId)
    .filter(({ key }) => keys.includes(key))
    .map(({ key, ownerId, after, requirements }) => ({
      key,
      ownerId,
      after,
      title: headline(requirements, TITLE_CHARACTERS),
    }))
  if (steps.length === 0) return
  const names = listed(steps.map(({ key }) => key))
  postNotice(team, place, say(`Assigned: ${names}.`, `已安排：${names}。`), undefined, { kind: 'plan', steps })
}
