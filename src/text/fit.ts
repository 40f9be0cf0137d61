const BREAK = '\n\n'
const NOTE_ROOM = 100

/** The sections as one text, in which `fit` says where to read on. */
export function whole(sections: string[]): string {
  return sections.join(BREAK)
}

/** Short sections stay whole, and the long ones share what is left of `room` evenly. `readOn` is given a place in `whole`. */
export function fit(sections: string[], room: number, readOn: (from: number) => string): string {
  const lengths = sections.map(({ length }) => length).toSorted((a, b) => a - b)
  let left = room - BREAK.length * sections.length
  while (lengths.length > 0 && (lengths[0] ?? 0) * lengths.length <= left) left -= lengths.shift() ?? 0
  const share = lengths.length === 0 ? Infinity : Math.floor(left / lengths.length)
  let start = 0
  const fitted = sections.map((section) => {
    const from = start
    start += section.length + BREAK.length
    if (section.length <= share) return section
    const kept = upTo(section, Math.max(0, share - NOTE_ROOM))
    return `${kept}\n${readOn(from + kept.length)}`
  })
  return whole(fitted)
}

/** At most `length` characters, ending with a line where one ends near there. */
export function upTo(text: string, length: number): string {
  if (text.length <= length) return text
  const lineEnd = text.lastIndexOf('\n', length)
  const end = lineEnd > length * 0.8 ? lineEnd : length
  return text.slice(0, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end)
}
