// A night's goals, with a model that takes a second per call.
import { setTimeout as pause } from 'node:timers/promises'
import { commitAll } from '../test/support/git.ts'
import { answerGoals } from '../test/support/goals.ts'
import type { TestHost } from '../test/support/host.ts'
import { command, silence } from '../test/support/model.ts'
import { atMost, compare, launch, ratio, timed, type Row } from './measure.ts'

const MODEL_MS = 1000

export async function* queue(): AsyncIterable<Row> {
  await using host = await launch({ config: { maxConcurrentMembers: 5 } })
  const memberIds = Object.values((await host.team(['lead', 'dev'])).ids)
  host.model.otherwise = (request) => pause(MODEL_MS).then(() => answerGoals(request))
  const newGroup = async (parallelWorks: number): Promise<string> => {
    const workspace = commitAll(await host.folder({ 'README.md': 'A project.\n' }))
    return (await host.call('group.create', { memberIds, mode: 'command', workspace, worktrees: true, parallelWorks }))
      .id
  }
  const loads: [Load, Load] = [
    { goals: 10, parallelWorks: 5 },
    { goals: 2, parallelWorks: 1 },
  ]
  const times = await compare(3, loads, async ({ goals, parallelWorks }) =>
    finishMs(host, await newGroup(parallelWorks), goals),
  )
  yield ratio('Ten independent goals at `parallelWorks` 5, against two in a row', times, 1.2)
  yield atMost(
    'Model calls to answer a question about a running work',
    await callsForQuestion(host, await newGroup(1)),
    1,
  )
}

interface Load {
  goals: number
  parallelWorks: number
}

/** From handing the goals over until the last is completed. */
async function finishMs(host: TestHost, groupId: string, count: number): Promise<number> {
  const goals = Array.from({ length: count }, (_, index) => `goal-${index}`)
  const lastReport = host.model.of('lead').length + 2 * count
  const ms = await timed(async () => {
    await host.call('work.create', { groupId, goals })
    // Reading at every event would be load of its own, and so would the list, which asks git about each work.
    await host.model.asked('lead', lastReport)
    await host.until('group.status', { groupId }, ({ works }) => works.length === 0)
  })
  const { works } = await host.call('work.list', { groupId })
  if (works.filter(({ state }) => state === 'completed').length !== count) throw new Error('A work did not complete.')
  await host.rest(groupId)
  return ms
}

async function callsForQuestion(host: TestHost, groupId: string): Promise<number> {
  host.model.script({ dev: [silence] })
  const building = host.model.asked('dev', host.model.of('dev').length + 1)
  await host.call('work.create', { groupId, goal: 'slow' })
  await building
  const before = host.model.requests.length
  host.model.script({ lead: [command({ op: 'answer', text: 'It is being built.' })] })
  const { messageId } = await host.call('group.send', { groupId, text: 'How is it going?' })
  await host.until('group.status', { groupId }, ({ dispatches }) =>
    dispatches.some(({ sourceMessageId, state }) => sourceMessageId === messageId && state === 'completed'),
  )
  return host.model.requests.length - before
}
