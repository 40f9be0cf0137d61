import { setTimeout as pause } from 'node:timers/promises'
import type { Page } from 'playwright-core'
import { launchBrowser, newContext, openTab } from '../test/support/browser.ts'
import type { TestHost } from '../test/support/host.ts'
import { openLargeDiff } from './diff.ts'
import { groupWithHistory } from './history.ts'
import { atMost, compare, launch, ratio, timed, type Row } from './measure.ts'

export async function* browser(): AsyncIterable<Row> {
  await using large = await launch()
  await using small = await launch()
  await using chromium = await launchBrowser()
  const groupId = await groupWithHistory(large, { messages: 100_000, dispatches: 20_000, agents: 1 })
  await groupWithHistory(small, { messages: 100, dispatches: 20, agents: 1 })
  const home = async (host: TestHost): Promise<Page> =>
    openTab(await newContext(chromium), host.entryUrl, { name: 'home' })

  const times = await compare(7, [large, small], async (host) => {
    await using tab = await home(host)
    const row = tab.locator('.co-row-main', { hasText: 'dev, a, b' })
    await row.hover()
    return await timed(() =>
      row.dispatchEvent('click').then(() => tab.waitForFunction(() => document.querySelector('.co-message'))),
    )
  })
  yield ratio('Opening a group of 100,000 messages against one of 100', times, 1.5)

  const tab = await openTab(await newContext(chromium), large.url, { name: 'group', groupId })
  await tab.locator('.co-message').first().waitFor()
  yield atMost(
    'Longest task in ms while three members stream and the human types (0: none over 50)',
    await longestTaskMs(tab, () => typeWhileStreaming(large, groupId, tab)),
    100,
  )

  await pause(1000)
  let requests = 0
  tab.on('request', () => requests++)
  await pause(60_000)
  yield atMost('Requests in a minute from an idle browser', requests, 0)

  const diff = await openLargeDiff(small, chromium)
  yield atMost(
    'Longest task in ms while a diff of 500 files opens (0: none over 50)',
    await longestTaskMs(diff.tab, diff.read),
    100,
  )
}

async function longestTaskMs(tab: Page, act: () => Promise<void>): Promise<number> {
  await pause(1000)
  const durations = await tab.evaluateHandle(() => {
    const seen: number[] = []
    new PerformanceObserver((list) => seen.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: 'longtask',
    })
    return seen
  })
  await act()
  // What `act` waited for is in the document, but its frame is yet to be drawn and reported.
  await pause(1000)
  return Math.max(0, ...(await durations.jsonValue()))
}

async function typeWhileStreaming(host: TestHost, groupId: string, tab: Page): Promise<void> {
  host.model.otherwise = () => ({ text: longReply() })
  await host.call('group.send', { groupId, text: '#all go' })
  await tab
    .locator('.co-composer textarea')
    .pressSequentially('The human keeps typing all the while. '.repeat(3), { delay: 60 })
  await host.rest(groupId)
  await tab.locator('[data-live]').first().waitFor({ state: 'detached' })
}

/** Forty words a second, for ten seconds. */
async function* longReply(): AsyncIterable<string> {
  for (let word = 1; word <= 400; word++) {
    await pause(25)
    yield word % 40 === 0 ? 'end.\n\n' : word % 9 === 0 ? '**bold** ' : 'word '
  }
}
