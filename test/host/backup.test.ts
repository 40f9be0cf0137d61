import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { chmod, cp, mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { relocator } from '../../src/backup/relocate.ts'
import { MIGRATIONS } from '../../src/store/schema.ts'
import { PNG } from '../support/documents.ts'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { command, silence } from '../support/model.ts'
import { assign, bash, complete, ownHost, plan, result, statesOf, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host
const SEES = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }

async function backUp(name) {
  const { path, leftOut } = await host.call('backup.create', { path: join(host.root, name) })
  expect(leftOut).toEqual([])
  return path
}

/** Into a stopped host. Gives what the command says did not come back. */
async function restore(target, backup, ...flags) {
  const args = [target.cli, '--json', '--data-root', target.dataRoot, 'restore', backup, ...flags]
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout)
}

async function chat(on, chatId, text) {
  const { sessionId } = await on.call('chat.open', { chatId })
  await on.ask(sessionId, text)
  return on.model.requests.at(-1)
}

test('after a lost home, and on another machine, chats have their history and a work goes on from its worktrees', async () => {
  const origin = commitAll(await host.folder({ '.gitignore': 'out/\nnode_modules\n' }))
  const workspace = join(host.root, 'project')
  git(host.root, 'clone', '--quiet', origin, workspace)
  git(workspace, 'commit', '--quiet', '--allow-empty', '--message', 'Not pushed')
  const { groupId, ids } = await host.team(['lead', 'dev'], { mode: 'command', workspace, worktrees: true })
  await host.call('note.write', { agentId: ids.dev, path: 'a.md', text: 'noted' })
  const { id: chatId } = await host.call('chat.create', { agentId: ids.dev })
  await chat(host, chatId, 'The word is 石榴.')
  const viewers = await host.team({ eye: { model: SEES } }, { workspace: '' })
  await host.call('group.send', {
    groupId: viewers.groupId,
    text: 'look',
    attachments: [await host.upload('a.png', PNG)],
  })
  await host.rest(viewers.groupId)
  model.script({
    lead: [plan(assign('one', 'dev'), assign('two', 'dev', { after: ['one'] }))],
    dev: [
      bash('echo 1 > merged'),
      result(),
      bash('echo 2 > unmerged; mkdir out node_modules; echo 3 | tee out/ignored node_modules/a.js'),
      silence,
    ],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev', 5)
  const backup = await backUp('whole')

  async function goOn(on, repository) {
    await on.start()
    const [{ sessionId }] = (await on.call('chat.list', { agentId: ids.dev })).chats
    expect(await on.transcript(sessionId)).toContain('石榴')
    expect((await chat(on, chatId, 'Which word?')).text).toContain('石榴')
    expect(await on.call('note.read', { agentId: ids.dev, path: 'a.md' })).toEqual({ text: 'noted' })
    expect(statesOf(await on.say(viewers.groupId, 'again'))).toEqual(['completed', 'completed'])
    expect(on.model.of('eye').at(-1).raw).toMatch(/data:image\/\w+;base64/)

    const { assignments } = await on.call('work.get', { workId: (await on.rest(groupId)).work.id })
    expect(git(assignments[1].worktree, 'status', '--short')).toBe('?? unmerged')
    expect(existsSync(join(assignments[1].worktree, 'node_modules'))).toBe(false)
    on.model.script({
      lead: [command({ op: 'assign', key: 'two' }), complete()],
      dev: [bash('cat merged unmerged out/ignored > all'), result()],
    })
    await on.call('group.resume', { groupId })
    const { work } = await on.rest(groupId)
    expect(work.state).toBe('completed')
    await on.call('work.apply', { workId: work.id })
    expect(await readFile(join(repository, 'all'), 'utf8')).toBe('1\n2\n3\n')
    git(repository, 'fsck', '--no-dangling')
    expect(on.log).not.toMatch(/^cohort: /m)
  }

  await host.stop('SIGKILL')
  for (const lost of [host.dataRoot, join(host.home, 'sessions'), join(host.home, 'attachments')])
    await rm(lost, { recursive: true })
  expect((await restore(host, backup)).problems).toEqual([])
  await goOn(host, workspace)

  // The other machine has only what was pushed, and nothing at the first one's paths.
  await host.stop()
  await rm(workspace, { recursive: true })
  await rename(host.dataRoot, `${host.dataRoot}-away`)
  const other = await ownHost()
  await other.stop()
  expect((await restore(other, backup)).problems).toEqual([
    expect.stringContaining(`The works of ${workspace} have their files back`),
    expect.stringContaining(`${workspace} is not on this machine`),
  ])
  const clone = join(other.root, '克隆')
  git(other.root, 'clone', '--quiet', origin, clone)
  expect((await restore(other, backup, '--move', workspace, clone)).problems).toEqual([])
  await goOn(other, clone)
  await rename(`${host.dataRoot}-away`, host.dataRoot)
  await cp(clone, workspace, { recursive: true })
  await host.start()
}, 300_000)

test('a restore in place takes a chat back, and keeps its newer log aside', async () => {
  const { id: chatId } = await host.call('chat.create', { agentId: (await host.agent('dev')).id })
  await chat(host, chatId, 'said before')
  const backup = await backUp('earlier')
  await chat(host, chatId, 'said after')
  await host.stop()
  const { replaced } = await restore(host, backup)
  await host.start()
  const { text, sessionId } = await chat(host, chatId, 'and now')
  expect([text.includes('said before'), text.includes('said after')]).toEqual([true, false])
  expect(await readdir(join(replaced, 'dsh'))).toContainEqual(expect.stringContaining(sessionId))
  await host.restart()
  expect(await host.transcript(sessionId)).toContain('and now')
})

test('a backup is made while an agent makes and removes files, or has a socket or an odd name there', async () => {
  const { groupId, ids } = await host.team(['dev'], { workspace: '' })
  const own = join('agents', ids.dev, 'workspace')
  const server = createServer().listen(join(host.root, 's'))
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  // Its path there is longer than a socket can be bound to.
  await rename(join(host.root, 's'), join(host.dataRoot, own, 'socket'))
  model.script({
    dev: [
      bash(String.raw`mkfifo pipe; ln -s nowhere link; echo gbk > $'\xd6\xd0'; touch busy
        until [ -e stop ]; do mkdir -p t/{a,b}; touch t/{a,b}/{1..40}; rm -r t; done`),
    ],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await expect.poll(() => existsSync(join(host.dataRoot, own, 'busy'))).toBe(true)
  for (let round = 0; round < 8; round++) {
    const { path } = await host.call('backup.create', { path: join(host.root, `busy-${round}`) })
    const names = await readdir(join(path, own), 'latin1')
    expect(names.filter((name) => name !== 't').toSorted()).toEqual(['busy', 'link', '\xd6\xd0'])
  }
  await writeFile(join(host.dataRoot, own, 'stop'), '')
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
})

test('a backup of the first format restores to another path, and says what it lacks', async () => {
  const agent = await host.agent('dev')
  await host.stop()
  const backup = join(host.root, 'first-format')
  await writeFiles(backup, { [`agents/${agent.id}/storage/a.md`]: 'noted' })
  await mkdir(join(backup, 'agents', agent.id, 'workspace'))
  await chmod(backup, 0o755)
  {
    using db = new DatabaseSync(join(backup, 'cohort.db'))
    db.exec(`${MIGRATIONS[0]}; PRAGMA user_version = 1`)
    db.prepare('ATTACH ? AS live').run(join(host.dataRoot, 'cohort.db'))
    const storage = `C:\\Users\\王\\.dsh\\cohort\\agents\\${agent.id}`
    db.prepare(
      `INSERT INTO agents SELECT id, handleKey, json_set(settings, '$.storage', ?1, '$.workspace', ?1 || '\\workspace'),
       presetFingerprint, position, deleted FROM live.agents WHERE id = ?2`,
    ).run(storage, agent.id)
  }
  expect((await restore(host, backup)).problems).toEqual([expect.stringContaining('holds no session logs')])
  expect((await stat(backup)).mode & 0o777).toBe(0o700)
  await host.start()
  expect(await host.call('note.read', { agentId: agent.id, path: 'a.md' })).toEqual({ text: 'noted' })
  const { id: groupId } = await host.call('group.create', { memberIds: [agent.id] })
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed'])
})

test('a damaged backup is refused, and changes nothing', async () => {
  const [backup, dataRoot] = [
    await host.folder({ 'cohort.db': 'no database' }),
    await host.folder({ 'cohort.db': 'mine' }),
  ]
  await expect(restore({ cli: host.cli, dataRoot }, backup)).rejects.toMatchObject({ code: 1 })
  expect(await readdir(dataRoot)).toEqual(['cohort.db', 'cohort.lock'])
  expect(await readFile(join(dataRoot, 'cohort.db'), 'utf8')).toBe('mine')
})

test('a move takes whole folder names, and the nearest one wins', () => {
  const relocate = relocator([
    ['/home/a/', '/new'],
    ['/home/a/code', '/code'],
  ])
  expect(['/home/a/x', '/home/ab', '/home/a/code/y', ''].map(relocate)).toEqual(['/new/x', '/home/ab', '/code/y', ''])
})
