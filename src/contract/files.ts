// The files that messages name, as the human opens them.
import * as z from 'zod'
import { read } from './action.ts'
import { id } from './fields.ts'
import type { Phrase } from './phrase.ts'

export const PATHS_LOOKED_FOR_MAX = 100

const path = z.string().min(1).max(4096)
/** Whose paths they are: a work's, or else those of the folder where a member of the group works. */
const scope = z.strictObject({ groupId: id, workId: id.optional(), agentId: id.optional() })
export const projectFile = scope.extend({ path })

export type FileScope = z.infer<typeof scope>
export type ProjectFile = z.infer<typeof projectFile>

export function isMarkdown(name: string): boolean {
  return /\.(?:md|markdown)$/i.test(name)
}

/** What is made for people to read or look at, as code is not. */
export function isDocument(name: string): boolean {
  return isMarkdown(name) || /\.(?:pdf|docx|xlsx|pptx|csv|png|jpe?g|webp|gif)$/i.test(name)
}

export const fileActions = {
  'file.find': read<{ paths: string[] }>()(
    "Say which of `paths` name a file in the group's folder, attachments or knowledge, or one that the work wrote.",
    scope.extend({ paths: z.array(path).max(PATHS_LOOKED_FOR_MAX) }),
    [],
    ['human'],
  ),
  'file.read': read<{ text: string | null; bytes: number; warning: Phrase | null }>()(
    'Read a file that `file.find` finds, a PDF or office file as its text. `text` is null if it is binary, or over 4 MiB.',
    projectFile,
    [],
    ['human'],
  ),
}
