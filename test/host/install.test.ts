import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { appendFile, cp, mkdir, readdir, readFile, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { install, managePlugin, ROOT } from '../../scripts/dsh.ts'
import { commitAll, git } from '../support/git.ts'
import { writeFiles } from '../support/driver.ts'
import { command } from '../support/model.ts'
import { assign, complete, ownHost, plan, result, write } from '../support/suite.ts'
import { TARBALL } from '../support/template.ts'

async function runMainJob(host) {
  const { groupId, workspace } = await host.team(['lead', 'dev'])
  host.model.script({ dev: [write('hello.txt', 'hello'), 'Written.'] })
  await host.say(groupId, '#dev write hello.txt')
  expect(await readFile(join(workspace, 'hello.txt'), 'utf8')).toBe('hello')
  return groupId
}

test('the tarball holds only the product; removing it leaves DSH working, and adding it again finds everything', async () => {
  const host = await ownHost()
  const installed = await readdir(join(host.cli, '../..'), { recursive: true })
  expect(installed.filter((path) => !/^lib.(?:types|cmaps.)/.test(path)).toSorted()).toEqual([
    'LICENSE',
    'README.md',
    'README.zh.md',
    'cordis.patch.yml',
    'icon.svg',
    'lib',
    'lib/cli-program.js',
    'lib/cli.js',
    'lib/client.js',
    'lib/cmaps',
    'lib/diff-view.js',
    'lib/diff-worker.js',
    'lib/document-worker.js',
    'lib/index.js',
    'lib/knowledge-worker.js',
    'lib/launch-worker.js',
    'lib/snapshot-worker.js',
    'package.json',
  ])
  const groupId = await runMainJob(host)
  const [{ sessionId }] = host.model.requests

  await host.stop()
  await managePlugin(host.installation, 'remove', 'dsh-cohort')
  await host.start()
  await host.type(sessionId, 'now an ordinary session')
  const { tools, latest } = await host.model.asked('dev', 3)
  expect([latest, tools.join()]).toEqual([
    expect.stringContaining('now an ordinary session'),
    expect.not.stringContaining('cohort'),
  ])

  await host.stop()
  await install(host.installation, TARBALL)
  await host.start()
  expect(await host.texts(groupId)).toEqual(['#dev write hello.txt', 'Written.'])
})

test('the main job runs after an install from a git URL', { timeout: 400_000 }, async () => {
  const host = await ownHost({ bare: true })
  await host.stop()
  const repository = await host.folder()
  for (const path of git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (path && existsSync(join(ROOT, path))) await cp(join(ROOT, path), join(repository, path))
  }
  const url = `git+${pathToFileURL(commitAll(repository))}`
  await appendFile(
    join(host.home, 'profiles/web/pnpm-workspace.yaml'),
    `\nallowBuilds:\n  "dsh-cohort@${url}#${git(repository, 'rev-parse', 'HEAD')}": true\n`,
  )
  await managePlugin(host.installation, 'add', url)
  await host.start()
  expect(await host.texts(await runMainJob(host))).toHaveLength(2)
})

test('a second plugin, compiled against the packed declarations, gives a goal and answers a question across a restart', async () => {
  const host = await ownHost()
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  await host.stop()

  const folder = join(host.home, 'profiles/web/bridge')
  await cp(join(import.meta.dirname, '../support/bridge-plugin.ts'), join(folder, 'bridge.mts'))
  await mkdir(join(host.root, 'node_modules'))
  for (const name of ['zod', '@types', '@deepseek-ai'])
    await symlink(join(ROOT, 'node_modules', name), join(host.root, 'node_modules', name))
  await writeFiles(folder, {
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, skipLibCheck: true, module: 'nodenext', types: ['node'] },
    }),
  })
  const compiled = await promisify(execFile)(process.execPath, [
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    '--project',
    folder,
  ]).catch((error) => error)
  expect(compiled.stdout).toBe('')

  const journal = join(host.root, 'journal')
  async function run(answers) {
    await host.stop()
    await host.configure({
      patch: [{ insert: [{ id: 'bridge', name: join(folder, 'bridge.mjs'), config: { groupId, journal, answers } }] }],
    })
    await host.start()
  }
  const kinds = async () => (await readFile(journal, 'utf8')).match(/[a-z]+/g)
  host.model.script({
    lead: [plan({ op: 'ask', question: 'Which colour?' }), command(assign('a', 'dev')), complete()],
    dev: [result()],
  })
  await run(false)
  await expect.poll(kinds).toEqual(['question'])
  await host.rest(groupId)
  await run(true)
  await expect.poll(kinds).toEqual(['question', 'completed'])
  expect(host.model.of('dev')[0].latest).toContain('Blue.')
  const { messages } = await host.call('group.messages', { groupId })
  expect(messages.filter(({ author }) => author.via === 'channel:bridge').map(({ text }) => text)).toEqual([
    'Paint it.',
    'Blue.',
  ])
})
