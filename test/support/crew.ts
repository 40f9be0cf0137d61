// A captain and a builder on the simulated host, for any number of goals.
import { goalOf } from './goals.ts'
import { command } from './model.ts'
import { simulatedHost } from './simulated.ts'
import { assign, complete, result } from './suite.ts'

export const PARALLEL = { worktrees: true, parallelWorks: 3 }
export const ask = command({ op: 'ask', question: 'Which colour?' })
export const answer = (text, more) => ({ op: 'answer', text, ...more })
export const later = (goal, more) => ({ op: 'open', later: true, goal, ...more })

/** Unless `replies` has one for that goal, the captain assigns once and completes, and the builder hands in. */
export async function crew(settings = {}, replies = {}) {
  const host = await simulatedHost({ config: { maxConcurrentMembers: 4 } })
  const { groupId, ids } = await host.team(['lead', 'dev'], { mode: 'command', ...settings })
  host.model.otherwise = (request) => {
    const own = replies[`${request.who} ${goalOf(request)}`]?.shift()
    if (own) return own
    if (request.who === 'dev') return result(`${goalOf(request)} is built.`)
    return request.latest.includes('is done') ? complete(`Report on ${goalOf(request)}.`) : command(assign('it', 'dev'))
  }
  const list = async () => (await host.call('work.list', { groupId })).works.toReversed()
  const states = async () => (await list()).map(({ state }) => state)
  return {
    host,
    model: host.model,
    groupId,
    ids,
    list,
    states,
    add: async (goals, more) => (await host.call('work.create', { groupId, goals, ...more })).ids,
    reach: (...wanted) => host.eventually(states, (seen) => seen.join() === wanted.join()),
    send: async (text, more) => (await host.call('group.send', { groupId, text, ...more })).messageId,
    needs: async () => (await host.rest(groupId)).needs,
  }
}
