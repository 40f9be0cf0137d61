import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, silence } from '../support/model.ts'
import { bash, statesOf, useHost, write } from '../support/suite.ts'

const host = useHost({ config: { maxConcurrentMembers: 1 }, presets: { custom: [] } })
const { model } = host
const delegate = (preset, more = {}) => call('delegate_agent', { preset, task: 'The whole task.', ...more })
const nextPrompt = async () => (await host.until('inbox.list', {}, ({ needs }) => needs[0]?.prompt)).needs[0].prompt
const lastDelegation = async () => (await host.call('desk.get', {})).delegations[0]

async function decide(option) {
  const {
    id,
    questions: [card],
  } = await nextPrompt()
  await host.call('prompt.answer', {
    promptId: id,
    answer: { answers: [{ id: card.id, selected: [card.options[option].label] }] },
  })
  await host.until('inbox.list', {}, ({ needs }) => needs[0]?.id !== id)
  return card
}
const [approve, decline] = [() => decide(0), () => decide(1)]

test.for(['read-only', 'workspace-write', 'danger-full-access'])(
  'under %s, the target gets no call until the human approves',
  async (permission) => {
    const { groupId } = await host.team({ boss: { permission, delegation: true } })
    const target = await host.agent('dev', { delegation: true })
    await host.call('memory.add', { agentId: target.id, text: 'A memory of the target.' })
    const cwd = await host.folder()
    model.script({
      boss: [delegate('#dev', { cwd }), delegate('#dev', { cwd })],
      dev: [write('made.txt', 'x'), 'The answer.'],
    })
    await host.call('group.send', { groupId, text: 'a private remark' })

    await decline()
    expect((await model.asked('boss', 2)).latest).toContain('The human declined')
    await nextPrompt()
    expect(model.of('dev')).toEqual([])
    const { detail } = await approve()
    expect(detail).toMatch(new RegExp(`${cwd}[^]*neither the caller's nor the target's[^]*The whole task\\.`))
    await host.rest(groupId)

    expect(model.of('boss')[2].latest).toBe('The answer.')
    expect(await readFile(join(cwd, 'made.txt'), 'utf8')).toBe('x')
    const [{ text, tools }] = model.of('dev')
    expect(text).toMatch(/You do the dev work\.[^]*A memory of the target\.[^]*The whole task\./)
    expect(text).not.toContain('a private remark')
    expect(tools).not.toContain('delegate_agent')
  },
)

test("a writer that delegates in its own workspace with every slot taken doesn't hang, and the child's approvals reach the human", async () => {
  const { groupId } = await host.team({ boss: { delegation: true }, dev: {} })
  model.script({
    boss: [delegate('dev')],
    dev: [bash('echo hi', { sandbox_permissions: 'danger-full-access', justification: 'Needed.' }), 'I said hi.'],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await approve()
  const prompt = await nextPrompt()
  expect(prompt).toMatchObject({ kind: 'approval', command: 'echo hi' })
  await host.call('prompt.answer', { promptId: prompt.id, answer: { allow: true } })
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
  expect(model.of('boss')[1].latest).toContain('I said hi.')
})

test('each error names its cause, and starts nothing', async () => {
  const { groupId } = await host.team({ boss: { delegation: true } })
  for (const [reply, expected] of [
    [delegate('#boss'), 'the wait would never end'],
    [delegate('nobody'), /Use one of: .*custom.*#boss/],
    [delegate('custom', { task: ' ' }), 'task: must not be empty'],
    [delegate('custom', { cwd: '/no/such/folder' }), "doesn't exist"],
    [call('list_agent_presets', {}), '{"id":"custom","name":"Preset custom","builtin":false}'],
  ]) {
    model.script({ boss: [reply] })
    await host.say(groupId, 'go')
    expect(model.requests.at(-1).latest).toMatch(expected)
  }
  expect(model.requests).toHaveLength(10)
})

test('a child that fails gives its reason, and one whose caller is stopped is cleaned up', async () => {
  const { groupId } = await host.team({ boss: { delegation: true } })
  model.script({
    boss: [delegate('custom'), delegate('custom')],
    delegate: [{ error: [400, 'A bad request'] }, silence],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await approve()
  expect((await model.asked('boss', 2)).latest).toMatch(/ended failed.*A bad request/)
  await approve()
  const { closed } = await model.asked('delegate', 2)
  await host.call('group.stop', { groupId })
  expect(await closed).toBe(true)
  expect(await lastDelegation()).toMatchObject({ state: 'cancelled' })
  const { items } = await host.dsh('session.list')
  expect(items.filter(({ running }) => running)).toEqual([])
})

test('a delegation that a kill cut off is interrupted, and not repeated', async () => {
  const { groupId } = await host.team({ boss: { delegation: true } })
  model.script({ boss: [delegate('custom')], delegate: [silence] })
  await host.call('group.send', { groupId, text: 'go' })
  await approve()
  await model.asked('delegate')
  await host.restart('SIGKILL')
  expect(await lastDelegation()).toMatchObject({ state: 'interrupted' })
  expect(statesOf(await host.rest(groupId))).toEqual(['interrupted'])
  expect(model.requests).toHaveLength(2)
})

test("a helper's and a delegate's transcript opens under its caller, also after a restart", async () => {
  const { groupId } = await host.team({ boss: { delegation: true, helper: true } })
  model.script({
    boss: [call('cohort_helper', { task: 'Look.' }), delegate('custom')],
    helper: ['The helper answers.'],
    delegate: ['The delegate answers.'],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await approve()
  await host.rest(groupId)
  await host.restart()
  const sessionOf = (who) => model.of(who)[0].sessionId
  for (const who of ['helper', 'delegate'])
    expect(await host.transcript(sessionOf(who), sessionOf('boss'))).toContain(`The ${who} answers.`)
})

test('the desk tells a helper, a delegate and a replaced session apart', async () => {
  const { groupId, ids } = await host.team({ dev: { helper: true, delegation: true } }, { name: 'Site' })
  await host.agent('reviewer')
  await host.say(groupId, 'first')
  await host.call('agent.update', { agentId: ids.dev, role: 'A new role.' })
  host.model.script({
    dev: [call('cohort_helper', { task: 'look' }), call('delegate_agent', { preset: '#reviewer', task: 'judge' })],
  })
  await host.call('group.send', { groupId, text: 'second' })
  await decide(0)
  await host.rest(groupId)
  const { sessions } = (await host.call('desk.get', {})).rows.find(({ id }) => id === ids.dev)
  const all = sessions.flatMap((session) => [session, ...session.children])
  expect(Object.fromEntries(all.map(({ title, mark }) => [title, mark]))).toEqual({
    'first · Site': 'replaced',
    'second · Site': null,
    look: 'helper',
    'reviewer · judge': 'delegate',
  })
})
