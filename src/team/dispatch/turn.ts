import { TurnRecord } from './record.ts'
import type { Outcome } from './store.ts'
import { TimeLimit } from './time-limit.ts'

/** What is fixed when a turn is made. */
interface Identity {
  /** Also the id of its claim and, if Cohort started it, of its delivery. */
  id: string
  agentId: string | null
  /** The group whose Stop reaches it. */
  groupId: string | null
  chatId?: string | null
  dispatchId?: string
  /** The turn whose tool call waits for this one. */
  caller?: Turn | undefined
  /** It may only look, because an earlier run left unknown side effects. */
  inspectOnly?: boolean
}

/** What Cohort sent to start a turn. It is sent again if compaction takes it away in mid-turn. */
export interface Briefing {
  text: string
  /** The newest group message in it. */
  seenMessageId?: number
}

/**
 * One turn or job in flight: whose it is and how far it has got. What only one module cares about, such as a fallback
 * model or the live text, stays in that module, in a `WeakMap` by turn.
 */
export class Turn {
  readonly id: string
  readonly agentId: string | null
  readonly groupId: string | null
  readonly chatId: string | null
  readonly dispatchId: string | null
  readonly caller: Turn | undefined
  readonly inspectOnly: boolean
  readonly record = new TurnRecord()
  readonly timeLimit = new TimeLimit()
  /** Dispatches that were sent into this turn with Send now. */
  readonly joined = new Set<string>()

  /** The host's turn has ended, or will never begin. */
  readonly ended = Promise.withResolvers<void>()
  /** Nothing of it runs any more, though its end may not be stored yet. */
  readonly exited = Promise.withResolvers<void>()
  /** Everything about it is stored and released. */
  readonly settled = Promise.withResolvers<void>()

  #place: { sessionId: string; briefing: Briefing | null } | null = null
  #access: 'reader' | 'writer' | null = null
  #forcedOutcome: Outcome | null = null
  #concluded = false
  readonly #abort = new AbortController()
  readonly #over = new AbortController()

  constructor({ id, agentId, groupId, chatId, dispatchId, caller, inspectOnly }: Identity) {
    this.id = id
    this.agentId = agentId
    this.groupId = groupId
    this.chatId = chatId ?? null
    this.dispatchId = dispatchId ?? null
    this.caller = caller
    this.inspectOnly = inspectOnly ?? caller?.inspectOnly ?? false
  }

  get sessionId(): string | null {
    return this.#place?.sessionId ?? null
  }

  /** Null for a turn that somebody else started. */
  get briefing(): Briefing | null {
    return this.#place?.briefing ?? null
  }

  /** Null until it holds what it needs. A reader holds no workspace, and stays one whatever its permission becomes. */
  get access(): 'reader' | 'writer' | null {
    return this.#access
  }

  /** How it has to end, if it was told to end early. */
  get forcedOutcome(): Outcome | null {
    return this.#forcedOutcome
  }

  /** A tool has said the last word. */
  get concluded(): boolean {
    return this.#concluded
  }

  /** Aborts when it is told to end early. */
  get signal(): AbortSignal {
    return this.#abort.signal
  }

  /** Aborts when the host's turn is over, and nothing more may be delivered into it. */
  get over(): AbortSignal {
    return this.#over.signal
  }

  enter(sessionId: string, briefing: Briefing | null = null): this {
    this.#place = { sessionId, briefing }
    return this
  }

  admit({ workspace }: { workspace: string | null }): this {
    this.#access ??= workspace === null ? 'reader' : 'writer'
    return this
  }

  /** The first outcome stands. True if this is it. */
  force(outcome: Outcome): boolean {
    if (this.#forcedOutcome) return false
    this.#forcedOutcome = outcome
    this.#abort.abort(new Error(outcome.reason?.en))
    return true
  }

  conclude(): void {
    this.#concluded = true
  }

  /** Its last word is not the last after all. */
  reopen(): void {
    this.#concluded = false
  }

  close(): void {
    this.#over.abort()
    this.ended.resolve()
  }
}
