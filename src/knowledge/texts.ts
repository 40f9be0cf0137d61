// From a file on disk to its passages.
import { subtle } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { extname } from 'node:path'
import { invalid } from '../contract/errors.ts'
import { imageTypeOf, UPLOAD_BYTES_MAX } from '../contract/fields.ts'
import { formatOf, formatRefusal } from '../contract/formats.ts'
import { say, type Phrase } from '../contract/phrase.ts'
import { passagesOfParts, passagesOfText, type Passage } from '../documents/passages.ts'
import type { Readers } from '../documents/readers.ts'
import { overLimit } from '../documents/reading.ts'
import { decodeText } from '../text/decode.ts'

/** A file as it was at one moment. */
export interface Content {
  id: string
  name: string
  bytes: Buffer
}

export interface Text {
  passages: Iterable<Passage>
  warning: Phrase | null
}

/** As Latin-1: PNG, JPEG, GIF and WebP. */
const IMAGE_SIGNATURE = /^(?:\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP)/s

/** The same bytes read differently under another extension. */
export function documentId(contentHash: string, name: string): string {
  return contentHash + extname(name).toLowerCase()
}

export function hashOf(document: string): string {
  return document.slice(0, 64)
}

export async function idOf(bytes: Buffer, name: string): Promise<string> {
  return documentId(Buffer.from(await subtle.digest('SHA-256', bytes as Buffer<ArrayBuffer>)).toString('hex'), name)
}

export async function contentOf(path: string | Buffer, name: string): Promise<Content> {
  const stats = await stat(path).catch(() => null)
  if (!stats?.isFile()) throw invalid(`There is no file "${name}".`)
  const refusal = formatRefusal(name)
  if (refusal) throw refusal
  if (stats.size > UPLOAD_BYTES_MAX) throw overLimit(name, say('64 MiB', '64 MiB'))
  const bytes = await readFile(path)
  return { id: await idOf(bytes, name), name, bytes }
}

export function isPlainText(name: string): boolean {
  return !formatOf(name) && !imageTypeOf(name)
}

export function plainTextOf({ bytes, name }: Content): string {
  return decodeText(bytes, name).replace(/\r\n?/g, '\n')
}

/** An image has no passages. */
export async function textOf(readers: Readers, content: Content): Promise<Text> {
  const { bytes, name } = content
  const format = formatOf(name)
  if (format) {
    const { parts, warning } = await readers({ bytes, name, format })
    return { passages: passagesOfParts(parts), warning }
  }
  if (isPlainText(name)) return { passages: passagesOfText(plainTextOf(content)), warning: null }
  if (!IMAGE_SIGNATURE.test(bytes.toString('latin1', 0, 12)))
    throw invalid(`"${name}" is damaged: it is not an image.`, `“${name}”已损坏，不是图片。`)
  return { passages: [], warning: null }
}
