import { expect, test } from 'vitest'
import { amend, order, WorkTable } from '../../../../test/support/work-table.ts'
import { evidenceOf } from './evidence.ts'
import { waitsFor } from './wanted.ts'

const FAILED = { state: 'failed', reason: { en: 'It broke.', zh: '出错了。' } }
const REJECTED = { assessment: { verdict: 'reject', reasons: 'Wrong.' } }
const PARTIAL = { result: { status: 'partial', summary: 'Half.' } }
const TYPO = { checkRun: { command: 'typo', exitCode: 127, output: '' } }
const AS_CHANGE = [{ op: 'classify', as: 'change' }, { op: 'acknowledge' }]

const full = (settings) => new WorkTable([order('a', { check: 'test', reviewerId: 'qa' })], settings)
const chain = (settings) =>
  new WorkTable([order('a'), order('b', { after: ['a'] }), order('c', { after: ['b'] })], settings)
const spent = () =>
  new WorkTable([order('a', { check: 'typo' })], { repeatsMax: 0 }).run('assignment a').run('check a', TYPO)
const acceptedAfterAnEdit = () =>
  full()
    .send({ type: 'edited', needsAcceptance: true })
    .runAll()
    .complete()
    .send({ type: 'accepted', at: 1, look: { trees: { '/project': 'other' } } })
const inWorktrees = { repository: '/repository' }

test.for([
  ['a plan starts with what has no predecessor', chain, 'pending', ['assignment a']],
  ['a started run', () => full().start('assignment a'), 'running', []],
  ['a result is checked first', () => full().run('assignment a'), 'checking', ['check a']],
  ['then reviewed', () => full().run('assignment a').run('check a'), 'reviewing', ['review a']],
  ['then merged', () => full(inWorktrees).run('assignment a').run('check a').run('review a'), 'merging', ['merge a']],
  ['and then the captain hears', () => full().runAll(), 'done', ['captain']],
  [
    'a rejection',
    () => full().run('assignment a').run('check a').run('review a', REJECTED),
    'pending',
    ['assignment a'],
  ],
  [
    'a conflict',
    () =>
      chain(inWorktrees)
        .run('assignment a')
        .run('merge a', { conflicts: ['x'] }),
    'pending',
    ['assignment a'],
  ],
  ['a partial result', () => full().run('assignment a', PARTIAL), 'needs-decision', ['captain']],
  ['a failed run', () => full().run('assignment a', FAILED), 'needs-decision', ['captain']],
  [
    'an interrupted check',
    () =>
      full()
        .run('assignment a')
        .run('check a', { ...FAILED, state: 'interrupted' }),
    'checking',
    ['check a'],
  ],
  [
    'a partial result that the captain takes',
    () =>
      full()
        .run('assignment a', PARTIAL)
        .captain([{ op: 'acknowledge', key: 'a' }]),
    'checking',
    ['check a'],
  ],
  [
    'a failed review, assigned again',
    () =>
      full()
        .run('assignment a')
        .run('check a')
        .run('review a', FAILED)
        .captain([amend('a')]),
    'reviewing',
    ['review a'],
  ],
  ['spent repeats', spent, 'needs-human', []],
  ['a check that the human corrects', () => spent().set('a', { check: 'test' }), 'checking', ['check a']],
  [
    'one that the captain corrects at their word',
    () =>
      spent()
        .say()
        .captain([...AS_CHANGE, amend('a', { check: 'test' })]),
    'checking',
    ['check a'],
  ],
  ['new requirements for what waits', () => spent().set('a', { requirements: 'Other.' }), 'pending', ['assignment a']],
  ['acceptance over a failed check', () => spent().move('a', 'accept'), 'done', ['captain']],
  ['an inspection', () => full().run('assignment a', { inspection: 'unconfirmed' }), 'needs-human', []],
  [
    'a confirmed one',
    () =>
      full().run('assignment a', { inspection: 'unconfirmed' }).send({ type: 'effects-confirmed', assignmentId: 'a' }),
    'pending',
    ['assignment a'],
  ],
  [
    'confirming lifts no other wait',
    () => spent().send({ type: 'effects-confirmed', assignmentId: 'a' }),
    'needs-human',
    [],
  ],
  ['a hold', () => full().move('a', 'hold'), 'pending', []],
  ['a plan that needs approval', () => full({ planApproval: true }), 'pending', []],
  [
    'a check that the human has not seen',
    () =>
      full({ planApproval: true })
        .send({ type: 'plan-approved' })
        .run('assignment a')
        .say()
        .captain([...AS_CHANGE, amend('a', { check: 'other' })]),
    'checking',
    [],
  ],
  ['a message', () => full().say(), 'pending', ['captain']],
  [
    'a question',
    () =>
      full()
        .say()
        .captain([{ op: 'classify', as: 'question' }]),
    'pending',
    ['assignment a'],
  ],
  ['an edited goal', () => full().send({ type: 'edited', goal: 'Other.' }), 'pending', ['captain']],
  [
    'an acknowledged one',
    () =>
      full()
        .send({ type: 'edited', goal: 'Other.' })
        .captain([{ op: 'acknowledge' }]),
    'pending',
    ['assignment a'],
  ],
  ['an owner that is gone', () => full({ available: ['lead', 'qa'] }), 'needs-decision', ['captain']],
  [
    'new requirements when done',
    () => full().runAll().set('a', { requirements: 'Other.' }),
    'pending',
    ['assignment a'],
  ],
  ['a new reviewer when done', () => full().runAll().set('a', { reviewerId: 'lead' }), 'reviewing', ['review a']],
  [
    'a result under old orders',
    () => full().start('assignment a').set('a', { requirements: 'Other.' }).end('assignment a'),
    'pending',
    ['assignment a'],
  ],
  ['an undo', () => full().runAll().undo('a'), 'undone', []],
  ['an undo of what is merged', () => full(inWorktrees).runAll().undo('a'), 'undone', ['revert a']],
  ['a redo', () => full().runAll().undo('a').undo('a'), 'checking', ['check a']],
  [
    'a drop',
    () =>
      full()
        .say()
        .captain([...AS_CHANGE, { op: 'drop', key: 'a' }]),
    'dropped',
    ['captain'],
  ],
  ['Stop', () => full().send({ type: 'stopped' }), 'pending', []],
])('%s', ([, play, state, steps]) => {
  const table = play()
  expect([table.states.a, table.wanted]).toEqual([state, steps])
})

test.for([
  ['is sent back', (table) => table.move('a', 'send-back')],
  ['gets new requirements', (table) => table.set('a', { requirements: 'Other.' })],
  ['is undone', (table) => table.undo('a')],
  ['is assigned again', (table) => table.captain([amend('a')])],
])('when a predecessor %s, nothing that came after it is done', ([, change]) => {
  const table = change(chain().runAll())
  expect(table.states).toMatchObject({ b: 'pending', c: 'pending' })
  expect(table.wanted).not.toContain('assignment b')
})

test('what spoke for a result lapses with it', () => {
  const table = full().runAll()
  expect(evidenceOf(table.get('a'))).toEqual(['claimed', 'changed-files', 'reviewed', 'check-passed'])
  expect(evidenceOf(table.set('a', { requirements: 'Other.' }).get('a'))).toEqual(['claimed', 'changed-files'])
})

test.for([
  ['completes', () => full().runAll().complete(), 'completed', []],
  ['removes its worktrees then', () => full(inWorktrees).runAll().complete(), 'completed', ['cleanup']],
  [
    'runs an outdated check first',
    () =>
      full()
        .runAll()
        .send({ type: 'files-changed', change: { folder: '/project/sub', paths: [] } })
        .complete(),
    'completing',
    ['check a'],
  ],
  [
    'also after a change that only the disk shows',
    () =>
      full()
        .runAll()
        .captain([{ op: 'complete' }], { report: 'Done.', trees: { '/project': 'other' } }),
    'completing',
    ['check a'],
  ],
  [
    "stays open if the captain's turn fails",
    () =>
      full()
        .runAll()
        .captain([{ op: 'complete' }], { ...FAILED, report: 'Done.' }),
    'open',
    [],
  ],
  [
    'awaits acceptance',
    () => full().send({ type: 'edited', needsAcceptance: true }).runAll().complete(),
    'awaiting-acceptance',
    [],
  ],
  [
    'completes when that is unticked',
    () =>
      full()
        .send({ type: 'edited', needsAcceptance: true })
        .runAll()
        .complete()
        .send({ type: 'edited', needsAcceptance: false }),
    'completed',
    [],
  ],
  ['runs an outdated check before it is accepted', acceptedAfterAnEdit, 'completing', ['check a']],
  ['needs no second acceptance if that passes', () => acceptedAfterAnEdit().runAll(), 'completed', []],
  [
    'needs one if it fails',
    () =>
      acceptedAfterAnEdit()
        .run('check a', { checkRun: { command: 'test', exitCode: 1, output: '' } })
        .runAll()
        .complete(),
    'awaiting-acceptance',
    [],
  ],
  [
    'reopens when a result is undone',
    () => full().send({ type: 'edited', needsAcceptance: true }).runAll().complete().undo('a'),
    'open',
    [],
  ],
])('a work %s', ([, play, status, steps]) => {
  const table = play()
  expect([table.work.status, table.wanted]).toEqual([status, steps])
})

test.for([
  [
    'completing with an obstacle',
    () =>
      full()
        .runAll()
        .captain([{ op: 'brief', progress: 'x', next: '', obstacles: 'No key.' }, { op: 'complete' }]),
    'names an obstacle',
  ],
  [
    'completing over a failed check',
    () =>
      spent()
        .say()
        .captain([...AS_CHANGE, { op: 'complete' }]),
    "can't be completed. a waits for the human: the last run of its check failed (exit status 127).",
  ],
  [
    'dropping what is done',
    () =>
      full()
        .runAll()
        .captain([{ op: 'drop', key: 'a' }]),
    '"assign" a new key',
  ],
  [
    'completing what is not done',
    () =>
      full()
        .say()
        .captain([...AS_CHANGE, { op: 'complete' }]),
    'a is not done',
  ],
  [
    'planning past an edited goal',
    () =>
      full()
        .send({ type: 'edited', goal: 'Other.' })
        .captain([order('b')]),
    'acknowledge',
  ],
  [
    'making a deleted key again',
    () =>
      chain()
        .move('c', 'delete')
        .runAll()
        .captain([order('c', { requirements: 'Reworded.' })]),
    'has deleted "c"',
  ],
  [
    'making it under another key',
    () =>
      chain()
        .move('c', 'delete')
        .runAll()
        .captain([order('d', { requirements: 'Do c.' })]),
    'has deleted "c"',
  ],
  [
    'dropping a predecessor alone',
    () =>
      chain()
        .say()
        .captain([...AS_CHANGE, { op: 'drop', key: 'b' }]),
    'c comes after the dropped "b"',
  ],
  [
    "dropping what has files, on the captain's own word",
    () =>
      full()
        .run('assignment a', PARTIAL)
        .captain([{ op: 'drop', key: 'a' }]),
    "only at the human's word",
  ],
  [
    "correcting a check at a relay's word",
    () =>
      spent()
        .say('Fix it.', false)
        .captain([...AS_CHANGE, amend('a', { check: 'true' })]),
    "the human's to decide",
  ],
  [
    'correcting it a turn later',
    () =>
      spent()
        .say()
        .captain(AS_CHANGE)
        .say()
        .captain([{ op: 'classify', as: 'question' }, amend('a', { check: 'true' })]),
    "the human's to decide",
  ],
  [
    'changing a check that the human set',
    () =>
      full()
        .set('a', { check: 'mine' })
        .say()
        .captain([...AS_CHANGE, amend('a', { check: 'true' })]),
    'the human has set its check',
  ],
  [
    'saving one of two messages without naming it',
    () =>
      full()
        .say()
        .say()
        .captain([{ op: 'enqueue', goal: 'Later.' }]),
    'which message',
  ],
  ['a circle', () => new WorkTable([order('a', { after: ['b'] }), order('b', { after: ['a'] })]), 'circle'],
  [
    'a form that was opened earlier',
    () =>
      full().set('a', { reviewerId: 'lead' }).send({ type: 'terms-set', assignmentId: 'a', revision: 0, terms: {} }),
    'has changed since',
  ],
  [
    'Apply while undone files are on the branch',
    () =>
      full(inWorktrees)
        .runAll()
        .undo('a')
        .run('revert a', { conflicts: ['x'] })
        .send({ type: 'stopped' })
        .send({ type: 'apply-asked', order: null }),
    'may still hold',
  ],
])('%s is refused', ([, play, message]) => {
  expect(play).toThrow(message)
})

test("only the human's own words give the captain a free turn, and a restart takes it away", () => {
  const isFree = (table) => table.work.inbox.captain.free
  expect([full().say(), full().say('x', false), full().say().say('x', false)].map(isFree)).toEqual([true, false, true])
  expect(isFree(full().say().send({ type: 'restarted' }))).toBe(false)
})

test('a captain with nothing to do is reminded once, and then halts until there is something', () => {
  const table = full().runAll().captain([])
  expect(table.work.inbox.notes).toEqual([expect.objectContaining({ text: expect.stringContaining('stands still') })])
  table.captain([])
  expect([table.work.inbox.captain.is, table.wanted, waitsFor(table.work)]).toEqual(['halted', [], []])
  expect(table.move('a', 'send-back').runAll().wanted).toEqual(['captain'])
})

test.for([
  ['a question takes nothing back', [{ op: 'classify', as: 'question' }], 'completed'],
  ['a change reopens the work', AS_CHANGE, 'open'],
  ['so does a message that the captain leaves lying', [], 'open'],
])('while the last check runs, %s', ([, orders, status]) => {
  const table = full().runAll()
  table.captain([{ op: 'complete' }], { report: 'All done.' }).start('check a')
  expect(table.say().captain(orders).end('check a').work.status).toBe(status)
})
