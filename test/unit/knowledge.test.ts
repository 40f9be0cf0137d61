import { appendFile, mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { createReaders } from '../../src/documents/readers.ts'
import { Documents, openIndex } from '../../src/knowledge/documents.ts'
import { createKnowledgeIndex } from '../../src/knowledge/index.ts'
import { DATABASE_FILE, openDatabase } from '../../src/store/open.ts'
import { MIGRATIONS } from '../../src/store/schema.ts'
import { docx, pdf, pptx, SCAN, xlsx } from '../support/documents.ts'
import { writeFiles } from '../support/driver.ts'

const readers = createReaders(
  new URL('../../src/documents/worker.ts', import.meta.url),
  fileURLToPath(new URL('cmaps', import.meta.resolve('pdfjs-dist/package.json'))),
)
const SOON = { timeout: 60_000 }

async function bound(files, read = readers) {
  const root = await mkdtemp(join(tmpdir(), 'cohort-knowledge-'))
  onTestFinished(() => rm(root, { recursive: true }))
  const folder = join(root, 'docs')
  await mkdir(folder)
  await writeFiles(folder, files)
  const db = openIndex(join(root, 'index'))
  const index = createKnowledgeIndex(new Documents(db, read))
  const sources = [{ name: 'docs', folder, closed: [] }]
  const search = (query) => index.search(sources, query)
  const found = async (query) => (await search(query)).hits.map(({ path, place }) => `${path}: ${place}`)
  return { root, folder, db, index, sources, search, found }
}

test('a hit names its page, slide or row, and that place gives the text back', async () => {
  const { found, index, sources } = await bound({
    'a.pdf': pdf(['first', { printed: '用户和部门的预\n算有风险' }, 'the war-\nranty']),
    'b.pptx': await pptx([{ text: 'One' }, { text: 'Two', notes: 'roadmap' }]),
    'c.xlsx': await xlsx(
      'Q1, &quot;west&quot;',
      Array.from({ length: 400 }, (_, row) => [`client${row + 1}`, 'paid']),
    ),
  })
  for (const word of ['用户', '用戶', '部门', '预算', '风险']) expect(await found(word)).toEqual(['docs/a.pdf: page 2'])
  expect(await found('warranty')).toEqual(['docs/a.pdf: page 3'])
  expect(await found('roadmap')).toEqual(['docs/b.pptx: slide 2'])
  expect(await found('client321 paid')).toEqual(['docs/c.xlsx: sheet "Q1, "west"", row 321'])
  expect(await found('page row slide')).toEqual([])

  const around = async (name, place) => (await index.readDocument({ sources, name: `docs/${name}` }, place)).text
  expect(await around('a.pdf', 'page 3')).toBe('[page 3]\nthe war-\nranty\n')
  const rows = await around('c.xlsx', 'sheet "Q1, "west"", row 321')
  expect([rows.includes('row 321: client321'), rows.includes('row 1:')]).toEqual([true, false])
  await expect(around('a.pdf', 'page 4')).rejects.toThrow('has no page 4')
})

test('a word is found where it runs from one passage of a PDF into the next', async () => {
  const { found } = await bound({
    'a.pdf': pdf([`${`${'甲'.repeat(48)}\n`.repeat(23)}${'乙'.repeat(47)}预\n算${'丙'.repeat(47)}`]),
  })
  expect(await found('预算')).toEqual(['docs/a.pdf: page 1'])
})

test('a search names what it could not read, and reads no file twice', async () => {
  const asked = []
  const { search, index, sources, folder } = await bound(
    {
      'bad.docx': 'text',
      '~$open.docx': 'lock',
      'old.doc': 'x',
      'old.XLS': 'x',
      'part.pdf': pdf(['budget', { content: SCAN }]),
      'z.zip': 'x',
    },
    (job) => (asked.push(job.name), readers(job)),
  )
  sources.push({ name: 'shelf', files: [{ name: 'worse.docx', hash: '0', path: join(folder, 'bad.docx') }] })
  await search('budget')
  const { hits, skipped } = await search('budget')
  expect(hits).toHaveLength(1)
  expect(skipped.toSorted()).toEqual([
    expect.stringContaining('docs: "bad.docx" is damaged'),
    'docs: "old.XLS" is in the .xls format, which isn\'t read. Save it as .xlsx.',
    'docs: "old.doc" is in the .doc format, which isn\'t read. Save it as .docx.',
    expect.stringContaining('docs: "part.pdf": Not read: page 2'),
    'docs: "z.zip" is an archive. Unpack it first.',
    expect.stringContaining('shelf: "worse.docx" is damaged'),
  ])
  expect((await index.read(sources, 'docs/part.pdf', 1)).warning.en).toContain('page 2')
  expect(asked.toSorted()).toEqual(['bad.docx', 'part.pdf', 'worse.docx'])
})

test('two files with the same bytes that fail at once each fail by their own name', async () => {
  const { index, folder } = await bound({ bytes: 'text' })
  const names = ['a.docx', 'b.docx']
  const results = await Promise.all(
    names.map((name) => index.importFile({ name, hash: '0', path: join(folder, 'bytes') })),
  )
  expect(results.map(({ error }) => error.en)).toEqual(names.map((name) => expect.stringContaining(`"${name}"`)))
})

test("one folder's slow file holds up no search of another", async () => {
  const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()]
  const { search, index, root } = await bound({ 'slow.docx': await docx('budget') }, (job) => {
    asked.resolve()
    return released.promise.then(() => readers(job))
  })
  const slow = search('budget')
  await asked.promise
  await writeFiles(root, { 'other/a.md': 'budget' })
  expect(
    (await index.search([{ name: 'other', folder: join(root, 'other'), closed: [] }], 'budget')).hits,
  ).toHaveLength(1)
  released.resolve()
  expect((await slow).hits).toHaveLength(1)
})

test('a log that grows is found by its new lines, and only they are indexed', async () => {
  const { found, folder, db, index, sources } = await bound({
    'app.txt': 'an ordinary line\r\n'.repeat(20_000) + 'half',
  })
  const firstPassage = () => db.get('SELECT min(document) AS document, min(id) AS id FROM passages')
  expect(await found('half')).toHaveLength(1)
  const before = firstPassage()
  await appendFile(join(folder, 'app.txt'), 'way\r\n数据 arrived\r\n')
  await expect.poll(() => found('数据 halfway'), SOON).toEqual([expect.stringMatching(/lines \d+-20002$/)])
  expect(await found('half')).toEqual([])
  expect(firstPassage()).toEqual(before)
  expect((await index.readDocument({ sources, name: 'docs/app.txt' })).text).toBe(
    `${'an ordinary line\n'.repeat(20_000)}halfway\n数据 arrived\n`,
  )

  await writeFile(join(folder, 'app.txt'), 'rotated\n')
  await expect.poll(() => found('rotated arrived'), SOON).toEqual(['docs/app.txt: lines 1-1'])
  expect(db.all('SELECT text FROM passages')).toEqual([{ text: 'rotated\n' }])
})

test('a copy keeps its text when the original grows', async () => {
  const { found, folder } = await bound({ 'a.md': 'same\n', 'b.md': 'same\n' })
  await found('same')
  await appendFile(join(folder, 'a.md'), 'more\n')
  await expect.poll(() => found('more'), SOON).toEqual(['docs/a.md: lines 1-2'])
  expect(await found('same')).toContain('docs/b.md: lines 1-1')
})

test('folders that are made, moved, replaced and deleted are followed', async () => {
  const { index, sources, folder } = await bound({ 'a/b/one.md': '1', 'a.md': '2' })
  const listed = (paths) =>
    expect.poll(async () => (await index.list(sources, 1)).paths, SOON).toEqual(paths.map((path) => `docs/${path}`))
  await listed(['a.md', 'a/b/one.md'])
  await rename(join(folder, 'a'), join(folder, 'c'))
  await listed(['a.md', 'c/b/one.md'])
  await writeFiles(folder, { 'c/b/d/two.md': '3' })
  await listed(['a.md', 'c/b/d/two.md', 'c/b/one.md'])
  await rm(join(folder, 'c/b'), { recursive: true })
  await writeFiles(folder, { 'c/b/three.md': '4' })
  await listed(['a.md', 'c/b/three.md'])
  await rm(folder, { recursive: true })
  await writeFiles(folder, { 'new.md': '5' })
  await listed(['new.md'])
})

test('the files that the first release imported are due to be read again', async () => {
  const { root } = await bound({})
  const old = new DatabaseSync(join(root, DATABASE_FILE))
  old.exec(`${MIGRATIONS[0]}; INSERT INTO libraries VALUES ('l', 'Library', 1);
    INSERT INTO libraryFiles VALUES ('f', 'l', 'a.pdf', '0', 'published', NULL); PRAGMA user_version = 1`)
  old.close()
  const db = openDatabase(root)
  onTestFinished(() => db.close())
  expect(db.all('SELECT state FROM libraryFiles WHERE id IN filesToReadAgain')).toEqual([{ state: 'published' }])
})

test.runIf(process.platform === 'linux')(
  'files whose names are GBK are found and read, within the same bounds',
  async () => {
    const { found, folder, root, index, sources } = await bound({})
    const at = (path) => Buffer.from(join(folder, path).replaceAll('预算', '\xd4\xa4\xcb\xe3'), 'latin1')
    await writeFiles(root, { 'outside.md': 'budget' })
    await mkdir(at('预算'))
    await writeFile(at('预算/预算.md'), 'budget')
    await writeFile(at('预算/.gitignore'), 'private.md')
    await writeFile(at('预算/private.md'), 'budget')
    await symlink(join(root, 'outside.md'), at('预算.md'))
    expect(await found('budget')).toEqual(['docs/预算/预算.md: lines 1-1'])
    expect((await index.read(sources, 'docs/预算/预算.md', 1)).text).toBe('budget')
    for (const path of ['docs/预算.md', 'docs/预算/private.md'])
      await expect(index.read(sources, path, 1)).rejects.toThrow('not in your knowledge')
    await writeFile(at('预算/预算.md'), 'edited')
    await expect.poll(() => found('edited'), SOON).toHaveLength(1)
  },
)
