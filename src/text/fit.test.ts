import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fit, whole } from './fit.ts'

test('sections fit their room, and each cut says exactly where the rest begins', async () => {
  const section = fc
    .tuple(fc.constantFrom('a', 'line\n', '😀'), fc.integer({ min: 1, max: 2000 }))
    .map(([unit, count]) => unit.repeat(count))
  await fc.assert(
    fc.property(
      fc.array(section, { minLength: 1, maxLength: 8 }),
      fc.integer({ min: 2000, max: 20_000 }),
      (sections, room) => {
        const text = fit(sections, room, (from) => `[${from}]`)
        expect([text.length <= room, text.isWellFormed()]).toEqual([true, true])
        expect(text === whole(sections)).toBe(whole(sections).length + 2 <= room)
        for (const { 1: from, index } of text.matchAll(/\n\[(\d+)\]/g))
          expect(
            whole(sections)
              .slice(0, Number(from))
              .endsWith(text.slice(index - 50, index)),
          ).toBe(true)
      },
    ),
    { seed: 1 },
  )
})
