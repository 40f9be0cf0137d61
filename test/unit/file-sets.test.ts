// A work's start and result, on a real disk with real git.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { createFileSets } from '../../src/workspace/file-sets/index.ts'
import { createSnapshots } from '../../src/workspace/snapshots/index.ts'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cohort-')))
const READER = new URL('../../src/workspace/snapshots/reader-worker.ts', import.meta.url)
const snapshots = createSnapshots(join(root, 'data'), READER, (error) => expect.unreachable(String(error)))
const sets = createFileSets(join(root, 'data'))
afterAll(async () => {
  await snapshots.close()
  fs.rmSync(root, { recursive: true })
})

const sh = (cwd, command) => execFileSync('sh', ['-ec', command], { cwd, stdio: 'pipe' })
const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('')
let ids = 0

async function folderWith(files) {
  const folder = fs.mkdtempSync(join(root, 'folder-'))
  await writeFiles(folder, files)
  return folder
}

/** Each list is a run of commands. One that starts with `human:` happens while the model thinks. */
async function worked(folder, ...runs) {
  const workId = `work-${++ids}`
  await sets.beginFolder(workId, folder)
  const edits = []
  for (const commands of runs) {
    const run = { id: `run-${++ids}`, workspace: folder, createdAt: Date.now(), trees: null }
    await snapshots.prepare(folder)
    for (const command of commands) {
      const end = command.startsWith('human:') ? null : await snapshots.watch(run, 'command')
      sh(folder, command.replace('human:', ''))
      await end?.()
    }
    await snapshots.finish(run)
    edits.push(...((await snapshots.editsOf(run)) ?? []))
  }
  const edited = await sets.ofEdits(workId, [{ folder, prefix: '', edits }])
  expect(await sets.lastOfEdits(workId)).toEqual(edited)
  return sets.withFolder(workId, folder, edited)
}

async function contentsOf(set) {
  const paths = await sets.list(set)
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, String(await sets.read(set, path))])))
}

test("a shared folder's result holds the work's edits and none of the human's, within one file and one run too", async () => {
  const folder = commitAll(await folderWith({ 'a.txt': lines(20), 'b.txt': 'b\r\n', '.gitignore': '*.log\n' }))
  const { start, result } = await worked(
    folder,
    [
      "sed -i 's/^line 2$/two/' a.txt",
      "human: sed -i 's/^line 10$/mine/' a.txt",
      "sed -i 's/^line 19$/nineteen/' a.txt",
    ],
    ['human: echo note > note.txt', 'echo x > run.log; mkdir 文档; echo new > "文档/n *.md"; rm b.txt'],
  )
  const rest = { '.gitignore': '*.log\n', 'note.txt': 'note\n' }
  expect(await contentsOf(start)).toEqual({ ...rest, 'a.txt': lines(20), 'b.txt': 'b\r\n' })
  expect(await contentsOf(result)).toEqual({
    ...rest,
    'a.txt': lines(20).replace('line 2\n', 'two\n').replace('line 19\n', 'nineteen\n'),
    '文档/n *.md': 'new\n',
  })
})

test('an edit that the disk shows as taken back is no part of the result', async () => {
  const folder = await folderWith({ a: '0\n', b: '0\n' })
  const { start, result } = await worked(
    folder,
    ['echo 1 > a; echo 1 > b; echo 1 > c'],
    ['echo 2 > a', 'human: echo 1 > a; echo 0 > b; rm c'],
  )
  expect(await contentsOf(result)).toEqual({ a: '1\n', b: '0\n' })
  expect(await sets.compare(start, result)).toMatchObject([{ path: 'a', change: 'changed', mode: '100644' }])
})

test('changing what is ignored neither hides a file nor slips one into the start', async () => {
  const folder = await folderWith({ 'kept.test.js': 'kept', 'bent.test.js': 'strict' })
  const { start, result } = await worked(
    folder,
    ['echo "*.js" > .gitignore; printf lax > bent.test.js; printf hook > setup.js'],
    ['echo "*.test.js" > .gitignore'],
  )
  expect(await contentsOf(start)).toEqual({ 'kept.test.js': 'kept', 'bent.test.js': 'strict' })
  expect(await contentsOf(result)).toMatchObject({ 'kept.test.js': 'kept', 'bent.test.js': 'lax', 'setup.js': 'hook' })
})

test("a branch's start stays where it began, with or without a record, and sets can be mixed", async () => {
  const repository = commitAll(await folderWith({ 'code.js': 'old', 'test.js': 'old' }))
  expect(await sets.ofBranch(repository, 'recorded')).toBeNull()
  await sets.beginBranch(repository, 'recorded', 'HEAD')
  git(repository, 'branch', 'unrecorded')
  for (const branch of ['recorded', 'unrecorded']) {
    git(repository, 'switch', '--quiet', branch)
    sh(repository, 'printf new > code.js; rm test.js; ln -s code.js link')
    commitAll(repository)
    await sets.beginBranch(repository, branch, 'HEAD')
    const { start, result } = await sets.ofBranch(repository, branch)
    expect(await sets.compare(start, result)).toMatchObject([
      { path: 'code.js', change: 'changed', mode: '100644' },
      { path: 'link', change: 'added', mode: '120000', isLink: true },
      { path: 'test.js', change: 'deleted', mode: null },
    ])
    const mixed = await sets.mix(result, start, (path) => path !== 'code.js', { 'a/b.json': '{}' })
    expect(await contentsOf(mixed)).toEqual({ 'code.js': 'new', 'test.js': 'old', 'a/b.json': '{}' })
  }
})
