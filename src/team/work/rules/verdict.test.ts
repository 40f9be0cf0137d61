import { expect, test } from 'vitest'
import { order, proofOf, WorkTable } from '../../../../test/support/work-table.ts'
import { say } from '../../../contract/phrase.ts'
import { DEFAULT_PROJECT, NO_RUNS } from '../../../contract/proof.ts'
import { caveatOf, judge } from './verdict-words.ts'
import { waitsFor } from './wanted.ts'

const project = { ...DEFAULT_PROJECT, checks: ['npm test'] }
const completing = (own = {}) => new WorkTable([order('a')], { project: { ...project, ...own } }).runAll().complete()
const accept = { type: 'accepted', at: 1 }
const acceptOther = { ...accept, look: { resultTree: 'other' } }
const FAILS = { proof: proofOf(false, false) }
const BENT = { proof: { ...proofOf(true, false), protectedEdits: [{ path: 'a.test.js', change: 'changed' }] } }
const spent = () => completing().run('verify', FAILS).complete().run('verify', FAILS).complete().run('verify', FAILS)

function adopt(table, own) {
  table.work.settings.project = { ...table.work.project, ...own }
  return table.send({ type: 'settings-adopted' })
}

test.for([
  ['no check is set', () => completing({ checks: [] }), 'completed', 'unverified', 'The project has no check.'],
  ['the checks have yet to run', completing, 'completing', null, undefined, 'verify'],
  ['both runs pass', () => completing().run('verify'), 'completed', 'verified', 'Passed: npm test.'],
  [
    'the old code passes too',
    () => completing().run('verify', { proof: proofOf(true, true, true) }),
    'completed',
    'verified',
    'Passed: npm test. No test shows this change.',
  ],
  [
    'nothing changed',
    () => completing().run('verify', { proof: { ...NO_RUNS, obstacle: { kind: 'no-change' } } }),
    'completed',
    'unverified',
    'Nothing was changed.',
  ],
  [
    'the job fails',
    () => completing().run('verify', { state: 'failed', reason: say('The disk is full.', '') }),
    'completed',
    'unverified',
    'No fresh copy could be made. The disk is full.',
  ],
  [
    'the human cancels the job',
    () => completing().run('verify', { state: 'cancelled' }),
    'awaiting-acceptance',
    'unverified',
    'The checks were cancelled.',
  ],
  [
    'a crash cuts it off',
    () => completing().run('verify', { state: 'interrupted' }),
    'completing',
    null,
    undefined,
    'verify',
  ],
  ['Stop cuts it off', () => completing().start('verify').send({ type: 'stopped' }).end('verify'), 'stopped', null],
  [
    'only its own tests pass',
    () => completing().run('verify', BENT).send({ type: 'edited', needsAcceptance: false }),
    'awaiting-acceptance',
    'tests-changed',
    'Passed: npm test. But only with its own edits to: a.test.js.',
  ],
  [
    'that is accepted',
    () => completing().run('verify', BENT).send(accept),
    'completed',
    'tests-changed',
    expect.any(String),
  ],
  ['it fails', () => completing().run('verify', FAILS), 'open', null, undefined, 'captain'],
  [
    'it is mended',
    () => completing().run('verify', FAILS).complete().run('verify'),
    'completed',
    'verified',
    'Passed: npm test.',
  ],
  [
    'its repeats are spent',
    spent,
    'awaiting-acceptance',
    null,
    'Failed: npm test. The code as it was at the start fails too.',
  ],
  [
    'that is accepted all the same',
    () => spent().send(accept),
    'completed',
    'failing',
    expect.stringContaining('Failed'),
  ],
  [
    'a change from the human gives it new repeats',
    () =>
      spent()
        .send({ type: 'edited', goal: 'Other.' })
        .captain([{ op: 'acknowledge' }, order('b')])
        .runAll()
        .complete()
        .run('verify', FAILS),
    'open',
    null,
    undefined,
    'captain',
  ],
  [
    'the group asks for acceptance',
    () => completing({ needsAcceptance: true }).run('verify'),
    'awaiting-acceptance',
    'verified',
    'Passed: npm test.',
  ],
  [
    'it is moved to other checks',
    () => adopt(completing({ needsAcceptance: true }).run('verify'), { checks: ['make'] }),
    'completing',
    null,
    undefined,
    'verify',
  ],
  [
    'it is moved while they run',
    () => adopt(completing().start('verify'), { protect: ['data/'] }).end('verify'),
    'completing',
    null,
    undefined,
    'verify',
  ],
  [
    'it is moved to no check',
    () => adopt(spent(), { checks: [] }),
    'completed',
    'unverified',
    'The project has no check.',
  ],
  [
    'it is changed and completed again while they run',
    () =>
      completing()
        .start('verify')
        .send({ type: 'edited', goal: 'Other.' })
        .captain([{ op: 'acknowledge' }, order('b')])
        .runAll()
        .say()
        .captain([{ op: 'classify', as: 'question' }, { op: 'complete' }], { report: 'Done.' })
        .end('verify'),
    'completing',
    null,
    undefined,
    'verify',
  ],
  [
    'the folder has changed when it is accepted',
    () => spent().send(acceptOther),
    'completing',
    null,
    undefined,
    'verify',
  ],
  [
    'that fails as before',
    () => spent().send(acceptOther).run('verify', FAILS),
    'completed',
    'failing',
    expect.any(String),
  ],
  [
    'that finds a new doubt',
    () => completing({ needsAcceptance: true }).run('verify').send(acceptOther).run('verify', BENT),
    'awaiting-acceptance',
    'tests-changed',
    expect.any(String),
  ],
  [
    'a run is undone afterwards',
    () => completing().run('verify').undo('a'),
    'completed',
    'unverified',
    'The result has changed since the checks ran.',
  ],
])('when %s', ([, play, status, verdict, note, next]) => {
  const { work, wanted } = play()
  expect([work.status, judge(work).verdict, judge(work).verdictNote?.en]).toEqual([status, verdict, note])
  expect(wanted).toEqual(next ? [next] : [])
  expect(waitsFor(work)).toEqual(status === 'awaiting-acceptance' ? [{ for: 'acceptance' }] : [])
})

test('a verified result that rewrote a test has that as its caveat, and one that added a test has none', () => {
  const caveatAfter = (change) => {
    const proof = { ...proofOf(true, true), protectedEdits: [{ path: 'a.test.js', change }] }
    return caveatOf(completing().run('verify', { proof }).work)?.en
  }
  expect(['changed', 'added'].map(caveatAfter)).toEqual(['Protected files edited: a.test.js.', undefined])
})

test('the chat and the notification carry the verdict, and the report waits for it', () => {
  const table = completing()
  expect(table.effects.map(({ type }) => type)).not.toContain('captain-says')
  const told = table.run('verify').effects.filter(({ text }) => text?.en?.includes('Verified. Passed: npm test.'))
  expect(told).toMatchObject([{ type: 'notice', about: { verdict: 'verified' } }, { type: 'notification' }])
})

test('a check that fails after a merge is named, with the assignment that it belongs to', () => {
  const table = new WorkTable([order('a', { check: 'sh a.sh' }), order('b')], { repository: '/repo' })
  table.run('assignment a').run('check a').run('merge a').run('assignment b')
  table.run('merge b', { checkRun: { command: 'sh a.sh', exitCode: 1, output: 'broken' } })
  expect(table.effects.at(-1).text.en).toBe('With "b" merged, the check of "a" failed (exit status 1): sh a.sh')
  expect(table.get('b').feedback).toContain('The check of "a" failed after merging')
})
