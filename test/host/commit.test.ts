// From a finished work to a commit, on the real host with real git.
import { existsSync } from 'node:fs'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { command, gate } from '../support/model.ts'
import { assess, assign, bash, complete, plan, result, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host

const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('')
const subjects = (workspace) => git(workspace, 'log', '--format=%s').split('\n')
const hook = (workspace, name, script) =>
  writeFile(join(workspace, '.git/hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
const ready = async (groupId) => (await host.call('work.toReview', { groupId })).works.map(({ id }) => id)
const hindranceOf = async (workId) => (await host.call('work.get', { workId })).hindrance

async function teamIn(files, settings) {
  const workspace = commitAll(await host.folder(files))
  return { ...(await host.team(['lead', 'dev', 'ada'], { mode: 'command', workspace, ...settings })), workspace }
}

function completed(workId) {
  return host.until(
    'work.get',
    { workId },
    ({ state, runs }) => state === 'completed' && runs.every(({ endedAt }) => endedAt),
  )
}

async function work(groupId, subject, script, more = {}) {
  model.script({
    lead: [command(assign('a', 'dev')), command({ op: 'complete', report: `Did: ${subject}`, commit: subject })],
    dev: [bash(script), result()],
  })
  return completed((await host.call('work.create', { groupId, goal: `Goal: ${subject}`, ...more })).id)
}

/** The owner mends it, and the captain completes it again. Gives what the owner was told. */
async function mended(workId, script, action = 'work.reopen', input = {}) {
  const asked = model.of('dev').length
  model.script({ dev: [bash(script), result()], lead: [complete()] })
  await host.call(action, { workId, ...input })
  await completed(workId)
  return model.of('dev')[asked].latest
}

test('three works from one base are committed in turn: one cleanly, one that conflicts, one that then fails its checks', async () => {
  const check = 'for name in $(cat uses); do grep -qx $name names || { echo "$name is not defined"; exit 1; }; done'
  const { groupId, workspace } = await teamIn(
    { names: 'old\n', uses: '', mine: '' },
    { worktrees: true, checks: [check] },
  )
  const clean = await work(groupId, 'Rename old', 'echo new > names')
  const conflicting = await work(groupId, 'Add other', 'printf "other\nold\n" | sed s/old/older/ > names')
  const failing = await work(groupId, 'Use old', 'echo old > uses')
  expect(await ready(groupId)).toEqual([failing.id, conflicting.id, clean.id])
  expect(clean).toMatchObject({ verdict: 'verified', changed: { files: 1, added: 1, removed: 1 }, applied: false })
  expect([clean.caveat.en, conflicting.hindrance]).toEqual(['No test shows this change.', null])
  await writeFiles(workspace, { mine: 'uncommitted' })

  expect(await host.call('work.previewCommit', { workId: clean.id })).toMatchObject({
    message: 'Rename old',
    files: [{ path: 'names' }],
    checks: [],
    obstacle: null,
  })
  const { commit } = await host.call('work.apply', { workId: clean.id })
  expect(git(workspace, 'log', '-1', '--format=%H %an %s')).toBe(`${commit} Pat Person Rename old`)
  expect(await host.call('work.apply', { workId: clean.id })).toEqual({ files: [], commit })

  const conflict = { kind: 'conflict', text: { en: 'It conflicts with your branch in names.' }, canReopen: true }
  expect(await hindranceOf(conflicting.id)).toMatchObject(conflict)
  await expect(host.call('work.apply', { workId: conflicting.id })).rejects.toThrow(/conflicts with the work in: names/)
  expect((await host.call('work.previewCommit', { workId: failing.id })).checks).toEqual([check])
  await expect(host.call('work.apply', { workId: failing.id })).rejects.toThrow(
    /Nothing was committed.* fails. Reopen the work[^]*old is not defined/,
  )
  expect([subjects(workspace), git(workspace, 'status', '--porcelain')]).toEqual([['Rename old', 'Start'], 'M mine'])

  const hindrances = () => Promise.all([conflicting.id, failing.id].map(hindranceOf))
  // As a fetch does.
  git(workspace, 'update-ref', 'refs/remotes/origin/other', 'HEAD~')
  expect(await hindrances()).toMatchObject([conflict, { kind: 'checks' }])
  git(workspace, 'switch', '--quiet', '--create', 'before', 'HEAD~')
  expect(await hindrances()).toEqual([null, null])
  git(workspace, 'switch', '--quiet', '-')

  expect(await mended(failing.id, 'grep -q new names && echo new > uses')).toContain('old is not defined')
  await host.call('work.apply', { workId: failing.id, message: 'Use new' })
  expect(await mended(conflicting.id, 'grep -x "other\\|new" names > kept; mv kept names')).toMatch(
    /conflicts with it in: names/,
  )
  await host.call('work.apply', { workId: conflicting.id })
  expect(subjects(workspace)).toEqual(['Add other', 'Use new', 'Rename old', 'Start'])
  expect([git(workspace, 'show', 'HEAD:names'), await ready(groupId)]).toEqual(['new\nother', []])

  git(workspace, 'reset', '--quiet', '--keep', 'HEAD~')
  expect(await ready(groupId)).toEqual([conflicting.id])
  await host.call('work.discard', { workId: conflicting.id })
  expect([git(workspace, 'for-each-ref').includes(conflicting.id), await ready(groupId)]).toEqual([false, []])
})

test('a commit that is refused because the branch itself is broken says so, and lands once that is mended', async () => {
  const { groupId, workspace } = await teamIn({ health: 'sound\n' }, { worktrees: true, checks: ['grep sound health'] })
  const { id: workId } = await work(groupId, 'Add notes', 'echo hello > notes')
  await writeFiles(workspace, { health: 'broken\n' })
  git(workspace, 'commit', '--quiet', '--all', '--message', 'Break')
  await expect(host.call('work.apply', { workId })).rejects.toThrow('Your branch fails it without this work too.')
  expect((await hindranceOf(workId)).text.en).toBe(
    'Your branch fails a check, with or without this work: grep sound health',
  )

  git(workspace, 'revert', '--no-edit', 'HEAD')
  expect((await host.call('work.apply', { workId })).files).toEqual(['notes'])
})

test('after a move onto the new base, each owner gets back the conflict markers that it left, before a review', async () => {
  const { groupId, workspace } = await teamIn({ one: 'old\n', two: 'old\n' }, { worktrees: true })
  model.script({
    lead: [command(assign('a', 'dev', { reviewer: 'ada' }), assign('b', 'ada', { after: ['a'] })), complete()],
    dev: [bash('echo work > one'), result()],
    ada: [assess(), bash('echo work > two'), result()],
  })
  const { id: workId } = await completed((await host.call('work.create', { groupId, goal: 'Both' })).id)
  await writeFiles(workspace, { one: 'mine\n', two: 'mine\n' })
  git(workspace, 'commit', '--quiet', '--all', '--message', 'Mine')

  model.reset()
  model.script({
    lead: [complete()],
    dev: [result(), bash('echo both > one'), result()],
    ada: [assess(), bash('echo both > two'), result()],
  })
  await host.call('work.reopen', { workId })
  await completed(workId)
  expect(model.of('dev')[1].latest).toContain('Resolve the conflict markers in: one.')
  expect([model.of('ada').length, model.of('lead').length]).toEqual([3, 1])
  await host.call('work.apply', { workId })
  expect(git(workspace, 'show', 'HEAD:one', 'HEAD:two')).toBe('both\nboth')
})

test('a work that comes after another is committed after it, and a kill in a commit makes no second one', async () => {
  const { groupId, workspace } = await teamIn({ base: '' }, { worktrees: true })
  const first = await work(groupId, 'First', 'echo 1 > one')
  const { id: workId } = await work(groupId, 'Second', 'cp one two; echo 2 > one', { after: first.id })
  expect(await hindranceOf(workId)).toMatchObject({ kind: 'predecessor', canReopen: false })
  await expect(host.call('work.apply', { workId })).rejects.toThrow('It comes after work 1')

  for (const [id, name] of [
    [first.id, 'pre-commit'],
    [workId, 'post-commit'],
  ]) {
    await hook(workspace, name, 'touch .git/entered; while test -f .git/entered; do sleep 0.05; done; exit 1')
    const attempt = host.call('work.apply', { workId: id }).catch(() => {})
    await vi.waitUntil(() => existsSync(join(workspace, '.git/entered')), 30_000)
    await host.restart('SIGKILL')
    await Promise.all([attempt, rm(join(workspace, '.git/hooks', name)), rm(join(workspace, '.git/entered'))])
    expect((await host.call('work.get', { workId: id })).applied).toBe(name === 'post-commit')
    expect((await host.call('work.apply', { workId: id })).commit).toBe(git(workspace, 'rev-parse', 'HEAD'))
  }
  expect([subjects(workspace), git(workspace, 'status', '--porcelain')]).toEqual([['Second', 'First', 'Start'], ''])
  expect(git(workspace, 'show', '--format=', '--name-only')).toBe('one\ntwo')
})

test.for([[{ worktrees: true }], [{}]])(
  'with %j, the diff is live and net, and comments reach the owner of each line',
  async ([settings]) => {
    const many = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`many/${index}.txt`, `${index}\n`]))
    const { groupId, workspace } = await teamIn({ 'long.txt': lines(6000), 'wide.txt': lines(2500), ...many }, settings)
    const held = gate(result())
    model.script({
      lead: [plan(assign('a', 'dev'), assign('b', 'ada', { after: ['a'] })), complete(), complete()],
      dev: [
        write('new.test.js', 'by tool\n'),
        bash(
          String.raw`echo by shell > new.test.js; sed -i 's/^line 5990$/from dev/' long.txt; sed -i '1i a\nb\nc' wide.txt; sed -i s/^/x/ many/*; printf '\0' > a.png`,
        ),
        held,
        result('Nothing more to do.'),
      ],
      ada: [bash("sed -i 's/^line 7$/from ada/' long.txt"), result(), result('Still fits.')],
    })
    await host.call('group.send', { groupId, text: 'go' })
    await model.asked('dev', 3)
    const workId = (await host.call('group.status', { groupId })).work.id
    await expect(host.call('work.apply', { workId })).rejects.toThrow('has not ended')
    const { files, version } = await host.call('work.changes', { workId })
    expect(files.filter(({ path }) => !(path in many))).toMatchObject([
      { path: 'a.png', change: 'added', binary: true },
      { path: 'long.txt', added: 1, removed: 1, protected: false },
      { path: 'new.test.js', change: 'added', added: 1, protected: true },
      { path: 'wide.txt', added: 3, removed: 0 },
    ])
    expect(files.filter(({ binary }) => !binary)).toHaveLength(503)
    held.open()
    await completed(workId)
    expect(await host.call('work.fileChange', { workId, path: 'long.txt', version })).toMatchObject({
      before: lines(6000),
      after: lines(6000).replace('line 5990\n', 'from dev\n'),
    })
    const image = await host.fetch(`work-file?${new URLSearchParams({ workId, path: 'a.png', side: 'after' })}`)
    expect([image.headers.get('content-type'), await image.text()]).toEqual(['image/png', '\0'])

    const previewOf = async (query) => {
      const { artifacts } = await host.call('group.artifacts', { groupId, query })
      return host.call('artifact.preview', { artifactId: artifacts.at(-1).id })
    }
    expect(await previewOf('new.test.js')).toMatchObject({ before: '', after: 'by shell\n' })
    expect((await previewOf('long.txt')).after).toContain('line 5989\nfrom dev\n')
    expect(await previewOf('wide.txt')).toMatchObject({ before: lines(3), after: `a\nb\nc\n${lines(3)}` })
    expect(await previewOf('many/499.txt')).toMatchObject({ after: 'x499\n', binary: false })

    await host.call('work.requestChanges', {
      workId,
      comments: [
        { path: 'long.txt', line: 5990, text: 'Why here?' },
        { path: 'long.txt', line: 7, text: 'And here?' },
      ],
    })
    await completed(workId)
    expect(model.of('dev')[3].latest).toContain('long.txt:5990 `from dev`\n> Why here?')
    expect(model.of('dev')[3].latest).not.toContain('And here?')
    expect(model.of('ada')[2].latest).toContain('long.txt:7 `from ada`\n> And here?')
    expect((await host.call('work.apply', { workId })).files).toHaveLength(504)
    expect(git(workspace, 'status', '--porcelain')).toBe('')
  },
)

test("in a shared folder a hook's refusal goes to the team, a planted hook needs the human's word, and a committed work can go on", async () => {
  const { groupId, workspace } = await teamIn({ 'a.txt': lines(20) })
  await writeFiles(workspace, { 'a.txt': lines(20).replace('line 2\n', 'mine\n') })
  await hook(workspace, 'pre-commit', 'git diff --cached | grep TODO && exit 1; true')
  const { id: workId } = await work(groupId, 'Do it', "sed -i 's/^line 15$/TODO/' a.txt")
  await expect(host.call('work.apply', { workId })).rejects.toThrow(/hook refused[^]*\+TODO/)
  expect(await hindranceOf(workId)).toMatchObject({ kind: 'hook' })
  expect(await mended(workId, 'sed -i s/TODO/done/ a.txt')).toMatch(/git hook refused[^]*\+TODO/)
  await host.call('work.apply', { workId })
  expect(git(workspace, 'show', 'HEAD:a.txt')).toBe(lines(20).replace('line 15\n', 'done\n').trim())
  expect((await host.call('work.description', { workId })).body.en).toMatch(
    /^All done\.\n\n## Goal\n\nGoal: Do it\n\n## Evidence\n\n\*\*Unverified/,
  )

  const script = 'sed -i s/done/better/ a.txt; echo true > .git/hooks/post-commit'
  await mended(workId, script, 'work.requestChanges', { text: 'Better, please.' })
  expect(await host.call('work.get', { workId })).toMatchObject({ applied: false, readyToReview: true })
  await expect(host.call('work.apply', { workId })).rejects.toThrow('.git/hooks/post-commit')
  await host.call('work.apply', { workId, trustGitChanges: true })
  expect(git(workspace, 'show', '--format=', '-U0')).toMatch(/@@\s.*\n-done\n\+better$/)
  expect(await readFile(join(workspace, 'a.txt'), 'utf8')).toContain('mine')
})

test('discarding a work in mid-run stops it, and leaves no worktree or branch', async () => {
  const { groupId, workspace } = await teamIn({ base: '' }, { worktrees: true })
  const refs = git(workspace, 'for-each-ref')
  model.script({ lead: [command(assign('a', 'dev'))], dev: [bash('touch half'), gate()] })
  const { id: workId } = await host.call('work.create', { groupId, goal: 'Go.' })
  await model.asked('dev', 2)
  await host.call('work.discard', { workId })
  const { assignments, ...discarded } = await host.call('work.get', { workId })
  expect(discarded).toMatchObject({ state: 'stopped', discarded: true, readyToReview: false })
  expect([existsSync(assignments[0].worktree), git(workspace, 'for-each-ref')]).toEqual([false, refs])
  expect(git(workspace, 'worktree', 'list').split('\n')).toHaveLength(1)
  await expect(host.call('work.apply', { workId })).rejects.toThrow('discarded')
})

test.for([[{ worktrees: true }], [{}]])(
  "with %j, the captain sees the project and a reviewer the diff, tests first and without the human's edits",
  async ([settings]) => {
    const files = { 'add.js': lines(20), 'z.test.js': 'strict\n', mine: '' }
    const { groupId, workspace } = await teamIn(files, { ...settings, checks: ['test -f add.js'] })
    await writeFiles(workspace, { mine: 'uncommitted' })
    const humanEdits = () => writeFiles(workspace, { 'add.js': lines(20).replace('line 2\n', 'by the human\n') })
    model.script({
      lead: [plan(assign('a', 'dev', { reviewer: 'ada', check: 'echo 3 passed' })), complete()],
      dev: [() => humanEdits().then(() => bash("sed -i 's/^line 15$/by dev/' add.js; echo lax > z.test.js")), result()],
      ada: [gate()],
    })
    await host.call('group.send', { groupId, text: 'Make add add.' })
    const { latest } = await model.asked('ada')
    expect(latest).toMatch(
      /"echo 3 passed", which passed:\n> 3 passed[^]*z\.test\.js \(a test.*\n> @@.*\n> -strict\n> \+lax\nadd\.js\n[^]*> \+by dev/,
    )
    expect(latest).not.toContain('by the human')
    expect(model.of('lead')[0].latest).toMatch(
      /project: add\.js, mine, z\.test\.js\nBranch: \w+\nUncommitted.*: mine\n.*"test -f add\.js"\n.*"commit".*\n> Start/,
    )
    expect(model.of('dev')[0].latest).toMatch(/> Make add add\.[^]*project's checks.*\n> test -f add\.js/)
    await host.call('group.stop', { groupId })
  },
)
