import { expect, test } from 'vitest'
import { clipMiddle } from './clip.ts'
import { clipOutput, firstFailureIn } from './command-output.ts'

const passing = (count) => 'ok 1 reports an error: FAIL when it should\n'.repeat(count)

test.for([
  'not ok 93 should be deeply equivalent',
  '    not ok 2 - a subtest',
  '--- FAIL: TestAdd (0.00s)',
  ' FAIL  test/add.test.js',
  '  ✖ adds',
  'error[E0308]: mismatched types',
])('keeps "%s" wherever it is, also when cut again for a model or a terminal', (line) => {
  const failure = `${line}\n  expected: 3735928559\n  actual: '0xdeadbeef'\n`
  for (let before = 0; before <= 300; before++) {
    const output = `TAP version 13\n${passing(before)}${failure}${passing(300 - before)}# fail 1`
    const kept = clipOutput(clipOutput(output, 4000), 2000)
    expect(kept).toContain(failure)
    expect(kept).toMatch(/^TAP version 13\n.*# fail 1$/s)
    expect(kept.length).toBeLessThan(2040)
  }
})

test('an output that names no failure keeps its start and its end', () => {
  const output = `${passing(200)}not ok 7 later # TODO\n${passing(200)}`
  expect(firstFailureIn(output)).toBe(-1)
  expect(clipOutput(output, 2000)).toBe(clipMiddle(output, 2000))
})
