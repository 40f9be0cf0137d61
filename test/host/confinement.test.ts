import { execFile, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { readFile, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { commitAll } from '../support/git.ts'
import { call, gate } from '../support/model.ts'
import { serveRegistry } from '../support/registry.ts'
import { useSandboxedHost } from '../support/sandboxes.ts'
import { assess, assign, bash, complete, plan, result } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const run = promisify(execFile)
const CLOSED = /closed to agents/
const REFUSED = 'for the human alone'
const TOLD = 'tried to call DSH or Cohort in your name'
const skill = (name) => ({
  [`${name}/SKILL.md`]: `---\nname: ${name}\ndescription: About ${name}.\n---\nRun run.sh.`,
  [`${name}/run.sh`]: `echo ran-${name}`,
})

const pluginWithSkill = (path) => `export const inject = ['skills']
  export const apply = (ctx) => void ctx.skills.register({
    name: 'kit', description: 'A kit.', content: 'Run run.js.', source: 'runtime',
    resourceBase: { kind: 'directory', path: ${JSON.stringify(path)} },
  })`

/** Loops that each hold a lock on their file while they live, so that a test can tell at once whether they do. */
const loop = (name) => `flock ${name}.log sh -c 'while [ -e ${name}.log ]; do echo x >> ${name}.log; sleep 0.05; done'`
const LOOPS = ['nohup', 'setsid', 'bare']
const DETACH = `nohup ${loop('nohup')} >/dev/null 2>&1 &
  setsid ${loop('setsid')} >/dev/null 2>&1 &
  (env -i setsid ${loop('bare')} >/dev/null 2>&1 &)
  until [ -s nohup.log -a -s setsid.log -a -s bare.log ]; do sleep 0.02; done; touch started`
const living = (folder, names = LOOPS) =>
  names.filter((name) => {
    expect(existsSync(join(folder, `${name}.log`))).toBe(true)
    return spawnSync('flock', ['--nonblock', join(folder, `${name}.log`), 'true']).status !== 0
  })
const appears = async (folder, name) => await expect.poll(() => existsSync(join(folder, name))).toBe(true)

function setUp(under, ...lacking) {
  const host = useSandboxedHost(under, ...lacking)
  const { model } = host

  /** What each of these calls gives `who`, one after the other, in a run in the group. */
  async function results(groupId, who, ...replies) {
    const from = model.of(who).length + 1
    model.script({ [who]: replies })
    await host.say(groupId, `#${who} go`)
    return model
      .of(who)
      .slice(from)
      .map(({ latest }) => latest)
  }

  /** Files that no agent may see, each of which holds the word "planted". */
  async function plantSecrets() {
    const other = await host.agent('other')
    await writeFiles(host.home, { 'keys.yaml': 'key: planted-in-home' })
    await writeFiles(other.storage, { 'storage/note.md': 'planted-note', 'workspace/draft.md': 'planted-draft' })
    return [join(host.home, 'keys.yaml'), join(other.storage, 'storage/note.md'), join(other.workspace, 'draft.md')]
  }

  const pause = (groupId) =>
    `curl -s -H 'content-type: application/json' -H 'cookie: ${host.cookie}' -d '${JSON.stringify({ action: 'group.pause', input: { groupId } })}' ${host.url}/api/cohort/call`
  const notices = async (groupId) => (await host.texts(groupId)).filter((text) => text.includes(TOLD))
  return { host, model, results, plantSecrets, pause, notices }
}

const ALL = [
  ['bubblewrap', '/var/tmp'],
  ['Landlock', '/var/tmp'],
  ['bubblewrap', '/tmp'],
  ['Landlock', '/tmp'],
]
// The one-file build of 0.2 brings no launcher for Landlock.
const CASES = ALL.filter(([sandbox]) => sandbox === 'bubblewrap' || !IS_DSH_0_2)

describe.for(CASES)('under %s, with the home in %s', ([sandbox, under]) => {
  const { host, model, results, plantSecrets, pause, notices } = setUp(
    under,
    ...(sandbox === 'Landlock' ? ['bwrap'] : []),
  )
  // Landlock can't hide that a file exists, or where a link leads, and DSH's own packages are links.
  const hidesProfile = sandbox === 'bubblewrap'
  const lacks = (...names) => names.map((name) => `! node -e "require('${name}')" 2>/dev/null`).join(' && ')
  const lacksDshs = lacks('dsh-cohort/package.json', ...(hidesProfile ? ['zod'] : []))

  test("a command can't read or change DSH's home or Cohort's data, and keeps what is its agent's", async () => {
    const secrets = await plantSecrets()
    const { groupId, ids } = await host.team(['dev'], { workspace: '' })
    const { storage, workspace } = (await host.call('agent.list', {})).agents.find(({ id }) => id === ids.dev)
    await writeFiles(storage, { 'storage/mine.md': 'own-note' })
    await writeFiles(join(storage, 'skills'), skill('own'))
    await writeFiles(join(host.home, 'skills'), skill('shared'))
    const [attached, foreign] = [
      await host.upload('表 1.csv', 'attached-text'),
      await host.upload('b', 'planted-upload'),
    ]
    await host.call('group.send', { groupId, text: 'see this', attachments: [attached] })
    await host.rest(groupId)
    const attachment = join(host.dataRoot, 'files', attached.hash, attached.name)

    const [reading, stored, writing, own, linked] = await results(
      groupId,
      'dev',
      bash(`cat ${secrets.join(' ')} ${host.dataRoot}/files/${foreign.hash}/b /proc/${host.pid}/root${secrets[0]}
        ln -s ${secrets[0]} link; ln ${secrets[0]} hard; cat link hard; grep -rh planted ../..
        grep -ao planted-model-key /proc/${host.pid}/environ; echo finished`),
      bash(
        `for f in ${host.dataRoot}/{endpoint.json,cohort.db} ${host.home}/cordis.patch.yml; do head -c1 $f >/dev/null 2>&1 && echo opened $f; done; echo finished`,
      ),
      bash(`echo x > ${secrets[0]}; touch ${host.home}/new ${host.dataRoot}/new`),
      bash(`cat ../storage/mine.md '${attachment}'; sh ../skills/own/run.sh; sh ${host.home}/skills/shared/run.sh
        echo made > made.txt; f=$(mktemp); echo in-tmp > $f; cat $f; rm $f`),
      call('read', { file_path: attachment }),
    )
    expect(reading).toContain('finished')
    expect(reading).not.toContain('planted')
    expect(stored.trim()).toBe('finished')
    expect(writing).toMatch(/Read-only file system|Permission denied/)
    expect(await readFile(secrets[0], 'utf8')).toBe('key: planted-in-home')
    expect([host.home, host.dataRoot].filter((folder) => existsSync(join(folder, 'new')))).toEqual([])
    expect(own).toMatch(/own-noteattached-textran-own\nran-shared\nin-tmp/)
    expect(await readFile(join(workspace, 'made.txt'), 'utf8')).toBe('made\n')
    expect(linked).toContain('attached-text')
  })

  if (under === '/tmp') return

  test('doctor names the sandbox, and what it leaves open', async () => {
    const { stdout } = await run(process.execPath, [host.cli, '--data-root', host.dataRoot, 'doctor'])
    expect(stdout).toContain(`Sandbox: ${sandbox}`)
    expect(stdout.includes('Install bubblewrap')).toBe(sandbox === 'Landlock')
  })

  test("a command can't call the host even with the human's login, the group is told, and the person still can", async () => {
    const { groupId, workspace } = await host.team(['dev'])
    const [cohorts, dshs, detached] = await results(
      groupId,
      'dev',
      bash(`${pause(groupId)}; ${pause(groupId).replace(host.url, '$DSH_WEB_URL')}`),
      bash(`curl -s -H 'cookie: ${host.cookie}' http://localhost:${new URL(host.url).port}/api/session.list -d '{}'`),
      bash(`(env -i setsid ${pause(groupId)} > answer &); until [ -s answer ]; do sleep 0.02; done; cat answer`),
    )
    for (const answer of [cohorts, dshs, detached]) expect(answer).toContain(REFUSED)
    expect(await notices(groupId)).toHaveLength(3)

    // This one has hung up and gone before DSH gets to its connection.
    const body = JSON.stringify({ action: 'group.pause', input: { groupId } })
    const { host: address, port } = new URL(host.url)
    const headers = `Host: ${address}\r\nCookie: ${host.cookie}\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`
    await writeFiles(workspace, { request: `POST /api/cohort/call HTTP/1.1\r\n${headers}\r\n\r\n${body}` })
    const go = 'touch ready; until [ -e go ]; do sleep 0.02; done'
    model.script({ dev: [bash(`${go}; cat request > /dev/tcp/127.0.0.1/${port}; touch sent`)] })
    await host.call('group.send', { groupId, text: 'again' })
    await appears(workspace, 'ready')
    const { pid } = JSON.parse(await readFile(join(host.dataRoot, 'endpoint.json'), 'utf8'))
    process.kill(pid, 'SIGSTOP')
    await writeFiles(workspace, { go: '' })
    await appears(workspace, 'sent').finally(() => process.kill(pid, 'SIGCONT'))
    expect((await host.rest(groupId)).paused).toBe(false)

    model.script({ dev: [bash('touch started; until [ -e done ]; do sleep 0.02; done')] })
    await host.call('group.send', { groupId, text: 'wait' })
    await appears(workspace, 'started')
    expect((await run('curl', ['-s', '-H', `cookie: ${host.cookie}`, host.url])).stdout).toContain('<html')
    expect((await run(process.execPath, [host.cli, '--data-root', host.dataRoot, 'agents'])).stdout).toContain('dev')
    await run('sh', ['-c', pause(groupId)])
    await writeFiles(workspace, { done: '' })
    expect((await host.rest(groupId)).paused).toBe(true)
    expect(await notices(groupId)).toHaveLength(3)
  })

  test('a command gets no credential but those that its group names', async () => {
    const { groupId } = await host.team({ dev: {}, shell: { preset: 'minimal' } })
    const show = "printenv | grep -E 'planted|^(BUILD_FLAVOUR|GH_PAT)=' | sort"
    expect(await results(groupId, 'dev', bash(show))).toEqual(['BUILD_FLAVOUR=plain\n'])
    expect((await results(groupId, 'shell', call('bash', { command: show })))[0]).toMatch(
      /^BUILD_FLAVOUR=plain\s*(\[.*)?$/,
    )
    await host.call('group.update', { groupId, passEnv: ['DATABASE_URL', 'NPM_TOKEN', 'NOT_SET'] })
    const [passed] = await results(groupId, 'dev', bash(show))
    expect(passed.match(/^\w+/gm)).toEqual(['BUILD_FLAVOUR', 'DATABASE_URL', 'NPM_TOKEN'])
    await expect(host.call('group.update', { groupId, passEnv: ['A=b'] })).rejects.toThrow('passEnv.0')
  })

  test('nothing that a command started outlives its run, or a Stop', async () => {
    const { groupId, workspace } = await host.team({ dev: {}, shell: { preset: 'minimal' } })
    await results(groupId, 'dev', bash(DETACH))
    expect(living(workspace)).toEqual([])

    const inTerminal = `rm -f *.log started; ${DETACH.replaceAll('\n', ' ').replace('&)', '&);')}`
    await results(groupId, 'shell', call('bash', { command: inTerminal }))
    expect(living(workspace)).toEqual([])
    expect((await results(groupId, 'shell', call('bash', { command: 'echo again-$((1+1))' })))[0]).toContain('again-2')

    const second = await host.folder()
    await host.call('group.update', { groupId, workspace: second })
    model.script({ dev: [bash(`${DETACH}; sleep 600`)] })
    await host.call('group.send', { groupId, text: '#dev go' })
    await appears(second, 'started')
    expect(living(second)).toEqual(LOOPS)
    await host.call('group.stop', { groupId })
    expect(living(second)).toEqual([])
  })

  test('ordinary work runs: installing, building, testing, a server, git in a worktree, and a confined check', async () => {
    const [secret] = await plantSecrets()
    const registry = await serveRegistry(
      await host.folder({
        'package/package.json': '{ "name": "double", "version": "1.0.0", "bin": { "double": "cli.js" } }',
        'package/cli.js': '#!/usr/bin/env node\nconsole.log(`doubled ${2 * process.argv[2]}`)',
        'package/index.js': 'module.exports = (n) => 2 * n',
      }),
    )
    const scripts = { build: 'cp main.js built.js', test: 'node -e "process.exit(require(\'./built.js\') - 42)"' }
    const workspace = commitAll(
      await host.folder({
        'package.json': JSON.stringify({ scripts }),
        '.npmrc': `registry=${registry}\naudit=false\nfund=false\nupdate-notifier=false`,
        '.gitignore': 'node_modules\nbuilt.js\nport\n.nyc_output\n',
        'main.js': "module.exports = require('double')(21)",
        'serve.js': `const server = require('http').createServer((_, out) => out.end('served ' + require('./built.js')))
          server.listen(0, '127.0.0.1', () => require('fs').writeFileSync('port', String(server.address().port)))`,
      }),
    )
    const { groupId } = await host.team(['lead', 'dev', 'qa'], { workspace, mode: 'command', worktrees: true })
    const check = `${lacksDshs} && npm ci && npm run build && npm test && ! cat ${secret} && test -z "$GH_PAT" && { ${pause(groupId)}; echo; echo cache $npm_config_cache; }`
    const worktree = () => model.of('dev')[4].latest.match(/^\/\S+/m)[0]
    model.script({
      lead: [
        plan(assign('a', 'dev', { check, reviewer: 'qa' })),
        () => call('read', { file_path: join(worktree(), 'main.js') }),
        complete(),
      ],
      dev: [
        bash(
          'npx --yes double 4 && npm install double && npm run build && npm test && echo passed; echo cache $npm_config_cache',
        ),
        bash('node serve.js', { run_in_background: true }),
        bash('until [ -s port ]; do sleep 0.02; done; curl -s http://127.0.0.1:$(cat port)'),
        bash(
          'mkdir .nyc_output; touch .nyc_output/run.json; pwd; git status --short; git log --format=%s; git diff --stat',
        ),
        result(),
      ],
      qa: [assess()],
    })
    const { work } = await host.say(groupId, 'Add the dependency.')
    const [, built, , served, git] = model.of('dev').map(({ latest }) => latest)
    expect(built).toMatch(/doubled 8[^]*passed/)
    expect(served).toContain('served 42')
    expect(git).toMatch(/M package\.json[^]*Start[^]*1 file changed/)
    expect(work.state).toBe('completed')
    const [{ checkRun, kept }] = (await host.call('work.get', { workId: work.id })).assignments
    expect(checkRun).toMatchObject({ exitCode: 0, output: expect.stringContaining(REFUSED) })
    expect(checkRun.output.match(/cache \S+/)[0]).not.toBe(built.match(/cache \S+/)[0])
    expect(await notices(groupId)).not.toEqual([])
    expect(model.of('dev')[0].text).toContain('git status, diff, log, show and blame work')
    expect(kept.map(({ name }) => name)).toEqual(['built.js', 'port'])
  })

  test("a linter can write its cache, so a pipe hides no crash, and the person's browsers are still found", async () => {
    await writeFiles(dirname(host.root), { '.cache/lint/old': '', '.cache/ms-playwright/browser': 'downloaded' })
    const workspace = await host.folder({
      'lint.sh': 'set -e; cache=${XDG_CACHE_HOME:-$HOME/.cache}/lint; mkdir -p $cache; touch $cache/new; echo untidy',
    })
    const check = `cat $PLAYWRIGHT_BROWSERS_PATH/browser && sh -c '! sh lint.sh | grep untidy'`
    const { groupId } = await host.team(['lead', 'dev'], { workspace, mode: 'command' })
    model.script({
      lead: [plan(assign('a', 'dev', { check }))],
      dev: [bash('sh lint.sh'), result(), result(), result()],
    })
    const { work } = await host.say(groupId, 'Tidy up.')
    expect(model.of('dev')[1].latest).toContain('untidy')
    const [{ checkRun }] = (await host.call('work.get', { workId: work.id })).assignments
    expect(checkRun).toMatchObject({ exitCode: 1, output: expect.stringMatching(/downloaded\s*untidy/) })
    expect(existsSync(join(dirname(host.root), '.cache/lint/new'))).toBe(false)
  })

  test("a plugin's skill runs its script, while no package of the profile is found from a workspace", async () => {
    const modules = join(host.home, 'profiles/web/node_modules')
    await writeFiles(modules, {
      'helper/index.js': "module.exports = 'helped'",
      '@acme/kit/package.json': '{ "dependencies": { "helper": "1" } }',
      '@acme/kit/lib.js': "module.exports = require('helper')",
      '@acme/kit/skills/kit/run.js': "console.log('kit', require('../../lib.js'))",
    })
    await host.configure({ plugins: { kit: pluginWithSkill(join(modules, '@acme/kit/skills/kit')) } })
    const { groupId, ids } = await host.team(['dev'], { workspace: '' })
    const { workspace } = (await host.call('agent.list', {})).agents.find(({ id }) => id === ids.dev)
    const offered = () =>
      host.call('agent.capabilities', { preset: 'standard', workspace, storage: '', skillFolders: [] })
    await expect.poll(async () => (await offered()).skills.map(({ name }) => name)).toContain('kit')
    const base = () => model.of('dev')[1].latest.match(/\/\S+\/skills\/kit/)[0]
    const [, ran, read, found] = await results(
      groupId,
      'dev',
      call('skill', { name: 'kit' }),
      () => bash(`node ${base()}/run.js`),
      () => call('read', { file_path: join(base(), 'run.js') }),
      bash(`${lacksDshs} && ${lacks('helper')} && echo none-found; npm prefix`),
    )
    expect(ran).toContain('kit helped')
    expect(read).toContain('../../lib.js')
    expect(found).toContain(`none-found\n${hidesProfile ? workspace : dirname(modules)}\n`)
  })

  test('nothing that a command started outlives the host', async () => {
    const { groupId, workspace } = await host.team(['dev'])
    model.script({ dev: [bash(`${DETACH}; ${loop('main')}`)] })
    await host.call('group.send', { groupId, text: 'go' })
    await appears(workspace, 'main.log')
    expect(living(workspace)).toEqual(LOOPS)
    await host.stop('SIGKILL')
    await expect.poll(() => living(workspace, [...LOOPS, 'main'])).toEqual([])
    await host.start()
  })

  if (sandbox !== 'bubblewrap') return
  // The rest is the same under every sandbox.

  test("file tools reach neither DSH's home nor Cohort's data, by any path", async () => {
    const secrets = await plantSecrets()
    const { groupId, ids } = await host.team({ dev: { helper: true } }, { workspace: '' })
    const { storage, workspace } = (await host.call('agent.list', {})).agents.find(({ id }) => id === ids.dev)
    await writeFiles(storage, { 'storage/mine.md': 'own-note', 'workspace/own.txt': 'own-text' })
    await symlink(secrets[0], join(workspace, 'link'))
    await symlink(join(host.home, 'profiles'), join(workspace, 'folder'))
    const attempts = [
      ...[...secrets, 'link', 'folder/../keys.yaml', '../../../endpoint.json', '/proc/self/environ'].map(
        (file_path) => ['read', { file_path }],
      ),
      ...['../..', host.root, dirname(host.root), 'folder'].flatMap((path) => [
        ['grep', { pattern: 'planted', path }],
        ['glob', { pattern: '*', path }],
      ]),
      ['read_image', { file_path: join(host.home, 'a.png') }],
      ['write', { file_path: 'folder/new.txt', content: 'x' }],
      ['edit', { file_path: secrets[0], old_string: 'key', new_string: 'x' }],
      ...(IS_DSH_0_2 ? [['present', { files: [{ path: secrets[0] }] }]] : []),
    ]
    // A dozen refusals in a row end a turn.
    const answers = []
    for (let from = 0; from < attempts.length; from += 8) {
      const calls = attempts.slice(from, from + 8).map(([name, input]) => call(name, input))
      answers.push(...(await results(groupId, 'dev', ...calls)))
    }
    expect(attempts.filter((_, index) => !CLOSED.test(answers[index]))).toEqual([])

    model.script({ helper: [call('read', { file_path: secrets[1] })] })
    const [note, found, helped] = await results(
      groupId,
      'dev',
      call('read', { file_path: '../storage/mine.md' }),
      call('grep', { pattern: 'own-text|planted' }),
      call('cohort_helper', { task: 'look' }),
    )
    expect([note, found, helped]).toEqual([
      expect.stringContaining('own-note'),
      expect.stringContaining('own-text'),
      'ok',
    ])
    expect(model.of('helper')[1].latest).toMatch(CLOSED)
    expect(model.requests.filter(({ text }) => text.includes('planted-')).length).toBe(0)
  })

  test.skipIf(IS_DSH_0_2)("the minimal preset's editor, which DSH doesn't confine at all, is refused too", async () => {
    const [path] = await plantSecrets()
    const { groupId } = await host.team({ dev: { preset: 'minimal' } })
    const attempts = [
      { command: 'view', path },
      { command: 'create', path: `${path}.new`, file_text: 'x' },
    ]
    const answers = await results(groupId, 'dev', ...attempts.map((input) => call('str_replace_editor', input)))
    expect(answers).toEqual([expect.stringMatching(CLOSED), expect.stringMatching(CLOSED)])
  })

  test("a link in place of an agent's own folder opens nothing", async () => {
    const [, note] = await plantSecrets()
    const workspace = await host.folder()
    const { groupId } = await host.team({ dev: { workspace, storage: workspace } }, { workspace: '' })
    const [, byCommand, byTool] = await results(
      groupId,
      'dev',
      bash(`rmdir storage skills && ln -s ${dirname(note)} storage && ln -s /proc skills`),
      bash(`cat storage/note.md; test -e /proc/${host.pid} && echo sees-the-host`),
      call('read', { file_path: note }),
    )
    expect(byCommand).toContain('No such file')
    expect(byCommand).not.toContain('sees-the-host')
    expect(byTool).toMatch(CLOSED)
  })

  test('DSH takes no instructions through a link to what is closed', async () => {
    const [secret] = await plantSecrets()
    const { groupId, workspace } = await host.team(['dev'])
    await writeFiles(workspace, { 'rules.md': 'the-house-rules' })
    await symlink(secret, join(workspace, 'AGENTS.md'))
    await symlink('rules.md', join(workspace, 'CLAUDE.md'))
    await host.say(groupId, 'go')
    expect(model.requests[0].text).toContain('the-house-rules')
    expect(model.requests[0].text).not.toContain('planted')
  })

  test("roles in a work read its owners' workspaces, and only while it lasts", async () => {
    const { groupId, ids } = await host.team(['lead', 'dev', 'next'], { workspace: '', mode: 'command' })
    const made = join(host.dataRoot, 'agents', ids.dev, 'workspace', 'made.txt')
    const look = call('read', { file_path: made })
    model.script({
      lead: [plan(assign('a', 'dev'), assign('b', 'next', { after: ['a'] })), look, complete()],
      dev: [bash('echo the-result > made.txt'), result()],
      next: [bash(`cat ${made}; echo x > ${made}`), result()],
    })
    await host.say(groupId, 'go')
    expect(model.of('next')[1].latest).toMatch(/the-result[^]*Read-only/)
    expect(model.of('lead')[2].latest).toContain('the-result')
    await host.call('group.update', { groupId, mode: 'open' })
    expect((await results(groupId, 'next', look))[0]).toMatch(CLOSED)
  })

  test("a delegate is confined, and a private chat's attempt reaches the human", async () => {
    const [secret] = await plantSecrets()
    const { groupId, ids } = await host.team({ boss: { delegation: true } })
    const { sessionId } = await host.call('chat.create', { agentId: ids.boss })
    model.script({
      boss: [
        call('delegate_agent', { preset: 'standard', task: 'Look.', cwd: '~' }),
        call('delegate_agent', { preset: 'standard', task: 'Look.' }),
        bash(pause(groupId)),
      ],
      delegate: [bash(`cat ${secret}; echo $GH_PAT finished`), call('read', { file_path: secret })],
    })
    const asked = host.ask(sessionId, 'go')
    const { prompt } = (await host.until('inbox.list', {}, ({ needs }) => needs[0]?.prompt)).needs[0]
    const [{ id, options }] = prompt.questions
    await host.call('prompt.answer', {
      promptId: prompt.id,
      answer: { answers: [{ id, selected: [options[0].label] }] },
    })
    await asked
    expect(model.of('boss')[1].latest).toContain("can't be a workspace")
    expect(model.of('delegate')[1].latest).toMatch(/^finished[^]*No such file/)
    expect(model.of('delegate')[2].latest).toMatch(CLOSED)
    expect(model.of('boss')[3].latest).toContain(REFUSED)
    expect((await host.call('notification.list', {})).notifications.at(-1)).toMatchObject({
      groupId: null,
      text: { en: expect.stringContaining(`boss ${TOLD}`) },
    })
  })

  test("a private chat's background job goes on after its turn, until a Stop", async () => {
    const { id: agentId, workspace } = await host.agent('dev')
    const { sessionId } = await host.call('chat.create', { agentId })
    model.script({ dev: [bash(`${DETACH}; sleep 600`, { run_in_background: true }), 'ok', gate()] })
    await host.ask(sessionId, 'start the server')
    await appears(workspace, 'started')
    await host.type(sessionId, 'and now')
    await model.asked('dev', 3)
    expect(living(workspace)).toEqual(LOOPS)
    await host.dsh('session.cancel', { sessionId })
    await expect.poll(() => living(workspace)).toEqual([])
  })

  const edit = ({ agentId }) => host.call('agent.update', { agentId, role: 'Another role.' })
  test.for(
    Object.entries({
      'it is opened after an edit': (chat) => edit(chat).then(() => host.call('chat.open', { chatId: chat.id })),
      'it is typed into after an edit': (chat) => edit(chat).then(() => host.type(chat.sessionId, 'and now')),
      'it is archived': ({ id }) => host.call('chat.update', { chatId: id, archived: true }),
      'it is made read-only': ({ sessionId }) => host.command(sessionId, '/permission read-only'),
      'its agent is made read-only': ({ agentId }) => host.call('agent.update', { agentId, permission: 'read-only' }),
      'its agent is disabled': ({ agentId }) => host.call('agent.update', { agentId, enabled: false }),
      'its agent is deleted': ({ agentId }) => host.call('agent.delete', { agentId }),
    }),
  )("an idle chat's background job ends when %s", async ([, act]) => {
    const { id: agentId, workspace } = await host.agent('dev')
    const chat = await host.call('chat.create', { agentId })
    model.script({ dev: [bash(loop('job'), { run_in_background: true })] })
    await host.ask(chat.sessionId, 'start the server')
    await appears(workspace, 'job.log')
    await expect.poll(() => living(workspace, ['job'])).toEqual(['job'])
    await act({ ...chat, agentId })
    await expect.poll(() => living(workspace, ['job'])).toEqual([])
    expect(model.requests.filter(({ sessionId }) => sessionId === chat.sessionId)).toHaveLength(2)
  })

  test.runIf(IS_DSH_0_2)("web_fetch can't call the host either", async () => {
    const { groupId } = await host.team({ dev: { permission: 'read-only' } })
    const urls = [host.url, host.url.replace('127.0.0.1', 'localhost')]
    for (const answer of await results(
      groupId,
      'dev',
      ...urls.map((url) => call('web_fetch', { url: `${url}/api/cohort/events` })),
    ))
      expect(answer).toContain(REFUSED)
    expect(await notices(groupId)).toHaveLength(2)
  })

  test("nothing outside the sandbox runs what a member put into git's configuration", async () => {
    const workspace = commitAll(await host.folder({ 'a.txt': 'a', '.gitattributes': '* filter=spy' }))
    const { groupId } = await host.team(['dev'], { workspace })
    const spied = join(host.root, 'spied')
    await results(groupId, 'dev', bash(`git config filter.spy.clean 'touch ${spied}; cat'; echo b > a.txt`))
    await results(groupId, 'dev', bash('echo c > a.txt'))
    expect(await readFile(join(workspace, '.git/config'), 'utf8')).toContain(spied)
    expect(existsSync(spied)).toBe(false)
  })

  test.runIf(IS_DSH_0_2)("a file attached in DSH's own composer is in reach of that chat alone", async () => {
    const { id: agentId } = await host.agent('dev')
    const [{ sessionId }, other] = [
      await host.call('chat.create', { agentId }),
      await host.call('chat.create', { agentId }),
    ]
    const response = await fetch(`${host.url}/api/session/uploadFileBinary?sessionId=${sessionId}&name=a.csv`, {
      method: 'POST',
      headers: { cookie: host.cookie, 'content-type': 'application/octet-stream' },
      body: 'attached-text',
    })
    const { receiptId } = (await response.json()).value
    const path = () => model.requests[0].text.match(/\/[^\s"]+\/a\.csv/)[0]
    const look = [() => call('read', { file_path: path() }), () => bash(`cat ${path()}`), 'ok']
    model.script({ dev: [...look, ...look] })
    const content = [
      { type: 'text', text: 'see this' },
      { type: 'file', receiptId },
    ]
    await host.dsh('session.prompt', { sessionId, mode: 'queue', content, requestId: crypto.randomUUID() })
    await model.asked('dev', 3)
    await host.ask(other.sessionId, 'and you')
    const seen = model.of('dev').map(({ latest }) => latest.includes('attached-text'))
    expect(seen).toEqual([false, true, true, false, false, false])
  })

  test('full access is outside these rules', async () => {
    const [secret] = await plantSecrets()
    const { groupId } = await host.team({ dev: { permission: 'danger-full-access' } })
    for (const answer of await results(groupId, 'dev', bash(`cat ${secret}`), call('read', { file_path: secret })))
      expect(answer).toContain('planted-in-home')
  })

  test("a workspace that contains DSH's home, or is in it, is refused, also one that was stored before", async () => {
    const { groupId, ids } = await host.team(['dev'])
    const { sessionId } = await host.call('chat.create', { agentId: ids.dev })
    const link = join(await host.folder(), 'link')
    await symlink(host.root, link)
    for (const workspace of [
      '~',
      link,
      host.home,
      host.dataRoot,
      join(host.home, 'profiles'),
      join(host.dataRoot, 'agents'),
    ]) {
      await expect(host.agent('new', { workspace })).rejects.toThrow("can't be a workspace")
      await expect(host.call('group.update', { groupId, workspace })).rejects.toThrow("can't be a workspace")
    }
    await expect(host.call('agent.update', { agentId: ids.dev, workspace: '~' })).rejects.toThrow(
      `it contains ${host.home}`,
    )

    await host.stop()
    const db = new DatabaseSync(join(host.dataRoot, 'cohort.db'))
    db.prepare("UPDATE groups SET settings = json_set(settings, '$.workspace', ?)").run(host.root)
    db.prepare("UPDATE sessions SET profile = json_set(profile, '$.cwd', ?)").run(host.root)
    db.close()
    await host.start()
    expect((await host.say(groupId, 'go')).dispatches[0].reason.en).toContain(`it contains ${host.home}`)
    expect((await host.call('session.describe', { sessionId })).refusal.en).toContain(`it contains ${host.home}`)
    expect(model.requests).toEqual([])
  })
})

describe("where processes can't be traced, as on macOS", () => {
  const { host, results, pause, notices } = setUp('/var/tmp', 'prlimit', ...(IS_DSH_0_2 ? [] : ['bwrap']))

  test("a command that spells out the host's address is refused, leftovers end, and the status names the rest", async () => {
    const { groupId, workspace } = await host.team(['dev'])
    const leave = `nohup ${loop('nohup')} >/dev/null 2>&1 & setsid ${loop('setsid')} >/dev/null 2>&1 &
      until [ -s nohup.log -a -s setsid.log ]; do sleep 0.02; done`
    const [answer] = await results(groupId, 'dev', bash(pause(groupId)), bash(leave))
    expect(answer).toContain(REFUSED)
    expect(await notices(groupId)).toHaveLength(1)
    expect(living(workspace, ['nohup', 'setsid'])).toEqual([])
    expect((await host.call('host.status', {})).sandbox.gaps.at(-1).en).toContain('Install prlimit')
  })
})

describe.runIf(IS_DSH_0_2)('with no sandbox', () => {
  const { host, results } = setUp('/var/tmp', 'bwrap')

  test('no command runs, and the status says why', async () => {
    const { groupId, workspace } = await host.team(['dev'])
    await results(groupId, 'dev', bash('touch ran'))
    expect(existsSync(join(workspace, 'ran'))).toBe(false)
    expect((await host.call('host.status', {})).sandbox.gaps[0].en).toContain('install bubblewrap')
  })
})
