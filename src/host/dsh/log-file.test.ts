import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { editLog, splitLog } from './log-file.ts'

const FILE = 'session.jsonl.zstd'
const records = ['{"id":"a"}\n', '{"n":"旧 1"}\n', '{"n":"旧 2"}\n{"n":"旧 3"}\n', '{"n":"旧 4"}\n']
const frames = records.map((lines) => zstdCompressSync(lines))

test('an edit reaches every whole record, wherever a crash cut the last frame', () => {
  for (let cut = 0; cut < frames[3].length; cut++) {
    const log = Buffer.concat([...frames.slice(0, 3), frames[3].subarray(0, cut)])
    const { header, events } = splitLog(
      FILE,
      editLog(FILE, log, (lines) => lines.replaceAll('旧', '新')),
    )
    expect(header).toEqual({ id: 'a' })
    expect(zstdDecompressSync(events).toString()).toBe('{"n":"新 1"}\n{"n":"新 2"}\n{"n":"新 3"}\n')
  }
})
