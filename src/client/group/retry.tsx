import type { ReactNode } from 'react'
import type { Dispatch } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button } from '../ui/basics.tsx'
import { attempt, confirmFirst } from '../ui/overlays.tsx'

/** The ways on from a failed run. */
export function RetryButtons({ run: { id: dispatchId, agentId, canRetry, fault } }: { run: Dispatch }): ReactNode {
  const name = useAgents().nameOf(agentId)
  const startAfresh = (): void =>
    confirmFirst({
      title: t(`Start ${name} afresh?`, `让 ${name} 重新开始？`),
      text: t(
        `${name} takes this up again in a new session, without its earlier conversation. Its files, its memory and the group's messages stay. If the provider objects to the message that it is answering, first choose "Leave out for models" in that message's menu.`,
        `${name} 将在新会话中重新处理，不再带上之前的对话。它的文件、记忆和群消息都会保留。如果被拒的正是它要回复的消息，请先在那条消息的菜单中选择“不再发给模型”。`,
      ),
      action: t('Start afresh', '重新开始'),
      run: () => call('dispatch.retry', { dispatchId, afresh: true }),
    })
  return (
    canRetry && (
      <>
        <Button onClick={() => attempt(call('dispatch.retry', { dispatchId }))}>{t('Retry', '重试')}</Button>
        {fault?.kind === 'rejected' && <Button onClick={startAfresh}>{t('Start afresh', '重新开始')}</Button>}
      </>
    )
  )
}
