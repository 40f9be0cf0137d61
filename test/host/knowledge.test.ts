import { symlink, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { docx, pdf, PNG } from '../support/documents.ts'
import { call } from '../support/model.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host

/** A function that has the agent call a tool in a chat, and gives the result. */
async function toolOf(agent, name) {
  const { sessionId } = await host.call('chat.create', { agentId: agent.id })
  return async (input) => {
    model.script({ [agent.handle]: [call(name, input)] })
    await host.ask(sessionId, 'go')
    return model.requests.at(-1).latest
  }
}

const imported = async (libraryId) => {
  const ours = ({ libraries }) => libraries.find(({ id }) => id === libraryId).files
  return ours(await host.until('library.list', {}, (value) => ours(value).every(({ state }) => state !== 'importing')))
}

test('knowledge finds files as people save them, whatever the query holds, and nothing outside', async () => {
  const outside = await host.folder({ 'secret.txt': 'the secret 预算' })
  const folder = await host.folder({
    '年度 Plan.MD': '\uFEFF# 计划\r\n本季度的预算已经批准。\r\n',
    'utf16.txt': Buffer.from('\uFEFF数据迁移 notes', 'utf16le'),
    'sub/code.c': 'if (a && b) NOT "quoted" c++',
    'gbk.txt': Buffer.from([0xd4, 0xa4, 0xcb, 0xe3]),
  })
  await symlink(outside, join(folder, 'link'))
  const agent = await host.agent('dev', { knowledgeFolders: [folder] })
  const knowledge = await toolOf(agent, 'cohort_knowledge')
  const name = basename(folder)

  const found = await knowledge({ op: 'search', query: '预算' })
  expect(found).toMatch(/年度 Plan\.MD \(lines 1-2;.* sha256 [0-9a-f]+\)\n> # 计划 本季度的预算已经批准。/)
  expect(found).toContain('"gbk.txt" is not readable as text')
  expect(found).not.toContain('secret')
  expect(await knowledge({ op: 'search', query: '迁移？' })).toContain('utf16.txt')
  expect(await knowledge({ op: 'search', query: 'NOT "quoted* (c++' })).toContain('sub/code.c')
  for (const path of [
    `${name}/link/secret.txt`,
    `${name}/../${basename(outside)}/secret.txt`,
    join(outside, 'secret.txt'),
  ]) {
    expect(await knowledge({ op: 'read', path })).toMatch(/leads outside|not in your knowledge/)
  }

  await writeFile(join(folder, 'sub/code.c'), 'freshly edited')
  await expect.poll(() => knowledge({ op: 'search', query: 'freshly' })).toContain('sub/code.c')
})

test('a library is a draft until published, a bad file fails alone, and unbinding holds in mid-turn', async () => {
  const { id: libraryId } = await host.call('library.create', { name: '手册' })
  const files = {
    'Guide.PDF': pdf(['first', 'the warranty lasts']),
    '合同.docx': await docx('违约条款'),
    'logo.png': PNG,
    'cut.pdf': pdf(['x']).subarray(0, 40),
    'fake.png': 'text',
    'bad.docx': 'text',
  }
  await host.call('library.import', {
    libraryId,
    files: await Promise.all(Object.entries(files).map(([name, bytes]) => host.upload(name, bytes))),
  })
  const failures = (await imported(libraryId)).flatMap(({ error }) => error?.en ?? [])
  expect(failures).toEqual(
    ['cut.pdf', 'fake.png', 'bad.docx'].map((name) => expect.stringContaining(`"${name}" is damaged`)),
  )

  const agent = await host.agent('dev', {
    libraryIds: [libraryId],
    model: { provider: 'deepseek-official', model: 'deepseek-v4-pro' },
  })
  const knowledge = await toolOf(agent, 'cohort_knowledge')
  expect(await knowledge({ op: 'search', query: 'warranty' })).toContain('Nothing found')
  await host.call('library.publish', { libraryId })
  expect(await knowledge({ op: 'search', query: 'warranty' })).toContain('手册/Guide.PDF (page 2')
  expect(await knowledge({ op: 'read', path: '手册/合同.docx' })).toContain('违约条款')
  await knowledge({ op: 'read', path: '手册/logo.png' })
  expect(model.requests.at(-1).raw).toContain('data:image/png')

  model.script({
    dev: [
      () =>
        host
          .call('agent.update', { agentId: agent.id, libraryIds: [] })
          .then(() => call('cohort_knowledge', { op: 'list' })),
    ],
  })
  await host.ask(model.requests[0].sessionId, 'go')
  expect(model.requests.at(-1).latest).toContain('No knowledge is bound')
})

test('a member answers while a large PDF is imported, and the import survives a kill', async () => {
  const { groupId } = await host.team(['dev'])
  await host.say(groupId, 'warm up')
  const { id: libraryId } = await host.call('library.create', { name: 'big' })
  const page = 'a line of perfectly ordinary words that fills the page\n'.repeat(55)
  await host.call('library.import', { libraryId, files: [await host.upload('big.pdf', pdf(Array(1200).fill(page)))] })
  await host.say(groupId, 'still there?')
  expect((await host.call('library.list', {})).libraries.at(-1).files).toMatchObject([{ state: 'importing' }])
  await host.restart('SIGKILL')
  expect(await imported(libraryId)).toMatchObject([{ state: 'draft' }])
})

test('an oversized upload is refused by name', async () => {
  await expect(host.upload('巨大.bin', Buffer.alloc(64 * 2 ** 20 + 1))).rejects.toThrow(
    '"巨大.bin" is over the limit of 64 MiB',
  )
})

test('memory leak: a proposal is in no request until confirmed, and then reaches only its agent, unasked', async () => {
  const workspace = await host.folder()
  const [owner, other] = [
    await host.agent('dev', { workspace }),
    await host.agent('qa', { workspace, memory: 'workspace' }),
  ]
  const propose = await toolOf(owner, 'cohort_memory')
  await propose({ op: 'propose', text: '部署 uses port 7001' })
  await propose({ op: 'propose', text: '部署 uses port 7002' })
  const search = async (agent) => {
    await (
      await toolOf(agent, 'cohort_memory')
    )({ op: 'search', query: '部署' })
    return model.requests.at(-1).raw.match(/port 700\d/g)
  }
  expect(await search(owner)).toBeNull()

  const { memories } = await host.call('memory.list', { agentId: owner.id, query: '7001' })
  await host.call('memory.confirm', { memoryId: memories[0].id })
  expect(await search(owner)).toEqual(['port 7001', 'port 7001'])
  expect(model.requests.at(-2)).toMatchObject({
    latest: expect.stringContaining('port 7001'),
    system: expect.not.stringContaining('7001'),
  })
  expect(await search(other)).toBeNull()
  expect((await host.call('memory.list', { query: '7002' })).memories).toMatchObject([
    { similar: { id: memories[0].id } },
  ])

  await host.call('agent.update', { agentId: owner.id, memory: 'off' })
  expect(await search(owner)).toBeNull()
})
