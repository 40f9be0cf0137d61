import * as z from 'zod'
import { NOT_EMPTY, rule } from './problems.ts'

const KIB = 1024
export const MIB = 1024 * KIB
const MESSAGE_BYTES_MAX = 256 * KIB
export const BODY_BYTES_MAX = 4 * MIB
/** A team file may be as large as a body, and as a JSON string it takes up to twice its size. */
export const IMPORT_BODY_BYTES_MAX = 2 * BODY_BYTES_MAX + 4 * KIB
export const UPLOAD_BYTES_MAX = 64 * MIB
export const AVATAR_BYTES_MAX = 128 * KIB
export const ATTACHMENTS_MAX = 8

export const id = z.string().min(1).max(200)
export const hash = z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 hash in hex')
export const title = z.string().trim().min(1).max(200)
/** A name labels what its owner says, so it must not be able to start a line of its own. */
export const name = z
  .string()
  .trim()
  .max(200)
  .refine(
    (value) => !/\p{Cc}/u.test(value),
    rule('must be one line, with no control characters', '必须是单行文字，且不含控制字符'),
  )
export const path = z.string().trim().max(4096)
export const query = z.string().max(1000)
export const nothing = z.strictObject({})
export const modelRef = z.strictObject({ provider: id, model: id })
export interface ModelRef extends z.infer<typeof modelRef> {
  reasoningEffort?: string
}

export const text = z
  .string()
  .refine(
    (value) => new TextEncoder().encode(value).length <= MESSAGE_BYTES_MAX,
    rule('is over the limit of 256 KiB', '超过了 256 KiB 的上限'),
  )
export const filledText = text.refine((value) => value.trim() !== '', NOT_EMPTY)

/** A file that was uploaded, by its content and the name that it was given. */
export const storedFile = z.object({ hash, name: z.string().min(1).max(255) })
export type StoredFile = z.infer<typeof storedFile>

const IMAGE_TYPES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
  ['webp', 'image/webp'],
  ['gif', 'image/gif'],
])

export function imageTypeOf(fileName: string): string | undefined {
  return IMAGE_TYPES.get(fileName.split('.').at(-1)?.toLowerCase() ?? '')
}
