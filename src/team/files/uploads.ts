import { createHash, randomUUID } from 'node:crypto'
import { createWriteStream, existsSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import filenamify from 'filenamify'
import { CohortError } from '../../contract/errors.ts'
import { UPLOAD_BYTES_MAX, type StoredFile } from '../../contract/fields.ts'

/** Where an upload lives. The name is kept, made legal on every system, so that a member sees what the file is. */
export function uploadPath(dataRoot: string, { hash, name }: StoredFile): string {
  // 80 characters stay under the 255 bytes that file systems allow, in Chinese too.
  return join(dataRoot, 'files', hash, filenamify(name, { replacement: '_', maxLength: 80 }))
}

export function requireUpload(dataRoot: string, file: StoredFile): string {
  const path = uploadPath(dataRoot, file)
  if (existsSync(path)) return path
  throw new CohortError(
    'not-found',
    `"${file.name}" was not uploaded. Upload it again.`,
    `“${file.name}”尚未上传，请重新上传。`,
  )
}

export function uploadTooLarge(name: string): CohortError {
  return new CohortError('too-large', `"${name}" is over the limit of 64 MiB.`, `“${name}”超过 64 MiB 的上限。`)
}

/** Stores all of `content` or nothing. */
export async function storeUpload(
  dataRoot: string,
  name: string,
  content: AsyncIterable<Uint8Array>,
): Promise<StoredFile> {
  const partial = join(dataRoot, 'tmp', randomUUID())
  const digest = createHash('sha256')
  async function* measured(): AsyncIterable<Uint8Array> {
    let size = 0
    for await (const chunk of content) {
      size += chunk.length
      if (size > UPLOAD_BYTES_MAX) throw uploadTooLarge(name)
      digest.update(chunk)
      yield chunk
    }
  }
  try {
    await mkdir(dirname(partial), { recursive: true })
    await pipeline(measured(), createWriteStream(partial, { flush: true }))
    const file = { hash: digest.digest('hex'), name }
    const path = uploadPath(dataRoot, file)
    await mkdir(dirname(path), { recursive: true })
    await rename(partial, path)
    return file
  } finally {
    await rm(partial, { force: true })
  }
}
