import { parse } from 'yaml'

const FENCED = /^\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)/s
const ENTRY_START = /^(?=[\w-]+[ \t]*[:：])/m
const ENTRY = /^([\w-]+)[ \t]*[:：](.*)$/s
/** Sample dialogues for a model that chooses among agents. Their `user:` lines would pass for fields. */
const EXAMPLES = /<example>(?:(?!<example>).)*?<\/example>/gs

/** The fields and the body of a Markdown file, or null if it has no front matter. Every scalar is a string. */
export function splitFrontMatter(text: string): { fields: Map<string, unknown>; body: string } | null {
  const whole = text.replace(/\r\n?/g, '\n')
  const fenced = FENCED.exec(whole)
  if (!fenced) return null
  // Much front matter is not valid YAML, as in `description: Use when: …`, so one entry must not spoil the next.
  const entries = (fenced[1] ?? '').replace(EXAMPLES, '').split(ENTRY_START).flatMap(readEntry)
  return { fields: new Map(entries.toReversed()), body: whole.slice(fenced[0].length).trim() }
}

function readEntry(entry: string): [string, unknown][] {
  const [, key, written = ''] = ENTRY.exec(entry) ?? []
  if (!key) return []
  try {
    return [[key, (parse(`value: ${written}`, { schema: 'failsafe', logLevel: 'error' }) as { value: unknown }).value]]
  } catch {
    return [[key, written.trim()]]
  }
}
