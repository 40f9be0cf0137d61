import { expect, test } from 'vitest'
import { bounded } from './bounded.ts'

const messages = Array.from({ length: 25 }, (_, index) => ({
  id: 100 + index,
  text: `${index} ${'长😀"\n'.repeat(8000)}`,
}))

function read(answer, readOn, keepsLatest = true) {
  const page = bounded(answer, { readOn, keepsLatest })
  expect(JSON.stringify(page).length).toBeLessThanOrEqual(20_000)
  return page
}

test('a short answer is left as it is', () => {
  expect([read(null), read({ messages: [{ id: 1, text: 'hi' }] })]).toEqual([
    null,
    { messages: [{ id: 1, text: 'hi' }] },
  ])
})

test('long replies give the latest, and say how to read the earlier ones', () => {
  const page = read({ messages })
  expect(page.messages.at(-1).id).toBe(124)
  expect(page.cut).toEqual([
    `${page.messages[0].id - 100} earlier messages: call again with before ${page.messages[0].id}`,
  ])
  expect(read({ messages }, undefined, false).messages[0].id).toBe(100)
})

test('following the cuts gives a whole text', () => {
  let [text, piece] = ['', read({ messages }).messages.at(-1).text]
  for (let cut; (cut = /… \[cut: .* readOn "(.*)"\]$/.exec(piece)); piece = read({ messages }, cut[1]).value) {
    expect(piece.isWellFormed()).toBe(true)
    text += piece.slice(0, cut.index)
  }
  expect(text + piece).toBe(messages[24].text)
})

test('following the cuts gives a whole list', () => {
  const assignments = Array.from({ length: 200 }, (_, index) => ({ id: `a${index}`, requirements: 'x'.repeat(500) }))
  let page = read({ assignments })
  const seen = [...page.assignments]
  while (page.cut) seen.push(...(page = read({ assignments }, /"(.*)"/.exec(page.cut[0])[1])).value)
  expect(seen).toEqual(assignments)
  expect(() => read({ assignments }, 'assignments.gone@0')).toThrow('no such place')
})
