// A work's start and result, on a real disk with real git.
import { expect, onTestFinished, test, vi } from 'vitest'
import { commitAll, git } from '../support/git.ts'
import { folderWith, lines, sets, sh, worked } from '../support/sides.ts'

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

test('edits that are as they were need no git to be shown again, and a later one is seen', async () => {
  const folder = await folderWith({})
  const patchesAfter = async (text) => {
    const after = { mode: 0o100644, size: text.length, ignored: false, read: () => Buffer.from(text) }
    return sets.patches(
      await sets.ofEdits('again', [{ folder, prefix: '', edits: [{ path: 'a', before: null, after }] }]),
    )
  }
  sh(folder, 'echo 1 > a')
  const first = await patchesAfter('1\n')
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('PATH', '')
  expect(await patchesAfter('1\n')).toEqual(first)
  vi.unstubAllEnvs()
  sh(folder, 'echo 2 > a')
  expect(await patchesAfter('2\n')).toEqual([{ path: 'a', text: expect.stringContaining('+2') }])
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

test('a diff is of whole files, for any number of them, with renames and binary files told apart', async () => {
  const many = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`many/${index}.txt`, `${index}\n`]))
  const files = {
    'long.txt': lines(6000),
    'wide.txt': lines(2500),
    'old.txt': lines(30),
    'logo.png': '\0a',
    link: 'file\n',
  }
  const { edited } = await worked(await folderWith({ ...files, ...many }), [
    `sed -i 's/^line 5990$/changed/' long.txt; sed -i '1i a\\nb\\nc' wide.txt; sed -i s/^/x/ many/*
     mv old.txt 新.txt; echo more >> 新.txt; printf '\\0b' > logo.png; ln -sf long.txt link`,
  ])
  const diff = await sets.diff(edited)
  const text = { change: 'changed', from: null, binary: false }
  expect(diff.filter(({ path }) => !(path in many))).toEqual([
    { ...text, path: 'link', added: 1, removed: 1 },
    { ...text, path: 'logo.png', added: 0, removed: 0, binary: true },
    { ...text, path: 'long.txt', added: 1, removed: 1 },
    { ...text, path: 'wide.txt', added: 3, removed: 0 },
    { ...text, path: '新.txt', change: 'renamed', from: 'old.txt', added: 1, removed: 0 },
  ])
  expect(diff.filter(({ path, added, removed }) => path in many && added === 1 && removed === 1)).toHaveLength(500)
  const patches = Object.fromEntries((await sets.patches(edited)).map((patch) => [patch.path, patch.text]))
  expect(patches['long.txt']).toMatch(/^@@ -5987,7 \+5987,7 @@.*-line 5990\n\+changed\n/s)
  expect(patches['logo.png']).toMatch(/^Binary files/)
  expect(patches['many/7.txt']).toBe('@@ -1 +1 @@\n-7\n+x7')
})
