// A second DSH plugin, as a chat bridge would be. It keeps its cursor in a journal of what it has passed on.
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import type { Context } from '@deepseek-ai/cordis'
import type { CohortClient } from 'dsh-cohort'

export const inject = ['cohort']

export function apply(
  ctx: Context,
  { groupId, journal, answers }: { groupId: string; journal: string; answers: boolean },
): void {
  const cohort: CohortClient = ctx.cohort.as({ name: 'bridge', channel: true })

  async function catchUp(): Promise<void> {
    const after = existsSync(journal) ? Number(readFileSync(journal, 'utf8').match(/\d+/g)?.at(-1)) : 0
    for (const { id, kind } of (await cohort.call('notification.list', { groupId, after })).notifications)
      appendFileSync(journal, `${id} ${kind}\n`)
    const workId = (await cohort.call('group.status', { groupId })).needs.find(
      ({ kind }) => kind === 'question',
    )?.workId
    if (answers && workId) await cohort.call('work.answer', { workId, text: 'Blue.' })
  }

  let queue = cohort.call('group.send', { groupId, text: 'Paint it.' }, 'the-goal').then(catchUp).catch(console.error)
  ctx.effect(() => cohort.onChange(() => void (queue = queue.then(catchUp).catch(console.error))))
}

// @ts-expect-error The declarations know each action's input.
export const mistyped = (cohort: CohortClient): unknown => cohort.call('group.send', { text: 1 })
