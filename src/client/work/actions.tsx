// What the human can do to a work as a whole, wherever it is shown.
import { CirclePause, CirclePlay, CircleStop, MessageSquare, Pencil, Trash2 } from 'lucide-react'
import type { WorkSummary } from '../../contract/work.ts'
import { shortened } from '../../text/clip.ts'
import { call } from '../api/call.ts'
import { sayIfUnsaved } from '../group/actions.ts'
import { t } from '../language.ts'
import type { MenuEntry } from '../ui/menu.tsx'
import { askForText, attempt, confirmFirst, showDialog } from '../ui/overlays.tsx'
import { workName } from './name.ts'
import { EditWorkDialog } from './goal-dialogs.tsx'

export function isLive({ state }: Pick<WorkSummary, 'state'>): boolean {
  return state !== 'completed' && state !== 'stopped'
}

/** A parked one is still in the queue, though its state says that it waits for the human. */
export function isQueued({ wait }: Pick<WorkSummary, 'wait'>): boolean {
  return wait !== null
}

export function editWork(work: WorkSummary): void {
  showDialog(<EditWorkDialog work={work} />)
}

/** A stopped work can't be resumed, so that asks first. */
export function stopWork(work: WorkSummary): void {
  confirmFirst({
    title: t('Stop this work?', '停止此事项？'),
    text: t(
      `${workName(work)} ends, and all of it that is queued or running is cancelled. Other works go on. No file is rolled back.`,
      `${workName(work)} 随即结束，其中排队和运行中的内容都会取消。其他事项照常进行。不会回滚任何文件。`,
    ),
    action: t('Stop', '停止'),
    run: () => call('work.stop', { workId: work.id }).then(sayIfUnsaved),
  })
}

/** For a menu. Empty once the work has ended. */
export function workMenuItems(work: WorkSummary): MenuEntry[] {
  const { id: workId, groupId, goal, paused, startedAt } = work
  if (!isLive(work)) return []
  const send = (): void =>
    askForText({
      title: t(`Message to ${workName(work).toLowerCase()}`, `发消息给${workName(work)}`),
      label: t('A question, or a change', '问题或修改'),
      multiline: true,
      keptAs: `message.${workId}`,
      action: t('Send', '发送'),
      run: (text) => call('group.send', { groupId, workId, text }),
    })
  const remove = (): void =>
    confirmFirst({
      title: t('Remove this goal from the queue?', '从队列中移除此目标？'),
      text: shortened(goal, 300),
      action: t('Remove', '移除'),
      run: () => call('work.remove', { workId }),
    })
  return [
    { label: t('Edit the goal', '编辑目标'), icon: Pencil, run: () => editWork(work) },
    { label: t('Send a message', '发消息'), icon: MessageSquare, run: send },
    paused
      ? { label: t('Resume', '恢复'), icon: CirclePlay, run: () => attempt(call('work.resume', { workId })) }
      : { label: t('Pause', '暂停'), icon: CirclePause, run: () => attempt(call('work.pause', { workId })) },
    startedAt === null
      ? { label: t('Remove', '移除'), icon: Trash2, run: remove }
      : { label: t('Stop', '停止'), icon: CircleStop, run: () => stopWork(work) },
  ]
}
