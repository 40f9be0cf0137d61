import { markEdits, tokenize, type ChangeData, type HunkData, type HunkTokens } from 'react-diff-view'
import { refractor } from 'refractor'
import docker from 'refractor/docker'
import jsx from 'refractor/jsx'
import toml from 'refractor/toml'
import tsx from 'refractor/tsx'

/** A longer file would keep its reader waiting for its colours. */
const CHARACTERS_MAX = 400_000

for (const language of [docker, jsx, toml, tsx]) refractor.register(language)
refractor.alias({
  bash: ['zsh'],
  c: ['h'],
  cpp: ['cc', 'cxx', 'hpp'],
  javascript: ['cjs', 'mjs'],
  json: ['jsonc', 'jsonl'],
  markup: ['htm', 'svelte', 'vue'],
  perl: ['pl'],
  rust: ['rs'],
  typescript: ['cts', 'mts'],
})

/** The view's library expects the nodes, where refractor gives their root. */
const highlighter = { highlight: (text: string, language: string) => refractor.highlight(text, language).children }

/** Colours the `whole` file, since a line's colours depend on those before it, and gives those of the `visible` rows. */
export function colour(path: string, whole: HunkData, visible: ChangeData[]): HunkTokens | null {
  if (whole.changes.reduce((sum, { content }) => sum + content.length, 0) > CHARACTERS_MAX) return null
  const language = path.toLowerCase().split(/[./]/).at(-1) ?? ''
  const all = tokenize([whole], {
    enhancers: [markEdits([{ ...whole, changes: visible }], { type: 'line' })],
    ...(refractor.registered(language)
      ? { highlight: true, language, refractor: highlighter as never }
      : { highlight: false }),
  })
  const kept: HunkTokens = { old: [], new: [] }
  const keep = (side: keyof HunkTokens, line: number): void => void (kept[side][line - 1] = all[side][line - 1] ?? [])
  for (const row of visible) {
    if (row.type !== 'insert') keep('old', row.type === 'normal' ? row.oldLineNumber : row.lineNumber)
    if (row.type !== 'delete') keep('new', row.type === 'normal' ? row.newLineNumber : row.lineNumber)
  }
  return kept
}
