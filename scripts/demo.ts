// `npm run demo`: the same product in a throw-away home, with a scripted model.
import { fragmentOf } from '../src/contract/address.ts'
import { TestHost } from '../test/support/host.ts'
import { setup } from '../test/support/template.ts'
import { DEMO_SETTINGS, openShop, playNight, translateTo, type Shop } from './demo/night.ts'
import { personsEnvironment } from './dsh.ts'

const WORD_MS = 50
/** Cohort tries again after 2 seconds, and after 6 more. */
const OUTAGE_MS = 7000

const language = new Intl.DateTimeFormat().resolvedOptions().locale.startsWith('zh') ? 'zh' : 'en'
const t = translateTo(language)
const tell = (en: string, zh: string): void => console.log(`${t(en, zh)}\n`)

tell(
  'Building Cohort. The model in this demo is a script: no key is needed, and nothing is kept.',
  '正在构建 Cohort。演示用的模型是一段脚本：不需要密钥，也不会留下任何数据。',
)
await setup()
const host = new TestHost()
// npm passes Ctrl-C on a second time, which must not cut the clean-up short.
const ended = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve))
try {
  const flags = ['--port', '0', ...process.argv.slice(2)]
  await host.launch({ settings: DEMO_SETTINGS, flags, env: personsEnvironment(process.env) })
  const shop = await openShop(host, language, WORD_MS)
  await Promise.race([ended, play(shop)])
  await ended
} finally {
  await host.close()
}

async function play(shop: Shop): Promise<void> {
  const { rounding, search, discounts, stock } = shop.scenes
  const address = new URL(fragmentOf({ name: 'home' }), host.entryUrl).href
  tell(
    `Evening. A team has five goals for the repository ${shop.workspace}.\nThe night takes about a minute. Watch it at ${address}`,
    `傍晚。团队接到了仓库 ${shop.workspace} 的五个目标。\n这一夜大约一分钟，请打开 ${address}`,
  )
  await playNight(host, shop, {
    lastsMs: OUTAGE_MS,
    began: () =>
      tell('Night. The provider goes down, and the runs wait.', '深夜。模型服务商出了故障，各次运行在等待。'),
    ended: () => tell('The provider is back, and they go on where they were.', '服务商恢复了，运行从原处继续。'),
  })
  tell(
    `Morning. Things to try:
  - "${rounding.goal}" is verified. Read its changes, and commit it.
  - "${search.goal}" passed by skipping a test. Request changes.
  - "${discounts.goal}" has a question. Answer it, and the last goal follows.
  - Give a goal of your own. The script knows "${stock.goal}".
Ctrl-C ends the demo.`,
    `早上。可以试试：
  - “${rounding.goal}”已验证。看看改动，然后提交。
  - “${search.goal}”靠跳过一个测试才通过。请要求修改。
  - “${discounts.goal}”有个问题。回答之后，最后一个目标也会开始。
  - 自己给一个目标。脚本会做“${stock.goal}”。
按 Ctrl-C 结束演示。`,
  )
}
