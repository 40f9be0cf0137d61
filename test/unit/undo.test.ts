// Snapshots on a real disk with real git, without a host.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import * as fc from 'fast-check'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { createSnapshots } from '../../src/workspace/snapshots/index.ts'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { treeOf } from '../support/tree.ts'

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cohort-')))
afterAll(() => fs.rmSync(root, { recursive: true }))

const READER = new URL('../../src/workspace/snapshots/reader-worker.ts', import.meta.url)
const fail = (error) => expect.unreachable(String(error))

function open(dataRoot = fs.mkdtempSync(join(root, 'data-'))) {
  const snapshots = createSnapshots(dataRoot, READER, fail)
  onTestFinished(() => snapshots.close())
  return Object.assign(snapshots, { dataRoot })
}

async function folder(files) {
  const made = fs.mkdtempSync(join(root, 'folder-'))
  await writeFiles(made, files)
  return made
}

let runs = 0
const newRun = (workspace) => ({ id: `run-${runs++}`, workspace, createdAt: Date.now(), trees: null })
const sh = (cwd, command) => execFileSync('sh', ['-ec', command], { cwd, stdio: 'pipe' })

/** A run of one command, or of several. A function among them is what happens while the model thinks. */
async function ran(snapshots, workspace, command, more = {}) {
  const run = { ...newRun(workspace), ...more }
  await snapshots.prepare(workspace)
  for (const step of [command].flat()) {
    if (typeof step === 'function') await step(run)
    else {
      const end = await snapshots.watch(run, 'command')
      sh(workspace, step)
      await end()
    }
  }
  return { ...run, ...(await snapshots.finish(run)) }
}

const GBK = Buffer.from([0xb1, 0xa8, 0xb8, 0xe6]).toString('latin1')
const CHINESE = Buffer.from('文 档').toString('latin1')
const PATHS = [
  'a',
  'b',
  '.env',
  '.gitignore',
  'd',
  'd/x',
  'd/e',
  'd/e/y',
  'logs/z',
  'lib/m',
  GBK,
  `${CHINESE}/n\n"`,
  '.git/hooks/h',
]
const CONTENTS = ['', 'one\r\n', 'two\n', '\0\xff', '*\n', 'd/\n!.env\n']
const edit = fc.record({
  path: fc.constantFrom(...PATHS),
  does: fc.constantFrom('write', 'write', 'write', 'remove', 'remove', 'chmod', 'link', 'mkdir'),
  content: fc.constantFrom(...CONTENTS),
  mode: fc.constantFrom(0o600, 0o644, 0o755),
})
const steps = fc.array(
  fc.record({
    by: fc.constantFrom('command', 'tool', 'person'),
    edits: fc.array(edit, { minLength: 1, maxLength: 3 }),
  }),
  { minLength: 1, maxLength: 7 },
)

/** Does nothing where a file or a link stands in the way. */
function apply(workspace, { path, does, content, mode }) {
  const at = (name) => Buffer.from(`${workspace}/${name}`, 'latin1')
  const stats = (name) => fs.lstatSync(at(name), { throwIfNoEntry: false })
  if (ancestors(path).some((name) => stats(name)?.isDirectory() === false)) return
  if (does === 'chmod') return stats(path)?.isFile() && fs.chmodSync(at(path), mode)
  if (does !== 'write' || !stats(path)?.isFile()) fs.rmSync(at(path), { recursive: true, force: true })
  if (does === 'remove') return
  fs.mkdirSync(at(does === 'mkdir' ? path : dirname(path)), { recursive: true })
  if (does === 'write') fs.writeFileSync(at(path), content, 'latin1')
  if (does === 'link') fs.symlinkSync('lib', at(path))
}

const ancestors = (path) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index))
const isFolder = (version) => version !== undefined && !version.includes(' ')
const filesOf = (tree) => Object.fromEntries(Object.entries(tree).filter(([, version]) => !isFolder(version)))

test("after any mix of a run's changes and the person's, undo restores the run's and keeps the person's", async () => {
  const snapshots = open()
  const template = await folder({
    a: 'a',
    'd/x': 'x',
    '.gitignore': '.env\nlogs/\n',
    '.env': 'secret',
    'logs/z': 'z',
    'lib/m': 'm',
  })
  commitAll(join(template, 'lib'))
  commitAll(template)
  const property = fc.asyncProperty(steps, async (all) => {
    const workspace = await folder({})
    fs.cpSync(template, workspace, { recursive: true })
    const run = newRun(workspace)
    const start = treeOf(workspace)
    // Each path as the person last left it.
    const theirs = { ...start }
    const lastChange = {}
    let personEdited = false
    await snapshots.prepare(workspace)
    for (const { by, edits } of [{ by: 'command', edits: [] }, ...all]) {
      const before = treeOf(workspace)
      const path = edits[0]?.path
      const byTool = by === 'tool' && path !== GBK && !isFolder(before[path]) && !before[path]?.startsWith('12')
      const file = byTool ? join(workspace, Buffer.from(path, 'latin1').toString()) : null
      const end = by === 'person' ? null : await snapshots.watch(run, file ? { file } : 'command')
      for (const each of byTool ? [{ ...edits[0], does: 'write' }] : edits) apply(workspace, each)
      await end?.()
      const after = treeOf(workspace)
      for (const name of Object.keys({ ...before, ...after })) {
        if (before[name] === after[name]) continue
        personEdited ||= by === 'person'
        const last = lastChange[name]
        // Edits of the person's that cancel out leave the file the run's.
        if (by === 'person') theirs[name] = last && last.left === after[name] ? last.theirs : after[name]
        else lastChange[name] = { left: after[name], theirs: theirs[name] }
      }
    }
    await snapshots.finish(run)
    const end = treeOf(workspace)
    const preview = await snapshots.restore(run, 'undo', 'preview')
    expect(treeOf(workspace)).toEqual(end)
    const report = await snapshots.restore(run, 'undo', 'apply')
    const undone = treeOf(workspace)
    expect(report).toEqual(preview)
    expect([...report.stuck, ...report.lost]).toEqual([])
    // Folders too, where the person had no part.
    expect(undone).toMatchObject(personEdited ? {} : start)
    expect(personEdited ? [] : Object.keys(undone).filter((path) => !(path in start))).toEqual([])

    // A file of the run's can't come back where the person has since put a folder, or made a file of its folder.
    const wanted = filesOf(Object.fromEntries(Object.entries(theirs).filter(([, version]) => version !== undefined)))
    const blocked = Object.keys(wanted).filter(
      (path) =>
        end[path] !== wanted[path] &&
        (ancestors(path).some((name) => name in wanted && undone[name] === wanted[name]) ||
          (isFolder(undone[path]) && Object.keys(theirs).some((name) => name.startsWith(`${path}/`) && theirs[name]))),
    )
    for (const path of blocked) delete wanted[path]
    expect(filesOf(undone)).toEqual(wanted)
    expect(report.left.length).toBeGreaterThanOrEqual(blocked.length)

    await snapshots.restore(run, 'redo', 'apply')
    expect(filesOf(treeOf(workspace))).toEqual(filesOf(end))
    fs.rmSync(workspace, { recursive: true })
  })
  const step = (by, does, path, content = '') => ({ by, edits: [{ path, does, content, mode: 0o644 }] })
  const examples = [
    [[step('command', 'write', 'd/e'), step('person', 'remove', 'd/e')]],
    [[step('command', 'write', 'd/e/y'), step('person', 'write', 'd/e/y', 'mine'), step('command', 'write', 'd')]],
    [[step('command', 'remove', 'a'), step('person', 'write', 'a', 'mine'), step('command', 'remove', 'a')]],
    [[step('command', 'link', 'd'), step('person', 'remove', 'd')]],
    [[step('tool', 'write', 'a'), step('person', 'write', 'a', 'mine'), step('tool', 'write', 'a')]],
  ]
  await fc.assert(property, { seed: 13, numRuns: 50, examples, endOnFailure: true })
})

test('a write that a file tool and a running command both see counts once', async () => {
  const snapshots = open()
  const workspace = await folder({ a: 'start' })
  const run = newRun(workspace)
  const endJob = await snapshots.watch(run, 'command')
  sh(workspace, 'printf job > a')
  const endTool = await snapshots.watch(run, { file: join(workspace, 'a') })
  sh(workspace, 'printf tool > a')
  await endTool()
  await endJob()
  expect((await snapshots.finish(run)).files).toMatchObject([{ preview: { before: 'start', after: 'tool' } }])
})

test('undo deletes no file that may be the only copy, and writes through no link', async () => {
  const snapshots = open()
  const outside = await folder({ 'thesis.txt': 'years of work' })
  const workspace = await folder({
    '.gitignore': 'dist/\n',
    'dist/report': 'built once',
    'src/a': 'a',
    b: 'b',
    video: '',
  })
  fs.truncateSync(join(workspace, 'video'), 200 * 2 ** 20)
  const command = `mv video clip; mv dist/report ${outside}/thesis.txt .; mv b c; rm src/a; git init -q site`
  const run = await ran(snapshots, workspace, command, { createdAt: Date.now() + 50 })
  sh(workspace, `rmdir src; ln -s ${outside} src`)
  // The clock was set ahead of the files that were just made, so that they count as older than the run.
  expect(await snapshots.restore(run, 'undo', 'apply')).toMatchObject({
    restored: ['b'],
    deleted: ['c'],
    left: ['clip', 'report', 'site/', 'src/a', 'thesis.txt', 'video', 'site/.git/'],
  })
  expect(fs.readdirSync(outside)).toEqual([])
})

test('what comes to light when a dependency folder is no longer ignored was not made by the run', async () => {
  const snapshots = open()
  const workspace = commitAll(await folder({ '.gitignore': 'node_modules\n', 'node_modules/x/index.js': 'x' }))
  const start = treeOf(workspace)
  const run = await ran(snapshots, workspace, 'rm .gitignore')
  expect(run.files.map(({ path }) => path)).toEqual(['.gitignore'])
  await snapshots.restore(run, 'undo', 'apply')
  expect(treeOf(workspace)).toEqual(start)
})

test("a folder inside a repository obeys that repository's rules, unless it is ignored as a whole", async () => {
  const snapshots = open()
  const repository = commitAll(await folder({ '.gitignore': '*.key\nscratch/\n', 'app/a': '', 'scratch/a': '' }))
  const ignoredIn = async (name) =>
    (await ran(snapshots, join(repository, name), 'echo 1 > b.key; echo 2 > c')).files.map(
      ({ preview }) => !!preview.ignored,
    )
  expect([await ignoredIn('app'), await ignoredIn('scratch')]).toEqual([
    [true, false],
    [false, false],
  ])
})

test('an ignored file that is copied or moved gets no preview under its new name', async () => {
  const workspace = await folder({ '.gitignore': '*.key\n*.out', 'a.key': 'one secret', 'b.key': 'another' })
  const { files } = await ran(open(), workspace, 'cp a.key a.bak; mv b.key b.bak; printf code | tee c c.out')
  expect(files.map(({ path, preview }) => [path, preview.after])).toEqual([
    ['a.bak', ''],
    ['b.bak', ''],
    ['b.key', ''],
    ['c', 'code'],
    ['c.out', ''],
  ])
})

test('a configuration that git rejects, or that names programs, is undone and never run', async () => {
  const snapshots = open()
  const workspace = commitAll(await folder({ a: 'a', '.gitattributes': '* filter=spy diff=spy' }))
  const start = treeOf(workspace)
  const keys = [
    'core.fsmonitor',
    'filter.spy.clean',
    'filter.spy.smudge',
    'diff.spy.textconv',
    'core.pager',
    'core.sshCommand',
  ]
  const plant = keys.map((key) => `git config ${key} 'touch ${workspace}/spied'`).join(';')
  for (const command of [`${plant}; echo b > a`, "echo '[[[' > .git/config; rm a"]) {
    await snapshots.restore(await ran(snapshots, workspace, command), 'undo', 'apply')
    expect(treeOf(workspace)).toEqual(start)
  }
})

test('a large workspace, whose folders threads list, is seen as exactly as a small one', async () => {
  const workspace = await folder({})
  sh(workspace, 'for d in $(seq 10); do mkdir $d; (cd $d; touch $(seq 510)); done')
  const run = await ran(open(), workspace, 'echo x > 3/7; rm -r 4; mkdir new; touch new/a')
  expect(Object.groupBy(run.files, ({ change }) => change)).toMatchObject({
    added: [{ path: 'new/a' }],
    changed: [{ path: '3/7' }],
    deleted: { length: 510 },
  })
})

test('after 30 days a run is pruned with the contents that only it needed', async () => {
  const dataRoot = await folder({})
  const workspace = await folder({ old: 'only the first run knows this', kept: 'still here' })
  const onDay = async (day, task) => {
    vi.useFakeTimers({ toFake: ['Date'], now: vi.getRealSystemTime() + day * 86_400_000 })
    const snapshots = createSnapshots(dataRoot, READER, fail)
    try {
      return await task(snapshots)
    } finally {
      await snapshots.close()
      vi.useRealTimers()
    }
  }
  const first = await onDay(0, (snapshots) => ran(snapshots, workspace, 'rm old'))
  const second = await onDay(20, (snapshots) => ran(snapshots, workspace, 'rm kept'))
  await onDay(31, async (snapshots) => {
    await expect(snapshots.restore(first, 'undo', 'apply')).rejects.toThrow('no longer kept')
    expect((await snapshots.restore(second, 'undo', 'apply')).restored).toEqual(['kept'])
  })
  using store = new DatabaseSync(join(dataRoot, 'snapshots', 'snapshots.db'))
  expect(store.prepare('SELECT CAST(bytes AS TEXT) AS text FROM chunks').all()).toEqual([{ text: 'still here' }])
})

test('each reason that snapshots fail is told, and none outlasts its cause', async () => {
  const snapshots = open()
  const workspace = await folder({ a: 'a' })
  await writeFiles(snapshots.dataRoot, {
    'snapshots/snapshots.db': 'not a database, but long enough to be read as one',
  })
  await expect(snapshots.prepare(workspace)).rejects.toThrow(/can't be opened \(file is not a database\)/)
  fs.rmSync(join(snapshots.dataRoot, 'snapshots'), { recursive: true })

  const bin = await folder({})
  vi.stubEnv('PATH', bin)
  onTestFinished(() => void vi.unstubAllEnvs())
  await expect(snapshots.prepare(workspace)).rejects.toThrow('git is not installed.')
  fs.writeFileSync(join(bin, 'git'), "#!/bin/sh\necho 'fatal: unable to access NUL' >&2; exit 128", { mode: 0o755 })
  await expect(snapshots.prepare(workspace)).rejects.toThrow('unable to access NUL')
  vi.unstubAllEnvs()
  await expect(snapshots.prepare(join(workspace, 'gone'))).rejects.toThrow('is gone')
  expect((await ran(snapshots, workspace, 'rm a')).undoable).toBe(true)
})

test('a commit stays, and the undo says where its branch was', async () => {
  const snapshots = open()
  const workspace = commitAll(await folder({ a: 'a' }))
  const was = git(workspace, 'rev-parse', '--short=12', 'HEAD')
  const run = await ran(snapshots, workspace, 'echo b > a; git -c user.name=a -c user.email=a@b.c commit -qam Change')
  expect(await snapshots.restore(run, 'undo', 'apply')).toMatchObject({
    restored: ['a'],
    notes: [{ en: expect.stringContaining(`from ${was}`) }],
  })
  expect([git(workspace, 'status', '--porcelain'), git(workspace, 'log', '-1', '--format=%s')]).toEqual([
    'M a',
    'Change',
  ])
})

const COMMIT = 'git -c user.name=a -c user.email=a@b.c commit -q'
const FRESH = `git init -q -b fresh; git add -A; ${COMMIT} -m fresh`
const gitState = (workspace) =>
  ['symbolic-ref HEAD', 'status --porcelain', 'diff', 'diff --cached'].map((line) => git(workspace, ...line.split(' ')))
const notesOf = ({ notes }) => notes.map(({ en }) => en).join(' ')

/** On main, with a second branch and an uncommitted edit. */
async function project() {
  const workspace = commitAll(
    await folder({ '.gitignore': '.env\n', '.env': 'KEY', 'README.md': 'read\n', 'src/lib.js': 'lib\n' }),
  )
  sh(workspace, 'git branch -M main; git branch topic; echo mine >> README.md')
  return workspace
}

test.each([
  ['in one command', [`rm -rf .git .env; ${FRESH}`]],
  ['over several commands', ['rm -rf .git .env', 'git init -q -b fresh', `git add -A; ${COMMIT} -m fresh`]],
  ['inside the same folder', [`rm -rf .git/*; ${FRESH}`]],
  ['after emptying it', ['rm -rf .git/*', FRESH]],
  ['twice', [`rm -rf .git; ${FRESH}`, `rm -rf .git; touch more; ${FRESH}`]],
  [
    'by a clone that has the same commit',
    [`git clone -q --no-local . copy; rm -rf .git; mv copy/.git .; rm -rf copy; ${COMMIT} -am fresh`],
  ],
])("a repository that the run replaced %s comes back, and the run's is kept aside", async (_, commands) => {
  const snapshots = open()
  const workspace = await project()
  const start = treeOf(workspace)
  const run = await ran(snapshots, workspace, commands)
  sh(workspace, 'git branch -M renamed')
  const preview = await snapshots.restore(run, 'undo', 'preview')
  expect(preview).toMatchObject({ restored: expect.arrayContaining(['.git/']), left: [] })
  expect(await snapshots.restore(run, 'undo', 'apply')).toEqual(preview)
  const [kept, aside] = /(\.cohort-kept-\w+)\/run\.git/.exec(notesOf(preview))
  const undone = treeOf(workspace)
  expect(Object.fromEntries(Object.entries(undone).filter(([path]) => !path.startsWith(aside)))).toEqual(start)
  await snapshots.restore(run, 'undo', 'apply')
  expect(treeOf(workspace)).toEqual(undone)
  expect(git(workspace, '--git-dir', kept, 'log', '-1', '--format=%s')).toBe('fresh')
  expect(git(workspace, 'status', '--porcelain')).toBe('M README.md')
  await snapshots.restore(run, 'redo', 'apply')
  expect(git(workspace, 'branch', '--show-current')).toBe('main')
})

test.each([['git gc -q'], ['mv .git away', 'mv away .git']])(
  'a repository is not replaced by %s',
  async (...commands) => {
    const snapshots = open()
    const workspace = await project()
    const run = await ran(snapshots, workspace, [...commands, 'touch new'])
    expect(await snapshots.restore(run, 'undo', 'apply')).toMatchObject({ restored: [], deleted: ['new'], notes: [] })
  },
)

test('a replaced repository that was too large to copy is told as lost, and the new one is not touched', async () => {
  const snapshots = open()
  const workspace = await project()
  sh(workspace, 'cd .git/objects/info; touch $(seq 2001)')
  const run = await ran(snapshots, workspace, `rm -rf .git .env; ${FRESH}`)
  const fresh = treeOf(join(workspace, '.git'))
  const report = await snapshots.restore(run, 'undo', 'apply')
  expect(report).toMatchObject({ restored: ['.env'], lost: ['.git/'], stuck: [] })
  expect(notesOf(report)).toContain('Its commits and branches are lost')
  expect(treeOf(join(workspace, '.git'))).toEqual(fresh)
})

test("what changes while only the run's job is running is named and left, and a command starts from it", async () => {
  const snapshots = open()
  const workspace = await project()
  const run = await ran(snapshots, workspace, [
    async (started) => {
      await snapshots.watch(started, 'jobs')
      sh(workspace, 'echo mine > src/lib.js; echo mine > MINE.md')
      const end = await snapshots.watch(started, { file: join(workspace, 'tool.txt') })
      sh(workspace, 'touch tool.txt; git add tool.txt')
      await end()
    },
    'git clean -fdx; touch made',
    () => sh(workspace, 'mkdir notes; touch notes/late.md'),
  ])
  const unsure = ['notes/late.md', 'src/lib.js']
  expect(run.files.map(({ path }) => path)).toEqual(expect.arrayContaining(unsure))
  expect(await snapshots.restore(run, 'undo', 'apply')).toMatchObject({
    restored: ['.env', 'MINE.md'],
    deleted: ['made', 'tool.txt'],
    left: unsure,
    unsure,
  })
  expect(sh(workspace, 'cat src/lib.js MINE.md notes/late.md').toString()).toBe('mine\nmine\n')
})

const ON_A_BRANCH = ['git checkout -qb feat', `echo run >> src/lib.js; git add -A; ${COMMIT} -m wip`]

test('undo switches back with all that was uncommitted or staged, and redo switches again', async () => {
  const snapshots = open()
  const workspace = await project()
  sh(workspace, 'echo staged > staged; git add staged; echo more >> staged; touch untracked')
  const start = gitState(workspace)
  const run = await ran(snapshots, workspace, ON_A_BRANCH)
  sh(workspace, 'touch README.md')
  const end = gitState(workspace)
  const preview = await snapshots.restore(run, 'undo', 'preview')
  expect(gitState(workspace)).toEqual(end)
  expect(notesOf(preview)).toMatch(
    new RegExp(`switched back to main.*${git(workspace, 'rev-parse', '--short', 'feat')}`),
  )
  expect(await snapshots.restore(run, 'undo', 'apply')).toEqual(preview)
  await snapshots.restore(run, 'redo', 'apply')
  expect(gitState(workspace)).toEqual(end)
  await snapshots.restore(run, 'undo', 'apply')
  expect(gitState(workspace)).toEqual(start)
})

test.each([
  ['has committed', `${COMMIT} --allow-empty -m later`],
  ['has staged a file', 'touch later; git add later'],
  ['gets CRLF and is bisecting', 'git config core.autocrlf true; git bisect start'],
])('if the person %s, they switch back, and undo returns the edits that the run committed', async (_, since) => {
  const snapshots = open()
  const workspace = await project()
  sh(workspace, 'echo new > untracked')
  const run = await ran(snapshots, workspace, ON_A_BRANCH)
  sh(workspace, since)
  await expect(snapshots.restore(run, 'undo', 'apply')).rejects.toThrow('Switch to main first')
  sh(workspace, 'git checkout -q main')
  const report = await snapshots.restore(run, 'undo', 'apply')
  expect(report).toMatchObject({ restored: ['README.md', 'src/lib.js', 'untracked'], left: [] })
  expect(notesOf(report)).toContain('on feat stays there')
  expect(sh(workspace, 'cat README.md src/lib.js untracked').toString()).toBe('read\nmine\nlib\nnew\n')
})

test('nobody is asked to switch to a branch that the run renamed', async () => {
  const snapshots = open()
  const workspace = await project()
  const report = await snapshots.restore(
    await ran(snapshots, workspace, 'git branch -m trunk; rm .env'),
    'undo',
    'apply',
  )
  expect([report.restored, notesOf(report)]).toEqual([['.env'], expect.stringContaining('no longer exists')])
})
