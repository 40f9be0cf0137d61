// Starting on a folder, and the works of all groups at a glance.
import * as z from 'zod'
import { change, read } from './action.ts'
import { id, nothing, path, query } from './fields.ts'
import { groupSettings, type Dispatch, type Group } from './groups.ts'
import type { Phrase } from './phrase.ts'
import { projectSettings } from './proof.ts'
import { STARTER_KINDS } from './starter-teams.ts'
import type { WorkSummary } from './work.ts'

export interface OpenWork extends WorkSummary {
  /** Its assignments, without drafts and those that were dropped. */
  plan: { done: number; total: number }
  /** Its runs and jobs that have not ended. */
  steps: Dispatch[]
}

export interface Board {
  /** Oldest first. */
  open: OpenWork[]
  /** Group by group, in the order of each queue. */
  queued: WorkSummary[]
  /** The last to end, without those that are ready to review. */
  finished: WorkSummary[]
}

const confirmed = groupSettings.pick({ worktrees: true, unattended: true }).extend(projectSettings.shape).partial()

export const homeActions = {
  'project.open': change<{ group: Group; created: boolean }>()(
    'Find the command-mode group of a folder or of the repository around it, or make one with the starter team and the proposed settings. With `settings`, or with no folder, it always makes one.',
    z.strictObject({
      workspace: path,
      language: z.enum(['en', 'zh']).default('en'),
      kind: z.enum(STARTER_KINDS).default('code'),
      settings: confirmed.optional(),
    }),
  ),
  'group.branch': read<{ branch: string | null }>()(
    "Name the branch that is checked out in a group's workspace.",
    z.strictObject({ groupId: id }),
    [],
  ),
  'model.status': read<{ problem: Phrase | null }>()(
    "Say why DSH's default model can't be called, as far as that is known without calling it.",
    nothing,
    [],
  ),
  'work.board': read<Board>()('List the open, queued and lately finished works of all groups.', nothing, [
    'work',
    'dispatches',
    'groups',
    'activity',
    'settings',
  ]),
  'work.search': read<{ works: WorkSummary[] }>()(
    'Find works in all groups by the words of their goals, newest first.',
    z.strictObject({ query }),
    ['work'],
  ),
}
