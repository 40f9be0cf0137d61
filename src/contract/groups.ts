import * as z from 'zod'
import { ANYONE, change, HUMAN_OR_CHANNEL, read } from './action.ts'
import type { Activity, Overrides } from './agents.ts'
import type { NamedRun } from './checks.ts'
import type { LiveRun } from './events.ts'
import type { Fault } from './faults.ts'
import { ATTACHMENTS_MAX, id, name, path, query, storedFile, text, type StoredFile } from './fields.ts'
import type { Phrase } from './phrase.ts'
import { projectSettings, type Judged, type Verdict } from './proof.ts'
import type { UndoState } from './undo.ts'
import type { Assignment, Move, Result, Work, WorkState, WorkSummary } from './work.ts'

const mode = z.enum(['open', 'command'])

export const DEFAULT_WORK_BUDGET = 20_000_000

export const groupSettings = z.strictObject({
  name,
  purpose: text,
  memberIds: z.array(id).min(1, 'needs at least one member').max(100),
  leadId: id,
  mode,
  /** Empty means that each member works in its own. */
  workspace: path,
  replyAllowance: z.int().min(1).max(10_000),
  handoffs: z.boolean(),
  handoffDepth: z.int().min(1).max(32),
  /** Null follows the host-wide limit. */
  concurrency: z.int().min(1).max(16).nullable(),
  /** 0 is no budget. */
  tokenBudget: z.int().min(0),
  stopAtBudget: z.boolean(),
  planApproval: z.boolean(),
  worktrees: z.boolean(),
  /** After a restart of DSH, whatever has no unknown effect goes on with no click. */
  unattended: z.boolean(),
  /** How many works run at once. More than one needs `worktrees`. */
  parallelWorks: z.int().min(1).max(16),
  /** The tokens that one work may use before it waits for the human. 0 is no budget. */
  workBudget: z.int().min(0),
  /** Variables that members' commands and checks get although they hold a credential. */
  passEnv: z
    .array(z.string().regex(/^[A-Za-z_]\w{0,199}$/, "must be a variable's name, such as DATABASE_URL"))
    .max(100),
  ...projectSettings.shape,
})
export type GroupSettings = z.infer<typeof groupSettings>
const newGroup = groupSettings.partial().required({ memberIds: true })

export interface Group extends GroupSettings {
  id: string
  /** The name, or the members' names where it has none. */
  title: string
  paused: boolean
  archived: boolean
  unread: boolean
  /** By agent id. */
  overrides: Record<string, Overrides>
  position: number
  updatedAt: number
}

export type Author =
  /** `via` names the plugin, model or routine that relayed the message. */
  { kind: 'human'; via?: string } | { kind: 'agent'; agentId: string } | { kind: 'system'; error?: boolean }

/** The message that another one replies to. */
export interface Quote {
  messageId: number
  author: Author
  excerpt: string
}

/** What a message is, where it is more than something that its author said. */
export type About =
  | { kind: 'task'; taskId: string; ownerId: string }
  | { kind: 'handoff'; agentIds: string[] }
  | { kind: 'verdict'; workId: string; verdict: Verdict }
  | { kind: 'question' | 'conclusion' }
  | { kind: 'plan'; steps: { key: string; ownerId: string; after: string[]; title: string }[] }
  /** `key` names the assignment. */
  | { kind: 'check'; key: string; command: string; passed: boolean }
  | { kind: 'review'; key: string; approved: boolean }
  /** The last word of a run that handed in a result, or changed files. `paths` are the first few, documents first. */
  | { kind: 'outcome'; result: { key: string; status: Result['status'] } | null; paths: string[]; fileCount: number }
  /** A run's remarks between its tool calls. The page folds them, and other members are not sent them. */
  | { kind: 'narration' }
  /** What the human sent a work back with. */
  | { kind: 'comments' }
  /** The files that a work's start lacks. A repeat of the last such list shows only in the work's thread. */
  | { kind: 'uncommitted'; isRepeat: boolean }

export interface Message {
  id: number
  groupId: string
  /** The work whose thread it is in. */
  workId: string | null
  author: Author
  text: string
  /** The Chinese wording of what Cohort wrote: a notice, or a conclusion's headings. */
  textZh: string | null
  about: About | null
  unfinished: boolean
  /** The human has had it kept from the models. */
  leftOut: boolean
  dispatchId: string | null
  attachments: StoredFile[]
  replyTo: Quote | null
  createdAt: number
}

export type OpenState = 'queued' | 'delivered' | 'running'
export type EndState = 'completed' | 'failed' | 'timed-out' | 'output-limit' | 'blocked' | 'cancelled' | 'interrupted'
export type DispatchState = OpenState | EndState

/** A run that was cut short may `carry-on` in its session once nothing holds it, or `park` what it served for the human. */
export type Sequel = 'carry-on' | 'park'

export function isOpen(state: DispatchState): state is OpenState {
  return state === 'queued' || state === 'delivered' || state === 'running'
}

/** What Cohort does itself. A job is queued like any dispatch, but calls no model and holds no agent. */
const JOB_KINDS = ['setup', 'check', 'verify', 'merge', 'revert', 'apply', 'rebase', 'discard', 'cleanup'] as const
export type JobKind = (typeof JOB_KINDS)[number]

export function isJob(kind: DispatchKind): kind is JobKind {
  return (JOB_KINDS as readonly string[]).includes(kind)
}

/** Why a dispatch exists. */
export type DispatchKind =
  | 'message'
  | 'handoff'
  | 'continue'
  | 'resume'
  | 'task'
  | 'summary'
  | 'captain'
  | 'assignment'
  | 'review'
  | JobKind

export type Hold = 'paused' | 'allowance' | 'budget' | 'interrupted'
export type Wait =
  /** A `place` is one among the `parallelWorks` works that run at once. */
  | { for: Hold | 'slot' | 'place' }
  | { for: 'agent' | 'workspace'; agentId: string | null }
  /** `nextTryAt` is null while another run is trying. */
  | { for: 'provider'; fault: Fault; nextTryAt: number | null }

export interface Dispatch {
  id: string
  groupId: string
  agentId: string
  discussionId: string
  kind: DispatchKind
  state: DispatchState
  sourceMessageId: number | null
  workId: string | null
  assignmentId: string | null
  sessionId: string | null
  /** Why it ended as it did, unless it completed. */
  reason: Phrase | null
  /** Tool calls that may or may not have taken effect, until the human confirms. */
  unknownCalls: string[]
  modelCalls: number
  /** Null while no call was metered. */
  tokens: number | null
  createdAt: number
  startedAt: number | null
  endedAt: number | null
  wait: Wait | null
  /** While it is open, the members who answer the same message after it, in order. */
  next: string[]
  /** What a job that itself went well has found wrong. */
  found: 'failed-check' | 'conflict' | null
  /** The provider's fault that it failed of, or is waiting out. */
  fault: Fault | null
  canContinue: boolean
  canRetry: boolean
  undo: UndoState
  /** Why changes may be missing, if its snapshots were off or failed. */
  snapshotFailure: Phrase | null
}

/** How the id of a question starts when Cohort itself asks it. */
export const CONSENT_PREFIX = 'cohort-consent-'

export interface Question {
  id: string
  question: string
  detail?: string
  options?: { label: string; description?: string }[]
  multiSelect?: boolean
  /** Set where Cohort itself asks for consent: the card in each language. The first option approves, the second declines. */
  consent?: { question: Phrase; detail: Phrase }
}

/** A request from a running turn that only the human can answer. */
export type Prompt = { id: string; sessionId: string } & (
  | { kind: 'approval'; tool: string; command: string; reason: string }
  | { kind: 'question'; questions: Question[] }
)

export const promptAnswer = z.union([
  z.strictObject({ allow: z.boolean() }),
  z.strictObject({ answers: z.array(z.strictObject({ id, selected: z.array(text), custom: text.optional() })) }),
])
export type PromptAnswer = z.infer<typeof promptAnswer>

export type NeedKind =
  | Hold
  | 'prompt'
  | 'question'
  | 'halted'
  | 'plan'
  | 'acceptance'
  | 'assignment'
  | 'queue'
  | 'predecessor'
  | 'unknown-effects'
  | 'provider'
  | 'memory'
  | 'notifier'
  | 'routine'

/** What a decision rests on. */
export type Ground =
  | { kind: 'output'; run: NamedRun; caption?: Phrase }
  | { kind: 'files'; paths: string[] }
  /** A member's own. */
  | { kind: 'words'; markdown: string }
  | { kind: 'plan'; assignments: Pick<Assignment, 'key' | 'ownerId' | 'requirements' | 'check'>[] }

/** Something that waits for the human. */
export interface Need {
  id: string
  kind: NeedKind
  text: Phrase
  groupId: string | null
  /** Whom it is holding up. */
  agentIds: string[]
  prompt?: Prompt
  dispatchId?: string
  workId?: string
  grounds?: Ground[]
  /** The `moves` are those that would resolve it. */
  assignment?: { id: string; key: string; moves: Move[] }
  /** Of the assignment, or else of the work, as this shows it. */
  revision?: number
}

/** How many discussions the dispatch log goes back. */
export const LOGGED_DISCUSSIONS = 8

export interface GroupStatus {
  paused: boolean
  dispatches: Dispatch[]
  discussions: { id: string; used: number; allowance: number }[]
  work: (Judged & { id: string; state: WorkState; goal: string; brief: Work['brief'] }) | null
  /** Those that have not ended: the open ones, and then the queue in its order. */
  works: WorkSummary[]
  needs: Need[]
}

export interface Reference {
  kind: 'file' | 'directory' | 'session' | 'command' | 'skill'
  label: string
  detail: string
  insert: string
}

const group = z.strictObject({ groupId: id })
const dispatch = z.strictObject({ dispatchId: id })
const messageId = z.int().min(0)
const STATUS_TOPICS = ['dispatches', 'groups', 'work', 'activity', 'usage'] as const

export const groupActions = {
  'group.list': read<{ groups: (Group & { activity: Activity; controlSessionId: string | null })[] }>()(
    'List groups.',
    z.strictObject({}),
    ['groups', 'agents', 'dispatches', 'work', 'activity'],
    ANYONE,
  ),
  'group.create': change<Group>()('Create a group.', newGroup),
  'group.update': change<Group>()("Change a group's settings.", groupSettings.partial().extend({ groupId: id })),
  'group.setMode': change<Group>()('Switch between open and command mode.', group.extend({ mode }), ANYONE),
  'group.archive': change()('Archive a group, stopping it, or bring it back.', group.extend({ archived: z.boolean() })),
  'group.markRead': change()('Mark a group as read.', group),
  'group.send': change<{ messageId: number }>()(
    "Post a message and dispatch whoever should answer it. With `workId`, it belongs to that work's thread. With `inTurn`, the members that it names answer one after another; left out, words such as 'then' decide.",
    group.extend({
      text,
      attachments: z.array(storedFile).max(ATTACHMENTS_MAX).default([]),
      replyTo: messageId.optional(),
      inTurn: z.boolean().optional(),
      workId: id.optional(),
    }),
    ANYONE,
  ),
  'group.messages': read<{ messages: Message[] }>()(
    'Read a page of messages, oldest first: the latest, or those before or after a message. With `workId`, of that work alone.',
    group.extend({
      workId: id.optional(),
      before: messageId.optional(),
      after: messageId.optional(),
      limit: z.int().min(1).max(500).default(50),
    }),
    ['messages'],
    ANYONE,
  ),
  'group.status': read<GroupStatus>()(
    'Read open and recent dispatches, the current or latest work, and what waits for the human.',
    group,
    STATUS_TOPICS,
    ANYONE,
  ),
  'group.feed': read<{ messages: Message[]; status: GroupStatus; live: LiveRun[] }>()(
    'Read new messages, the status and the running replies, all of one moment. With `workId`, the messages are its thread.',
    group.extend({ workId: id.optional(), after: messageId.optional() }),
    ['messages', ...STATUS_TOPICS],
  ),
  'group.pause': change()('Hold back new dispatches.', group, ANYONE),
  'group.resume': change()(
    'Release what is held, refill the allowance, and take up what was interrupted.',
    group,
    ANYONE,
  ),
  'group.continue': change()(
    'Refill a spent allowance and wake a halted captain, leaving a pause as it is. With `needId`, only while that need lasts.',
    group.extend({ needId: id.optional() }),
  ),
  'group.stop': change<{ saved: boolean }>()(
    'Cancel what is queued or running, and wait until it has ended. On a full disk, that is saved once there is room.',
    group,
    ANYONE,
  ),
  'group.conversation': change<{ id: string; sessionId: string }>()(
    "Return the group's control chat, made on first use.",
    group,
    ['human', 'plugin'],
  ),
  'group.memberSession': read<{ sessionId: string | null }>()(
    "Find a member's latest session in a group.",
    group.extend({ agentId: id }),
    ['sessions'],
  ),
  'group.references': change<{ references: Reference[] }>()(
    "List files and sessions (@) or commands and skills (/) as a member's session sees them, opening that session.",
    group.extend({ agentId: id, trigger: z.enum(['@', '/']), query }),
  ),
  'group.command': change<{ rest: string }>()(
    'Run a slash command for one member. `rest` is any request that followed it, ready for `group.send`.',
    group.extend({ text }),
  ),
  'message.search': read<{
    hits: { groupId: string; messageId: number; excerpt: string; excerptZh: string | null; createdAt: number }[]
  }>()('Search the messages of all groups, newest first.', z.strictObject({ query }), []),
  'message.leaveOut': change()(
    'Keep a message from the models from now on, or let them have it again. A session that has seen it keeps it.',
    z.strictObject({ messageId, leftOut: z.boolean().default(true) }),
  ),
  'dispatch.retry': change()(
    'Take up a failed run where it stopped, or have one that waits for its provider try now. `afresh` gives the member an empty session first.',
    dispatch.extend({ afresh: z.boolean().default(false) }),
  ),
  'dispatch.cancel': change()('Cancel one dispatch.', dispatch),
  'dispatch.sendNow': change()("Deliver a queued message into its member's running turn.", dispatch),
  'dispatch.continue': change()('Continue a reply that stopped at the output limit.', dispatch),
  'dispatch.confirm': change()('Confirm that unknown side effects were looked at, and let the member go on.', dispatch),
  'prompt.answer': change()(
    "Answer a running turn's approval request or question.",
    z.strictObject({ promptId: id, answer: promptAnswer }),
    HUMAN_OR_CHANNEL,
  ),
}
