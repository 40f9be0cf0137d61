// 0.2 migrates a log of 0.1 when it first opens it, and refuses one with a kind of message that it doesn't know.
// Cohort's records in such a log are given the forms that 0.2 can migrate, and the log is opened again.
import { copyFileSync, readFileSync } from 'node:fs'
import writeFileAtomic from 'write-file-atomic'
import { editLog } from './log-file.ts'
import { override } from './override.ts'
import { serviceOf } from './probe.ts'
import type { Context } from './types.ts'

/** Inside a JSON string every quote is escaped, so these can't match anyone's words. */
const FORMS = [
  ['"source":{"kind":"cohort"', '"source":{"kind":"plugin","plugin":"cohort"'],
  ['"version":2,"mode":"one-shot","provider":"cohort"', '"version":3,"mode":"one-shot","provider":"cohort"'],
] as const
const OLD_LOG = /session\.jsonl(?:\.zstd)?$/

export function openOldLogs(ctx: Context): void {
  ctx.inject(['sessionPersistence'], (scope) => {
    const store = serviceOf(scope, 'sessionPersistence')
    if (!('open' in store)) return
    scope.effect(() =>
      override(store, 'open', (open) =>
        open().catch((error: Error & { location?: { path?: string } }) => {
          const path = error.name === 'SessionFormatUnsupportedError' ? error.location?.path : undefined
          if (!path || !OLD_LOG.test(path)) throw error
          rewrite(path)
          return open()
        }),
      ),
    )
  })
}

/** Synchronous, so that of two readers at once the second finds it done. The log as it was stays beside it. */
function rewrite(path: string): void {
  const before = readFileSync(path)
  const after = editLog(path, before, (lines) => FORMS.reduce((text, [from, to]) => text.replaceAll(from, to), lines))
  if (after === before) return
  copyFileSync(path, `${path}.bak`)
  writeFileAtomic.sync(path, after)
}
