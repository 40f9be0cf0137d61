// The parts of DSH that only confinement uses.
import type { Agent, Block, Context, Dispose, Session, ToolResult } from '../types.ts'

export interface Policy {
  mode: 'read-only' | 'workspace-write' | 'danger-full-access'
  workspaceRoot: string
  sessionId?: string
}

export interface Confined {
  argv: string[]
}

export interface Sandbox {
  /** 0.1 answers at once; 0.2, later. */
  confine(argv: string[], policy: Policy, signal?: AbortSignal): Confined | Promise<Confined>
}

export interface SpawnSpec {
  argv: string[]
  cwd: string
  /** Laid over the host's environment, where undefined removes a variable. */
  env?: NodeJS.ProcessEnv
  /** Set for a terminal. */
  rows?: number
}

export interface Process {
  done: Promise<unknown>
  terminate(): unknown
}

export interface Subprocess {
  spawn(spec: SpawnSpec): Process
  spawnTerminal(spec: SpawnSpec): Promise<Process>
}

export interface Files {
  /** `targetKey` is the real path. */
  resolve(path: string): Promise<{ displayPath: string; targetKey: string }>
  readText(target: { targetKey: string }, signal?: AbortSignal): Promise<string>
  streamText(target: { targetKey: string }, signal?: AbortSignal): Promise<AsyncIterable<string> | Iterable<string>>
}

export interface ToolCall {
  name: string
  arguments: unknown
  agent?: Agent
}

export interface LoadedSkill {
  content: string
  /** Has a path if it is a folder. */
  resourceBase?: { path?: string }
}

export interface Skills {
  get(name: string, lookup?: { scope?: { id?: string } }): Promise<LoadedSkill | undefined>
}

type Decision = { kind: 'allow' | 'ask' } | { kind: 'deny'; reason: string }

interface Services {
  fs: Files
  sandbox: Sandbox
  skills: Skills
  subprocess: Subprocess
  sandboxPolicy: { resolve(options: { session: Session }): Policy }
  tools: { guard(guard: (call: ToolCall) => string | undefined): Dispose }
  webServer: { port: number }
  agents: { list(): Agent[]; get(id: string): { session: { deriveMessages(): { content: Block[] }[] } } | undefined }
  /** 0.2 tells a model where an attachment is. */
  attachments: Partial<Record<'fileHostPath' | 'imageHostPath', (attachment: unknown) => string | undefined>>
}

export interface ConfiningContext extends Pick<Context, 'effect'> {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  inject(services: (keyof Services)[], apply: (ctx: ConfiningContext) => void): unknown
  on(
    name: 'tools/pre-execute',
    listener: (call: ToolCall, next: () => Promise<Decision>) => Promise<Decision>,
    options: { prepend: boolean },
  ): Dispose
  on(name: 'tools/execute', listener: (call: ToolCall, next: () => Promise<ToolResult>) => Promise<ToolResult>): Dispose
}
