import { hash } from 'node:crypto'
import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { MIGRATIONS } from '../../src/store/schema.ts'
import { writeFiles } from '../support/driver.ts'
import { git } from '../support/git.ts'
import { bash, ownHost } from '../support/suite.ts'

/** Rewrites the data folder as format version 1 had it, with these trees as its one run's snapshots. */
function downgrade(dataRoot, snapshots) {
  const [file, newer] = [join(dataRoot, 'cohort.db'), join(dataRoot, 'newer.db')]
  renameSync(file, newer)
  using db = new DatabaseSync(file)
  db.exec(`${MIGRATIONS[0]}; PRAGMA user_version = 1`)
  db.prepare('ATTACH ? AS newer').run(newer)
  for (const table of ['agents', 'groups', 'discussions', 'dispatches', 'artifacts', 'previews']) {
    const columns = db
      .prepare(
        "SELECT name FROM pragma_table_info(?1, 'main') INTERSECT SELECT name FROM pragma_table_info(?1, 'newer')",
      )
      .all(table)
      .map(({ name }) => `"${name}"`)
    db.exec(`INSERT INTO main.${table} (${columns}) SELECT ${columns} FROM newer.${table}`)
  }
  db.prepare('UPDATE main.dispatches SET snapshots = ?').run(JSON.stringify(snapshots))
}

test('a run recorded in format version 1 keeps its artifacts, and can be undone and redone', async () => {
  const host = await ownHost()
  const workspace = await host.folder({
    edited: 'old',
    gone: 'gone',
    mine: 'old',
    '.env': 'secret',
    '.gitignore': '.env',
  })
  chmodSync(join(workspace, 'edited'), 0o600)
  const store = await host.folder()
  git(store, 'init', '--quiet', '--bare')
  const takeTree = () => {
    git(workspace, `--git-dir=${store}`, `--work-tree=${workspace}`, 'add', '--all')
    return git(store, 'write-tree')
  }
  const before = takeTree()
  const { groupId } = await host.team(['dev'], { workspace })
  host.model.script({ dev: [bash('echo new | tee edited mine; rm gone .gitignore; mkdir d; touch d/new')] })
  const [{ id: dispatchId }] = (await host.say(groupId, 'go')).dispatches
  await host.stop()
  downgrade(host.dataRoot, { before, after: takeTree() })
  rmSync(join(host.dataRoot, 'snapshots'), { recursive: true })
  await writeFiles(store, { 'index.lock': '' })
  await writeFiles(host.dataRoot, { 'snapshots/other': '' })
  renameSync(store, join(host.dataRoot, 'snapshots', hash('sha256', workspace).slice(0, 24)))
  await writeFiles(workspace, { mine: 'by hand' })
  await host.start()

  expect((await host.call('group.artifacts', { groupId })).total).toBe(5)
  expect((await host.call('run.list', { groupId })).runs).toMatchObject([
    { id: dispatchId, undo: 'available', fileCount: 5 },
  ])
  // Those trees took .env for new, once nothing ignored it.
  expect(await host.call('dispatch.undo', { dispatchId })).toMatchObject({
    restored: ['.gitignore', 'edited', 'gone'],
    deleted: ['d/new'],
    left: ['.env', 'mine'],
  })
  expect(readdirSync(workspace)).toEqual(['.env', '.gitignore', 'edited', 'gone', 'mine'])
  expect(statSync(join(workspace, 'edited')).mode & 0o777).toBe(0o600)
  await host.call('dispatch.undo', { dispatchId })
  expect(readFileSync(join(workspace, 'edited'), 'utf8')).toBe('new\n')
})
