import { expect, test } from 'vitest'
import { order, WorkTable } from '../../../../test/support/work-table.ts'
import { asPredecessor } from './work.ts'

const done = (repository = '/repo') => {
  const table = new WorkTable([order('a'), order('b')], { repository }).runAll().complete()
  table.get('b').paths = ['b.txt']
  return table.runAll()
}
const COMMIT = { type: 'apply-asked', order: null }
const DISCARD = { type: 'discard-asked', commit: null }
const ADMIT = { type: 'admitted' }
const ask = (remarks, newBase = null) => ({ type: 'changes-requested', remarks, newBase })
const REOPEN = ask([], { isCommitted: false, at: 1 })
const on = (table, key) => ({ assignmentId: table.get(key).id, text: 'Rename it.' })
const HOOK = { committed: { failure: { kind: 'hook', output: 'No.' } } }

test.for([
  ['a comment has an owner', (t) => t.send(ask([on(t, 'b')])), 'queued', []],
  ['that work is admitted again', (t) => t.send(ask([on(t, 'b')])).send(ADMIT), 'open', ['assignment b']],
  [
    'a comment has none',
    (t) => t.send(ask([on(t, 'b'), { assignmentId: null, text: 'More.' }])).send(ADMIT),
    'open',
    ['captain'],
  ],
  ['a commit is asked for twice', (t) => t.send(COMMIT).start('apply').send(COMMIT).end('apply'), 'completed', []],
  ['a crash cuts a commit off', (t) => t.send(COMMIT).run('apply', { state: 'interrupted' }), 'completed', []],
  ['a crash cuts a move off', (t) => t.send(REOPEN).run('rebase', { state: 'interrupted' }), 'completed', ['rebase']],
  ['a move fails', (t) => t.send(REOPEN).run('rebase', { state: 'failed' }), 'completed', []],
  [
    'a move conflicts',
    (t) =>
      t
        .send(REOPEN)
        .run('rebase', { conflicts: ['b.txt'] })
        .send(ADMIT),
    'open',
    ['assignment b'],
  ],
  ['a move is clean', (t) => t.send(REOPEN).run('rebase').send(ADMIT), 'open', ['captain']],
  [
    'a hook had refused',
    (t) => t.send(COMMIT).run('apply', HOOK).send(REOPEN).run('rebase').send(ADMIT),
    'open',
    ['captain'],
  ],
  ['it is discarded during a commit', (t) => t.send(COMMIT).start('apply').send(DISCARD), 'completed', []],
  [
    'it is discarded during a move',
    (t) => t.send(REOPEN).start('rebase').send(DISCARD).end('rebase'),
    'completed',
    ['discard'],
  ],
])('when %s', ([, play, status, wanted]) => {
  const table = play(done())
  expect([table.work.status, table.wanted]).toEqual([status, wanted])
})

test.for([
  ['Commit in mid-work', () => new WorkTable([order('a')], { repository: '/repo' }).send(COMMIT), 'has not ended'],
  ['Commit during a move', () => done().send(REOPEN).send(COMMIT), 'has not ended'],
  ['a comment during a commit', () => done().send(COMMIT).send(ask([])), 'being committed'],
  ['a comment on a discarded work', () => done(null).send(DISCARD).send(ask([])), 'discarded'],
])('%s is refused', ([, play, message]) => {
  expect(play).toThrow(message)
})

test.for([
  ['is not repeated if a snapshot shows the same files', 'tree', []],
  ['is repeated if no snapshot can tell what happened there meanwhile', null, ['check a']],
])('the check of a reopened work in a shared folder %s', ([, tree, wanted]) => {
  const look = { trees: { '/project': tree } }
  const complete = (table) => table.captain([{ op: 'complete' }], { report: 'All done.', ...look })
  const table = complete(new WorkTable([order('a', { check: 'npm test' })]).run('assignment a').run('check a', look))
  expect(table.work.status).toBe('completed')
  expect(complete(table.send(REOPEN).send(ADMIT)).wanted).toEqual(wanted)
})

test('the checks of an accepted work count again once changes to it are asked for', () => {
  const table = new WorkTable([order('a', { check: 'npm test' }), order('b')]).runAll().complete().runAll()
  expect(table.send({ type: 'accepted', at: 1, look: {} }).get('a').accepted).toBe(true)
  table.send(ask([on(table, 'b')])).send(ADMIT)
  expect(table.runAll().complete().wanted).toEqual(['check a'])
})

test('a discarded work abandons those that come after it, unless it was committed', () => {
  const after = (commit) =>
    asPredecessor(
      done()
        .send({ ...DISCARD, commit })
        .run('discard').work,
    )
  expect([after(null), after('abc')]).toEqual(['abandoned', 'ready'])
})
