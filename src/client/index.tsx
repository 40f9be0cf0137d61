// The browser half's entry.
import './styles/base.css'
import './styles/sidebar.css'
import './styles/pages.css'
import './styles/home.css'
import './styles/group.css'
import './styles/composer.css'
import './styles/work.css'
import './styles/changes.css'
import { followEvents } from './api/stream.ts'
import { mountShell } from './host/shell.tsx'
import type { BrowserContext } from './host/types.ts'
import { followAddress } from './navigation.ts'

export const inject = ['slots', 'sessions', 'workspaces', 'layout', 'locale']

export function apply(ctx: BrowserContext): void {
  try {
    ctx.effect(followAddress)
    mountShell(ctx)
    ctx.effect(followEvents)
  } catch (error) {
    // A throw here would replace the whole of DSH with an error page.
    console.error('Cohort could not start in this page.', error)
  }
}
