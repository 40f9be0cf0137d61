import { existsSync } from 'node:fs'
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { gate } from '../support/model.ts'
import { assess, assign, bash, complete, plan, result, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host

const GIT = 'git -c user.name=a -c user.email=a@example.invalid'
/** A sandboxed member can't write the repository's own folder, where branches are. */
const UNCONFINED = { permission: 'danger-full-access' }

async function teamIn(workspace, a = {}) {
  return (await host.team({ lead: {}, a, b: {} }, { mode: 'command', workspace, worktrees: true })).groupId
}

async function completed(groupId) {
  const { work } = await host.rest(groupId)
  expect(work.state).toBe('completed')
  return host.call('work.get', { workId: work.id })
}

async function workOfOne(workspace, script, owner) {
  const groupId = await teamIn(workspace, owner)
  model.script({ lead: [plan(assign('a', 'a')), complete()], a: [bash(script), result()] })
  await host.call('group.send', { groupId, text: 'go' })
  return completed(groupId)
}

/** Both start from one commit, and `a` is merged before `b` hands in. */
async function workOfTwo(workspace, first, second, ...later) {
  const groupId = await teamIn(workspace)
  const held = gate(bash(second))
  model.script({
    lead: [plan(assign('a', 'a'), assign('b', 'b')), complete()],
    a: [() => model.asked('b').then(() => bash(first)), result()],
    b: [held, result(), ...later],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await host.until('group.status', { groupId }, ({ dispatches }) =>
    dispatches.some(({ kind, state }) => kind === 'merge' && state === 'completed'),
  )
  held.open()
  return completed(groupId)
}

const merged = (workspace, work) => git(workspace, 'ls-tree', '-r', '--name-only', work.branch).split('\n')

async function withSubmodule(files) {
  const workspace = commitAll(await host.folder(files))
  const library = commitAll(await host.folder({ 'lib.c': '' }))
  git(workspace, '-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library, 'vendor')
  return commitAll(workspace)
}

test('what git does not record is kept, and named to the owner, the captain and the human', async () => {
  const workspace = await withSubmodule({
    '.gitignore': 'out/\ndeps/\nempty/\nnode_modules\ndist\nvenv\n',
    'docs/a.md': '',
  })
  const work = await workOfOne(
    workspace,
    `mkdir out deps empty site blog; echo 1,2 > out/report.csv; touch deps/{1..9}; echo fix > vendor/patch.c; echo ok > code.txt
     (cd site; git init -q; echo page > index.html)
     (cd blog; git init -q; echo post > post.md; git add .; ${GIT} commit -qm post)
     (cd docs; git init -q)
     mkdir -p {.,docs}/node_modules/a dist venv .venv/bin; touch {.,docs}/node_modules/a/a.js dist/a.js venv/mine.py
     touch .venv/{pyvenv.cfg,bin/python}; echo '*' > .venv/.gitignore`,
  )
  const [{ kept, worktree }] = (await host.call('work.get', { workId: work.id })).assignments
  expect(kept).toEqual([
    { kind: 'repository', name: 'blog/' },
    { kind: 'repository', name: 'site/' },
    { kind: 'repository', name: 'docs/.git/' },
    { kind: 'submodule', name: 'vendor/patch.c' },
    { kind: 'ignored', name: 'deps/' },
    { kind: 'ignored', name: 'dist/a.js' },
    { kind: 'ignored', name: 'out/report.csv' },
    { kind: 'ignored', name: 'venv/mine.py' },
  ])
  const files = ['out/report.csv', 'site/index.html', 'blog/post.md', 'vendor/patch.c']
  expect(await Promise.all(files.map((file) => readFile(join(worktree, file), 'utf8')))).toEqual([
    '1,2\n',
    'page\n',
    'post\n',
    'fix\n',
  ])
  expect(merged(workspace, work)).toEqual(['.gitignore', '.gitmodules', 'code.txt', 'docs/a.md', 'vendor'])
  expect(model.of('lead')[1].latest).toMatch(/Not merged.*site\/.*out\/report\.csv/)
  expect(model.of('a')).toHaveLength(2)
  model.script({ a: [result()], lead: [complete()] })
  await host.call('work.requestChanges', { workId: work.id, text: 'Once more.' })
  expect((await model.asked('a', 3)).latest).toMatch(/Not merged.*?out\/report\.csv/)
  await completed(work.groupId)
})

test("an owner's own branch is merged, and then its worktree is removed", async () => {
  const workspace = await withSubmodule({ base: '' })
  const work = await workOfOne(
    workspace,
    `git switch -qc mine; touch committed; git add .; ${GIT} commit -qm mine; touch loose`,
    UNCONFINED,
  )
  expect(merged(workspace, work)).toEqual(['.gitmodules', 'base', 'committed', 'loose', 'vendor'])
  expect(git(workspace, 'log', '-1', '--format=%s', 'mine')).toBe('mine')
  await expect.poll(() => git(workspace, 'branch', '--list', `*${work.assignments[0].id}`)).toBe('')
  expect(existsSync(work.assignments[0].worktree)).toBe(false)
  expect(git(workspace, 'worktree', 'list').split('\n')).toHaveLength(1)
})

test('commits that the owner has switched away from are named', async () => {
  const workspace = commitAll(await host.folder({ base: '' }))
  const commit = (name) => `touch ${name}; git add .; ${GIT} commit -qm ${name}; git checkout -q -`
  const work = await workOfOne(
    workspace,
    `git switch -qc side; ${commit('aside')}; git switch -q --detach; ${commit('adrift')}; touch result`,
    UNCONFINED,
  )
  const { kept } = work.assignments[0]
  expect(kept).toMatchObject([{ kind: 'branch', name: 'side' }, { kind: 'branch' }])
  expect(git(workspace, 'log', '-1', '--format=%s', kept[1].name)).toBe('adrift')
  expect(merged(workspace, work)).toEqual(['base', 'result'])
})

test("a merge doesn't overwrite an ignored file", async () => {
  const workspace = commitAll(await host.folder({ '.gitignore': '*.csv\n' }))
  const work = await workOfTwo(workspace, 'rm .gitignore; echo a > data.csv', 'echo b > data.csv; touch b')
  const { kept, worktree } = work.assignments[1]
  expect(kept).toEqual([{ kind: 'ignored', name: expect.stringMatching(/^\.cohort-kept-\w+\/data\.csv$/) }])
  expect(await readFile(join(worktree, kept[0].name), 'utf8')).toBe('b\n')
  expect(git(workspace, 'show', `${work.branch}:data.csv`)).toBe('a')
})

test('a conflict with no markers stands until its owner chooses', async () => {
  const workspace = commitAll(await host.folder({ 'logo.png': '\0base', 'a-deletes': 'base', 'b-deletes': 'base' }))
  const work = await workOfTwo(
    workspace,
    String.raw`printf '\0a' > logo.png; rm a-deletes; echo a > b-deletes`,
    String.raw`printf '\0b' > logo.png; echo b > a-deletes; rm b-deletes`,
    result('Nothing to do.'),
    bash('cat b-deletes; cat .cohort-conflict/*/logo.png > logo.png; rm a-deletes; cp .cohort-conflict/theirs/b-* .'),
    result(),
  )
  for (const { latest } of model.of('b').slice(2, 4))
    expect(latest).toMatch(/conflict markers in these files.*: a-deletes, b-deletes, logo\.png/)
  expect(model.of('b')[4].latest).toContain('yours\n(deleted)\n=======\n.cohort-conflict/theirs/b-deletes')
  await host.call('work.apply', { workId: work.id })
  expect(await readdir(workspace)).toEqual(['.git', 'b-deletes', 'logo.png'])
  expect(await readFile(join(workspace, 'logo.png'), 'utf8')).toBe('\0a\0b')
  expect(await readFile(join(workspace, 'b-deletes'), 'utf8')).toBe('a\n')
})

test('no hook, filter, monitor or merge driver of the repository or of a nested one is run', async () => {
  const workspace = await withSubmodule({ shared: '1\n2\n3\n4\n5\n', '.gitattributes': '* filter=s=py merge=spy' })
  const spy = join(host.root, 'spy.sh')
  const script = `#!/bin/sh\necho "$0 $*" >> '${host.root}/spied'\ncat\n`
  await writeFile(spy, script, { mode: 0o755 })
  for (const hook of ['post-checkout', 'pre-commit', 'post-merge', 'reference-transaction', 'post-index-change'])
    await writeFile(join(workspace, '.git/hooks', hook), script, { mode: 0o755 })
  for (const key of ['core.fsmonitor', 'filter.s=py.clean', 'filter.s=py.smudge', 'merge.spy.driver'])
    git(workspace, 'config', key, spy)
  git(join(workspace, 'vendor'), 'config', 'filter.inner.clean', spy)
  await writeFiles(workspace, { 'vendor/.gitattributes': '* filter=inner', 'vendor/lib.c': '' })
  const nested = `cd vendor; git init -q; echo '* filter=inner' > .gitattributes; echo 1 > f; git add .; ${GIT} commit -qm f
    git config filter.inner.clean '${spy}'; echo 2 > f`
  const work = await workOfTwo(workspace, 'sed -i s/1/a/ shared', `sed -i s/5/b/ shared; ${nested}`)
  const workId = work.id
  expect((await host.call('work.previewCommit', { workId })).files).toMatchObject([{ path: 'shared' }])
  expect((await host.call('work.fileChange', { workId, path: 'shared' })).after).toBe('a\n2\n3\n4\nb\n')
  expect(work.assignments[1].kept).toContainEqual({ kind: 'submodule', name: 'vendor/f' })
  expect(await readFile(join(host.root, 'spied'), 'utf8').catch(() => '')).toBe('')
})

async function awaitingAcceptance(workspace, assignments, script) {
  const groupId = await teamIn(workspace)
  const held = gate(complete())
  model.script({ lead: [plan(...assignments), held], ...script })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('lead', 2)
  const workId = (await host.call('group.status', { groupId })).work.id
  await host.call('work.update', { workId, needsAcceptance: true })
  held.open()
  await host.rest(groupId)
  return host.call('work.get', { workId })
}

test('an undone run is no longer done, and Commit brings the rest without it', async () => {
  const workspace = commitAll(await host.folder({ base: '' }))
  const {
    id: workId,
    runs,
    assignments,
  } = await awaitingAcceptance(workspace, [assign('a', 'a'), assign('b', 'b')], {
    a: [bash('touch unwanted'), result()],
    b: [bash('touch wanted'), result()],
  })
  const run = runs.find(({ kind, assignmentId }) => kind === 'assignment' && assignmentId === assignments[0].id)
  await host.call('dispatch.undo', { dispatchId: run.id })
  expect(await host.call('work.get', { workId })).toMatchObject({
    assignments: [{ state: 'undone' }, { state: 'done' }],
  })
  await host.until('work.get', { workId }, (work) =>
    work.runs.some(({ kind, endedAt }) => kind === 'revert' && endedAt),
  )
  await host.call('work.stop', { workId })
  expect((await host.call('work.apply', { workId })).files).toEqual(['wanted'])
  expect(await readdir(workspace)).toEqual(['.git', 'base', 'wanted'])
})

test('a review is outdated when another assignment changes a file that it covered', async () => {
  const workspace = commitAll(await host.folder({ base: '' }))
  const assignments = [
    assign('one', 'a', { reviewer: 'b' }),
    assign('two', 'a', { reviewer: 'b', after: ['one'] }),
    assign('three', 'a', { after: ['two'] }),
  ]
  const work = await awaitingAcceptance(workspace, assignments, {
    a: [bash('echo 1 > one'), result(), bash('echo 2 > two'), result(), bash('echo 3 >> one'), result()],
    b: [assess(), assess()],
  })
  expect(work.assignments.map(({ review }) => review?.outdated)).toEqual([true, false, undefined])
})
