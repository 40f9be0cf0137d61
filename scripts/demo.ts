// `npm run demo`: the same product in a throw-away home, with a scripted model.
import { TestHost } from '../test/support/host.ts'
import { setup } from '../test/support/template.ts'
import { DEMO_SETTINGS, playDemo } from './demo-model.ts'

console.log('Building Cohort. The model in this demo is a script: no key is needed, and nothing is kept.')
await setup()
const host = await new TestHost().launch({ settings: DEMO_SETTINGS, flags: ['--port', '0', ...process.argv.slice(2)] })
try {
  await playDemo(host, new Intl.DateTimeFormat().resolvedOptions().locale.startsWith('zh') ? 'zh' : 'en', 120)
  console.log(`Open ${host.entryUrl}, click "My Agents" and open the demo group. Ctrl-C ends the demo.`)
  // npm passes Ctrl-C on a second time, which must not cut the clean-up short.
  await new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve))
} finally {
  await host.close()
}
