// The executable of DSH 0.2.1-rc.2 packs a library where its workspace controller can't find it. Without that plugin
// DSH's page doesn't start at all, with Cohort or without, so Cohort loads it again and points it to the packed copy.
import { registerHooks } from 'node:module'
import type { Context } from './types.ts'

const CONTROLLER = '@deepseek-ai/dsh-api-workspace-controller'
const LIBRARY = '@deepseek-ai/dsh-host-directory-picker'
/** A package beside which the library is packed. */
const NEIGHBOUR = '@deepseek-ai/dsh-host-directory-picker-browse'

export async function mendWorkspaceController(ctx: Context): Promise<void> {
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
