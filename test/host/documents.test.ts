import { readFile, rm, symlink } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { docx, pdf, pptx, SCAN, xlsx } from '../support/documents.ts'
import { writeFiles } from '../support/driver.ts'
import { call } from '../support/model.ts'
import { useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host
const read = (file_path, more = {}) => call('read', { file_path, ...more })
const resultsOf = (who) =>
  model
    .of(who)
    .slice(1)
    .map(({ latest }) => latest)

test('a read-only member reads the documents in its workspace and attachments, and none that is closed to it', async () => {
  const workspace = await host.folder({
    '合同.docx': await docx('违约条款'),
    // DSH streams a file of this size.
    'policy.pdf': pdf(['Policy 7\n年度预算', { content: SCAN.padEnd(10 * 2 ** 20) }]),
    'sales.xlsx': await xlsx(
      'Sales',
      Array.from({ length: 3000 }, (_, row) => [`client${row + 1}`]),
    ),
    'page.html': '<p>source</p>',
    'Pose.msg': 'float64 x',
    'old.doc': Buffer.from([0xd0, 0xcf, 0]),
  })
  await writeFiles(host.dataRoot, { 'closed.docx': await docx('hunter2') })
  await symlink(join(host.dataRoot, 'closed.docx'), join(workspace, 'link.docx'))
  const { groupId } = await host.team({ dev: { permission: 'read-only' } }, { workspace })
  const deck = await host.upload('deck.pptx', await pptx([{ text: 'Roadmap' }]))
  model.script({
    dev: [
      read('合同.docx'),
      read('policy.pdf'),
      read('sales.xlsx', { offset: 2500, limit: 1 }),
      read(join(host.dataRoot, 'files', deck.hash, deck.name)),
      read('page.html'),
      read('Pose.msg'),
      read('old.doc'),
      read('link.docx'),
      read(join(host.dataRoot, 'closed.docx')),
    ],
  })
  await host.call('group.send', { groupId, text: '#dev Summarise these.', attachments: [deck] })
  await host.rest(groupId)
  expect(resultsOf('dev')).toEqual([
    expect.stringContaining('1: 违约条款'),
    expect.stringMatching(/Not read: page 2.*\n2: \[page 1\]\n3: Policy 7\n4: 年度预算/),
    expect.stringMatching(/2500: row 2499: client2499\n[^]*offset=2501/),
    expect.stringContaining('1: [slide 1]\n2: Roadmap'),
    expect.stringContaining('<p>source</p>'),
    expect.stringContaining('float64 x'),
    expect.stringContaining('Save it as .docx'),
    expect.stringContaining('closed to agents'),
    expect.stringContaining('closed to agents'),
  ])
  expect(model.of('dev')[0].raw).toContain('It also gives the text of .pdf')
})

test('so do a chat, its helper and its delegate, and text is not written over a document that was read', async () => {
  const bytes = await docx('违约条款')
  const workspace = await host.folder({ 'a.docx': bytes })
  const agent = await host.agent('boss', { workspace, helper: true, delegation: true })
  await host.agent('dev')
  const { sessionId } = await host.call('chat.create', { agentId: agent.id })
  model.script({
    boss: [
      read('a.docx'),
      write('a.docx', 'text'),
      call('cohort_helper', { task: 'Look.' }),
      call('delegate_agent', { preset: '#dev', task: 'Look.', cwd: workspace }),
    ],
    helper: [read('a.docx')],
    dev: [read('a.docx')],
  })
  const asking = host.ask(sessionId, 'go')
  const { needs } = await host.until('inbox.list', {}, (inbox) => inbox.needs[0]?.prompt)
  const [{ id, options }] = needs[0].prompt.questions
  await host.call('prompt.answer', {
    promptId: needs[0].prompt.id,
    answer: { answers: [{ id, selected: [options[0].label] }] },
  })
  await asking
  for (const who of ['boss', 'helper', 'dev']) expect(resultsOf(who)[0]).toContain('1: 违约条款')
  expect(resultsOf('boss')[1]).toContain('would destroy it')
  expect(await readFile(join(workspace, 'a.docx'))).toEqual(bytes)
})

test('a file that is not UTF-8 is read in the encoding that it names, or refused with what to do', async () => {
  const gbk = Buffer.from([0xbb, 0xaa, 0xb6, 0xab])
  const workspace = await host.folder({
    'notice.html': Buffer.concat([Buffer.from('<meta charset="gb2312"><p>'), gbk]),
    'bank.csv': gbk,
    'old.doc': Buffer.from([0xd0, 0xcf, 0]),
  })
  const { groupId } = await host.team(['dev'], { workspace })
  model.script({ dev: [read('notice.html'), read('bank.csv'), write('notice.html', '华东')] })
  await host.say(groupId, '#dev Read these.')
  expect(resultsOf('dev')).toEqual([
    expect.stringContaining('1: 华东'),
    expect.stringContaining('save it as UTF-8'),
    expect.stringContaining('would destroy it'),
  ])
  const shown = (path) => host.call('file.read', { groupId, path })
  expect((await shown('notice.html')).text).toContain('华东')
  expect(await shown('bank.csv')).toMatchObject({
    text: null,
    warning: { zh: expect.stringContaining('另存为 UTF-8') },
  })
  expect(await shown('old.doc')).toMatchObject({ text: null, warning: { zh: expect.stringContaining('另存为 .docx') } })
})

test('a row names its unread pages, also where the file was published before that was known', async () => {
  const { id: libraryId } = await host.call('library.create', { name: 'Policies' })
  const warned = async () =>
    (await host.until('library.list', {}, ({ libraries }) => libraries[0].files[0].warning)).libraries[0].files
  const row = { error: null, warning: { en: expect.stringContaining('Not read: page 2') } }
  await host.call('library.import', {
    libraryId,
    files: [await host.upload('a.pdf', pdf(['年度预算', { content: SCAN }]))],
  })
  expect(await warned()).toMatchObject([{ ...row, state: 'draft' }])
  await host.call('library.publish', { libraryId })

  await host.stop()
  await rm(join(host.dataRoot, 'knowledge'), { recursive: true })
  const db = new DatabaseSync(join(host.dataRoot, 'cohort.db'))
  db.exec('UPDATE libraryFiles SET warning = NULL; INSERT INTO filesToReadAgain SELECT id FROM libraryFiles')
  db.close()
  await host.start()
  expect(await warned()).toMatchObject([{ ...row, state: 'published' }])
})

test('a cited file is found in the workspace, the attachments and the knowledge, and nowhere else', async () => {
  const bound = await host.folder({ 'rules.docx': await docx('Bound rules'), '.env': 'KEY=1' })
  const { id: libraryId } = await host.call('library.create', { name: 'Law' })
  await host.call('library.import', {
    libraryId,
    files: [await host.upload('act.pdf', pdf(['Section 1', { content: SCAN }]))],
  })
  await host.until('library.list', {}, ({ libraries }) => libraries.at(-1).files[0].state === 'draft')
  await host.call('library.publish', { libraryId })
  const workspace = await host.folder({ 'in/terms.docx': await docx('Terms'), 'a/twin.md': 'a', 'b/twin.md': 'b' })
  const { groupId } = await host.team({ dev: { knowledgeFolders: [bound], libraryIds: [libraryId] } }, { workspace })
  const deck = await host.upload('deck.pptx', await pptx([{ text: 'Roadmap' }]))
  await host.call('group.send', { groupId, text: '#human', attachments: [deck] })

  const cited = {
    'in/terms.docx': 'Terms',
    'terms.docx': 'Terms',
    'deck.pptx': '[slide 1]',
    [join(host.dataRoot, 'files', deck.hash, deck.name)]: 'Roadmap',
    'Law/act.pdf': 'Section 1',
    [`${basename(bound)}/rules.docx`]: 'Bound rules',
  }
  const others = ['twin.md', `${basename(bound)}/.env`, join(await host.folder({ 'x.md': '' }), 'x.md')]
  const paths = Object.keys(cited)
  expect(await host.call('file.find', { groupId, paths: [...paths, ...others] })).toEqual({ paths })
  for (const path of paths) expect((await host.call('file.read', { groupId, path })).text).toContain(cited[path])
  expect((await host.call('file.read', { groupId, path: 'Law/act.pdf' })).warning.en).toContain('page 2')
})
