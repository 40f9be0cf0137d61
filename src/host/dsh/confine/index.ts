// Holds the sessions of Cohort's agents within their bounds. docs/security.md says what holds in which sandbox.
import type { Host } from '../../port.ts'
import type { Context } from '../types.ts'
import { Commands } from './commands.ts'
import { readDocuments } from './documents.ts'
import { sandboxStatus } from './gaps.ts'
import { lendPluginSkills } from './plugin-skills.ts'
import { guardTools } from './tools.ts'
import type { ConfiningContext } from './types.ts'
import { dshHome } from './view.ts'

export function confine(
  context: Context,
  report: (error: unknown) => void,
  host: Omit<Host, 'home' | 'sandbox'>,
): Host {
  const ctx = context as unknown as ConfiningContext
  const commands = new Commands(ctx, report)
  return {
    ...host,
    home: dshHome(),
    sandbox: () => sandboxStatus(ctx, commands.marking),
    connect(hooks) {
      commands.connect(hooks)
      guardTools(ctx, hooks)
      readDocuments(ctx, hooks)
      lendPluginSkills(ctx, hooks)
      host.connect(hooks)
    },
    stopJobs: (sessionId) => commands.endAfter(sessionId, () => host.stopJobs(sessionId)),
    runCheck: (check, signal) => commands.asCheck(check, () => host.runCheck(check, signal)),
  }
}
