import { extname } from 'node:path'
import mammoth from 'mammoth'
import { extractText } from 'unpdf'
import { invalid, messageOf } from '../contract/errors.ts'
import { imageTypeOf } from '../contract/fields.ts'
import { decodeText } from '../text/decode.ts'

/** The unit of search. */
export interface Passage {
  place: string
  text: string
}

const PASSAGE_CHARACTERS = 1200
/** As Latin-1: PNG, JPEG, GIF and WebP. */
const IMAGE_SIGNATURE = /^(?:\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP)/s

/** An image has no passages. */
export async function passagesOf(bytes: Buffer, name: string): Promise<Passage[]> {
  if (imageTypeOf(name)) {
    if (!IMAGE_SIGNATURE.test(bytes.toString('latin1', 0, 12)))
      throw invalid(`"${name}" is damaged: it is not an image.`, `“${name}”已损坏，不是图片。`)
    return []
  }
  const damaged = (error: unknown): never => {
    throw invalid(
      `"${name}" is damaged or locked, and can't be read: ${messageOf(error)}`,
      `“${name}”已损坏或被加密，无法读取：${messageOf(error)}`,
    )
  }
  switch (extname(name).toLowerCase()) {
    case '.pdf': {
      const { text: pages } = await extractText(new Uint8Array(bytes)).catch(damaged)
      if (pages.every((page) => page.trim() === ''))
        throw invalid(`"${name}" has no text. It may be a scan.`, `“${name}”中没有文字，可能是扫描件。`)
      return pages.flatMap((page, index) =>
        split(`${page}\n`).map(({ text }) => ({ place: `page ${index + 1}`, text })),
      )
    }
    case '.docx':
      return split((await mammoth.extractRawText({ buffer: bytes }).catch(damaged)).value)
    default:
      return split(decodeText(bytes, name))
  }
}

/** Whole lines where they fit. Joined, the passages give the text back. */
function split(text: string): Passage[] {
  const pieces = new RegExp(
    `[^]{1,${PASSAGE_CHARACTERS}}$|[^]{1,${PASSAGE_CHARACTERS}}\\n|[^]{1,${PASSAGE_CHARACTERS}}[\\s。]|[^]{1,${PASSAGE_CHARACTERS}}`,
    'gu',
  )
  let line = 1
  return (text.replace(/\r\n?/g, '\n').match(pieces) ?? []).map((piece) => {
    const first = line
    line += piece.split('\n').length - 1
    return { place: `lines ${first}-${piece.endsWith('\n') ? line - 1 : line}`, text: piece }
  })
}
