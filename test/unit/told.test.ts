// What each role of a work is told.
import { expect, test } from 'vitest'
import { command } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, complete, plan, result } from '../support/suite.ts'

const rules = (count) =>
  Array.from(
    { length: count },
    (_, index) => `${index + 1}. Keep to rule ${index + 1}, ${'and to its spirit '.repeat(3)}too.`,
  )
const lacking = (told, wanted) => wanted.filter((rule) => !told.includes(rule))

async function newTeam(config) {
  const host = await simulatedHost({ config })
  return { host, model: host.model, ...(await host.team(['lead', 'dev', 'qa'], { mode: 'command' })) }
}

test.for(['in the chat', 'as a goal of the queue'])(
  '250 rules that are given %s reach the captain and the owner whole',
  async (how) => {
    const { host, model, groupId } = await newTeam()
    const text = rules(250).join('\n')
    expect(text.length).toBeGreaterThan(20_000)
    const inChat = how === 'in the chat'
    model.script({ lead: [(inChat ? plan : command)(assign('a', 'dev')), complete()], dev: [result()] })
    await (inChat ? host.call('group.send', { groupId, text }) : host.call('work.create', { groupId, goal: text }))
    await model.asked('lead', 2)
    for (const who of ['lead', 'dev']) expect(lacking(model.of(who)[0].latest, rules(250))).toEqual([])
    expect(model.of('lead')[1].latest.length).toBeLessThan(10_000)
  },
)

test('what does not fit is cut with the way to the rest, and crowds out neither the assignment nor the orders', async () => {
  const { host, model, groupId } = await newTeam({ maxWorkContextChars: 16_000 })
  const readOn = ({ latest }) => command({ op: 'read', from: Number(/"from":(\d+)/.exec(latest)[1]) })
  model.script({ lead: [readOn, readOn, command(assign('a', 'dev')), complete()], dev: [readOn, result()] })
  const wanted = rules(230)
  await host.call('work.create', { groupId, goal: wanted.join('\n') })
  await model.asked('lead', 4)
  for (const who of ['lead', 'dev']) {
    const told = model.of(who).map(({ latest }) => latest)
    expect([told[0].length < 16_000, lacking(told.join(''), wanted)]).toEqual([true, []])
  }
  expect(model.of('dev')[0].latest).toMatch(/Your assignment "a"[^]*never bend a test[^]*with "result"/i)
})

test('a rework adds to the summary that a successor gets, and its reviewer hears of the rejection', async () => {
  const { host, model, groupId } = await newTeam()
  model.script({
    lead: [plan(assign('a', 'dev', { reviewer: 'qa' }), assign('b', 'qa', { after: ['a'] })), complete()],
    dev: [result('Built the parser.'), result('Fixed a typo.')],
    qa: [assess('reject', 'There is a typo.'), assess(), result()],
  })
  await host.say(groupId, 'go')
  expect(model.of('qa')[1].latest).toContain('#qa rejected an earlier result:\n> There is a typo.')
  expect(model.of('qa')[2].latest).toContain('> Built the parser.\nThen, in a later run:\n> Fixed a typo.')
})
