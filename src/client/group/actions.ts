import type { GroupStatus } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { show } from '../chat/actions.ts'
import { t } from '../language.ts'
import { attempt, confirmFirst, toast } from '../ui/overlays.tsx'

export function hasOpenWork({ work }: Pick<GroupStatus, 'work'>): boolean {
  return work !== null && work.state !== 'completed' && work.state !== 'stopped'
}

export function openControlChat(groupId: string): Promise<void> {
  return show(call('group.conversation', { groupId }))
}

/** A stopped work can't be resumed, so that asks first. */
export function stopGroup(groupId: string, status: Pick<GroupStatus, 'work'>): void {
  async function run(): Promise<void> {
    if ((await call('group.stop', { groupId })).saved) return
    toast(
      t(
        'Stopped. The disk is full, so the page will show that once there is room.',
        '已停止。磁盘已满，腾出空间后页面才会更新。',
      ),
    )
  }
  if (!hasOpenWork(status)) return attempt(run())
  confirmFirst({
    title: t('Stop this work?', '停止此事项？'),
    text: t(
      'Everything queued or running is cancelled, and the work ends. No file is rolled back.',
      '所有排队和运行中的内容都会取消，事项随之结束。不会回滚任何文件。',
    ),
    action: t('Stop', '停止'),
    run,
  })
}
