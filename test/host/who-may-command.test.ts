import { expect, test } from 'vitest'
import { assess, assign, complete, plan, result, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host

const OPERATIONS = [
  { op: 'open', goal: 'x' },
  { op: 'classify', as: 'question' },
  { op: 'acknowledge' },
  { ...assign('x', 'dev'), op: 'draft' },
  assign('x', 'dev'),
  { op: 'drop', key: 'x' },
  { op: 'brief', progress: 'x' },
  { op: 'report', report: 'x' },
  { op: 'ask', question: 'x' },
  { op: 'complete', report: 'x' },
  { op: 'result', status: 'done', summary: 'x' },
  { op: 'assess', verdict: 'approve', reasons: 'x' },
  { op: 'read' },
]
const TABLE = {
  captain: ['open', 'classify', 'acknowledge', 'draft', 'assign', 'drop', 'brief', 'report', 'ask', 'complete', 'read'],
  owner: ['result', 'read'],
  reviewer: ['assess', 'read'],
  'a member that was not dispatched': [],
  'a member of an open group': [],
  'a control chat': [],
  'an ordinary session': [],
}

test('each operation of cohort_command is open to exactly the roles in the table', async () => {
  const workspace = await host.folder({ file: '' })
  const { groupId } = await host.team(['lead', 'dev', 'qa'], { mode: 'command', workspace })
  const seen = {}
  /** Each call ends in an operation that isn't the role's, so none is stored. A read between them keeps the turn alive. */
  function tryAll(role, then = 'ok') {
    const foreign = OPERATIONS.find(({ op }) => !TABLE[role].includes(op))
    const calls = OPERATIONS.flatMap((each) => [
      ['cohort_command', { ops: [each, foreign] }],
      ['read', { file_path: 'file' }],
    ])
    return [
      { calls },
      ({ body }) => {
        const answers = body.messages.filter(({ role: kind }) => kind === 'tool').slice(-calls.length)
        seen[role] = OPERATIONS.filter(
          ({ op }, index) =>
            !new RegExp(`"${op}" is not yours|unknown tool|not dispatched|not available`, 'i').test(
              answers[2 * index].content,
            ),
        ).map(({ op }) => op)
        return then
      },
    ]
  }

  model.script({
    lead: [plan(assign('a', 'dev', { reviewer: 'qa' })), ...tryAll('captain', complete())],
    dev: tryAll('owner', result()),
    qa: tryAll('reviewer', assess()),
  })
  expect((await host.say(groupId, 'go')).work.state).toBe('completed')
  model.script({
    dev: tryAll('a member that was not dispatched'),
    lead: tryAll('a control chat'),
    ordinary: tryAll('an ordinary session'),
    qa: tryAll('a member of an open group'),
  })
  await host.ask(model.of('dev')[0].sessionId, 'go')
  await host.ask((await host.call('group.conversation', { groupId })).sessionId, 'go')
  await host.ask((await host.dsh('session.create', { cwd: workspace })).sessionId, 'go')
  await host.call('group.setMode', { groupId, mode: 'open' })
  await host.say(groupId, '#qa go')
  expect(seen).toEqual(TABLE)
})
