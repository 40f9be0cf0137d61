import { expect, test } from 'vitest'
import { commitAll, git } from '../support/git.ts'
import { command, gate, silence } from '../support/model.ts'
import { answerGoals } from '../support/goals.ts'
import { assign, bash, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host

async function project(settings = {}) {
  const workspace = commitAll(await host.folder({ 'README.md': 'A project.\n' }))
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', workspace, worktrees: true, ...settings })
  const reach = (...wanted) =>
    host.until(
      'work.list',
      { groupId },
      ({ works }) =>
        works
          .map(({ state }) => state)
          .toReversed()
          .join() === wanted.join(),
    )
  return { groupId, workspace, reach }
}

test('one builder carries works side by side past an approval, each on its own branch, and a successor starts from its predecessor', async () => {
  const { groupId, workspace, reach } = await project({ parallelWorks: 2 })
  const asks = bash('true', { sandbox_permissions: 'danger-full-access', justification: 'Needed.' })
  model.script({ dev: [asks] })
  model.otherwise = answerGoals
  await host.call('work.create', { groupId, goal: 'asks' })
  await reach('waiting')
  const { ids } = await host.call('work.create', { groupId, goals: ['first', 'second'], chained: true })
  ids.push((await host.call('work.create', { groupId, goal: 'apart' })).id)
  await reach('waiting', 'completed', 'completed', 'completed')

  const works = await Promise.all(ids.map((workId) => host.call('work.get', { workId })))
  expect(works.map(({ branch }) => git(workspace, 'ls-tree', '--name-only', branch).split('\n'))).toEqual([
    ['README.md', 'first.txt'],
    ['README.md', 'first.txt', 'second.txt'],
    ['README.md', 'apart.txt'],
  ])
  expect(git(workspace, 'status', '--porcelain')).toBe('')
  await host.call('group.stop', { groupId })
})

test("a question takes one call, and a chat's turn is told the time without losing its prefix", async () => {
  const { groupId } = await project()
  const answer = gate(command({ op: 'answer', text: 'It is being built.' }))
  model.script({ lead: [command(assign('it', 'dev')), answer], dev: [silence] })
  const { id: workId } = await host.call('work.create', { groupId, goal: 'slow' })
  await model.asked('dev')
  await host.call('group.send', { groupId, text: 'How is it going?' })
  answer.open()
  await host.until(
    'work.get',
    { workId },
    ({ runs }) => runs.length >= 3 && runs.at(-1).state === 'completed' && runs.at(-1).kind === 'captain',
  )
  expect([model.of('lead').length, (await host.texts(groupId)).at(-1)]).toEqual([2, 'It is being built.'])
  await host.call('work.stop', { workId })

  const { sessionId } = await host.call('chat.create', { agentId: (await host.agent('solo')).id })
  for (const text of ['One.', 'Two.']) await host.ask(sessionId, text)
  const [one, two] = model.of('solo')
  expect(two.latest).toMatch(
    new RegExp(`^Local time: .* ${new Date().getFullYear()} at \\d\\d:\\d\\d GMT.* \\(.+\\)\\.$`, 'm'),
  )
  expect(two.body.messages.slice(0, one.body.messages.length)).toEqual(one.body.messages)
})
