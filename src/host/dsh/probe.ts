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
  agentDefaultModel: ['currentSelection', 'saveSelection'],
  llm: ['listProviders', 'resolveModelInfo'],
  tools: ['register', 'restrict', 'guard', 'schemas'],
  systemPrompt: ['variable', 'section'],
} as const

const OPTIONAL: [name: string, nameZh: string, needs: Record<string, string[]>][] = [
  ['Checks of assignments', '分工检查', { shell: ['resolve', 'run|execute'], sandboxPolicy: ['resolve'] }],
  ['Skills', '技能', { skills: ['list', 'register', 'registerProvider'] }],
  ['Images for models', '向模型发送图片', { attachments: ['saveImages'] }],
  ['Stopping background jobs', '停止后台任务', { jobs: ['list', 'kill', 'wait'] }],
  ['Consent to delegation', '委派确认', { userQuestions: ['ask'] }],
  ['Slash commands in groups', '群内斜杠命令', { commands: ['execute'] }],
  ['File references', '引用文件', { fileReferences: ['list'] }],
  ['Session references', '引用会话', { sessionReferenceResolver: ['remoteExportCandidates'] }],
  ['Session titles', '会话标题', { sessionTitle: ['rename'] }],
  ['Noticing a changed preset', '发现预设变更', { agentPresets: ['read|readDocument'] }],
  ['Read-only agents on a code preset', '代码预设上的只读 Agent', { tools: ['presentAs'] }],
]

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
      methods.map((method) => ({
        name: `${service}.${method}`,
        nameZh: `${service}.${method}`,
        essential: true,
        present: has(service, method),
      })),
    ),
    ...OPTIONAL.map(([name, nameZh, needs]) => ({
      name,
      nameZh,
      essential: false,
      present: Object.entries(needs).every(([service, methods]) => methods.every((method) => has(service, method))),
    })),
    {
      name: "The desk, and a chat's own model picker",
      nameZh: '工作台，以及私聊自己的模型选择',
      essential: false,
      present:
        has('apiProxy', 'respond') || (has('sessionController', 'list') && has('sessionController', 'selectModel')),
    },
    {
      name: 'Fallback models',
      nameZh: '备用模型',
      essential: false,
      // Where agents have a `model`, a request can't be sent to another. That shows once a session is live.
      present:
        has('agents', 'list') &&
        !ctx
          .get('agents')
          ?.list()
          .some(({ model }) => model),
    },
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
