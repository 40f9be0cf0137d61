import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { spellsOutHost } from './callers.ts'
import { BY_VARIABLE, newMark, startReaper } from './processes.ts'
import { sandboxOf, tighten } from './sandboxes.ts'
import { pathsIn } from './tools.ts'

test("a command spells out the host's address by its variable or its port, in any shell", () => {
  const calls = [
    'curl ${DSH_WEB_URL}/api',
    'irm "$env:DSH_WEB_URL/api"',
    'curl %DSH_WEB_URL%',
    'curl LOCALHOST:3080/api',
  ]
  const others = ['grep DSH_WEB_URL src', 'curl localhost:30801', 'curl 127.0.0.1:3000', 'curl site.invalid:3080']
  expect([...calls, ...others].filter((command) => spellsOutHost(command, 3080))).toEqual(calls)
})

test('paths are found in lists, in nested arguments and in a patch, but not in text', () => {
  const found = (tool, input) => pathsIn(tool, input).map(({ path }) => path)
  expect(found('present', { files: [{ path: 'a', description: 'b' }], filePath: 'c', limit: null })).toEqual(['a', 'c'])
  const patch =
    '*** Begin Patch\r\n*** Update File: a\r\n*** Move to: ../b c\r\n+*** Add File: text\r\n*** Delete File: d'
  expect(found('apply_patch', { patch })).toEqual(['a', '../b c', 'd'])
  expect(found('write', { file_path: 'a', content: patch })).toEqual(['a'])
})

test("Seatbelt's profile closes the folders and the host's port, after DSH's own rules", () => {
  const walls = {
    closed: ['/h/.dsh'],
    hidden: ['/h/.dsh/node_modules'],
    readable: ['/h/.dsh/a "b"'],
    writable: ['/h/.dsh/w'],
    hostPort: 3080,
  }
  expect(tighten(['sandbox-exec', '-p', '(version 1)'], walls)).toEqual([
    'sandbox-exec',
    '-p',
    [
      '(version 1)',
      '(allow file-write* (subpath "/h/.dsh/w"))',
      String.raw`(deny file-read-data (require-all (subpath "/h/.dsh") (require-not (subpath "/h/.dsh/a \"b\"")) (require-not (subpath "/h/.dsh/w"))))`,
      '(deny file-read-metadata (subpath "/h/.dsh/node_modules"))',
      '(deny file-write* (require-all (subpath "/h/.dsh") (require-not (subpath "/h/.dsh/w"))))',
      '(deny network-outbound (remote ip "localhost:3080"))',
    ].join(' '),
  ])
})

test("the Windows runner's command line is known, and left as it is", () => {
  const runner = ['node.exe', 'runner.js', '--workspace', 'C:\\w', '--temp', 'C:\\t', '--mode', 'workspace-write']
  expect(sandboxOf(runner)).toBe('Windows ACL')
  expect(tighten(runner, { closed: ['C:\\h'], hidden: [], readable: [], writable: [], hostPort: 3080 })).toEqual(runner)
})

test("macOS's way of marking ends a command's group, and what left it with the variable", async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'cohort-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const isHeld = (file) => spawnSync('flock', ['--nonblock', file, 'true'], { cwd }).status !== 0
  const hold = (file) => `flock ${file} sh -c 'touch ${file}.held; exec sleep 60'`
  const script = `env -i ${hold('bare')} & setsid ${hold('apart')} & until [ -e bare.held -a -e apart.held ]; do sleep 0.02; done; echo; wait`
  const mark = newMark()
  const { argv, env } = BY_VARIABLE.apply({ argv: ['sh', '-c', script], cwd, env: process.env }, mark)
  const child = spawn(argv[0], argv.slice(1), { cwd, env, detached: true })
  const reap = startReaper(BY_VARIABLE, mark)
  await once(child.stdout, 'data')
  expect(['bare', 'apart'].map(isHeld)).toEqual([true, true])
  await reap()
  await expect.poll(() => ['bare', 'apart'].map(isHeld)).toEqual([false, false])
})
