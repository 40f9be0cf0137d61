import type { Browser, Page } from 'playwright-core'
import { newContext, openTab } from '../test/support/browser.ts'
import { commitAll } from '../test/support/git.ts'
import type { TestHost } from '../test/support/host.ts'
import { command } from '../test/support/model.ts'

const FILES = 500
const LINES = 200

/** A work that changed every twentieth line of each file. `read` opens its diff, and goes to the last file. */
export async function openLargeDiff(host: TestHost, chromium: Browser): Promise<{ tab: Page; read(): Promise<void> }> {
  const text = Array.from(
    { length: LINES },
    (_, line) => `export const ${line % 20 ? 'kept' : 'old'}${line} = '${line}'\n`,
  ).join('')
  const paths = Array.from({ length: FILES }, (_, index) => `src/part${index % 10}/file${index}.ts`)
  const workspace = commitAll(await host.folder(Object.fromEntries(paths.map((path) => [path, text]))))
  const { groupId } = await host.team(['captain', 'renamer'], { mode: 'command', workspace, worktrees: true })
  const rename = "sed -i.bak 's/old/renamed/' src/*/*.ts; rm src/*/*.bak"
  host.model.script({
    captain: [
      command({ op: 'assign', key: 'rename', owner: 'renamer', requirements: 'Rename.' }),
      command({ op: 'complete', report: 'Renamed.' }),
    ],
    renamer: [
      { calls: [['bash', { command: rename, description: 'Rename' }]] },
      command({ op: 'result', status: 'done', summary: 'Renamed.' }),
    ],
  })
  const { id: workId } = await host.call('work.create', { groupId, goal: 'Rename' })
  await host.until('work.get', { workId }, ({ state }) => state === 'completed')
  const tab = await openTab(await newContext(chromium), host.entryUrl, { name: 'work', groupId, workId })
  await tab.locator('.co-work-head .co-line-counts').waitFor()
  return {
    tab,
    async read() {
      await tab.locator('.co-work-head .co-line-counts').dispatchEvent('click')
      await tab.waitForFunction(() => document.querySelector('.token'))
      await tab.locator('.co-tree').evaluate((tree) => tree.scrollTo(0, tree.scrollHeight))
      await tab.locator('.co-tree [title="src/part9/file99.ts"]').dispatchEvent('click')
      await tab.waitForFunction(() => document.querySelector('[aria-label="src/part9/file99.ts"] .token'))
    },
  }
}
