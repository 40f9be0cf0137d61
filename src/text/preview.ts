import { structuredPatch } from 'diff'
import { MIB } from '../contract/fields.ts'
import { isMarkdown } from '../contract/files.ts'
import { PREVIEW_CHARACTERS_MAX, type Preview } from '../contract/progress.ts'

/** The time that a diff takes grows with the square of this. */
const CHANGED_LINES_MAX = 2000
const GAP = '…\n'

const UNSHOWN: Preview = { before: '', after: '', cut: false, binary: true }
export const IGNORED_PREVIEW: Preview = { ...UNSHOWN, binary: false, ignored: true }

/** Both sides whole if they are short, or else the parts that differ. Null is a side that is binary or too large. */
export function previewOf(path: string, before: string | null, after: string | null): Preview {
  if (before === null || after === null) return UNSHOWN
  const room = isMarkdown(path) ? MIB : PREVIEW_CHARACTERS_MAX
  if (before === '' || after === '' || Math.max(before.length, after.length) <= room) {
    const side = (text: string): string => text.slice(0, room).toWellFormed()
    return {
      before: side(before),
      after: side(after),
      cut: Math.max(before.length, after.length) > room,
      binary: false,
    }
  }
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: CHANGED_LINES_MAX })
  if (!patch) return UNSHOWN
  const sides: Preview = { before: '', after: '', excerpt: true, cut: false, binary: false }
  for (const line of patch.hunks.flatMap(({ lines }, index) => (index > 0 ? [null, ...lines] : lines))) {
    if (line?.startsWith('\\')) continue
    const text = line === null ? GAP : `${line.slice(1)}\n`
    // Both sides end at the same point of the diff, so that the cut invents no change.
    if (Math.max(sides.before.length, sides.after.length) + text.length > room)
      return sides.before === sides.after ? UNSHOWN : { ...sides, cut: true }
    if (!line?.startsWith('+')) sides.before += text
    if (!line?.startsWith('-')) sides.after += text
  }
  return sides
}
