// What Cohort needs of DSH, found by looking for it and never by version.
import { CohortError } from '../../contract/errors.ts'
import type { HostFeature } from '../../contract/oversight.ts'
import type { Context, Services } from './types.ts'

/** Each service, with the methods that are called on it. `a|b` is either. */
const ESSENTIAL = {
  agents: ['create', 'resume', 'get', 'list'],
  sessions: ['flush'],
  sessionQuery: ['readSession'],
  agentPresets: ['list', 'mount'],
  permissionPresets: ['resolve', 'current', 'set'],
  agentDefaultModel: ['currentSelection'],
  llm: ['listProviders', 'resolveModelInfo'],
  tools: ['register', 'restrict', 'guard', 'schemas'],
  systemPrompt: ['variable', 'section'],
} as const

const OPTIONAL = {
  'Checks of assignments': { shell: ['resolve', 'run|execute'], sandboxPolicy: ['resolve'] },
  Skills: { skills: ['list', 'register', 'registerProvider'] },
  'Images for models': { attachments: ['saveImages'] },
  'Stopping background jobs': { jobs: ['list', 'kill', 'wait'] },
  'Consent to delegation': { userQuestions: ['ask'] },
  'Slash commands in groups': { commands: ['execute'] },
  'File and session references': { fileReferences: ['list'], sessionReferenceResolver: ['remoteExportCandidates'] },
  'Session titles': { sessionTitle: ['rename'] },
  'Noticing a changed preset': { agentPresets: ['read|readDocument'] },
  // These need what only 0.1 offers.
  'Fallback models': { agentPresets: ['standingKeyFor'] },
  'Read-only agents on a preset that runs tools through code': { tools: ['presentAs'] },
  'Titles and times of ordinary sessions on the desk': { apiProxy: ['respond'] },
}

export const ESSENTIAL_SERVICES = Object.keys(ESSENTIAL)

/** The essential services, held from the start: a context that is being unloaded no longer gives them out. */
export type Dsh = Pick<Services, keyof typeof ESSENTIAL> & { ctx: Context; report(error: unknown): void }

export function probe(ctx: Context): HostFeature[] {
  const has = (service: string, method: string): boolean =>
    method
      .split('|')
      .some(
        (name) =>
          typeof (ctx.get(service as keyof Services) as Record<string, unknown> | undefined)?.[name] === 'function',
      )
  return [
    ...Object.entries(ESSENTIAL).flatMap(([service, methods]) =>
      methods.map((method) => ({ name: `${service}.${method}`, essential: true, present: has(service, method) })),
    ),
    ...Object.entries(OPTIONAL).map(([name, needs]) => ({
      name,
      essential: false,
      present: Object.entries(needs).every(([service, methods]) => methods.every((method) => has(service, method))),
    })),
  ]
}

/** Why Cohort can't run on this DSH, if it can't. */
export function missingEssentials(ctx: Context): CohortError | null {
  const names = probe(ctx)
    .flatMap(({ name, essential, present }) => (essential && !present ? [name] : []))
    .join(', ')
  return names
    ? new CohortError(
        'unavailable',
        `Cohort is off: this DSH has no ${names}.`,
        `Cohort 已停用：此 DSH 缺少 ${names}。`,
      )
    : null
}

export function essentialsOf(ctx: Context, report: (error: unknown) => void): Dsh {
  return {
    ...Object.fromEntries(ESSENTIAL_SERVICES.map((name) => [name, ctx.get(name as keyof Services)])),
    ctx,
    report,
  } as Dsh
}

export function serviceOf<Name extends keyof Services>(ctx: Context, name: Name): Services[Name] {
  const service = ctx.get(name)
  if (!service) throw new CohortError('unavailable', `This DSH has no ${name} service.`, `此 DSH 没有 ${name} 服务。`)
  return service
}
