// What the human does to one work as a whole. The group's other works go on.
import { CohortError, refused } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import { cancelDispatches, endTurns } from '../dispatch/cancel.ts'
import { clearInterruption, discussions, grantReplies, refillBudget, setPaused } from '../dispatch/store.ts'
import type { Call, Handlers, Team } from '../dispatch/team.ts'
import { postNotice } from '../groups/messages.ts'
import { activeGroup } from '../groups/store.ts'
import { enqueueWork } from '../work/enqueue.ts'
import { isClosed } from '../work/rules/work.ts'
import { changeWork } from '../work/shell.ts'
import { deleteWork, openSteps, queuedWorks, successorsOf, works, type WorkRow } from '../work/store.ts'

const STOPPED = say('The work was stopped.', '事项已停止。')

export const queueHandlers = {
  'work.create'({ team, actor }, { groupId, goal = '', goals = [goal], after, chained, checks: ownChecks }) {
    if (ownChecks.length > 0 && actor.kind !== 'human')
      throw new CohortError('forbidden', "Only the human sets a work's checks.", '只有真人可以设置事项的检查。')
    const ids: string[] = []
    for (const each of goals)
      ids.push(enqueueWork(team, groupId, { goal: each, ownChecks, after: (chained && ids.at(-1)) || after }))
    return { id: ids[0] ?? '', ids }
  },
  'work.move'({ team }, { workId, before }) {
    const queue = queuedWorks(team, works.get(team, workId).groupId)
    const ids = queue.map(({ id }) => id)
    if (!ids.includes(workId) || !ids.includes(before ?? workId)) throw noLongerQueued()
    if (before === workId) return
    const others = ids.filter((id) => id !== workId)
    const order = others.toSpliced(before === null ? others.length : others.indexOf(before), 0, workId)
    for (const { id, position } of queue)
      if (position !== order.indexOf(id)) works.update(team, id, { position: order.indexOf(id) })
  },
  'work.remove'({ team }, { workId }) {
    if (works.get(team, workId).startedAt !== null) throw noLongerQueued()
    const [{ number } = {}] = successorsOf(team, workId)
    if (number !== undefined) {
      throw refused(
        `Work ${number} comes after it. Edit or remove that one first.`,
        `事项 ${number} 接续于它。请先编辑或移除该事项。`,
      )
    }
    deleteWork(team, workId)
  },
  'work.pause'({ team }, { workId }) {
    const work = works.get(team, workId)
    if (isClosed(work)) throw new CohortError('stale', 'This work has ended.', '此事项已结束。')
    setPaused(team, work.discussionId, true)
  },
  'work.resume'({ team }, { workId }) {
    const work = works.get(team, workId)
    const { paused, interrupted } = discussions.get(team, work.discussionId)
    setPaused(team, work.discussionId, false)
    clearInterruption(team, work.discussionId)
    continueWork(team, work, paused || interrupted ? 'all' : 'spent')
  },
  'work.attend'({ team }, { workId }) {
    const { groupId } = works.get(team, workId)
    if (team.errand?.add(workId)) team.db.changed('dispatches', groupId)
  },
  'work.stop': {
    commit(call, { workId }) {
      stopWork(call, workId)
      return { saved: true }
    },
    async onFullDisk({ team, actor }, { workId }) {
      const steps = new Set(openSteps(team, { groupId: works.get(team, workId).groupId, workId }).map(({ id }) => id))
      team.db.defer(() => stopWork({ team, actor, after() {} }, workId))
      team.scheduler.wake()
      const turns = endTurns(team, ({ id }) => steps.has(id), { state: 'cancelled', reason: STOPPED, quiet: true })
      await Promise.all(turns.map(({ exited, settled }) => Promise.race([exited.promise, settled.promise])))
      return { saved: false }
    },
  },
} satisfies Partial<Handlers>

/** Wakes its halted captain, refills a spent budget, and refills its allowance: always, or if that is out. */
export function continueWork(team: Team, { id, groupId, discussionId }: WorkRow, refill: 'all' | 'spent'): void {
  const { replyAllowance, workBudget } = activeGroup(team, groupId)
  changeWork(team, id, { type: 'continued' })
  const { used, allowance, tokens } = discussions.get(team, discussionId)
  if (refill === 'all' || used >= allowance) grantReplies(team, discussionId, replyAllowance)
  if (workBudget > 0 && tokens >= workBudget) refillBudget(team, discussionId)
}

export function stopWork(call: Call, workId: string): void {
  const { team } = call
  const work = works.get(team, workId)
  if (isClosed(work)) return
  const { groupId, number } = work
  const text = say(`Work ${number} is stopped. No file was rolled back.`, `事项 ${number} 已停止。没有回滚任何文件。`)
  postNotice(team, { groupId, workId }, text)
  cancelDispatches(call, openSteps(team, { groupId, workId }), STOPPED, {
    quiet: true,
    meanwhile: () => changeWork(team, workId, { type: 'stopped' }),
  })
}

function noLongerQueued(): CohortError {
  return new CohortError('stale', 'That work is no longer in the queue.', '该事项已不在队列中。')
}
