// A writes a.txt; B reads it and writes b.txt; C reads both and reviews; the captain reports.
import { call, command, type ModelRequest, type Reply } from './model.ts'

export const REFERENCE_TEAM = ['captain', 'a', 'b', 'c']
export const REFERENCE_GOAL = 'Write a.txt, then b.txt from it, and have both reviewed.'

/** As economical as the protocol allows, but each result follows the outcome of the last tool call. */
export const REFERENCE_SCRIPT: Record<string, Reply[]> = {
  captain: [
    command(
      { op: 'open', goal: REFERENCE_GOAL },
      { op: 'assign', key: 'a', owner: 'a', requirements: 'Write a.txt.' },
      { op: 'assign', key: 'b', owner: 'b', requirements: 'Read a.txt and write b.txt.', after: ['a'], reviewer: 'c' },
    ),
    command({ op: 'complete', report: 'Both files are written and reviewed.' }),
  ],
  a: [
    call('write', { file_path: 'a.txt', content: 'alpha\n' }),
    command({ op: 'result', status: 'done', summary: 'a.txt says alpha.' }),
  ],
  b: [
    call('read', { file_path: 'a.txt' }),
    call('write', { file_path: 'b.txt', content: 'alpha beta\n' }),
    command({ op: 'result', status: 'done', summary: 'b.txt is written.' }),
  ],
  c: [
    { calls: ['a.txt', 'b.txt'].map((file_path) => ['read', { file_path }]) },
    command({ op: 'assess', verdict: 'approve', reasons: 'Both are right.' }),
  ],
}

/** Uncached bytes are those that no earlier request has as a prefix, in the order system, tools, messages. */
export function costOf(requests: ModelRequest[]): { calls: number; bytes: number; uncached: number } {
  const ordered = requests.map(({ body: { messages, tools } }) =>
    Buffer.from(JSON.stringify([messages[0], tools, ...messages.slice(1)])),
  )
  const shared = (a: Buffer, b: Buffer): number => {
    const differs = a.findIndex((byte, index) => byte !== b[index])
    return differs < 0 ? a.length : differs
  }
  const bytes = requests.reduce((sum, { raw }) => sum + Buffer.byteLength(raw), 0)
  const cached = ordered.reduce(
    (sum, request, index) => sum + Math.max(0, ...ordered.slice(0, index).map((earlier) => shared(request, earlier))),
    0,
  )
  return { calls: requests.length, bytes, uncached: bytes - cached }
}
