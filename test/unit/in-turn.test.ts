// Members that answer one message in turn.
import { expect, test } from 'vitest'
import { call, gate, silence } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'

const ASK = '#builder save it, #reviewer check it afterwards'

async function newTeam(settings) {
  const host = await simulatedHost()
  const team = await host.team({ reviewer: { permission: 'read-only' }, builder: {}, third: {} }, settings)
  const send = (text, inTurn) => host.call('group.send', { groupId: team.groupId, text, inTurn })
  return { host, send, ...team, asked: () => host.model.requests.map(({ who }) => who) }
}

test.for([
  [ASK, undefined, true],
  ['#builder 保存，然后 #reviewer 检查', undefined, true],
  ['#builder #reviewer your views?', true, true],
  ['#builder #reviewer your views?', undefined, false],
  [ASK, false, false],
])('%j with inTurn %j is answered in turn: %j', async ([text, inTurn, expected]) => {
  const { host, groupId, ids, send } = await newTeam()
  host.model.otherwise = silence
  await send(text, inTurn)
  expect((await host.call('group.status', { groupId })).dispatches.map(({ next }) => next)).toEqual(
    expected ? [[ids.reviewer]] : [[], []],
  )
})

test('a later member gets a long reply whole, and is told how to read on in a longer one', async () => {
  const { host, groupId } = await newTeam()
  host.model.script({ builder: [`${'Finding. '.repeat(1500)}The end.`, 'Long. '.repeat(20_000)] })
  await host.say(groupId, ASK)
  expect(host.model.of('reviewer')[0].latest).toMatch(/The end\.[^]*in turn: #builder, then #reviewer\./)
  await host.say(groupId, ASK)
  expect(host.model.of('reviewer')[1].latest).toMatch(/cohort_history \{"id":\d+,"offset":\d+\} reads on/)
})

test.for([
  [{ error: [400, 'Refused'] }, 'dispatch.retry'],
  [{ text: 'Half', finish: 'length' }, 'dispatch.continue'],
])('after %j the rest wait, and %s takes them up too', async ([reply, action]) => {
  const { host, groupId, asked } = await newTeam()
  host.model.script({ builder: [reply] })
  const { dispatches } = await host.say(groupId, `${ASK}, #third last`)
  expect((await host.texts(groupId)).at(-1)).toBe('Not asked until builder has finished: reviewer, third.')
  await host.call(action, { dispatchId: dispatches[0].id })
  await host.rest(groupId)
  expect(asked()).toEqual(['builder', 'builder', 'reviewer', 'third'])
})

test.for([
  ['group.stop', 'Stopped. No file was rolled back.'],
  ['dispatch.cancel', 'Not asked, since builder was cancelled: reviewer.'],
])('%s ends it for the rest too', async ([action, notice]) => {
  const { host, groupId, send, asked } = await newTeam()
  host.model.script({ builder: [silence] })
  await send(ASK)
  await host.model.asked('builder')
  const [{ id: dispatchId }] = (await host.call('group.status', { groupId })).dispatches
  await host.call(action, action === 'group.stop' ? { groupId } : { dispatchId })
  await host.call('group.resume', { groupId })
  await host.rest(groupId)
  expect(asked()).toEqual(['builder'])
  expect((await host.texts(groupId)).at(-1)).toBe(notice)
})

test('after a restart nobody runs until Resume, which keeps the order', async () => {
  const { host, groupId, send, asked } = await newTeam()
  host.model.script({ builder: [silence] })
  await send(ASK)
  await host.model.asked('builder')
  await host.restart()
  await host.rest(groupId)
  expect(asked()).toEqual(['builder'])
  await host.call('group.resume', { groupId })
  await host.rest(groupId)
  expect(asked()).toEqual(['builder', 'builder', 'reviewer'])
})

test('a hand-off belongs to the turn of the member that made it', async () => {
  const { host, groupId, asked } = await newTeam({ handoffs: true })
  host.model.script({ builder: [call('cohort_message', { text: 'Yours.', to: ['third'] })], third: ['Saved.'] })
  await host.say(groupId, ASK)
  expect(asked()).toEqual(['builder', 'third', 'reviewer'])
  expect(host.model.of('reviewer')[0].latest).toContain('Saved.')
})

test('a member that was disabled meanwhile is passed over, and the allowance holds the next', async () => {
  const { host, groupId, ids, send, asked } = await newTeam({ replyAllowance: 1 })
  const saved = gate('Saved.')
  host.model.script({ builder: [saved] })
  await send(`${ASK}, #third last`)
  await host.call('agent.update', { agentId: ids.reviewer, enabled: false })
  saved.open()
  expect((await host.rest(groupId)).needs).toMatchObject([{ kind: 'allowance' }])
  expect(await host.texts(groupId)).toContain('reviewer is disabled or has left, and was passed over.')
  await host.call('group.continue', { groupId })
  await host.rest(groupId)
  expect(asked()).toEqual(['builder', 'third'])
})
