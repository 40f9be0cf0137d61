// The human's comments on a work's changes. This browser keeps them until they are sent.
import type { Comment } from '../../contract/changes.ts'
import { clip } from '../../text/clip.ts'
import { newRequestId } from '../api/call.ts'
import { stored, type Stored } from '../stored.ts'
import type { Line } from './lines.tsx'

const QUOTED_CHARACTERS = 200

export interface DraftComment {
  id: string
  path: string
  /** Null for one on the whole file. */
  line: Line | null
  /** Of the changes, as they were when it was written. */
  version: string | null
  text: string
  isOpen: boolean
}

export function commentsOn(workId: string): Stored<DraftComment[]> {
  return stored<DraftComment[]>(`comments.${workId}`, [])
}

export function written(comments: DraftComment[]): DraftComment[] {
  return comments.filter(({ text }) => text.trim() !== '')
}

export function addComment(workId: string, place: Pick<DraftComment, 'path' | 'line' | 'version'>): void {
  const comments = commentsOn(workId)
  comments.set([...written(comments.get()), { ...place, id: newRequestId(), text: '', isOpen: true }])
}

/** With null, it is deleted. */
export function editComment(workId: string, id: string, patch: Partial<DraftComment> | null): void {
  const comments = commentsOn(workId)
  comments.set(comments.get().flatMap((each) => (each.id !== id ? each : patch ? { ...each, ...patch } : [])))
}

/** Only a line of the present result can be named by its number. Any other is quoted. */
export function toSent({ path, line, version, text }: DraftComment, presentVersion: string | null): Comment {
  if (!line) return { path, text }
  if (line.side === 'after' && version === presentVersion) return { path, line: line.number, text }
  const which = line.side === 'before' ? `the removed line ${line.number}` : `what was line ${line.number}`
  return { path, text: `On ${which}, \`${clip(line.content.trim(), QUOTED_CHARACTERS)}\`:\n${text}` }
}
