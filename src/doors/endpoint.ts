import { rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { isStorageFull, STORE_RETRY_MS } from '../contract/errors.ts'

export const ENDPOINT_FILE = 'endpoint.json'

export interface Address {
  url: string
  /** What DSH's login takes, where it has one. */
  token?: string
}

export type Endpoint = Address & { pid: number; isOnErrand: boolean }

/** Tells the `cohort` command how to reach this host, until the returned function is called. */
export function publishEndpoint(dataRoot: string, address: Address, isOnErrand: boolean): () => void {
  const file = join(dataRoot, ENDPOINT_FILE)
  const endpoint: Endpoint = { ...address, pid: process.pid, isOnErrand }
  let retry: NodeJS.Timeout | undefined
  const write = (): void => writeFileAtomic.sync(file, JSON.stringify(endpoint), { fsync: false, mode: 0o600 })
  try {
    write()
  } catch (error) {
    if (!isStorageFull(error)) throw error
    retry = setInterval(() => {
      try {
        write()
        clearInterval(retry)
      } catch {
        // There is still no room.
      }
    }, STORE_RETRY_MS).unref()
  }
  return () => {
    clearInterval(retry)
    rmSync(file, { force: true })
  }
}
