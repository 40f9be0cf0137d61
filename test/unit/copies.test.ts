// Fresh copies and worktrees, on real git.
import { execSync } from 'node:child_process'
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createCopies } from '../../src/workspace/copies.ts'
import { findCarried } from '../../src/workspace/find-carried.ts'
import { createWorktrees } from '../../src/workspace/worktrees.ts'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { temporaryFolder } from '../support/in-process.ts'

const { signal } = new AbortController()
const PROJECT = {
  '.gitignore': 'node_modules\n.env\ndist\n',
  'package.json': '{}',
  'src/a.js': 'a',
  '.env': 'KEY=1',
  'node_modules/dep/index.js': 'dep',
}

const sh = (cwd, command) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim()
const read = (...path) => readFileSync(join(...path), 'utf8')

async function place(files = PROJECT) {
  const root = await temporaryFolder()
  onTestFinished(() => rm(root, { recursive: true }))
  const [repository, data] = [join(root, 'project'), join(root, 'data')]
  await writeFiles(repository, files)
  commitAll(repository)
  const [copies, worktrees] = [createCopies(data, expect.unreachable), createWorktrees()]
  const worktree = { repository, path: join(data, 'tree'), branch: 'cohort/w/a', workBranch: 'cohort/w/result' }
  const take = () => copies.takeCarried('w', repository, null)
  let count = 0
  return {
    root,
    data,
    repository,
    copies,
    worktrees,
    worktree,
    take,
    async copy() {
      const path = join(data, 'copies', String(++count))
      await take()
      await copies.checkOut({ repository, tree: git(repository, 'rev-parse', 'HEAD^{tree}') }, path)
      return { path, ...(await copies.carryInto('w', path, signal)) }
    },
    async open() {
      await worktrees.open(worktree, {
        begin: async () => git(repository, 'branch', worktree.workBranch) || take(),
        carry: () => copies.carryInto('w', worktree.path, signal),
      })
      return worktree.path
    },
    /** What the work's branch gains from the worktree. */
    async result() {
      expect((await worktrees.catchUp(worktree)).conflicts).toEqual([])
      await worktrees.publish(worktree)
      return git(repository, 'diff', '--name-only', 'HEAD', worktree.workBranch).split('\n').filter(Boolean)
    },
  }
}

async function withSubmodule() {
  const placed = await place()
  await writeFiles(placed.root, { 'library/lib.c': 'lib' })
  const library = commitAll(join(placed.root, 'library'))
  git(placed.repository, '-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library, 'lib')
  commitAll(placed.repository)
  return placed
}

test('by default the dependency folders, .env files and what .worktreeinclude names are carried', async () => {
  const { repository } = await place({ ...PROJECT, '.env.defaults': '', '.yarn/releases/yarn.js': '' })
  await writeFiles(repository, {
    '.worktreeinclude': '# Local settings\r\nconfig/*.local\r\ndist/keep/\r\n',
    'config/db.local': '',
    'config/other': '',
    '.env.local': '',
    '.env.example': '',
    'packages/ui/node_modules/x/index.js': '',
    '.yarn/install-state.gz': '',
    'dist/out.js': '',
    'dist/keep/a': '',
    'src/__pycache__/a.pyc': '',
    'vendor/mine.c': '',
  })
  expect(await findCarried(repository, null)).toEqual({
    paths: [
      '.env',
      '.env.local',
      '.yarn/install-state.gz',
      'config/db.local',
      'dist/keep',
      'node_modules',
      'packages/ui/node_modules',
    ],
    hasFixedDependencies: false,
  })
  expect((await findCarried(repository, ['dist', 'src', '../*', 'missing'])).paths).toEqual(['dist', 'src/__pycache__'])
})

test('a copy has the carried files as they were taken, shares none, and is a repository with the tags', async () => {
  const { root, repository, copies, take, copy } = await place()
  git(repository, 'tag', 'v1')
  renameSync(join(repository, 'node_modules'), join(root, 'elsewhere'))
  symlinkSync(join(root, 'elsewhere'), join(repository, 'node_modules'))
  await take()
  await writeFiles(repository, { 'node_modules/dep/index.js': 'edited', 'src/a.js': 'uncommitted' })
  await copies.prepareSpare('w')
  for (const { path, isInstalled } of [await copy(), await copy()]) {
    expect([isInstalled, read(path, 'node_modules/dep/index.js'), read(path, 'src/a.js')]).toEqual([true, 'dep', 'a'])
    expect(lstatSync(join(path, 'node_modules')).isDirectory()).toBe(true)
    expect(lstatSync(join(path, '.env')).nlink).toBe(1)
    expect(sh(path, 'git status --short; git describe --tags')).toMatch(/^v1/)
    await writeFiles(path, { 'node_modules/dep/index.js': 'spoilt' })
  }
  expect(git(repository, 'status', '--short')).toBe('M src/a.js')
})

test.for([
  ['a manifest differs from the carried one', (folder) => writeFiles(folder, { 'package.json': '{ }' })],
  ['nothing is installed', (folder) => rm(join(folder, 'node_modules'), { recursive: true })],
  ['there is a Python environment', (folder) => writeFiles(folder, { 'env/pyvenv.cfg': '' })],
  ['a package links back to the project', (folder) => symlinkSync(join(folder, 'src'), join(folder, 'node_modules/a'))],
])('a copy needs setup when %s', async ([, change]) => {
  const { repository, copy } = await place()
  await change(repository)
  const { path, isInstalled } = await copy()
  expect([isInstalled, existsSync(join(path, 'env')), existsSync(join(path, 'node_modules/a'))]).toEqual([
    false,
    false,
    false,
  ])
})

test("a result's own files neither stand in for carried ones nor lead them out of the copy", async () => {
  const { root, repository, take, copy } = await place({ ...PROJECT, 'app/.env': 'app' })
  await take()
  await writeFiles(root, { 'outside/.env': 'mine' })
  sh(repository, `echo fake > node_modules/dep/index.js; git add -f node_modules; rm -r app; ln -s ${root}/outside app`)
  commitAll(repository)
  const { path } = await copy()
  expect([read(path, 'node_modules/dep/index.js'), read(path, 'app/.env'), read(root, 'outside/.env')]).toEqual([
    'dep',
    'app',
    'mine',
  ])
})

test('copies that a kill left are removed at the next start, and carried files when nothing wants them', async () => {
  const { data, copy } = await place()
  sh((await copy()).path, 'chmod a-w src')
  const copies = createCopies(data, expect.unreachable)
  await expect.poll(() => readdirSync(join(data, 'copies')), { timeout: 10_000 }).toEqual([])
  await copies.dropCarried((key) => key === 'w')
  expect(readdirSync(join(data, 'carried'))).toEqual(['w'])
  await copies.dropCarried(() => false)
  expect(readdirSync(join(data, 'carried'))).toEqual([])
})

test('submodules are filled, in a copy and in a worktree, and keep no worktree from being removed', async () => {
  const { worktrees, worktree, copy, open, result } = await withSubmodule()
  expect(read((await copy()).path, 'lib/lib.c')).toBe('lib')
  expect(read(await open(), 'lib/lib.c')).toBe('lib')
  expect(await result()).toEqual([])
  expect(await worktrees.removeIfMerged(worktree)).toEqual([])
  expect(existsSync(worktree.path)).toBe(false)
})

test('carried files stay out of a result that stops ignoring them, and one that was edited is kept', async () => {
  const { worktrees, worktree, open, result } = await place()
  const path = await open()
  expect(await worktrees.unrecorded(worktree)).toEqual([])
  sh(path, 'rm .gitignore; echo MORE=2 >> .env')
  expect(await result()).toEqual(['.gitignore'])
  expect(await worktrees.removeIfMerged(worktree)).toEqual([{ kind: 'ignored', name: '.env' }])
})

const MESS =
  'date > test.log; echo spoilt > src/a.js; echo spoilt > new.js; rm package.json; mkdir dist; touch dist/out'

test.for(['it ends', 'it is killed'])("nothing that a check writes is in the owner's result when %s", async (end) => {
  const { worktrees, worktree, open, result } = await place()
  const path = await open()
  await writeFiles(path, { 'new.js': 'new' })
  const written = Promise.withResolvers()
  const checking = worktrees.apart(worktree, 'check', async () => {
    written.resolve(sh(path, MESS))
    if (end === 'it is killed') await new Promise(() => {})
  })
  await (end === 'it ends' ? checking : written.promise.then(open))
  expect([read(path, 'new.js'), read(path, 'src/a.js')]).toEqual(['new', 'a'])
  expect(await result()).toEqual(['new.js'])
  expect(await worktrees.removeIfMerged(worktree)).toEqual([])
})

test('what setup makes stays in the worktree and out of the result, until a manifest changes', async () => {
  const { worktrees, worktree, open, result } = await place({ 'pyproject.toml': '' })
  const path = await open()
  expect(await worktrees.isInstalled(worktree)).toBe(false)
  const setup = 'mkdir .venv a.egg-info; touch .venv/pyvenv.cfg a.egg-info/PKG-INFO uv.lock; echo x >> pyproject.toml'
  await worktrees.apart(worktree, 'setup', async () => sh(path, setup))
  expect(await worktrees.isInstalled(worktree)).toBe(true)
  sh(path, 'touch .venv/added a.py')
  expect(await result()).toEqual(['a.py'])
  expect(await worktrees.unrecorded(worktree)).toEqual([])
  expect(existsSync(join(path, 'a.egg-info/PKG-INFO'))).toBe(true)
  await writeFiles(path, { 'pyproject.toml': 'more' })
  expect(await worktrees.isInstalled(worktree)).toBe(false)
})

test("a sparse checkout gives whole copies, takes a file outside its cone, and stays the person's", async () => {
  const { repository, copy, open, result } = await place({ 'in/a': '', 'out/b': 'b' })
  git(repository, 'sparse-checkout', 'set', '--sparse-index', 'in')
  expect(read((await copy()).path, 'out/b')).toBe('b')
  sh(await open(), 'echo more >> out/b; mkdir other; touch other/c')
  expect(await result()).toEqual(['other/c', 'out/b'])
  expect(readdirSync(repository)).toEqual(['.git', 'in'])
})

test('a workspace that is itself a linked worktree can have copies and worktrees', async () => {
  const { root, repository, worktrees, worktree, copies } = await place()
  const linked = join(root, 'linked')
  git(repository, 'worktree', 'add', '--quiet', linked)
  expect(await worktrees.obstacleIn(linked)).toBeNull()
  await copies.checkOut({ repository: linked, tree: 'HEAD' }, worktree.path)
  expect(sh(worktree.path, 'git log --format=%s; git status --short')).toBe('Start')
})

const FILTER = "echo '*.js filter=big' > .gitattributes; git config filter.big.required true"

test.for([
  ['no repository', 'rm -rf .git', '.', /need a git repository/],
  ['a sub-folder', 'true', 'src', /top folder of the repository\. Choose .*project,/],
  ['no commit yet', 'rm -rf .git; git init -q', '.', /has none yet/],
  ['a branch called cohort', 'git branch cohort', '.', /git branch -m cohort/],
  ['a required filter that is not installed', FILTER, '.', /filter "big" for files such as src\/a\.js/],
  [
    'a partial clone',
    'git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none "file://$PWD" part',
    'part',
    /partial clone/,
  ],
])('worktrees are refused in plain words for %s', async ([, change, folder, words]) => {
  const { repository, worktrees } = await place()
  sh(repository, change)
  expect((await worktrees.obstacleIn(join(repository, folder))).en).toMatch(words)
})

test('a required filter that no file uses is no obstacle', async () => {
  const { repository, worktrees } = await place()
  git(repository, 'config', 'filter.big.required', 'true')
  expect(await worktrees.obstacleIn(repository)).toBeNull()
})

test('an obstacle that comes after the choice is named too', async () => {
  const { root, repository, open, result } = await place()
  git(repository, 'branch', 'cohort')
  await expect(open()).rejects.toThrow(/git branch -m cohort/)
  git(repository, 'branch', '-m', 'cohort', 'mine')
  await open()
  renameSync(repository, join(root, 'renamed'))
  await expect(result()).rejects.toThrow(/project is no longer there/)
  expect(existsSync(repository)).toBe(false)
})
