// A session's log as DSH stores it: lines of JSON, by default in Zstandard frames.
import { constants, zstdCompressSync, zstdDecompressSync, type ZstdDecompress } from 'node:zlib'

const ZSTD_FRAME = Buffer.from([0x28, 0xb5, 0x2f, 0xfd])

export interface Header {
  id: string
  cwd?: string
}

/** The header is the first line, and in a compressed log a frame of its own. */
export function splitLog(file: string, bytes: Buffer): { header: Header; events: Buffer } {
  const isCompressed = file.endsWith('.zstd')
  const next = isCompressed ? bytes.indexOf(ZSTD_FRAME, 1) : bytes.indexOf('\n') + 1
  const head = bytes.subarray(0, next > 0 ? next : undefined)
  const header = JSON.parse((isCompressed ? zstdDecompressSync(head) : head).toString()) as Header
  return { header, events: bytes.subarray(head.length) }
}

export function joinLog(file: string, header: Header, events: Buffer): Buffer {
  const line = Buffer.from(`${JSON.stringify(header)}\n`)
  return Buffer.concat([file.endsWith('.zstd') ? toFrame(line) : line, events])
}

/** The log with its events' text passed through `edit`, less a last record that a crash cut short. */
export function editLog(file: string, bytes: Buffer, edit: (lines: string) => string): Buffer {
  const isCompressed = file.endsWith('.zstd')
  const { header, events } = splitLog(file, bytes)
  const plain = isCompressed ? Buffer.concat([...framesOf(events)]) : events
  const lines = plain.toString('utf8', 0, plain.lastIndexOf('\n') + 1)
  const edited = edit(lines)
  if (edited === lines) return bytes
  return joinLog(file, header, isCompressed ? toFrame(Buffer.from(edited)) : Buffer.from(edited))
}

function toFrame(lines: Buffer): Buffer {
  return zstdCompressSync(lines, { params: { [constants.ZSTD_c_checksumFlag]: 1 } })
}

/** Some versions of Node stop after one frame. */
function* framesOf(bytes: Buffer): Iterable<Buffer> {
  const options = { info: true, finishFlush: constants.ZSTD_e_flush }
  for (let rest = bytes; rest.length > 0;) {
    const { buffer, engine } = zstdDecompressSync(rest, options) as unknown as {
      buffer: Buffer
      engine: ZstdDecompress
    }
    yield buffer
    rest = rest.subarray(engine.bytesWritten || rest.length)
  }
}
