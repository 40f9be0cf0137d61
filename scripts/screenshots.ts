// `npm run screenshots`: the README's pictures, from the demo.
import { join } from 'node:path'
import { launchBrowser, newContext, openTab } from '../test/support/browser.ts'
import { TestHost } from '../test/support/host.ts'
import { setup } from '../test/support/template.ts'
import { DEMO_SETTINGS, playDemo } from './demo-model.ts'
import { ROOT } from './dsh.ts'

await setup()
await using browser = await launchBrowser()
for (const language of ['en', 'zh'] as const) {
  const host = await new TestHost().launch({ settings: DEMO_SETTINGS })
  try {
    const groupId = await playDemo(host, language, 0)
    await host.rest(groupId)
    for (const [panel, ready, height] of [
      [undefined, '.co-notice', 1060],
      ['progress', '.co-node', 860],
    ] as const) {
      const context = await newContext(browser, { locale: language, height, colorScheme: panel ? 'dark' : 'light' })
      const tab = await openTab(context, host.entryUrl, { name: 'group', groupId, panel })
      await tab.locator(ready).first().waitFor()
      await tab.locator('.co-sidebar .co-mark').waitFor({ state: 'detached' })
      await tab.screenshot({ path: join(ROOT, 'docs/images', `${panel ?? 'chat'}-${language}.png`) })
    }
  } finally {
    await host.close()
  }
}
