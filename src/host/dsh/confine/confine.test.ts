import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { spellsOutHost } from './callers.ts'
import { holdsCredential } from './environment.ts'
import { BY_VARIABLE, newMark, startReaper } from './processes.ts'
import { sandboxOf, tighten } from './sandboxes.ts'
import { pathsIn } from './tools.ts'

test.for([
  'GH_PAT=x',
  'smtp_pass=x',
  'MYSQL_PWD=x',
  'PGPASSWORD=x',
  'PGPASS=x',
  'MYSQLPWD=x',
  'DBPASS=x',
  'DBPASS2_PROD=x',
  'ROOTPW=x',
  'BYPASS_DBPASS=x',
  'npm_config__auth=x',
  'SSH_AUTH_SOCK=/tmp/agent',
  'GIT_ASKPASS=/bin/helper',
  'SLACK_WEBHOOK_URL=https://hooks.invalid/x',
  'DATABASE_URL=postgres://app:p@ss@db/app',
  'REDIS_URL=redis://:pw@cache:6379',
  'REMOTE=https://0123456789abcdef0123456789@git.invalid/a.git',
  'CONNECTION=Server=db;User Id=sa;Password=pw',
  'JDBC=jdbc:mysql://db/app?user=a&password=pw',
  'JAVA_OPTS=-Xmx1g -Ddb.password=pw',
  'ACCOUNT={"password": "pw"}',
  'SIGNING=-----BEGIN OPENSSH PRIVATE KEY-----',
  `FORGE=ghp_${'a'.repeat(36)}`,
])('%s is a credential', (line) => {
  expect(holdsCredential(...line.split(/=(.*)/, 2))).toBe(true)
})

test.for([
  'PATH=/usr/bin:/opt/key/bin',
  'PWD=/home/a',
  'OLDPWD=/home/a',
  'GOPATH=/home/a/go',
  'GIT_AUTHOR_NAME=A',
  'COMPASS_HOME=/opt/compass',
  'COMPASS=1',
  'BYPASS=1',
  'PROXY_BYPASS=localhost',
  'OVERPASS_URL=https://maps.invalid',
  'PASSENGER_APP_ENV=test',
  'XDG_SESSION_TYPE=tty',
  'HTTPS_PROXY=http://proxy.invalid:8080',
  'DATABASE_URL=postgres://app@localhost:5432/app',
  'REMOTE=ssh://git@git.invalid/a.git',
  'REGISTRY=https://registry.invalid:8443/@scope',
  'NODE_OPTIONS=--max-old-space-size=4096',
])('%s is none', (line) => {
  expect(holdsCredential(...line.split(/=(.*)/, 2))).toBe(false)
})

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
