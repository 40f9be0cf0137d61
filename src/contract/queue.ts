import * as z from 'zod'
import { change, HUMAN_OR_CHANNEL } from './action.ts'
import { filledText, id } from './fields.ts'
import { projectSettings } from './proof.ts'

/** How many works can wait in one group. */
export const QUEUE_MAX = 200

const work = z.strictObject({ workId: id })
const HUMAN_OR_PLUGIN = ['human', 'plugin'] as const

export const queueActions = {
  'work.create': change<{ id: string; ids: string[] }>()(
    'Add a `goal`, or several `goals`, to the queue. With `chained`, each comes after the one before. `id` is the first.',
    z
      .strictObject({
        groupId: id,
        goal: filledText.optional(),
        goals: z.array(filledText).min(1).max(QUEUE_MAX).optional(),
        after: id.nullable().default(null),
        chained: z.boolean().default(false),
        checks: projectSettings.shape.checks.default([]),
      })
      .refine(({ goal, goals }) => (goal === undefined) !== (goals === undefined), 'needs either "goal" or "goals"'),
    HUMAN_OR_CHANNEL,
  ),
  'work.move': change()(
    'Move a queued work in front of another, or with null to the end.',
    work.extend({ before: id.nullable() }),
  ),
  'work.remove': change()('Take a work that has never started out of the queue.', work),
  'work.pause': change()("Hold back one work's new dispatches, or keep it from starting.", work, HUMAN_OR_PLUGIN),
  'work.resume': change()(
    'Release one work, refill its allowance and budget, and take up what was interrupted in it.',
    work,
  ),
  'work.attend': change()(
    'Let a work run on a host that `cohort` started for one command, where nothing else does. Any other host ignores it.',
    work,
  ),
  'work.stop': change<{ saved: boolean }>()(
    'Cancel all of one work, and wait until it has ended. The other works go on.',
    work,
    HUMAN_OR_PLUGIN,
  ),
}
