import { existsSync } from 'node:fs'
import { chmod, readdir, readFile, rm, stat, symlink, utimes } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { PNG } from '../support/documents.ts'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { call } from '../support/model.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host

async function knowledgeOf(folder) {
  const agent = await host.agent('dev', { knowledgeFolders: [folder] })
  const { sessionId } = await host.call('chat.create', { agentId: agent.id })
  const ask = async (input) => {
    model.script({ dev: [call('cohort_knowledge', input)] })
    await host.ask(sessionId, 'go')
    return model.requests.at(-1).latest
  }
  const namesIn = (text) =>
    Array.from(text.matchAll(new RegExp(`${basename(folder)}/([\\w./-]+)`, 'g')), ([, name]) => name)
  return {
    ask,
    read: (path) => ask({ op: 'read', path: `${basename(folder)}/${path}` }),
    async seen() {
      const [found, listed] = [await ask({ op: 'search', query: 'database' }), await ask({ op: 'list' })]
      const documents = namesIn(listed).filter((name) => !name.endsWith('.gitignore'))
      expect(namesIn(found).toSorted()).toEqual(documents)
      return documents
    },
  }
}

/** The files under `folder` in whose bytes `word` is. */
async function holding(folder, word) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true })
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name))
  const contents = await Promise.all(paths.map((path) => readFile(path).catch(() => '')))
  return paths.filter((_, index) => contents[index].includes(word)).map((path) => basename(path))
}

test("a knowledge folder obeys its repository's ignore rules as they change, and keeps secrets out", async () => {
  const hidden = ['.env', '.env.local', 'tls.pem', 'id_ed25519', 'a.log', 'out/a.md', 'sub/draft.md', 'mine.md']
  const repository = commitAll(
    await host.folder({
      '.gitignore': '*.log\n/docs/out/\n',
      'docs/README.md': 'The database is Postgres.',
      'docs/sub/.gitignore': 'draft.md\r\n!kept.log\r\n',
      'docs/sub/kept.log': 'database',
      ...Object.fromEntries(hidden.map((name) => [`docs/${name}`, 'database password hunter2'])),
    }),
  )
  await writeFiles(repository, { '.git/info/exclude': 'mine.md\n' })
  await symlink('.env', join(repository, 'docs/link.md'))
  const knowledge = await knowledgeOf(join(repository, 'docs'))
  expect(await knowledge.seen()).toEqual(['README.md', 'sub/kept.log'])
  for (const name of [...hidden, 'link.md', './.env', 'sub\\draft.md'])
    expect(await knowledge.read(name)).toContain('not in your knowledge')
  expect(await knowledge.read('README.md')).toContain('Postgres')
  expect(model.requests.at(-1).text).not.toContain('hunter2')
  expect(await holding(join(host.dataRoot, 'knowledge'), 'hunter2')).toEqual([])

  await writeFiles(repository, { '.git/info/exclude': '', 'docs/.gitignore': 'README.md' })
  expect(await knowledge.seen()).toEqual(['mine.md', 'sub/kept.log'])
  await writeFiles(repository, { '.gitignore': 'docs' })
  expect(await knowledge.ask({ op: 'search', query: 'database' })).toContain('whole folder is ignored')
})

test("a worktree as knowledge obeys the main repository's excludes and the user's", async () => {
  const repository = commitAll(await host.folder({ 'a.md': 'database', 'b.md': 'database', 'c.md': 'database' }))
  await writeFiles(repository, { '.git/info/exclude': 'b.md', '.git/users': 'c.md' })
  git(repository, 'config', 'core.excludesFile', join(repository, '.git/users'))
  git(repository, 'worktree', 'add', '--quiet', join(host.root, 'linked'))
  expect(await (await knowledgeOf(join(host.root, 'linked'))).seen()).toEqual(['a.md'])
})

test("a knowledge folder that contains DSH's home leaves it out", async () => {
  await host.call('note.write', { agentId: (await host.agent('other')).id, path: 'a.md', text: 'database hunter2' })
  const knowledge = await knowledgeOf(host.root)
  expect(await knowledge.ask({ op: 'search', query: 'hunter2' })).not.toContain('/home/')
  expect(await knowledge.read('home/cordis.patch.yml')).toContain('not in your knowledge')
})

test('start-up closes an existing data folder, and drops the first index and abandoned uploads', async () => {
  const [old, recent] = [await host.upload('old.md', 'abandoned'), await host.upload('new.md', 'unsent')]
  const avatar = await host.upload('avatar.png', PNG)
  await host.agent('dev', { avatar: avatar.hash })
  await host.stop()
  const pathOf = ({ hash, name }) => join(host.dataRoot, 'files', hash, name)
  for (const file of [old, avatar]) await utimes(pathOf(file), 0, 0)
  await rm(join(host.dataRoot, 'knowledge'), { recursive: true, force: true })
  await writeFiles(host.dataRoot, { 'knowledge/index-1.db': 'hunter2' })
  await chmod(host.dataRoot, 0o755)
  await host.start()
  const { path } = await host.call('backup.create', { path: join(host.root, 'backup') })
  for (const folder of [host.dataRoot, path]) expect((await stat(folder)).mode & 0o777).toBe(0o700)
  expect(existsSync(join(host.dataRoot, 'knowledge'))).toBe(false)
  expect([old, recent, avatar].map(pathOf).map(existsSync)).toEqual([false, true, true])
})
test('a library takes its files and their text with it, but for those that something else refers to', async () => {
  const { groupId } = await host.team(['dev'])
  const [alone, replaced, shared, attached] = await Promise.all([
    host.upload('alone.md', 'zebracorn'),
    host.upload('alone.md', 'quokkafin'),
    host.upload('shared.md', 'shared'),
    host.upload('attached.md', 'attached'),
  ])
  await host.call('group.send', { groupId, text: 'see', attachments: [attached] })
  await host.rest(groupId)
  async function publish(libraryId, files) {
    await host.call('library.import', { libraryId, files })
    await host.until('library.list', {}, (value) => !JSON.stringify(value).includes('"importing"'))
    await host.call('library.publish', { libraryId })
  }
  const [doomed, other] = await Promise.all(['a', 'b'].map((name) => host.call('library.create', { name })))
  await publish(other.id, [shared])
  await publish(doomed.id, [replaced, shared, attached])
  await publish(doomed.id, [alone])
  await expect.poll(() => holding(host.dataRoot, 'quokkafin')).toEqual([])
  expect(await holding(host.dataRoot, 'zebracorn')).toContain('alone.md')

  await host.call('library.delete', { libraryId: doomed.id })
  await expect.poll(() => holding(host.dataRoot, 'zebracorn')).toEqual([])
  const stored = await readdir(join(host.dataRoot, 'files'))
  expect([alone, shared, attached].map(({ hash }) => stored.includes(hash))).toEqual([false, true, true])
})
