import type { GroupStatus } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { t } from '../language.ts'
import { attempt, confirmFirst, toast } from '../ui/overlays.tsx'

export function sayIfUnsaved({ saved }: { saved: boolean }): void {
  if (saved) return
  toast(
    t(
      'Stopped. The disk is full, so the page will show that once there is room.',
      '已停止。磁盘已满，腾出空间后页面才会更新。',
    ),
  )
}

/** A stopped work can't be resumed, so that asks first. */
export function stopGroup(groupId: string, { works }: Pick<GroupStatus, 'works'>): void {
  const count = works.length
  const run = (): Promise<void> => call('group.stop', { groupId }).then(sayIfUnsaved)
  if (count === 0) return attempt(run())
  confirmFirst({
    title:
      count === 1 ? t('Stop this work?', '停止此事项？') : t(`Stop all ${count} works?`, `停止全部 ${count} 个事项？`),
    text: t(
      `Everything queued or running is cancelled, and ${count === 1 ? 'the work ends' : 'every work ends, those in the queue too'}. No file is rolled back.`,
      `所有排队和运行中的内容都会取消，${count === 1 ? '事项' : '所有事项（包括队列中的）'}随之结束。不会回滚任何文件。`,
    ),
    action: t('Stop', '停止'),
    run,
  })
}
