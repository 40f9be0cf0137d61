// All that the rules know of DSH. The adapter beside this file implements it, and so does the test simulator.
import type { Catalog } from '../contract/agents.ts'
import type { Fault } from '../contract/faults.ts'
import type { ModelRef } from '../contract/fields.ts'
import type { Prompt, PromptAnswer, Question } from '../contract/groups.ts'
import type { HostFeature, SandboxStatus } from '../contract/oversight.ts'

export interface Described {
  name: string
  description: string
}

export interface SessionSpec {
  id: string
  cwd: string
  preset: string
  permission: string
  model: ModelRef
  title: string
  /** Starts with the finished turns of this session. */
  seedId: string | null
  /** Makes it a subagent session of this one. */
  parentId: string | null
  /** Its id was made just now, so there is no log to look for. */
  isNew: boolean
}

export interface ImageFile {
  path: string
  name: string
  mediaType: string
}

export interface Delivery {
  id: string
  text: string
  images?: ImageFile[]
  /** The human's own words, where DSH should expand a skill or session reference in them. */
  humanWords?: string
}

export interface Usage {
  /** Includes the cached share. */
  input: number
  cached: number
  output: number
}

export type TurnEnd =
  | { kind: 'completed' | 'output-limit' | 'aborted' | 'blocked' | 'interrupted' }
  | { kind: 'error'; message: string; contextFull: boolean }

export interface FileDiff {
  path: string
  before: string | null
  after: string
}

/** What a session's log holds of a turn. */
export type LoggedEvent =
  | { type: 'reply'; text: string }
  | { type: 'tool-started'; callId: string; name: string; arguments: string }
  /** `unknown`: it was cut off, and may have taken effect. */
  | { type: 'tool-ended'; callId: string; outcome: 'ok' | 'error' | 'unknown'; output: string; diffs: FileDiff[] }
  | { type: 'turn-ended'; end: TurnEnd }

export type SessionEvent =
  | LoggedEvent
  | { type: 'turn-started' }
  | { type: 'claimed' | 'discarded'; deliveryId: string }
  | { type: 'compacted' }
  /** DSH may now try again by itself. */
  | { type: 'request-failed'; fault: Fault }
  /** One of its commands or tools called the host's own address, and was refused. */
  | { type: 'called-host' }
  /** The human chose it in DSH's own picker. */
  | { type: 'model-picked'; model: ModelRef }
  | { type: 'permission-set'; permission: string }
  | { type: 'prompt-opened'; prompt: Prompt }
  | { type: 'prompt-closed'; promptId: string }

/** Follows one call to a model, be it a reply, a retry or a compaction. */
export interface CallObserver {
  /** Ends the request as a silence of the provider's, and leaves the turn running. */
  giveUp?: AbortSignal | undefined
  delta(kind: 'text' | 'thinking' | 'call', text: string): void
  /** `declined`: the provider answered with an error before it produced anything. `isAnswered`: the reply came to its end. */
  end(usage: Usage | 'declined' | null, isAnswered: boolean): void
}

export interface ToolReply {
  text: string
  image?: ImageFile
  endsTurn?: boolean
}

export interface HostTool extends Described {
  parameters: Record<string, unknown>
  execute(sessionId: string, input: unknown, signal: AbortSignal): Promise<ToolReply>
}

/** What is attached to a session for as long as it lives. */
export interface Attachment {
  /** Null keeps the preset's persona. */
  persona: string | null
  tools: HostTool[]
  /** Whether the model is shown one of the preset's tools. */
  shows(tool: string): boolean
  /** Why a call is refused right now, if it is. */
  refusal(tool: string): string | undefined
  skillFolders: string[]
  skills: string[] | null
}

/** What a session's file tools and commands may reach, unless it has full access. */
export interface Bounds {
  /** Nothing in these is in reach, but for what follows. */
  closed: string[]
  /** Left to the session's permission. */
  own: string[]
  readable: string[]
  /** Writable folders for package managers, and a readable one for copies of the skills that plugins bring. */
  caches: { commands: string; checks: string; skills: string }
  /** Variables that its commands get although they hold a credential. */
  passEnv: string[]
}

/** A command that Cohort runs itself, in no session, but in the sandbox that a session with these would have. */
export interface Check {
  command: string
  cwd: string
  permission: string
  bounds: Bounds
  timeoutMs: number
  /** It called the host's own address, and was refused. */
  onCalledHost(): void
}

export interface CheckEnd {
  /** Null when it was killed or could not start. */
  exitCode: number | null
  /** It reached its time limit. */
  hung: boolean
  stdout: string
  stderr: string
}

export interface Step {
  first: boolean
  /** What the human typed into this session for this step. */
  humanText: string
  /** Whether the step takes up input from the human or from Cohort. */
  hasInput: boolean
}

export interface RequestPlan {
  model: ModelRef
  maxOutputTokens: number
}

export interface ProviderFault extends Fault {
  /** How long the provider asked to be left alone, or 0. */
  retryAfterMs: number
}

/** Rewords a message of Cohort's, or a result of `tool`. */
export type Reviser = (text: string, tool: string | null) => string

/** What a permission lets a session write: nothing, its workspace, or everything. */
export type Reach = 0 | 1 | 2

/** How the host calls the rules. Only `attach`, `boundsOf`, `onEvent` and `reviser` are called for ordinary sessions. */
export interface Hooks {
  /** An ordinary session gets tools alone. Throws to keep the session from running. */
  attach(sessionId: string, parent: { id: string; isChild: boolean } | null): Attachment | HostTool[]
  /** Null for an ordinary session. */
  boundsOf(sessionId: string): Bounds | null
  onEvent(sessionId: string, event: SessionEvent): void
  /** Asked as a turn begins on the human's own message. Another session, now live, gets that and what is queued behind it. */
  successorOf(sessionId: string): Promise<string | null>
  /** Messages to put before the step's input, or `end` to end the turn without a model call. Throws to fail it. */
  beforeStep(sessionId: string, step: Step): string[] | 'end'
  /** The turn is about to complete. A message keeps it going. Throws to fail it. */
  beforeEnd(sessionId: string): string | null
  /** What a request that is about to be repeated must hold, if the history was compacted to make it fit. */
  beforeRetry(sessionId: string): string[]
  planRequest(sessionId: string): RequestPlan
  /** Waits until the turn may call a model. False has the request planned anew, unsent. A rejection fails the turn with its message. */
  beforeRequest(sessionId: string, signal: AbortSignal): Promise<boolean>
  /** For the history in one request. The session's log stays as it is. */
  reviser(sessionId: string, isReply: boolean): Reviser
  /** Throws to refuse the call. */
  onModelCall(sessionId: string, model: ModelRef, isReply: boolean): CallObserver
  /** DSH's own retries are spent. True repeats the request, which some hosts can't switch to another model. */
  onProviderDown(sessionId: string, fault: ProviderFault, canSwitch: boolean): boolean
  /** Wraps one of the preset's tools. `run` gives the call's error text, or null. Resolves to a notice for the session, if any. */
  aroundTool(
    sessionId: string,
    tool: string,
    run: () => Promise<string | null>,
    signal: AbortSignal,
  ): Promise<string | null>
  /** The text of a PDF or an office file, at a real path that the session may read. */
  readDocument(path: string): Promise<string>
  /** Wraps a tool call's wait for the human's approval. */
  aroundApproval<Outcome>(sessionId: string, ask: () => Promise<Outcome>): Promise<Outcome>
}

export interface HostSession {
  id: string
  title: string
  preset: string | null
  /** Set on subagent sessions only. */
  parentId: string | null
  running: boolean
  updatedAt: number
}

export interface Host {
  /** Where it keeps its keys, settings and session logs. */
  home: string
  features(): HostFeature[]
  /** Where its page is served, if it has one. */
  pageUrl(): string | null
  sandbox(): Promise<SandboxStatus>
  /** Starts calling `hooks`, for sessions that are already live too. */
  connect(hooks: Hooks): void
  catalog(): Promise<Catalog>
  defaultModel(): ModelRef
  /** Whether the provider takes an API key and has none. False where DSH doesn't say. */
  lacksKey(provider: string): Promise<boolean>
  /** Null when the preset is gone. Changes when the declaration of a custom preset does. */
  presetFingerprint(preset: string): Promise<string | null>
  presetTools(preset: string): Promise<Described[]>
  /** Whether the preset has `run_code`. */
  runsCode(preset: string): Promise<boolean>
  skills(preset: string, cwd: string, folders: string[]): Promise<Described[]>
  /** Rejects for a provider that DSH doesn't have. */
  modelInfo(model: ModelRef): Promise<{ images: boolean; contextTokens: number | null; efforts: string[] }>
  isReadOnly(permission: string): boolean
  /** Undefined for a permission that DSH doesn't have. */
  reachOf(permission: string): Reach | undefined

  /** Creates or resumes the session. Nothing that Cohort had left in its inbox runs. */
  openSession(spec: SessionSpec): Promise<void>
  closeSession(sessionId: string): Promise<void>
  /** Undefined while the session isn't live. */
  liveSession(sessionId: string): { cwd: string; permission: string } | undefined
  /** Does nothing while the session isn't live. */
  setPermission(sessionId: string, permission: string): void
  /** The latest permission in a session's log, and the model of the latest request that it made itself. */
  loggedSettings(sessionId: string): Promise<{ permission?: string; model?: ModelRef }>
  listSessions(): Promise<HostSession[]>
  rename(sessionId: string, title: string): void
  /** Starts a turn of its own, or with `steer` joins the running one. Does nothing once `signal` has aborted. */
  deliver(sessionId: string, delivery: Delivery, how: 'turn' | 'steer', signal: AbortSignal): Promise<void>
  /** Ends the running turn, discards queued input, and waits until the session is idle. */
  cancel(sessionId: string): Promise<void>
  /** Ends its background jobs, and all else that its commands have left running. */
  stopJobs(sessionId: string): Promise<void>
  /** Resolves once the session has no background job running that began at `since` or later. Null if it has none now. */
  whenJobsEnd(sessionId: string, since: number): Promise<void> | null
  /** The logged turn that took up a delivery, or null if none did. */
  readTurn(sessionId: string, deliveryId: string): Promise<LoggedEvent[] | null>
  /** Never prompts, and leaves nothing running. A failure anywhere in a pipeline is the command's. */
  runCheck(check: Check, signal: AbortSignal): Promise<CheckEnd>
  /** Runs one of DSH's slash commands and gives its answer, or null if the session has no such command. */
  runSlashCommand(sessionId: string, line: string): Promise<string | null>
  slashCommands(sessionId: string): Described[]
  /** What `@query` may mean to a session that works in `folder`. A `mention` is how a message refers to a session. */
  references(
    sessionId: string,
    folder: string,
    query: string,
  ): Promise<{ files: { path: string; kind: 'file' | 'directory' }[]; sessions: { label: string; mention: string }[] }>
  answer(promptId: string, answer: PromptAnswer): Promise<void>
  /** Shows a card in the session, whatever its permission, and gives the labels that were picked. */
  ask(sessionId: string, question: Question, signal: AbortSignal): Promise<string[]>
}
