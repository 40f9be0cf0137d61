// Committing a work into a checkout as people keep them, with real git.
import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { createCommits } from '../../src/workspace/commits/index.ts'
import { commitAll, git } from '../support/git.ts'
import { folderWith, lines, sets, sh, worked } from '../support/sides.ts'
import { treeOf } from '../support/tree.ts'

const commits = createCommits()
const NOTHING_KNOWN = { made: null, seen: null }
let ids = 0

const repositoryWith = async (files = {}) => commitAll(await folderWith({ 'a.txt': lines(30), ...files }))
const edit = (number, text, file = 'a.txt') => `sed -i 's/^line ${number}$/${text}/' ${file}`
const read = (folder, file = 'a.txt') => fs.readFileSync(join(folder, file), 'utf8')
const changedLines = (folder, ...args) => git(folder, ...args, '-U0').match(/^[-+](?![-+]).*/gm) ?? []
const hook = (folder, name, script) =>
  fs.writeFileSync(join(folder, '.git/hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
const stateOf = (folder) => [
  git(folder, 'status', '--porcelain', '--branch', '--ignored'),
  git(folder, 'diff'),
  git(folder, 'diff', '--cached'),
  git(folder, 'for-each-ref'),
]

async function onBranch(folder, command) {
  const [branch, path] = [`cohort-work-${++ids}/result`, `${folder}-${ids}`]
  await sets.beginBranch(folder, branch, 'HEAD')
  git(folder, 'worktree', 'add', '--quiet', path, branch)
  sh(path, `git sparse-checkout disable; ${command}; git add -Af; git commit -qm Changes`)
  git(folder, 'worktree', 'remove', '--force', path)
  return { ...(await sets.ofBranch(folder, branch)), folder, branch }
}

async function inFolder(folder, command) {
  return { ...(await worked(folder, [command])).edited, folder, branch: null }
}

const MODES = [
  ['on a branch', onBranch],
  ['in a shared folder', inFolder],
]

function commit(changes, order = {}, signal = new AbortController().signal) {
  return commits.commit(
    changes,
    { message: 'Do it\n\n# Why', branch: null, timeoutMs: 30_000, check: async () => null, ...order },
    signal,
  )
}

test.for(MODES)(
  "a work %s becomes one commit of the person's, and their own changes stay as they were",
  async ([, work]) => {
    const folder = await repositoryWith({ 'gone.txt': 'x', other: '1\n', '.gitignore': '*.log\n' })
    sh(
      folder,
      `${edit(2, 'staged')}; echo 2 > other; git add -A; ${edit(10, 'unstaged')}; touch new intended my.log; git add -N intended`,
    )
    const changes = await work(
      folder,
      `${edit(20, 'work')}; rm gone.txt; mkdir 文; echo hi > 文/run.sh; chmod +x 文/run.sh; ln -s a.txt link`,
    )
    sh(folder, edit(28, 'later'))
    const before = treeOf(folder)
    expect(await commits.find(changes, NOTHING_KNOWN)).toEqual({
      commit: null,
      conflicts: [],
      head: git(folder, 'rev-parse', 'HEAD'),
    })
    const preview = await commits.preview(changes)
    expect(treeOf(folder)).toEqual(before)

    const { commit: id, files } = await commit(changes)
    expect(files).toEqual(['a.txt', 'gone.txt', 'link', '文/run.sh'])
    expect(preview).toMatchObject({
      files: files.map((path) => ({ path })),
      obstacle: null,
      tree: git(folder, 'rev-parse', 'HEAD:'),
    })
    expect(git(folder, 'log', '--format=%H %an %cn %B', 'HEAD~..')).toBe(`${id} Pat Person Pat Person Do it\n\n# Why`)
    expect(changedLines(folder, 'diff', 'HEAD~', 'HEAD').filter((line) => /line|work/.test(line))).toEqual([
      '-line 20',
      '+work',
    ])
    expect(changedLines(folder, 'diff', '--cached')).toEqual(['-line 2', '+staged', '-1', '+2'])
    expect(changedLines(folder, 'diff')).toEqual(['-line 10', '+unstaged', '-line 28', '+later'])
    expect(git(folder, 'status', '--porcelain').split('\n')).toEqual(['MM a.txt', ' A intended', 'M  other', '?? new'])
    expect(git(folder, 'ls-tree', '-r', '--format=%(objectmode)', 'HEAD', 'link', '文')).toBe('120000\n100755')
    expect(await commit(changes)).toEqual({ commit: null, files: [] })
  },
)

test("a work begun on another branch brings none of that branch's commits, here onto a new branch", async () => {
  const folder = await repositoryWith()
  sh(
    folder,
    `git branch -m main; git switch -qc experiment; ${edit(2, 'unfinished')}; touch wip; git add -A; git commit -qm WIP`,
  )
  const changes = await onBranch(folder, edit(20, 'work'))
  git(folder, 'switch', '--quiet', 'main')
  await commit(changes, { branch: 'fix/it' })
  expect(git(folder, 'log', '--format=%s %D')).toBe('Do it HEAD -> fix/it\nStart main')
  expect(changedLines(folder, 'diff', 'main')).toEqual(['-line 20', '+work'])
})

const DIVERGE =
  'git switch -qc side; echo 1 > c; git add c; git commit -qm side; git switch -q -; echo 2 > c; git add c; git commit -qm own'
test.for([
  [`${DIVERGE}; git rebase side || true`, /middle of a rebase/],
  [`${DIVERGE}; git merge side || true`, /middle of a merge/],
  [`${DIVERGE}; git cherry-pick side || true`, /middle of a cherry-pick/],
  ['git bisect start', /middle of a bisect/],
  ['git switch -q --detach', /detached HEAD/],
  [edit(20, 'mine'), /in the way.*: a\.txt$/],
  [`${edit(20, 'mine')}; git add a.txt; git show HEAD:a.txt > a.txt`, /in the way.*: a\.txt$/],
  ['echo mine > made.log', /in the way.*: made\.log$/],
  ['mkdir made.log; echo mine > made.log/only', /in the way.*: made\.log\/only$/],
  ['echo mine > dir.log', /in the way.*: dir\.log$/],
  ['git config user.name ""', /doesn't know your name/],
  ['git branch fix', /branch "fix" already/, { branch: 'fix/it' }],
  ['true', /not a valid name/, { branch: '--force' }],
  ['git config commit.gpgSign true; git config gpg.program false', /failed to sign/, { branch: 'new' }],
  ['touch .git/index.lock', /index\.lock/],
])('after `%s` it is refused by name, and nothing changes', async ([command, reason, order]) => {
  const folder = await repositoryWith({ '.gitignore': '*.log\n' })
  const changes = await onBranch(folder, `${edit(20, 'work')}; echo work > made.log; mkdir dir.log; touch dir.log/x`)
  sh(folder, command)
  const before = stateOf(folder)
  await expect(commit(changes, order)).rejects.toThrow(reason)
  expect(stateOf(folder)).toEqual(before)
})

test.for(MODES)("the person's hooks see a work %s, and a refusal leaves everything as it was", async ([, work]) => {
  const folder = await repositoryWith({ other: '' })
  sh(folder, `${edit(2, 'mine')}; echo staged > other; git add other`)
  const changes = await work(folder, `${edit(20, 'work')}; echo "a  b" > new`)
  hook(folder, 'pre-commit', 'git diff --cached --name-only; grep work a.txt; echo "No, thanks" >&2; exit 3')
  const before = stateOf(folder)
  const output = 'a.txt\nnew\nwork\nNo, thanks'
  expect(await commit(changes, { branch: 'new' })).toEqual({ failure: { kind: 'hook', output } })
  expect(stateOf(folder)).toEqual(before)

  hook(folder, 'pre-commit', 'echo "a b" > new; git add new')
  hook(folder, 'commit-msg', 'sed -i "1s/^/ABC-1 /" "$1"')
  await commit(changes)
  expect([git(folder, 'log', '-1', '--format=%s'), git(folder, 'show', 'HEAD:new')]).toEqual(['ABC-1 Do it', 'a b'])
  expect(git(folder, 'status', '--porcelain')).toBe('M a.txt\nM  other')
})

test('a hook that rewrites a file and then refuses, or is cut off, leaves nothing behind', async () => {
  const folder = await repositoryWith()
  sh(folder, edit(2, 'mine'))
  const changes = await onBranch(folder, `${edit(20, 'work')}; echo a > new`)
  const before = stateOf(folder)
  hook(folder, 'pre-commit', 'sed -i s/work/WORK/ a.txt; echo b > new; exit 1')
  expect(await commit(changes)).toMatchObject({ failure: { kind: 'hook' } })
  expect(stateOf(folder)).toEqual(before)

  hook(folder, 'pre-commit', 'touch .git/entered; while kill -0 $PPID; do sleep 0.05; done')
  const stop = new AbortController()
  const attempt = commit(changes, {}, stop.signal)
  await vi.waitUntil(() => fs.existsSync(join(folder, '.git/entered')), 20_000)
  stop.abort()
  await expect(attempt).rejects.toThrow(/abort/)
  expect(stateOf(folder)).toEqual(before)
})

test('what is checked is what is committed, also if the person commits meanwhile', async () => {
  const folder = await repositoryWith()
  const changes = await onBranch(folder, edit(20, 'work'))
  const checked = []
  await commit(changes, {
    async check({ start, result }) {
      if (checked.push([start.tree, result.tree]) === 1)
        sh(folder, 'touch theirs; git add theirs; git commit -qm Meanwhile')
      return null
    },
  })
  const treeOf = (revision) => git(folder, 'rev-parse', `${revision}:`)
  expect(checked).toEqual([
    [treeOf('HEAD~2'), changes.result.tree],
    [treeOf('HEAD~'), treeOf('HEAD')],
  ])
  expect(git(folder, 'ls-files')).toBe('a.txt\ntheirs')
})

test('a conflict commits nothing, and after a move onto the new base it stands until its markers are gone', async () => {
  const folder = await repositoryWith()
  const { branch } = await onBranch(folder, `${edit(20, 'work')}; touch new`)
  const now = async () => ({ ...(await sets.ofBranch(folder, branch)), folder, branch })
  sh(folder, `${edit(20, 'theirs')}; git commit -qam Theirs`)
  const conflict = { failure: { kind: 'conflict', files: ['a.txt'] } }
  expect(await commit(await now())).toEqual(conflict)
  for (const _again of [1, 2]) expect(await commits.moveOntoHead(folder, branch, false)).toEqual(['a.txt'])
  expect(await commit(await now())).toEqual(conflict)
  sh(folder, `git switch -q ${branch}; sed -i '/^[<=>]/d' a.txt; git commit -qam Resolved; git switch -q -`)
  expect((await commit(await now())).files).toEqual(['a.txt', 'new'])
  expect(read(folder)).toContain('line 19\ntheirs\nwork\nline 21')
})

test('a sub-folder commits to its repository, with its line endings, and so does one with no commit yet', async () => {
  const top = await repositoryWith({
    '.gitattributes': '*.txt text eol=crlf\n',
    'app/a.txt': lines(9).replaceAll('\n', '\r\n'),
  })
  expect((await commit(await inFolder(join(top, 'app'), 'sed -i s/5/five/ a.txt'))).files).toEqual(['app/a.txt'])
  expect(changedLines(top, 'diff', 'HEAD~', 'HEAD')).toEqual(['-line 5', '+line five'])
  expect(git(top, 'status', '--porcelain')).toBe('')

  const fresh = await folderWith({ mine: '' })
  const changes = await inFolder(fresh, 'touch work')
  expect(await commits.preview(changes)).toBeNull()
  await expect(commit(changes)).rejects.toThrow(/not in a git repository/)
  sh(fresh, 'git init -q; git config user.name Pat; git config user.email pat@example.invalid')
  await commit(changes)
  expect([git(fresh, 'ls-files'), git(fresh, 'status', '--porcelain')]).toEqual(['work', '?? mine'])
})

test('a sparse checkout takes changes outside it, and stays clean', async () => {
  const folder = await repositoryWith({ 'in/a': '1', 'out/a': '1', 'out/b': '1' })
  git(folder, 'sparse-checkout', 'set', 'in')
  await commit(await onBranch(folder, 'echo 2 | tee in/a out/a out/new'))
  expect(git(folder, 'diff', '--name-only', 'HEAD~', 'HEAD')).toBe('in/a\nout/a\nout/new')
  expect([git(folder, 'status', '--porcelain'), fs.existsSync(join(folder, 'out/b'))]).toEqual(['', false])
})

test.for(MODES)('whether a work %s is committed is read from git', async ([, work]) => {
  const folder = await repositoryWith()
  const changes = await work(folder, edit(20, 'work'))
  const { commit: made } = await commit(changes)
  const find = async (known = { made, seen: null }) => (await commits.find(changes, known)).commit
  expect([await find(), await find(NOTHING_KNOWN)]).toEqual([made, made])
  const state = await commits.stateOf(folder)
  sh(folder, 'sed -i s/work/amended/ a.txt; git commit -qa --amend --no-edit')
  expect(await commits.stateOf(folder)).not.toBe(state)
  expect(await find()).toBe(git(folder, 'rev-parse', 'HEAD'))
  await sets.beginBranch(folder, `cohort-work-${++ids}/result`, 'HEAD')
  git(folder, 'reset', '--quiet', '--hard', 'HEAD~')
  expect(await find({ made, seen: made })).toBeNull()
})

test('a branch with no recorded start is committed if it was merged, and can be if it was not', async () => {
  const folder = await repositoryWith()
  async function released(command) {
    const branch = `cohort/work-${++ids}/result`
    const asCohort = 'git -c user.name=Cohort -c user.email=cohort@localhost'
    sh(folder, `git switch -qc ${branch}; ${command}; ${asCohort} commit -qam Changes; git switch -q -`)
    return async () => ({ ...(await sets.ofBranch(folder, branch)), folder, branch })
  }
  const applied = await released(edit(2, 'applied'))
  git(folder, 'merge', '--quiet', '--ff-only', (await applied()).branch)
  const waiting = await released(edit(20, 'waiting'))
  sh(folder, 'sed -i s/applied/edited/ a.txt; git commit -qam Later')
  expect((await commits.find(await applied(), NOTHING_KNOWN)).commit).toBe(git(folder, 'rev-parse', 'HEAD~'))
  expect((await commits.find(await waiting(), NOTHING_KNOWN)).commit).toBeNull()
  await commit(await waiting())
  expect(changedLines(folder, 'diff', 'HEAD~', 'HEAD')).toEqual(['-line 20', '+waiting'])
})
