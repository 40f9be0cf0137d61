import { existsSync } from 'node:fs'
import { chmod, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commitAll, git } from '../support/git.ts'
import { writeFiles } from '../support/driver.ts'
import { command, gate, silence } from '../support/model.ts'
import { assign, bash, complete, plan, result, statesOf, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host

async function contentOf(folder) {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile())
  const paths = files.map(({ parentPath, name }) => join(parentPath, name))
  return Object.fromEntries(
    await Promise.all(paths.map(async (path) => [path.slice(folder.length + 1), await readFile(path, 'latin1')])),
  )
}

test("what a command changes is an artifact, and the person's repository is neither changed nor run", async () => {
  const workspace = commitAll(
    await host.folder({
      'edit.txt': 'old\r\n',
      'gone.txt': 'gone',
      '旧 名.txt': 'moved',
      '.gitignore': 'ignored\n',
      '.gitattributes': '* text filter=spy',
    }),
  )
  const spy = join(host.root, 'spy.sh')
  await writeFiles(host.root, { 'spy.sh': `#!/bin/sh\ntouch '${host.root}/spied'\n` })
  await chmod(spy, 0o755)
  for (const key of ['core.fsmonitor', 'filter.spy.clean', 'diff.external']) git(workspace, 'config', key, spy)
  await writeFile(join(workspace, '.git/hooks/post-index-change'), await readFile(spy), { mode: 0o755 })
  const before = await contentOf(workspace)

  const { groupId } = await host.team(['dev'], { workspace })
  model.script({
    dev: [
      bash(
        String.raw`echo new > edit.txt; rm gone.txt; mv '旧 名.txt' '新 名.txt'; mkdir d; printf '\0\377' > d/bin; touch ignored`,
      ),
    ],
  })
  const [{ id: dispatchId }] = (await host.say(groupId, 'go')).dispatches
  const { artifacts } = await host.call('group.artifacts', { groupId })
  expect(Object.fromEntries(artifacts.map(({ path, change }) => [path, change]))).toEqual({
    'edit.txt': 'changed',
    'gone.txt': 'deleted',
    '旧 名.txt': 'deleted',
    '新 名.txt': 'added',
    'd/bin': 'added',
    ignored: 'added',
  })
  expect(
    await host.call('artifact.preview', { artifactId: artifacts.find(({ path }) => path === 'd/bin').id }),
  ).toMatchObject({ binary: true })

  const after = await contentOf(workspace)
  await host.call('dispatch.undo', { dispatchId })
  expect(await contentOf(workspace)).toEqual(before)
  await host.call('dispatch.undo', { dispatchId })
  expect(await contentOf(workspace)).toEqual(after)
  expect(existsSync(join(host.root, 'spied'))).toBe(false)
})

test('undo spares what the human has edited, waits for no writer, and finishes after being cut off', async () => {
  const workspace = await host.folder({ a: 'a0', b: 'b0', c: 'c0' })
  const { groupId } = await host.team(['dev'], { workspace })
  model.script({ dev: [bash('for f in a b c; do echo run > $f; done; chmod +x c'), 'ok', silence] })
  const [{ id: dispatchId }] = (await host.say(groupId, 'go')).dispatches
  await host.call('group.send', { groupId, text: 'more' })
  await model.asked('dev', 3)
  await expect(host.call('dispatch.undo', { dispatchId })).rejects.toThrow('dev is writing in this workspace')

  // As a kill leaves it after the first file: that one is restored, and nothing is recorded.
  await host.stop('SIGKILL')
  await writeFiles(workspace, { a: 'a0', b: 'by hand' })
  await host.start()
  const report = { restored: ['a', 'c'], deleted: [], left: ['b'], lost: [], stuck: [], unsure: [], notes: [] }
  expect(await host.call('dispatch.previewUndo', { dispatchId })).toEqual(report)
  expect(await host.call('dispatch.undo', { dispatchId })).toEqual(report)
  expect(await contentOf(workspace)).toEqual({ a: 'a0', b: 'by hand', c: 'c0' })
  expect((await stat(join(workspace, 'c'))).mode & 0o111).toBe(0)
})

test('a workspace that is deleted in mid-run fails the next run by name, and loses no message', async () => {
  const { groupId, workspace } = await host.team(['dev'])
  model.script({ dev: [() => rm(workspace, { recursive: true }).then(() => 'It is gone.')] })
  await host.say(groupId, 'one')
  expect(statesOf(await host.say(groupId, 'two'))).toEqual(['completed', 'failed'])
  expect(await host.texts(groupId)).toEqual([
    'one',
    'It is gone.',
    'two',
    expect.stringContaining(`${workspace} doesn't exist`),
  ])
})

async function teamInRepository(files) {
  const workspace = commitAll(await host.folder(files))
  const { groupId } = await host.team(['lead', 'a', 'b', 'c'], { mode: 'command', workspace, worktrees: true })
  return { groupId, workspace }
}

test('writers run at once in worktrees, a successor starts from their results, and Commit respects uncommitted changes', async () => {
  const { groupId, workspace } = await teamInRepository({ mine: 'committed' })
  const together = Object.fromEntries(['a', 'b', 'c'].map((who) => [who, gate(bash(`echo ${who} > ${who}.txt`))]))
  model.script({
    lead: [
      plan(
        ...['a', 'b', 'c'].map((who) => assign(who, who, { check: `test -f ${who}.txt` })),
        assign('all', 'a', { after: ['a', 'b', 'c'] }),
      ),
      complete(),
    ],
    a: [together.a, result(), bash('cat a.txt b.txt c.txt > all.txt'), result()],
    b: [together.b, result()],
    c: [together.c, result()],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await Promise.all(['a', 'b', 'c'].map((who) => model.asked(who)))
  for (const held of Object.values(together)) held.open()
  const { work } = await host.rest(groupId)
  expect(work.state).toBe('completed')
  expect(await readdir(workspace)).toEqual(['.git', 'mine'])

  await writeFiles(workspace, { mine: 'uncommitted', 'b.txt': 'in the way' })
  await expect(host.call('work.apply', { workId: work.id })).rejects.toThrow(/in the way.*: b\.txt$/)
  await rm(join(workspace, 'b.txt'))
  await host.call('work.apply', { workId: work.id })
  expect(await readFile(join(workspace, 'all.txt'), 'utf8')).toBe('a\nb\nc\n')
  expect(git(workspace, 'status', '--porcelain')).toBe('M mine')
})

test('a result that still has the markers of a merge is not checked, and cannot be accepted', async () => {
  const { groupId } = await teamInRepository({ shared: 'base\n' })
  const second = gate(bash('echo from-b > shared'))
  model.script({
    lead: [plan(assign('a', 'a'), assign('b', 'b', { check: 'true' }))],
    a: [() => model.asked('b').then(() => bash('echo from-a > shared')), result()],
    b: [second, result(), result(), result()],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await host.until('group.status', { groupId }, ({ dispatches }) =>
    dispatches.some(({ kind, state }) => kind === 'merge' && state === 'completed'),
  )
  second.open()
  const { needs, dispatches } = await host.rest(groupId)
  expect(needs).toMatchObject([
    { grounds: [{ kind: 'files', paths: ['shared'] }], assignment: { moves: ['send-back'] } },
  ])
  expect(model.of('b')).toHaveLength(4)
  expect(dispatches.filter(({ kind }) => kind === 'check')).toHaveLength(1)
})

test('a conflict goes back to its owner with the file named, and no change is lost, also through a kill', async () => {
  const { groupId, workspace } = await teamInRepository({ shared: 'base\n' })
  const second = gate(bash('echo from-b > shared; echo b > b.txt'))
  model.script({
    lead: [plan(assign('a', 'a'), assign('b', 'b')), command({ op: 'assign', key: 'b' }), complete()],
    a: [() => model.asked('b').then(() => bash('echo from-a > shared')), result()],
    b: [second, result(), silence, bash('grep from- shared | sort > merged; mv merged shared'), result()],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await host.until('group.status', { groupId }, ({ dispatches }) =>
    dispatches.some(({ kind, state }) => kind === 'merge' && state === 'completed'),
  )
  second.open()
  expect((await model.asked('b', 3)).latest).toMatch(/conflict markers in these files.*: shared/)
  await host.restart('SIGKILL')
  await host.call('group.resume', { groupId })
  const { work } = await host.rest(groupId)
  expect(work.state).toBe('completed')
  await host.call('work.apply', { workId: work.id })
  expect(await Promise.all(['shared', 'b.txt'].map((name) => readFile(join(workspace, name), 'utf8')))).toEqual([
    'from-a\nfrom-b\n',
    'b\n',
  ])
})
