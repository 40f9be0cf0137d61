/** An escape that may stand for half of a surrogate pair. */
const ESCAPED_HALF = /\\ud[89a-f]/i

/**
 * Replaces each lone surrogate in plain data, such as the half of an emoji that a tool left when it cut its output.
 * Providers refuse a request that has one. What has none is returned as the same object.
 */
export function wellFormed<Value>(value: Value): Value
export function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed()
  if (typeof value !== 'object' || value === null) return value
  let copy: object | undefined
  for (const [key, inner] of Object.entries(value)) {
    const mended: unknown = key === 'arguments' && typeof inner === 'string' ? wellFormedJson(inner) : wellFormed(inner)
    if (mended !== inner) Object.assign((copy ??= Array.isArray(value) ? [...value] : { ...value }), { [key]: mended })
  }
  return copy ?? value
}

/** A tool call's arguments are JSON in a string, which some protocols send parsed. */
function wellFormedJson(text: string): string {
  if (!ESCAPED_HALF.test(text)) return text.toWellFormed()
  try {
    const parsed: unknown = JSON.parse(text)
    const mended = wellFormed(parsed)
    return mended === parsed ? text : JSON.stringify(mended)
  } catch {
    return text.toWellFormed()
  }
}
