// `npm run screenshots`: the pictures in docs/images, from the demo's morning.
import { join } from 'node:path'
import { launchBrowser, newContext, openTab } from '../test/support/browser.ts'
import { TestHost } from '../test/support/host.ts'
import { setup } from '../test/support/template.ts'
import { DEMO_SETTINGS, openShop, playNight } from './demo/night.ts'
import { ROOT } from './dsh.ts'

await setup()
await using browser = await launchBrowser()
for (const language of ['en', 'zh'] as const) {
  const host = await new TestHost().launch({ settings: DEMO_SETTINGS })
  try {
    const shop = await openShop(host, language)
    await playNight(host, shop)
    const { groupId } = shop
    await host.rest(groupId)
    const { works } = await host.call('work.list', { groupId })
    const workId = works.find(({ goal }) => goal === shop.scenes.rounding.goal)?.id ?? ''
    for (const [name, page, ready, height] of [
      ['morning', { name: 'home' }, ['#co-needs', '#co-review', '#co-queued'], 1100],
      ['changes', { name: 'work', groupId, workId, tab: 'changes' }, ['.co-lines .token'], 800],
    ] as const) {
      const tab = await openTab(await newContext(browser, { locale: language, height }), host.entryUrl, page)
      for (const selector of ready) await tab.locator(selector).first().waitFor()
      await tab.screenshot({ path: join(ROOT, 'docs/images', `${name}-${language}.png`) })
    }
  } finally {
    await host.close()
  }
}
