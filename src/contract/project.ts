// Finding a project's settings, and trying them before a work depends on them.
import * as z from 'zod'
import { change, read } from './action.ts'
import type { CopyChecks } from './checks.ts'
import { filledText, id } from './fields.ts'
import type { Phrase } from './phrase.ts'
import { projectSettings, type ProjectSettings } from './proof.ts'
import type { StarterKind } from './starter-teams.ts'

export interface Proposal {
  /** To be given to `group.create` or `group.update`. `worktrees` is true in a repository that can have them. */
  settings: Pick<ProjectSettings, 'checks' | 'setup' | 'protect'> & { worktrees: boolean }
  /** What the default `carry` finds there now. */
  carried: string[]
  /** Why it can't have worktrees. */
  obstacle: Phrase | null
  /** The starter team that suits it. */
  kind: StarterKind
}

const folder = z.strictObject({ workspace: filledText })

export const projectActions = {
  'project.propose': read<Proposal>()("Propose a project's settings from what its folder holds.", folder, []),
  'project.try': change<CopyChecks>()(
    'Run `setup` and the checks in a fresh copy, in the sandbox of one of these members, or with none in that of a new agent. With `worktrees` it is a copy of HEAD.',
    folder.extend({
      memberIds: z.array(id).max(100),
      groupId: id.optional(),
      worktrees: z.boolean().default(false),
      checks: projectSettings.shape.checks,
      carry: projectSettings.shape.carry.default(null),
      setup: projectSettings.shape.setup.default(''),
    }),
  ),
  'project.stopTrying': change()('End the trial that runs for a folder.', folder),
  'check.output': read<{ text: string }>()(
    'Read all that a check printed: its standard output, then its standard error.',
    z.strictObject({ logId: z.string().regex(/^log-\w+$/, "must be a check's logId") }),
    [],
  ),
}
