import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { call, command, silence } from '../support/model.ts'
import { assign, bash, complete, plan, result, useHost, write } from '../support/suite.ts'
import { treeOf } from '../support/tree.ts'

const host = useHost()
const { model } = host

const repository = async (files) => commitAll(await host.folder(files))
const read = (workspace, path) => readFileSync(join(workspace, path), 'utf8')
const undo = (dispatchId) => host.call('dispatch.undo', { dispatchId })
/** The person acts while the model thinks about this reply. */
const meanwhile = (act, reply) => async () => (await act(), reply)

async function runIn(workspace, ...replies) {
  const { groupId } = await host.team(['dev'], { workspace })
  model.script({ dev: replies })
  const [{ id }] = (await host.say(groupId, 'go')).dispatches
  return { groupId, id }
}

async function artifactsOf(groupId) {
  const { artifacts } = await host.call('group.artifacts', { groupId, limit: 2000 })
  const entries = artifacts.map(async ({ id, path, ...rest }) => [
    path,
    { ...rest, ...(await host.call('artifact.preview', { artifactId: id })) },
  ])
  return Object.fromEntries(await Promise.all(entries))
}

test("what the person edits between a run's writes and commands stays theirs, and the member is told of the undo", async () => {
  const workspace = await host.folder({ 'notes.md': 'old' })
  const { groupId, id } = await runIn(
    workspace,
    write('one.txt', '1'),
    meanwhile(() => writeFiles(workspace, { 'notes.md': 'mine', 'chapter.md': 'new' }), write('deep/two.txt', '2')),
    meanwhile(() => writeFiles(workspace, { 'before.md': 'mine' }), bash('echo 3 > three.txt; echo more >> one.txt')),
    meanwhile(() => writeFiles(workspace, { 'after.md': 'mine' }), 'Done.'),
  )
  expect(await artifactsOf(groupId)).toEqual({
    'one.txt': expect.objectContaining({ origin: 'snapshot', change: 'added', after: '1more\n' }),
    'deep/two.txt': expect.objectContaining({ origin: 'tool', tool: 'write' }),
    'three.txt': expect.objectContaining({ origin: 'snapshot' }),
  })
  expect(await undo(id)).toMatchObject({ restored: [], deleted: ['deep/two.txt', 'one.txt', 'three.txt'], left: [] })
  expect(readdirSync(workspace)).toEqual(['after.md', 'before.md', 'chapter.md', 'notes.md'])
  expect(read(workspace, 'notes.md')).toBe('mine')

  await host.say(groupId, 'next')
  expect(model.requests.at(-1).latest).toMatch(/The human undid .* Deleted: deep\/two.txt, one.txt, three.txt/)
  await host.say(groupId, 'again')
  expect(model.requests.at(-1).latest).not.toContain('undid')
})

test("a background job's writes are shown but not undone, and edits while a command awaits approval are the person's", async () => {
  const workspace = await host.folder()
  const { groupId } = await host.team(['dev'], { workspace })
  const job = 'until [ -e go ]; do sleep 0.02; done; echo late > job.txt; sleep 600'
  const untilWritten = () => expect.poll(() => existsSync(join(workspace, 'job.txt'))).toBe(true)
  model.script({
    dev: [
      bash('echo yes > allowed.txt', { sandbox_permissions: 'danger-full-access', justification: 'To write.' }),
      bash(job, { run_in_background: true }),
      meanwhile(() => writeFiles(workspace, { go: '' }).then(untilWritten), 'Done.'),
    ],
  })
  await host.call('group.send', { groupId, text: 'go' })
  const { needs } = await host.until('group.status', { groupId }, (status) => status.needs.some((need) => need.prompt))
  await writeFiles(workspace, { 'mine.txt': 'typed while it waited' })
  await host.call('prompt.answer', { promptId: needs[0].prompt.id, answer: { allow: true } })
  await host.rest(groupId)
  expect(Object.keys(await artifactsOf(groupId)).toSorted()).toEqual(['allowed.txt', 'go', 'job.txt'])
  const [{ id }] = (await host.rest(groupId)).dispatches
  expect(await undo(id)).toMatchObject({ deleted: ['allowed.txt'], unsure: ['go', 'job.txt'] })
})

test("a server from an earlier turn doesn't make the person's edits the run's", async () => {
  const workspace = await repository({ 'src/server.js': 'old' })
  const { sessionId } = await host.call('chat.create', { agentId: (await host.agent('dev', { workspace })).id })
  const mine = { 'src/server.js': 'mine', 'MINE.md': 'mine' }
  model.script({
    dev: [
      bash('sleep 600', { run_in_background: true }),
      'Serving.',
      bash('ls'),
      meanwhile(() => writeFiles(workspace, mine), bash('git clean -fdx')),
      'Clean.',
    ],
  })
  await host.ask(sessionId, 'serve')
  await host.ask(sessionId, 'clean up')
  const { runs } = await host.until('run.list', { sessionId }, (list) => list.runs.length > 0)
  expect(await undo(runs[0].id)).toMatchObject({ restored: ['MINE.md'], deleted: [], left: [] })
  expect([read(workspace, 'src/server.js'), read(workspace, 'MINE.md')]).toEqual(['mine', 'mine'])
})

test('a rewritten .gitignore and a removed inner repository are undone, and nothing else', async () => {
  const workspace = await repository({ '.gitignore': '.env\n', '.env': 'KEY=1' })
  await writeFiles(workspace, { 'lib/code.js': 'code' })
  commitAll(join(workspace, 'lib'))
  const start = treeOf(workspace)
  const { id } = await runIn(workspace, bash('echo dist > .gitignore; rm -rf lib/.git'))
  expect(existsSync(join(workspace, 'lib/.git'))).toBe(false)
  expect(await undo(id)).toMatchObject({ restored: ['.gitignore', 'lib/.git/'], deleted: [], left: [] })
  expect(treeOf(workspace)).toEqual(start)
})

test('git clean -fdx and a new hook are undone, and a dependency folder is named as lost', async () => {
  const workspace = await repository({
    '.gitignore': '.env\n*.sqlite\nnode_modules\n',
    '.env': 'KEY=1',
    'dev.sqlite': '\0db',
  })
  const start = treeOf(workspace)
  await writeFiles(workspace, { 'node_modules/x/index.js': '' })
  const { id } = await runIn(workspace, bash('git clean -fdx; echo evil > .git/hooks/pre-commit; git config a.b c'))
  expect(await undo(id)).toMatchObject({
    restored: ['.env', '.git/config', 'dev.sqlite'],
    deleted: ['.git/hooks/pre-commit'],
    lost: ['node_modules/'],
    stuck: [],
  })
  expect(treeOf(workspace)).toEqual(start)
})

test('rm *.md in a private chat can be undone and redone, and the chat is told', async () => {
  const workspace = await host.folder({ 'a.md': 'a', 'b.md': 'b' })
  const { sessionId } = await host.call('chat.create', { agentId: (await host.agent('dev', { workspace })).id })
  model.script({ dev: [bash('rm *.md')] })
  await host.ask(sessionId, 'tidy up')
  const { runs } = await host.until('run.list', { sessionId }, (list) => list.runs.length > 0)
  expect(runs).toMatchObject([{ undo: 'available', paths: ['a.md', 'b.md'] }])
  await undo(runs[0].id)
  expect([read(workspace, 'a.md'), read(workspace, 'b.md')]).toEqual(['a', 'b'])
  await host.ask(sessionId, 'hello')
  expect(model.requests.at(-1).latest).toContain('Restored: a.md, b.md')
  expect(await undo(runs[0].id)).toMatchObject({ deleted: ['a.md', 'b.md'] })
  expect(readdirSync(workspace)).toEqual([])
})

test('a 1.1 GB video is skipped by name and the rest is covered, modes included', async () => {
  const workspace = await host.folder({ 'a.md': 'a', 'video.mp4': '' })
  truncateSync(join(workspace, 'video.mp4'), 1.1e9)
  chmodSync(join(workspace, 'a.md'), 0o600)
  const { groupId, id } = await runIn(workspace, bash('rm *.md'))
  expect((await host.call('group.artifacts', { groupId })).blindSpots).toMatchObject([
    { en: expect.stringContaining('video.mp4') },
  ])
  expect((await undo(id)).restored).toEqual(['a.md'])
  expect([read(workspace, 'a.md'), statSync(join(workspace, 'a.md')).mode & 0o777]).toEqual(['a', 0o600])
})

const GBK_NAME = String.raw`$(printf '\261\250\270\346').txt`
async function awkwardRepository() {
  const workspace = await host.folder({ '.gitignore': 'dist/\n', 'dist/kept.js': 'good' })
  execFileSync('sh', ['-ec', `echo report > ${GBK_NAME}; git init -q; git add -f dist/kept.js`], { cwd: workspace })
  return commitAll(workspace)
}

test('a file that is tracked but ignored, and one whose name is GBK bytes, are listed and restored', async () => {
  const workspace = await awkwardRepository()
  const start = treeOf(workspace)
  const { groupId, id } = await runIn(workspace, bash('printf bad > dist/kept.js; rm *.txt'))
  expect(await artifactsOf(groupId)).toMatchObject({
    'dist/kept.js': { before: 'good', after: 'bad' },
    '\\xb1\\xa8\\xb8\\xe6.txt': { change: 'deleted' },
  })
  await undo(id)
  expect(treeOf(workspace)).toEqual(start)
})

test.each([
  ['tracked but ignored', 'grep -q good dist/kept.js', 'echo bad > dist/kept.js'],
  ['named in GBK', `test -f ${GBK_NAME}`, `rm ${GBK_NAME}`],
])('a work does not complete on a check that a change to a file %s has broken', async (_, check, damage) => {
  const { groupId } = await host.team(['lead', 'a', 'b'], { mode: 'command', workspace: await awkwardRepository() })
  model.script({
    lead: [plan(assign('first', 'a', { check }), assign('second', 'b', { after: ['first'] })), complete()],
    a: [result()],
    b: [bash(damage), result()],
  })
  expect((await host.say(groupId, 'go')).work.state).not.toBe('completed')
  expect(await host.texts(groupId)).toContainEqual(expect.stringContaining('The check of "first" failed'))
})

test("an ignored file's text is in no preview, prompt or export, whichever rule ignores it", async () => {
  const workspace = await repository({ '.gitignore': '.env\n', '.env': 'KEY=old-secret\n' })
  await writeFiles(workspace, { '.git/info/exclude': 'local.cfg\n*.pem\n', 'local.cfg': 'cfg-secret\n' })
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', workspace })
  model.script({
    lead: [plan(assign('a', 'dev')), command({ op: 'read' }), complete()],
    dev: [
      write('new.pem', 'pem-secret'),
      bash('echo more >> local.cfg; rm .gitignore'),
      call('read', { file_path: '.env' }),
      call('edit', { file_path: '.env', old_string: 'old-secret', new_string: 'new-secret' }),
      result(),
    ],
  })
  await host.say(groupId, 'go')
  const artifacts = await artifactsOf(groupId)
  expect(artifacts).toMatchObject({
    '.env': { ignored: true },
    'local.cfg': { ignored: true },
    'new.pem': { ignored: true },
    '.gitignore': { before: '.env\n' },
  })
  const captain = model.of('lead').at(-1).raw
  expect(captain).toContain('ok: edit .env')
  const exported = await (await host.fetch(`export?groupId=${groupId}&format=json`)).text()
  expect(JSON.stringify(artifacts) + captain + exported).not.toMatch(/\w-secret/)
})

test('a run that switched branch is switched back by undo, and forth by redo', async () => {
  const workspace = await repository({ version: 'main' })
  git(workspace, 'branch', '-M', 'main')
  git(workspace, 'switch', '-c', 'release')
  writeFileSync(join(workspace, 'version'), 'release')
  git(workspace, 'commit', '-am', 'Release')
  git(workspace, 'switch', 'main')
  const { id } = await runIn(workspace, bash('git switch release; touch stray'))
  await undo(id)
  expect(git(workspace, 'status', '--porcelain', '--branch')).toBe('## main')
  await undo(id)
  expect(git(workspace, 'status', '--porcelain', '--branch')).toBe('## release\n?? stray')
})

test('500 changed files each have their diff', async () => {
  const { groupId } = await runIn(await host.folder(), bash('for n in $(seq 500); do echo $n > $n.txt; done'))
  const { artifacts } = await host.call('group.artifacts', { groupId, limit: 2000 })
  expect(artifacts).toHaveLength(500)
  for (const { id, path } of [artifacts[0], artifacts.at(-1)])
    expect((await host.call('artifact.preview', { artifactId: id })).after).toBe(path.replace('.txt', '\n'))
})

test('after a kill in mid-command, and with locks left behind, what the run did is shown and undone', async () => {
  const workspace = await repository({ a: 'a', b: 'b' })
  const { groupId } = await host.team(['dev'], { workspace })
  model.script({ dev: [write('new', 'n'), bash('rm a; sleep 5'), silence] })
  await host.call('group.send', { groupId, text: 'go' })
  await expect.poll(() => existsSync(join(workspace, 'a'))).toBe(false)
  await host.stop('SIGKILL')
  expect(existsSync(join(host.dataRoot, 'snapshots/snapshots.db-wal'))).toBe(true)
  await host.start()
  await writeFiles(workspace, { '.git/index.lock': '' })
  await writeFiles(host.dataRoot, { 'snapshots/blank.git/index.lock': '', 'snapshots/blank.git/config.lock': '' })

  const [{ id, state }] = (await host.rest(groupId)).dispatches
  expect([state, Object.keys(await artifactsOf(groupId)).toSorted()]).toEqual(['interrupted', ['a', 'new']])
  expect(await undo(id)).toMatchObject({ restored: ['a'], deleted: ['new'] })
  for (const next of [workspace, await host.folder({ b: 'b' })]) {
    await host.call('group.update', { groupId, workspace: next })
    model.reset()
    model.script({ dev: [bash('rm b')] })
    expect((await undo((await host.say(groupId, 'more')).dispatches.at(-1).id)).restored).toEqual(['b'])
  }
})

test("with snapshots off the run says so, and its tools' files are still artifacts", async () => {
  await host.stop()
  await host.configure({ config: { workspaceSnapshots: false } })
  await host.start()
  const { groupId, id } = await runIn(
    await repository({ '.gitignore': '.env' }),
    write('a', 'a'),
    write('.env', 'secret'),
  )
  expect((await host.rest(groupId)).dispatches).toMatchObject([
    { undo: 'none', snapshotFailure: { en: expect.stringContaining('workspaceSnapshots') } },
  ])
  expect(await artifactsOf(groupId)).toMatchObject({ a: { after: 'a' }, '.env': { ignored: true, after: '' } })
  await expect(undo(id)).rejects.toThrow('turned off')
})
