// COHORT_TEST_KILLS sets the number of kills.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { isOpen } from '../../src/contract/groups.ts'
import { call, command } from '../support/model.ts'
import { assign, bash, ownHost, result } from '../support/suite.ts'

const KILLS = Number(process.env.COHORT_TEST_KILLS ?? 5)
let works = 0

function captain({ latest, body }) {
  const orders = latest.slice(Math.max(0, latest.lastIndexOf('Goal of the work')))
  if (body.messages.at(-1).role === 'tool') return 'Noted.'
  const shown = Array.from(latest.matchAll(/^\[(\d+)\] the human/gm), ([, id]) => Number(id)).toSorted((a, b) => b - a)
  const classify = shown.map((message) => ({ op: 'classify', as: 'question', message }))
  if (latest.includes('No work is open.') || !latest.includes('Goal of the work')) {
    const [a, b, c] = ['a', 'b', 'c'].map((step) => `${step}${works}`)
    works++
    return command(
      { op: 'open', goal: 'Append.', message: shown[0] },
      ...classify.slice(1),
      assign(a, 'dev'),
      assign(b, 'qa', { after: [a], check: `grep -q ${b} log` }),
      assign(c, 'dev', { after: [b] }),
    )
  }
  const again = Array.from(orders.matchAll(/"(\w+)" is needs-decision/g), ([, key]) => ({ op: 'assign', key }))
  const finish = /" is (?!done)/.test(orders) ? [] : [{ op: 'complete', report: 'Appended.' }]
  const ops = [...classify, ...again, ...finish]
  return ops.length > 0 ? command(...ops) : 'Under way.'
}

/** It appends its line without looking, unless its own history shows that it may have done so. */
function member({ body: { messages } }) {
  const start = messages.findLastIndex(({ content }) => String(content).includes('Your assignment'))
  const key = /Your assignment "(\w+)"/.exec(messages[start].content)[1]
  const append = bash(`echo ${key} >> log; sleep 0.15`)
  const lastTool = messages.slice(start).findLast(({ role }) => role === 'assistant')?.tool_calls[0].function.name
  if (!lastTool) return JSON.stringify(messages).includes(`echo ${key} `) ? call('read', { file_path: 'log' }) : append
  const seen = messages.findLast(({ role }) => role === 'tool').content
  if (lastTool === 'bash' || new RegExp(`\\b${key}\\b`).test(seen)) return result()
  return messages[start].content.includes('read-only') ? result('Not there.', 'partial') : append
}

test(
  `${KILLS} kills at random moments double no line, lose no message, and leave nothing stuck`,
  { timeout: 60_000 + KILLS * 15_000 },
  async () => {
    const host = await ownHost({ config: { maxWorkRecoveries: 10 } })
    const { groupId, workspace } = await host.team(['lead', 'dev', 'qa'], { mode: 'command', replyAllowance: 1000 })
    host.model.otherwise = (request) => (request.who === 'lead' ? captain(request) : member(request))
    const acknowledged = []

    async function attendToNeeds() {
      const { needs, work } = await host.call('group.status', { groupId })
      if (needs.some(({ kind }) => kind === 'interrupted' || kind === 'halted'))
        await host.call('group.resume', { groupId })
      if (!needs.some(({ kind }) => kind === 'assignment')) return
      const { assignments } = await host.call('work.get', { workId: work.id })
      for (const { kind, dispatchId } of needs)
        if (kind === 'unknown-effects') await host.call('dispatch.confirm', { dispatchId })
      for (const { id, repeats } of assignments)
        if (repeats >= 10) await host.call('assignment.move', { assignmentId: id, move: 'send-back' })
    }

    for (let kill = 0; kill < KILLS; kill++) {
      await attendToNeeds()
      const text = `message ${kill}`
      const sending = pause(Math.random() * 400)
        .then(() => host.call('group.send', { groupId, text }))
        .then(
          () => acknowledged.push(text),
          () => {},
        )
      await pause(Math.random() * 1500)
      await host.stop('SIGKILL')
      await sending
      await host.start()

      const requests = host.model.requests.length
      const { dispatches } = await host.call('group.status', { groupId })
      expect(dispatches.filter(({ state, wait }) => isOpen(state) && wait?.for !== 'interrupted')).toEqual([])
      expect(host.model.requests).toHaveLength(requests)
    }

    await host.say(groupId, 'finish')
    for (let round = 0; round < 10; round++) {
      await attendToNeeds()
      await host.rest(groupId)
    }
    const { works: all } = await host.call('work.list', { groupId })
    expect(new Set(all.map(({ state }) => state))).toEqual(new Set(['completed']))
    const keys = (await Promise.all(all.map(({ id }) => host.call('work.get', { workId: id })))).flatMap(
      ({ assignments }) => assignments.map(({ key }) => key),
    )
    expect((await readFile(join(workspace, 'log'), 'utf8')).trim().split('\n').toSorted()).toEqual(keys.toSorted())
    const { messages } = await (await host.fetch(`export?groupId=${groupId}&format=json`)).json()
    expect(messages.map(({ text }) => text).filter((text) => acknowledged.includes(text))).toEqual(acknowledged)
    console.log(
      `${KILLS} kills: ${all.length} works, ${keys.length} lines, ${messages.filter(({ text }) => text.includes('was interrupted')).length} interrupted runs`,
    )
  },
)
