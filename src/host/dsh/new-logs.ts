// DSH looks for a log in the folder of every workspace that it has ever seen, twice for each session that it makes.
// Each worktree adds such a folder, so a work would cost more with every one before it.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { override } from './override.ts'
import { serviceOf } from './probe.ts'
import type { Context } from './types.ts'

type Making = <Value>(session: { id: string; cwd: string }, make: () => Promise<Value>) => Promise<Value>

/** While a session that has never had a log is made, its own folder is the only place where one can be. */
export function spareLogSearch(ctx: Context): Making {
  const beingMade = new Map<string, string>()
  ctx.inject(['sessionPersistence'], (scope) => {
    const store = serviceOf(scope, 'sessionPersistence')
    if (!store.findLog) return
    scope.effect(() =>
      override(store as Required<typeof store>, 'findLog', (search, id) => {
        const cwd = beingMade.get(id)
        const path = cwd && store.locate({ id, cwd })?.path
        return path && !existsSync(dirname(path)) ? Promise.resolve(undefined) : search()
      }),
    )
  })
  return ({ id, cwd }, make) => {
    beingMade.set(id, cwd)
    return make().finally(() => beingMade.delete(id))
  }
}
