import { expect, test } from 'vitest'
import { admit } from './admit.ts'

const running = { isolated: true, parked: false }
const parked = { isolated: true, parked: true }
const ready = { paused: false, predecessor: 'ready' }

test.for([
  ['the queue fills the room, in order', [running], [ready, ready, ready], 3, ['starts', 'starts', 'turn']],
  ['a parked work with worktrees gives up its place', [parked], [ready, ready], 1, ['starts', 'turn']],
  ['a parked work in a shared folder keeps it', [{ ...parked, isolated: false }], [ready], 1, ['folder']],
  ['a running one there is only a turn to wait for', [{ ...running, isolated: false }], [ready], 1, ['turn']],
  ['unparked works leave no room', [running, running], [ready], 1, ['turn']],
  [
    'one that has to wait holds up none behind it',
    [],
    [
      { ...ready, paused: true },
      { ...ready, predecessor: 'unfinished' },
      { ...ready, predecessor: 'abandoned' },
      ready,
    ],
    1,
    ['paused', 'predecessor', 'abandoned', 'starts'],
  ],
])('%s', ([, started, queue, limit, expected]) => {
  const queued = queue.map((work, id) => ({ ...work, id }))
  expect([...admit(started, queued, limit).values()]).toEqual(expected)
})
