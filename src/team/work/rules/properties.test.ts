// Any sequence of events, against an account of who ran on what that is kept here and not by the rules.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { amend, nameOf, order, WorkTable } from '../../../../test/support/work-table.ts'
import { CohortError } from '../../../contract/errors.ts'
import { decide } from './decide.ts'
import { waitsFor, wanted } from './wanted.ts'

const KEYS = ['a', 'b', 'c', 'd']
const REASON = { en: 'It broke.', zh: '出错了。' }
const MOVES = ['hold', 'release', 'send-back', 'accept', 'hand-back', 'delete']
const of = (list, n) => list[n % list.length]

class Played extends WorkTable {
  /** By key: the run whose result counts, with the requirements and the predecessors' runs that it started from. */
  made = new Map()
  starts = new Map()
  count = 0

  startAny(n) {
    const step = of(wanted(this.work), n)
    if (!step) return
    this.start(nameOf(step))
    if (step.kind !== 'assignment') return
    const { key, requirements, after } = this.get(step.assignmentId)
    if (after.some((earlier) => this.states[earlier] !== 'done')) throw new Error(`${key} started too early.`)
    this.starts.set(key, { requirements, after: after.map((earlier) => this.made.get(earlier)) })
  }

  endAny(n, trouble) {
    const step = of(this.work.active, n)
    if (!step) return
    const { kind, assignmentId: key } = step
    const check = this.get(key)?.check
    const own = {
      assignment: { result: { status: 'partial', summary: 'Half.' } },
      review: { assessment: { verdict: 'reject', reasons: 'Wrong.' } },
      check: { checkRun: { command: check, exitCode: 1, output: '' } },
      merge: { conflicts: ['x'] },
    }
    const troubles = [own[kind], { state: 'failed', reason: REASON }, { state: 'interrupted', reason: REASON }]
    if (kind === 'assignment') this.made.set(key, { ...this.starts.get(key) })
    this.end(nameOf(step), { ...(this.report && { report: 'Done.', trees: {} }), ...troubles[trouble] })
    if (kind === 'captain') this.report = false
  }

  command(orders) {
    if (this.report || !this.work.active.some(({ kind }) => kind === 'captain')) return
    this.send({ type: 'commanded', orders: [{ op: 'classify', as: 'change' }, { op: 'acknowledge' }, ...orders] })
    this.report = orders.some(({ op }) => op === 'complete')
  }

  play([move, n, m]) {
    const key = of(this.work.assignments, n)?.key
    const text = `text ${++this.count}`
    const plays = [
      ...Array(7).fill(() => this.startAny(n)),
      ...Array(7).fill(() => this.endAny(n, m)),
      () => this.say(text, m % 2 === 0),
      () => this.command([{ op: 'complete' }]),
      () => this.command([of([amend(key), amend(key, { requirements: text }), { op: 'drop', key }], m)]),
      () => key && this.move(key, of(MOVES, m)),
      () =>
        key &&
        this.set(key, of([{ requirements: text }, { check: text }, { reviewerId: 'lead' }, { ownerId: 'qa' }], m)),
      () =>
        this.made.has(key) &&
        !this.work.active.some(({ assignmentId }) => assignmentId === key) &&
        this.undo(key, text),
      () =>
        this.send(
          of(
            [
              { type: 'edited', goal: text },
              { type: 'edited', needsAcceptance: n % 2 === 0 },
              { type: 'plan-approved' },
              { type: 'continued' },
            ],
            m,
          ),
        ),
    ]
    try {
      of(plays, move)()
    } catch (error) {
      if (!(error instanceof CohortError)) throw error
    }
  }
}

const terms = fc.record({
  check: fc.constantFrom(null, 'test'),
  reviewerId: fc.constantFrom(null, 'qa'),
  after: fc.subarray(KEYS),
})
const scripts = fc.record({
  plan: fc.array(terms, { minLength: 1, maxLength: KEYS.length }),
  settings: fc.record({
    repository: fc.constantFrom(null, '/repository'),
    planApproval: fc.boolean(),
    repeatsMax: fc.nat(2),
  }),
  plays: fc.array(fc.tuple(fc.nat(20), fc.nat(11), fc.nat(11)), { minLength: 20, maxLength: 120, size: 'max' }),
})

function always(holds) {
  return fc.assert(
    fc.property(scripts, ({ plan, settings, plays }) => {
      const orders = plan.map((each, index) =>
        order(KEYS[index], { ...each, after: each.after.filter((key) => key < KEYS[index]) }),
      )
      const table = new Played(orders, settings)
      for (const play of plays) {
        table.play(play)
        holds(table, table.work)
      }
    }),
    { seed: 14, numRuns: 100 },
  )
}

test('what is done was made for its present requirements, from the present results of its predecessors', async () => {
  let seen = 0
  await always((table, { assignments }) => {
    for (const { key, requirements, after } of assignments.filter(
      ({ state, accepted }) => state === 'done' && !accepted,
    )) {
      const made = table.made.get(key)
      expect(made.requirements).toBe(requirements)
      expect(after.every((earlier, index) => table.made.get(earlier) === made.after[index])).toBe(true)
      seen += after.length
    }
  })
  expect(seen).toBeGreaterThan(50)
})

test('what is done has its check and its review, unless the human accepted it', async () => {
  await always((_table, { assignments }) => {
    const done = assignments.filter(({ state, accepted }) => state === 'done' && !accepted)
    expect(
      done.filter(({ check, checkRun }) => check && (checkRun?.exitCode !== 0 || checkRun.command !== check)),
    ).toEqual([])
    expect(
      done.filter(
        ({ reviewerId, review }) => reviewerId && (review?.verdict !== 'approve' || review.agentId !== reviewerId),
      ),
    ).toEqual([])
  })
})

test('a work that has not ended always moves, or says what it waits for', async () => {
  await always((_table, work) => {
    const reasons = work.active.length + wanted(work).length + waitsFor(work).length
    expect(reasons > 0 || work.inbox.captain.is === 'halted' || work.status === 'completed').toBe(true)
  })
})

test('an assignment has one step at a time, and none of its own while it is held', async () => {
  await always((_table, work) => {
    const keys = [...work.active, ...wanted(work)].flatMap(({ assignmentId }) => assignmentId ?? [])
    expect(keys).toEqual([...new Set(keys)])
    const held = work.assignments.filter((each) => each.held && each.state !== 'done').map(({ id }) => id)
    expect(wanted(work).filter(({ kind, assignmentId }) => kind !== 'revert' && held.includes(assignmentId))).toEqual(
      [],
    )
  })
})

test('decide leaves its input alone, and nothing for a second call to do', async () => {
  await always((_table, work) => {
    const copy = structuredClone(work)
    decide(work, { type: 'stopped' })
    expect(work).toEqual(copy)
    expect(decide(work, { type: 'settings-changed' })).toEqual({ work, effects: [] })
  })
})
