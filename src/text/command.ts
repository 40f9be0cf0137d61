import { HANDLE_CHARACTER } from '../contract/handles.ts'

const MENTIONS = String.raw`(?:[#＃]${HANDLE_CHARACTER}+\s*)*`
const COMMAND = new RegExp(String.raw`^\s*(${MENTIONS})/([a-z][a-z0-9_-]*)(?![^\s#＃])\s*(${MENTIONS})`, 'u')

export interface CommandLine {
  /** Without its slash. It may as well be a skill's or a folder's. */
  name: string
  /** The mentions on either side of it. */
  mentions: string
  input: string
}

/** Reads `#dev /model pro` and `/model #dev pro` alike. Null unless the first word after any mentions is a `/name`. */
export function parseCommand(text: string): CommandLine | null {
  const match = COMMAND.exec(text)
  if (!match) return null
  const [head, before = '', name = '', after = ''] = match
  return { name, mentions: `${before} ${after}`.trim().replace(/\s+/g, ' '), input: text.slice(head.length) }
}
