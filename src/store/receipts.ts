import { hash } from 'node:crypto'
import { CohortError, type Answer } from '../contract/errors.ts'
import type { Database } from './database.ts'
import { Table } from './table.ts'

interface Receipt {
  id: string
  digest: string
  answer: Answer<unknown>
  /** The change is committed, but not finished. Until then the answer holds only what finishing needs. */
  pending: boolean
}

export const receipts = new Table<Receipt>({ name: 'receipts', noun: 'receipt', json: ['answer'], flags: ['pending'] })

/** The same for equal content, whatever the order of its keys. */
export function digestOf(content: unknown): string {
  const sorted = JSON.stringify(content, (_, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  )
  return hash('sha256', sorted)
}

/** The receipt that this request already got, if any. */
export function earlierReceipt(db: Database, id: string, digest: string): Receipt | undefined {
  const receipt = receipts.find({ db }, id)
  if (receipt && receipt.digest !== digest) {
    throw new CohortError(
      'conflict',
      'This request id was already used with other content. Use a new id for a new request.',
      '此请求 ID 已用于其他内容。新的请求请使用新的 ID。',
    )
  }
  return receipt
}
