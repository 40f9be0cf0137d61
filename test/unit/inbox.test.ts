// Messages that reach a captain together, where no plan waits for them: in the group's own inbox, or once a work awaits acceptance.
import { describe, expect, test } from 'vitest'
import { answer, crew, later } from '../support/crew.ts'
import { command, gate } from '../support/model.ts'
import { assign } from '../support/suite.ts'

/** "All well?" and "Then do C." arrive while the captain answers a greeting. `script` is given their ids. */
async function piledUp(awaitsAcceptance, script) {
  const team = await crew({ needsAcceptance: awaitsAcceptance })
  const { model, add, reach, send, needs, list } = team
  if (awaitsAcceptance) await add(['A']).then(() => reach('awaiting-acceptance'))
  const earlier = model.of('lead').length + 1
  const greeting = gate('Hello.')
  model.script({ lead: [greeting] })
  await send('Hello.')
  await model.asked('lead', earlier)
  const [question, goal] = [await send('All well?'), await send('Then do C.')]
  const both = command(later('C', { message: goal }), answer('All is well.', { message: question }))
  model.script({ lead: script({ question, goal, both }) })
  greeting.open()
  await needs()
  return {
    ...team,
    calls: () => model.of('lead').slice(earlier),
    hasQueued: async () => (await list()).some((work) => work.goal === 'C'),
  }
}

describe.for([
  ["in the group's inbox", false],
  ['in a work that awaits acceptance', true],
])('%s', ([, awaitsAcceptance]) => {
  test('text answers a single message, in one call', async () => {
    const { model, add, reach, send, needs } = await crew({ needsAcceptance: true })
    if (awaitsAcceptance) await add(['A']).then(() => reach('awaiting-acceptance'))
    const earlier = model.requests.length
    model.script({ lead: ['All is well.'] })
    await send('All well?')
    expect((await needs()).map(({ kind }) => kind)).not.toContain('halted')
    expect(model.requests).toHaveLength(earlier + 1)
  })

  test('text settles none of several, and the captain is reminded', async () => {
    const { calls, hasQueued } = await piledUp(awaitsAcceptance, ({ both }) => ['Fine, will do.', both])
    expect(await hasQueued()).toBe(true)
    expect(calls()[1].latest).toContain('Your reply in text handled none')
    expect(calls()[1].latest).toMatch(/All well\?[^]*Then do C\./)
  })

  test('after a second reply in text the human is asked, and the messages are kept', async () => {
    const team = await piledUp(awaitsAcceptance, ({ both }) => ['Fine, will do.', 'Really.', both])
    const halted = (await team.needs()).find(({ kind }) => kind === 'halted')
    expect([halted.text.en, team.calls().length]).toEqual([expect.stringContaining('your 2 messages'), 2])
    await team.host.call('group.continue', { groupId: team.groupId, needId: halted.id })
    await team.needs()
    expect(await team.hasQueued()).toBe(true)
  })

  test('a call that handles one of them does not leave the other to the text', async () => {
    const { calls, hasQueued } = await piledUp(awaitsAcceptance, ({ question, both }) => [
      command({ op: 'classify', as: 'question', message: question }),
      'All is well.',
      both,
    ])
    expect(await hasQueued()).toBe(true)
    expect(calls()[1].latest).toContain("First classify the human's message")
  })
})

test('one call can answer the first message and then open the second', async () => {
  const { host, groupId, reach, calls } = await piledUp(false, ({ question, goal }) => [
    command(
      answer('All is well.', { message: question }),
      { op: 'open', goal: 'C', message: goal },
      assign('it', 'dev'),
    ),
  ])
  expect(await host.texts(groupId)).toContain('All is well.')
  await reach('completed')
  expect(calls()).toHaveLength(2)
})

test('a captain that takes the answer to its question with text alone is reminded', async () => {
  const { model, add, reach, send, needs } = await crew()
  model.script({ lead: [command({ op: 'ask', question: 'Which colour?' })] })
  await add(['A'])
  await needs()
  const taken = command({ op: 'classify', as: 'change' }, { op: 'acknowledge' }, assign('it', 'dev'))
  model.script({ lead: ['Blue it is.', taken] })
  await send('Blue.')
  await reach('completed')
  expect(model.of('lead')[2].latest).toContain('Blue.')
})
