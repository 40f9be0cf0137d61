// Answers for MCP clients, which refuse one that is too long for a model.
import { invalid } from '../contract/errors.ts'

const ANSWER_CHARACTERS_MAX = 20_000

interface Room {
  characters: number
  entries: number
}

/** Tried in turn: texts give way before lists do. */
const ROOMS: Room[] = [
  ...[500, 100, 50, 25, 12, 6, 3, 1].flatMap((entries) =>
    [16_000, 4000, 1000].map((characters) => ({ characters, entries })),
  ),
  { characters: 100, entries: 1 },
]

/**
 * `answer` within the bound. Each cut is marked with a place, such as `messages.12.text@4000`, and given that as
 * `readOn` this returns what follows there. With `keepsLatest`, a page of messages loses its start and not its end.
 */
export function bounded(answer: unknown, { readOn, keepsLatest }: { readOn?: string; keepsLatest: boolean }): unknown {
  const [place = '', start = '0'] = readOn?.split('@') ?? []
  const whole = readOn === undefined ? answer : partOf(answer, place, Number(start))
  let fitted: unknown
  for (const room of ROOMS) {
    const notes: string[] = []
    const shorten = (value: unknown, path: string, from = 0): unknown => {
      if (typeof value === 'string') {
        // Never between the halves of an emoji.
        const end = from + room.characters - Number(/[\ud800-\udbff]/.test(value.charAt(from + room.characters - 1)))
        const mark = `… [cut: ${value.length - end} more characters; call again with readOn "${path}@${end}"]`
        return value.slice(from, end) + (value.length > end ? mark : '')
      }
      if (Array.isArray(value)) {
        const left = value.length - from - room.entries
        const losesStart = left > 0 && path === 'messages' && keepsLatest
        const first = losesStart ? from + left : from
        if (losesStart) notes.push(`${left} earlier messages: call again with before ${keyOf(value[first], first)}`)
        else if (left > 0) notes.push(`${left} more ${path}: call again with readOn "${path}@${from + room.entries}"`)
        return value
          .slice(first, first + room.entries)
          .map((entry: unknown, index) => shorten(entry, `${path}.${keyOf(entry, first + index)}`))
      }
      if (typeof value !== 'object' || value === null) return value
      return Object.fromEntries(
        Object.entries(value).map(([key, field]) => [key, shorten(field, path ? `${path}.${key}` : key)]),
      )
    }
    const value = shorten(whole, place, Number(start))
    const body = readOn === undefined ? value : { value }
    fitted = notes.length > 0 ? { ...(body as object), cut: notes } : body
    if (JSON.stringify(fitted).length <= ANSWER_CHARACTERS_MAX) break
  }
  return fitted
}

/** An entry goes by its id where it has one, which stays right when the list has moved on. */
function keyOf(entry: unknown, index: number): string {
  return String((entry as { id?: string | number } | null)?.id ?? index)
}

function partOf(answer: unknown, place: string, start: number): unknown {
  const part = place
    .split('.')
    .reduce<unknown>(
      (value, key) =>
        Array.isArray(value)
          ? value.find((entry, index) => keyOf(entry, index) === key)
          : (value as Record<string, unknown> | null | undefined)?.[key],
      answer,
    )
  if ((typeof part === 'string' || Array.isArray(part)) && Number.isInteger(start) && start >= 0) return part
  throw invalid('The answer has no such place. Give readOn as a cut named it, with the same other arguments.')
}
