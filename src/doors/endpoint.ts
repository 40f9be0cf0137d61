import { rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'

export const ENDPOINT_FILE = 'endpoint.json'

/** Tells the `cohort` command where this host listens, until the returned function is called. */
export function publishEndpoint(dataRoot: string, port: number): () => void {
  const file = join(dataRoot, ENDPOINT_FILE)
  writeFileAtomic.sync(file, JSON.stringify({ url: `http://127.0.0.1:${port}`, pid: process.pid }), { fsync: false })
  return () => rmSync(file, { force: true })
}
