// The plugin's entry: configuration and wiring. Nothing here may throw, or DSH would not start.
import { isAbsolute, join } from 'node:path'
import { boot } from './boot.ts'
import { configSchema, type Config } from './contract/config.ts'
import { CohortError, invalid, isStorageFull, messageOf, phraseOf, STORE_RETRY_MS } from './contract/errors.ts'
import { parse } from './contract/parse.ts'
import { say } from './contract/phrase.ts'
import { publishEndpoint } from './doors/endpoint.ts'
import { takeErrand } from './doors/errand.ts'
import { createRoutes } from './doors/http/routes.ts'
import { createService } from './doors/service.ts'
import { confine } from './host/dsh/confine/index.ts'
import { createDshHost } from './host/dsh/index.ts'
import { mendExecutable } from './host/dsh/mend.ts'
import { addressOf, mountRoutes, profileFolder } from './host/dsh/mount.ts'
import { openOldLogs } from './host/dsh/old-logs.ts'
import { ESSENTIAL_SERVICES, missingEssentials } from './host/dsh/probe.ts'
import { createSessionLogs } from './host/dsh/session-logs.ts'
import type { Context } from './host/dsh/types.ts'
import type { Team } from './team/dispatch/team.ts'
import { refusingHooks } from './team/sessions/closed.ts'

export const name = 'cohort'

const errand = takeErrand()

export async function apply(ctx: Context, settings: unknown): Promise<void> {
  let state: Team | CohortError | undefined

  async function reach(): Promise<Team> {
    // DSH serves requests while its plugins are still loading.
    if (!state) await ctx.get('loader')?.await()
    if (state && !(state instanceof CohortError)) return state
    throw state ?? missingEssentials(ctx) ?? new CohortError('unavailable', 'Cohort is starting.', 'Cohort 正在启动。')
  }

  openOldLogs(ctx)
  ctx.inject(['connection'], (scope) => mountRoutes(scope, createRoutes(reach)))
  const running = ctx.inject(ESSENTIAL_SERVICES, (scope) => {
    const earlier = state
    state = missingEssentials(scope) ?? start(scope, settings)
    if (!(state instanceof CohortError)) return
    if (state.message !== (earlier as Error | undefined)?.message) report(state)
    if (state.code !== 'storage-full') return
    const retry = setTimeout(() => running.restart().catch(report), STORE_RETRY_MS).unref()
    scope.effect(() => () => clearTimeout(retry))
  }) as { restart(): Promise<void> }
  await mendExecutable(ctx).catch(report)
}

function start(ctx: Context, settings: unknown): Team | CohortError {
  const host = confine(ctx, report, createDshHost(ctx, report))
  let running: ReturnType<typeof boot>
  try {
    running = boot(readConfig(ctx, settings), host, createSessionLogs(ctx), report, errand)
  } catch (error) {
    const { en, zh } = phraseOf(error)
    const cause = isStorageFull(error)
      ? new CohortError(
          'storage-full',
          'The disk is full. Cohort starts once there is room.',
          '磁盘已满。腾出空间后 Cohort 会自动启动。',
        )
      : new CohortError('unavailable', `Cohort is off. ${en}`, `Cohort 已停用。${zh}`)
    host.connect(refusingHooks(cause))
    return cause
  }
  const { team, stop } = running
  ctx.effect(() => () => stop().catch(report))
  ctx.provide('cohort', createService(team))
  ctx.inject(
    ['webServer', 'connection'],
    (scope) => void scope.effect(() => publishEndpoint(team.config.dataRoot, addressOf(scope), errand !== null)),
  )
  return team
}

function readConfig(ctx: Context, settings: unknown): Config {
  const { dataRoot = join(profileFolder(ctx), 'cohort'), ...rest } = parse(
    configSchema,
    settings ?? {},
    say('Its configuration', '配置'),
  )
  if (!isAbsolute(dataRoot))
    throw invalid(
      `dataRoot must be an absolute path, and "${dataRoot}" is not.`,
      `dataRoot 必须是绝对路径，而“${dataRoot}”不是。`,
    )
  return { dataRoot, ...rest }
}

function report(error: unknown): void {
  console.error(`cohort: ${error instanceof Error && !(error instanceof CohortError) ? error.stack : messageOf(error)}`)
}
