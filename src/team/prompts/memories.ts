// How memories are put to a model, and how they are found again in a session's history.
// Stored sessions hold this wording, so whatever replaces it has to be found as well as this.
import type { Memory } from '../../contract/knowledge.ts'
import { oneLine } from './quote.ts'

export const MEMORY_TOOL = 'cohort_memory'

const HEADING = 'Memories that the human has confirmed:'
const RECALLED_LIST = new RegExp(`(?<=^${HEADING}\n)- .*(?:\n- .*)*`, 'gm')
const FOUND_LIST = /^- .*(?:\n- .*)*/g

export function recalledMemories(memories: Memory[]): string {
  return memories.length === 0 ? '' : `${HEADING}\n${listMemories(memories)}`
}

export function listMemories(memories: Pick<Memory, 'text'>[]): string {
  return memories.map(({ text }) => `- ${oneLine(text)}`).join('\n')
}

/** Puts `now(wording)` for each memory in a message of Cohort's or a result of `tool`. One that it gives nothing for is left out. */
export function reviseMemories(
  passage: string,
  tool: string | null,
  now: (wording: string) => string | undefined,
): string {
  if (tool !== null && tool !== MEMORY_TOOL) return passage
  return passage.replace(tool === null ? RECALLED_LIST : FOUND_LIST, (list) => {
    const kept = list.split('\n').flatMap((line) => now(line.slice(2)) ?? [])
    return listMemories(kept.map((text) => ({ text }))) || '(none)'
  })
}
