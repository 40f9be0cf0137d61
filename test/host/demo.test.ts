import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { DEMO_SETTINGS, openShop, playNight } from '../../scripts/demo/night.ts'
import { git } from '../support/git.ts'
import { useHost } from '../support/suite.ts'

const host = useHost({ settings: DEMO_SETTINGS })
const ended = (workId) => host.until('work.get', { workId }, ({ state }) => state === 'completed')
const pathsOf = async (workId) => (await host.call('work.changes', { workId })).files.map(({ path }) => path)

test('the demo plays its night, and then follows the visitor', { timeout: 300_000 }, async () => {
  const shop = await openShop(host, 'zh')
  const { groupId, workspace, scenes } = shop
  const outage = { began: vi.fn(), ended: vi.fn() }
  await playNight(host, shop, outage)
  const works = (await host.call('work.list', { groupId })).works.toSorted((a, b) => a.number - b.number)
  expect(works.map(({ state, verdict }) => `${state} ${verdict}`)).toEqual([
    'completed verified',
    'completed verified',
    'awaiting-acceptance tests-changed',
    'waiting null',
    'queued null',
  ])
  expect(outage.began).toHaveBeenCalledOnce()
  expect(outage.ended).toHaveBeenCalledOnce()
  const [rounding, csv, search, discounts, guide] = works.map(({ id }) => id)
  for (const workId of [rounding, csv]) expect((await ended(workId)).assignments).toMatchObject([{ repeats: 1 }])

  await host.say(groupId, '你好')
  expect((await host.texts(groupId)).at(-1)).toContain('演示用的脚本')
  await host.call('work.apply', { workId: rounding })
  expect(git(workspace, 'log', '-1', '--format=%s')).toBe(scenes.rounding.commit)

  await host.call('work.answer', { workId: discounts, text: '减 15%' })
  await host.call('work.requestChanges', { workId: search, text: '不要跳过测试' })
  await host.call('work.requestChanges', { workId: csv, comments: [{ path: 'src/csv.js', line: 1, text: '加上日期' }] })
  const { ids } = await host.call('work.create', { groupId, goals: [scenes.stock.goal, '写一个编译器'] })
  for (const workId of [search, csv, discounts, guide, ids[0]]) expect((await ended(workId)).verdict).toBe('verified')
  expect(await pathsOf(search)).toEqual(['src/search.js'])
  expect(await pathsOf(csv)).toContain('notes/csv.md')
  expect(await ended(ids[1])).toMatchObject({ verdict: 'unverified', changed: null })
  await host.call('work.apply', { workId: discounts })
  expect(await readFile(join(workspace, 'src/discounts.js'), 'utf8')).toContain("['WELCOME', 15]")
})

test("the demo takes a goal and an answer in the chat, and writes nothing in a folder of the visitor's", async () => {
  const { groupId, scenes } = await openShop(host, 'en')
  const { work } = await host.say(groupId, scenes.discounts.goal)
  await host.until('work.get', { workId: work.id }, ({ question }) => question)
  await host.call('group.send', { groupId, text: 'You choose.' })
  expect((await ended(work.id)).assignments[0].result.summary).toContain('10% off')

  const { group } = await host.call('project.open', { workspace: await host.folder({ 'mine.txt': 'mine' }) })
  const { id } = await host.call('work.create', { groupId: group.id, goal: scenes.stock.goal })
  expect(await ended(id)).toMatchObject({ assignments: [], changed: null })
})
