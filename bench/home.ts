// Home after many works, all of which are ready to review.
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { launchBrowser, newContext, openTab } from '../test/support/browser.ts'
import { commitAll } from '../test/support/git.ts'
import { answerGoals } from '../test/support/goals.ts'
import type { TestHost } from '../test/support/host.ts'
import { copierOf } from './history.ts'
import { compare, launch, ratio, timed, type Row } from './measure.ts'

const [FEW, MANY] = [10, 500]

export async function* home(): AsyncIterable<Row> {
  await using large = await launch()
  await using small = await launch()
  await using chromium = await launchBrowser()
  await addWorks(large, MANY)
  await addWorks(small, FEW)
  const times = await compare(5, [large, small], async (host) => {
    await using tab = await openTab(await newContext(chromium), host.entryUrl, { name: 'memory' })
    const link = tab.locator('.co-row-main', { hasText: 'Home' })
    await link.hover()
    return await timed(() =>
      link.dispatchEvent('click').then(() => tab.waitForFunction(() => document.querySelector('#co-review li'))),
    )
  })
  yield ratio(`Opening Home with ${MANY} works against ${FEW}`, times, 1.5)
}

/** Copies the rows that one real work left. */
async function addWorks(host: TestHost, count: number): Promise<void> {
  const workspace = commitAll(await host.folder())
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', workspace, worktrees: true })
  host.model.otherwise = answerGoals
  await host.call('work.create', { groupId, goal: 'one' })
  await host.until('work.toReview', {}, ({ works }) => works.length > 0)
  await host.rest(groupId)
  await host.call('work.toReview', {})
  await host.stop()

  using db = new DatabaseSync(join(host.dataRoot, 'cohort.db'))
  const copy = copierOf(db)
  const workId = "'work-' || n"
  db.exec('BEGIN')
  copy('works', count - 1, { id: workId, number: 'n + 1' })
  copy('standings', count - 1, { id: workId })
  copy('assignments', count - 1, { id: "'assignment-' || n", workId })
  for (const { id } of db.prepare('SELECT id FROM dispatches').all())
    copy('dispatches', count - 1, { id: "id || '-' || n", workId }, `id = '${String(id)}'`)
  db.exec('COMMIT')
  await host.start()
}
