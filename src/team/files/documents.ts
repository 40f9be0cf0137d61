import { randomUUID } from 'node:crypto'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { UPLOAD_BYTES_MAX } from '../../contract/fields.ts'
import type { DocumentText } from '../../knowledge/protocol.ts'
import type { Context } from '../base/context.ts'
import { uploadTooLarge } from './uploads.ts'

/** Where places are lines, the warning comes last, so that it moves none of them. */
export function withWarning({ text, from, warning }: DocumentText): string {
  if (!warning) return text
  return from?.startsWith('lines') ? `${text}[${warning.en}]\n` : `[${warning.en}]\n${text}`
}

export async function documentText(team: Context, path: string): Promise<string> {
  return withWarning(await team.knowledge.readDocument({ path, name: basename(path) }))
}

/** For a document that may exist only in git, as one in a work's result does. */
export async function readDocumentBlob(team: Context, content: Blob, name: string): Promise<DocumentText> {
  if (content.size > UPLOAD_BYTES_MAX) throw uploadTooLarge(name)
  const path = join(team.config.dataRoot, 'tmp', randomUUID())
  try {
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, content.stream())
    return await team.knowledge.readDocument({ path, name })
  } finally {
    await rm(path, { force: true })
  }
}
