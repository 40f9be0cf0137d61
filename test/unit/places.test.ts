// A parked work has given its place to the next, and has to have one again before it goes on.
import { expect, test } from 'vitest'
import { answer, ask, crew } from '../support/crew.ts'
import { goalOf } from '../support/goals.ts'
import { command, gate } from '../support/model.ts'
import { assign, bash, result } from '../support/suite.ts'

test('a work that is answered waits for its place, ahead of the queue, and its captain still answers', async () => {
  const building = gate(result())
  const asChange = command({ op: 'classify', as: 'change' }, { op: 'acknowledge' }, assign('it', 'dev'))
  const replies = { 'lead A': [ask, asChange, command(answer('It is next.'))], 'dev B': [building] }
  const { host, model, groupId, add, send, reach } = await crew({ worktrees: true }, replies)
  const [a] = await add(['A', 'B', 'C'])
  await model.asked('dev')
  await host.call('work.answer', { workId: a, text: 'Blue.' })
  const runOfA = ({ dispatches }) => dispatches.find(({ workId, kind }) => workId === a && kind === 'assignment')
  const status = await host.until('group.status', { groupId }, (seen) => runOfA(seen)?.wait ?? runOfA(seen)?.startedAt)
  expect(runOfA(status).wait).toEqual({ for: 'place' })

  await send('How is it going?', { workId: a })
  await host.eventually(
    () => host.texts(groupId),
    (texts) => texts.includes('It is next.'),
  )
  expect(model.of('dev')).toHaveLength(1)
  building.open()
  await reach('completed', 'completed', 'completed')
  expect(model.of('dev').map(goalOf)).toEqual(['B', 'A', 'C'])
})

test('so does a run whose approval is given, before its next call', async () => {
  const building = gate(result())
  const replies = {
    'dev A': [bash('true', { sandbox_permissions: 'all', justification: 'Needed.' })],
    'dev B': [building],
  }
  const { host, model, groupId, add, reach } = await crew({ worktrees: true }, replies)
  await add(['A', 'B'])
  await model.asked('dev', 2)
  const [{ id: promptId, dispatchId }] = (await host.call('group.status', { groupId })).needs
  await host.call('prompt.answer', { promptId, answer: { allow: true } })
  await host.until('group.status', { groupId }, ({ dispatches }) =>
    dispatches.some(({ id, wait }) => id === dispatchId && wait?.for === 'place'),
  )
  expect(model.of('dev')).toHaveLength(2)
  building.open()
  await reach('completed', 'completed')
})
