// Two faults in how the executable of DSH 0.2.1-rc.2 is packed. It has them with Cohort or without.
import { registerHooks, syncBuiltinESMExports } from 'node:module'
import { fileURLToPath } from 'node:url'
import threads from 'node:worker_threads'
import type { Context, Dispose } from './types.ts'

const CONTROLLER = '@deepseek-ai/dsh-api-workspace-controller'
const LIBRARY = '@deepseek-ai/dsh-host-directory-picker'
/** A package beside which the library is packed. */
const NEIGHBOUR = '@deepseek-ai/dsh-host-directory-picker-browse'

export async function mendExecutable(ctx: Context): Promise<void> {
  if (!('pkg' in process)) return
  ctx.effect(startWorkersByPath)
  await loadWorkspaceController(ctx)
}

/** It finds a packed worker by path but not by URL, so it fails to migrate any session of 0.1. */
function startWorkersByPath(): Dispose {
  const { Worker } = threads
  const expose = (constructor: typeof Worker): void => {
    Object.assign(threads, { Worker: constructor })
    syncBuiltinESMExports()
  }
  expose(
    new Proxy(Worker, {
      construct: (_, [entry, options]: ConstructorParameters<typeof Worker>) =>
        new Worker(entry instanceof URL && entry.protocol === 'file:' ? fileURLToPath(entry) : entry, options),
    }),
  )
  return () => expose(Worker)
}

/** That plugin can't find one of its libraries, and without it DSH's page doesn't start. */
async function loadWorkspaceController(ctx: Context): Promise<void> {
  const entry = Array.from(ctx.get('loader')?.entries() ?? []).find(({ options }) => options.name === CONTROLLER)
  // This joins an import that is under way.
  await entry?.refresh()
  if (!entry || entry.fiber || entry.disabled) return
  const neighbour = import.meta.resolve(NEIGHBOUR)
  const hooks = registerHooks({
    resolve(specifier, context, next) {
      if (specifier === LIBRARY) return next(specifier, { ...context, parentURL: neighbour })
      const found = next(specifier, context)
      // Node remembers that the module at the plain address has failed.
      return specifier === CONTROLLER ? { ...found, url: `${found.url}?mended` } : found
    },
  })
  await entry.refresh().finally(() => hooks.deregister())
}
