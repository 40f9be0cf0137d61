// The parts of DSH that Cohort uses, written out here because no DSH package may be a dependency.
// A member that only one line of DSH has is optional, and says which.
import type { ModelRef } from '../../contract/fields.ts'
import type { Question } from '../../contract/groups.ts'
import type { Described } from '../port.ts'

export type Dispose = () => unknown

export interface Named {
  name: string
}

export interface Block {
  type: string
  text?: string
  attachment?: unknown
  /** Of a tool call. */
  id?: string
  name?: string
  /** 0.1 nests a tool's result in a block. */
  isError?: boolean
  content?: Block[]
}

export interface Message {
  id: string
  role: string
  content: Block[]
  source: { kind: string; form?: string; summary?: string; callId?: string }
  /** 0.2 */
  isError?: boolean
}

export interface Failure {
  code?: string
  message: string
  status?: number
  providerRetryAfterMs?: number
}

interface NestedCall {
  subCallId: string
  name: string
  arguments: unknown
  isError?: boolean
  content?: Block[]
}

export type LogEvent = { seq: number } & (
  | { type: 'turn/start' | 'compaction/summary'; data: unknown }
  | { type: 'turn/end'; data: { reason: { kind: string; error?: Failure } } }
  | { type: 'request/header'; data: { header: { config: ModelRef } } }
  | { type: 'permission/preset'; data: { preset: string } }
  | { type: 'user/message'; data: Message }
  | { type: 'assistant/message'; data: { message: Message } }
  | { type: 'tool/call'; data: { callId: string; name: string; arguments: string } }
  | {
      type: 'tool/result'
      data: {
        message: Message
        error?: { code: string }
        meta?: { diffs?: { path: string; oldText: string | null; newText: string }[] }
      }
    }
  | { type: 'tool/code-dispatch-start' | 'tool/ptc-dispatch-start'; data: NestedCall }
  | { type: 'tool/code-dispatch' | 'tool/ptc-dispatch'; data: NestedCall }
)

interface Header {
  id: string
  cwd?: string
  parentSession?: string
  origin?: 'subagent'
  delegationDepth?: number
  agentPreset?: string
  createdAt: number
}

export interface Session {
  id: string
  header: Header
  /** 0.1 */
  events?: LogEvent[]
  append(type: string, data: unknown, placement?: { surfaceOp: 'append' }): void
  /** The history that its next request will carry. */
  deriveMessages(): Message[]
}

export interface Agent {
  id: string
  session: Session
  status: string
  ctx: Context
  inbox: { nextTurn: Message[]; nextStep: Message[]; remove(id: string): boolean }
  /** After 0.2.1 */
  model?: { select(model: ModelRef): void }
  followup(message: Message): void
  steer(message: Message): void
  inject(message: Message): void
  cancel(cause: { kind: 'user' }): void
  whenIdle(): Promise<void>
}

export interface AgentHandle {
  agent: Agent
  dispose(): Promise<void>
}

export interface Chunk {
  type: string
  text?: string
  usage?: { inputTokens: number; outputTokens: number; cacheReadTokens?: number; cacheWriteTokens?: number }
  block?: { type: string; arguments?: string }
  reason?: { kind: string; failure?: Failure }
}

export type StreamedCall = ModelCall & { sessionId?: string; messages: Message[] }

interface ToolExecution {
  name: string
  signal: AbortSignal
  concludeTurn(): void
}

export interface ToolResult {
  isError: boolean
  content: Block[]
  additionalContexts?: Message[]
}

type StepDecision = { kind: 'enter'; messages: Message[] } | { kind: 'reject' }
export type RequestConfig = ModelRef & { maxTokens?: number }
/** A reply has no `purpose`. */
export type ModelCall = ModelRef & { purpose?: string; signal: AbortSignal }
type Waterfall<Payload, Result> = (payload: Payload, next: () => Promise<Result>) => Promise<Result>
export interface Section extends Named {
  text: string
}
interface Assembly {
  sections: Section[]
  contexts: Named[]
  /** Until 0.2.1 */
  tools?: Named[]
}

export interface ModelInfo {
  inputModalities?: string[]
  defaultMaxTokens?: number
  context?: { contextWindow: number }
  reasoning?: { efforts: { id: string }[] }
}

export interface Answers {
  answers: { id: string; selected: string[]; custom?: string }[]
}

export interface Events {
  'agent/created': (payload: { agent: Agent }) => void
  'agent/status': (payload: { agent: Agent }) => void
  'agent/inbox/claimed': (payload: { agent: Agent; message: Message }) => void
  'agent/inbox/discarded': (payload: { agent: Agent; message: Message }) => void
  'agent/pre-step': Waterfall<{ messages: Message[]; step: number }, StepDecision>
  'agent/turn-stopping': () => void
  'agent/request': Waterfall<{ signal: AbortSignal }, RequestConfig>
  'agent/request-error': Waterfall<
    { provider: string; failure: Failure; signal: AbortSignal },
    { kind: 'retry' } | undefined
  >
  'session/event': (session: Session, event: LogEvent) => void
  'system-prompt/assemble': (assembly: Assembly, context: unknown, next: () => Promise<Assembly>) => Promise<Assembly>
  'tools/execute': Waterfall<ToolExecution, ToolResult>
  'llm/stream': (options: StreamedCall, next: () => AsyncIterable<Chunk>) => AsyncIterable<Chunk>
  'approval/request': Waterfall<
    { agent: Agent; toolName: string; callId?: string; reason?: string; signal?: AbortSignal },
    string
  >
  /** 0.2 */
  'user-questions/request': Waterfall<{ agent?: Agent; questions: Question[]; signal?: AbortSignal }, Answers>
}

export type MuxFrame = { sessionId: string } & (
  | { type: 'approval/requested'; approvalId: string; toolName: string; callId?: string; reason?: string }
  | { type: 'approval/resolved'; approvalId: string }
  | { type: 'question/requested'; questions: Question[] }
  | { type: 'question/resolved'; questionRpcId: string }
)

export interface SkillControl {
  signal: AbortSignal
  invalidate(): void
}

export interface Skill extends Described {
  invocation: { modelInvocable: boolean; userInvocable: boolean }
}

interface Opening {
  agentOptions: ModelRef
  /** 0.1 has the agent on the context; 0.2 passes it. */
  setup(agentCtx: Context & { agent: Agent }, agent?: Agent): Promise<void>
}

export interface ListedSession {
  sessionId: string
  updatedAt: number
  running: boolean
  blank: boolean
  parentSessionId?: string
  origin?: string
  agentPreset?: string
  projections?: { values: { title?: string | null; agentPreset?: string } }
}

export interface ShellOutput {
  text: string
  truncated: boolean
  spillPath?: string
}

interface ShellResult {
  exitCode: number | null
  timedOut: boolean
  stdout: ShellOutput
  stderr: ShellOutput
}

interface LogStore {
  locate(header: { id: string; cwd?: string }): { path: string } | undefined
  /** Private to the store that keeps files. */
  findLog?(id: string, signal?: AbortSignal): Promise<unknown>
}

export interface Services {
  agents: {
    get(id: string): Agent | undefined
    list(): Agent[]
    create(
      options: Opening & { sessionId: string; meta: object; seed?: LogEvent[]; inheritedEventCount?: number },
    ): Promise<AgentHandle>
    resume(options: Opening & { resumeSessionId: string }): Promise<AgentHandle>
  }
  settings: { describe(options: { redactSecrets: true }): { ns: string; value: unknown }[] }
  credentials: { describe(name: string): Promise<{ configured: boolean }> }
  sessions: { flush(session: Session): Promise<unknown> }
  sessionQuery: {
    /** 0.1 has `seedLength` in the header; 0.2, `inheritedEventCount`. */
    readSession(
      id: string,
    ): Promise<{ session: { seedLength?: number }; events: LogEvent[]; inheritedEventCount?: number }>
  }
  sessionProjections: {
    /** 0.2. Undefined if this DSH keeps no such state. */
    stateOf?(session: Session, key: string): unknown
  }
  /** 0.2 */
  sessionController: {
    list(request: object): Promise<{ items: ListedSession[] }>
    /** Resumes the session, or waits for DSH's own resume of it. */
    resolveAgent(sessionId: string): Promise<unknown>
    selectModel(request: ModelRef & { sessionId: string }): Promise<unknown>
  }
  agentPresets: {
    defaultId: string
    list(): Promise<{ id: string; name?: string; trust?: string; broken?: unknown }[]>
    mount(agentCtx: Context, id: string): Promise<unknown>
    /** 0.1 */
    read?(id: string): Promise<string>
    /** 0.2 */
    readDocument?(id: string): Promise<{ content: string }>
    /** 0.1 */
    standingKeyFor?(id: string): Promise<unknown>
    /** 0.2 */
    acquireScope?(id: string): Promise<{ key: unknown } & AsyncDisposable>
  }
  permissionPresets: {
    names: string[]
    defaultPreset: string
    resolve(name: string): { sandbox: string }
    optionOf(name: string): { name?: string }
    /** 0.1 takes the events; 0.2, the session. */
    current(source: LogEvent[] | Session): string
    set(session: Session, name: string): void
  }
  agentDefaultModel: { currentSelection(): ModelRef; saveSelection(model: ModelRef): Promise<void> }
  llm: {
    stream(options: StreamedCall): AsyncIterable<Chunk>
    listProviders(): { id: string; name?: string }[]
    listModels(provider: string): Promise<{ id: string; name?: string }[]>
    resolveModelInfo(provider: string, model: string): Promise<ModelInfo>
    listConfigurableProviders?(): { provider: string; settingsNs: string; settingsPath: string[] }[]
    discoverModels(settingsNs: string, request: { provider: string }): Promise<{ id: string; maxTokens?: number }[]>
  }
  tools: {
    register(
      tool: Described & {
        parameters: object
        output: { schema: object; render(input: unknown, value: Block[]): Block[] }
        execute(input: unknown, execution: ToolExecution): Promise<Block[]>
      },
    ): Dispose
    restrict(filter: { deny: string[] } | { allow: string[] }): Dispose
    guard(guard: (execution: ToolExecution) => string | undefined): Dispose
    /** Until 0.2.1 */
    presentAs?(mode: 'native'): Dispose
    get(name: string, scope: unknown): unknown
    schemas(scope: unknown): Described[]
  }
  systemPrompt: {
    /** 0.2, which also splits the persona in two. */
    getSectionOrder?: unknown
    variable(name: string, value: () => string): Dispose
    section(section: { name: string; order: number; text: string }): Dispose
  }
  skills: {
    list(options: { cwd?: string; scope: unknown }): Promise<Skill[]>
    register(skill: Skill & { content: string; source: string }): Dispose
    registerProvider(create: (control: SkillControl) => unknown): Dispose
  }
  sessionTitle: { rename(session: Session, title: string): unknown }
  workspaceRegistry: { list(): { path: string }[] }
  /** `open` is 0.2's. */
  sessionPersistence: LogStore | (LogStore & { open(id: string): Promise<unknown> })
  attachments: {
    /** Of the local store, which is the default. */
    root?: string
    saveImages(images: { data: Uint8Array; mediaType: string; name: string }[]): Promise<unknown[]>
  }
  jobs: {
    /** 0.2, which knows a caller by its session id and calls a job's session `owner`. */
    events?: { subscribe(filter: { owner: string }, listener: () => void): Dispose }
    /** 0.1. */
    onJobsChanged?(listener: () => void): Dispose
    list(
      caller: Agent | string,
    ): { id: string; ownerSession?: string; owner?: string; startedAt: number; finishedAt?: number }[]
    kill(id: string, caller: Agent | string, reason: string): unknown
    wait(id: string, timeoutMs: number, caller: Agent | string): Promise<unknown>
  }
  /** 0.1 has `run`; 0.2, `execute`. */
  shell: { resolve(request: object): object } & (
    | { run(spec: unknown): Promise<ShellResult> }
    | { execute(spec: unknown): Promise<{ result(): Promise<ShellResult> }> }
  )
  sandboxPolicy: { resolve(options: { session: Session }): unknown }
  commands: {
    list(agent: Agent): readonly { name: string; description: string }[]
    execute(
      agent: Agent,
      line: string,
      images: [],
      signal: AbortSignal,
    ): Promise<{ result: { kind: string; text?: string } } | undefined>
  }
  sessionReferenceResolver: {
    remoteExportCandidates?(
      agent: Agent,
      query: string,
      signal: AbortSignal,
    ): Promise<{ label: string; mention: string }[]>
  }
  userQuestions: { ask(request: { agent: Agent; signal: AbortSignal; questions: Question[] }): Promise<Answers> }
  /** 0.1 */
  apiProxy: {
    events: {
      mux(
        request: { rpcId: string; payload: object },
        signal: AbortSignal,
      ): AsyncIterable<{ rpcId: string; payload: MuxFrame }>
    }
    respond(response: {
      type: 'client-response'
      rpcId: string
      result: { ok: true; value: object }
    }): Promise<{ accepted: boolean }>
    sessions: {
      selectModel(request: { rpcId: string; payload: ModelRef & { sessionId: string } }): Promise<unknown>
      list(request: {
        rpcId: string
        payload: object
      }): Promise<{ result: { value?: { items: ListedSession[] }; error?: Failure } }>
    }
  }
  webServer: {
    host: string
    port: number
    /** 0.2 */
    protocol?: string
    register(route: { kind: 'exact'; path: string; handler: unknown }): Dispose
  }
  webRuntime: { trustedHosts: string[] }
  connection: {
    /** 0.2 */
    authenticatedUrl?(url: string): string
    /** 0.2 */
    fetch?: {
      register(route: {
        path: string
        methods: string[]
        requestBody: 'buffered' | 'streaming'
        fetch(request: Request): Promise<Response>
      }): Dispose
    }
  }
  /** 0.2 */
  deepseekLlmApiExtensions: {
    prepare(request: { sessionId?: string }): Promise<{
      fields: { dsh_session_log?: { events: LogEvent[] } }
      accept(): Promise<void>
    }>
  }
  /** 0.2 */
  profileContext: { dir: string }
  loader: {
    await(): Promise<unknown>
    /** A row that is enabled and has no `fiber` after a refresh couldn't be imported. */
    entries(): Iterable<{ options: { name: string }; disabled: boolean; fiber?: unknown; refresh(): Promise<void> }>
  }
}

export interface Context {
  baseUrl?: string
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): Dispose
  effect(setup: () => Dispose): Dispose
  inject(services: readonly string[], apply: (ctx: Context) => void): unknown
  provide(name: string, value: unknown): Dispose
}
