// Something that waits for the human, with the way to answer it: in its group, and in the inbox on the home page.
import type { ReactNode } from 'react'
import type { Need } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useRead, useTask } from '../api/queries.ts'
import { editBudget } from '../group/budget.tsx'
import { openSession } from '../host/bridge.ts'
import { inLanguage, t } from '../language.ts'
import { go } from '../navigation.ts'
import { showProgress } from '../progress/view.ts'
import { Who } from '../ui/avatar.tsx'
import { Button, Problem } from '../ui/basics.tsx'
import { askForText } from '../ui/overlays.tsx'
import { workName } from '../work/name.ts'
import { PromptForm } from './prompt.tsx'

type Step = [label: string, run: () => unknown]

export function NeedCard({
  need,
  inInbox,
  namesWork = inInbox,
}: {
  need: Need
  inInbox?: boolean
  namesWork?: boolean
}): ReactNode {
  const { kind, text, groupId, agentIds, prompt } = need
  const group = useRead('group.list', {}).data?.groups.find(({ id }) => id === groupId)
  const work = useRead('work.get', namesWork && need.workId ? { workId: need.workId } : null).data
  const task = useTask(async (run: Step[1]) => run())
  const steps = stepsFor(need)
  if (inInbox && group) steps.push([t('Open the group', '打开群'), () => go({ name: 'group', groupId: group.id })])
  else if (inInbox && prompt) steps.push([t('Open the chat', '打开私聊'), () => openSession(prompt.sessionId)])
  return (
    <div
      className="co-banner co-stack co-tight"
      data-tone="warn"
      role="group"
      aria-label={inLanguage(text).slice(0, 80)}
    >
      {inInbox && (
        <div className="co-line co-muted">
          {group && <b>{group.title}</b>}
          {kind === 'memory' && <b>{t('Proposed memory', '提议的记忆')}</b>}
          {agentIds.map((agentId) => (
            <Who key={agentId} agentId={agentId} group={group} />
          ))}
        </div>
      )}
      {work && <p className="co-muted co-clip">{`${workName(work)} · ${work.goal}`}</p>}
      <div className="co-heading">
        <p className="co-grow co-text">{inLanguage(text)}</p>
        <div className="co-line">
          {steps.map(([label, run], index) => (
            <Button
              key={label}
              primary={index === 0 && !prompt}
              disabled={task.isPending}
              onClick={() => task.mutate(run)}
            >
              {label}
            </Button>
          ))}
        </div>
      </div>
      {prompt && <PromptForm prompt={prompt} />}
      <Problem error={task.error} />
    </div>
  )
}

function stepsFor({ id, kind, text, dispatchId = '', workId = '', ...need }: Need): Step[] {
  const groupId = need.groupId ?? ''
  const resume = (): Promise<null> => (workId ? call('work.resume', { workId }) : call('group.resume', { groupId }))
  const goOn: Step = [t('Continue', '继续'), () => call('group.continue', { groupId, needId: id })]
  const showWork = (): void => showProgress(groupId, 'work', workId)
  const answer = (): void =>
    askForText({
      title: t('Answer the captain', '回答队长'),
      label: inLanguage(text),
      multiline: true,
      keptAs: `answer.${workId}`,
      action: t('Send', '发送'),
      run: (words) => call('work.answer', { workId, text: words }),
    })
  switch (kind) {
    case 'paused':
    case 'interrupted':
      return [[t('Resume', '恢复'), resume]]
    case 'allowance':
    case 'halted':
      return [goOn]
    case 'budget':
      return workId ? [goOn] : [[t('Edit the budget', '修改预算'), () => editBudget(groupId)]]
    case 'predecessor':
      return [
        [t('Go on without it', '不再等待，继续'), () => call('work.update', { workId, after: null })],
        [t('Stop this work', '停止此事项'), () => call('work.stop', { workId })],
      ]
    case 'question':
      return [[t('Answer', '回答'), answer]]
    case 'plan':
      return [[t('Look at the plan', '查看计划'), showWork]]
    case 'acceptance':
    case 'assignment':
      return [[t('Look at the work', '查看事项'), showWork]]
    case 'unknown-effects':
      return [[t("I've checked: go on", '我已核实，继续'), () => call('dispatch.confirm', { dispatchId })]]
    case 'provider':
      return [[t('Try now', '立即重试'), () => call('dispatch.retry', { dispatchId })]]
    case 'memory':
      return [
        [t('Confirm', '确认'), () => call('memory.confirm', { memoryId: id })],
        [t('Reject', '拒绝'), () => call('memory.forget', { memoryId: id })],
      ]
    case 'queue':
    case 'notifier':
      return [[t('Look at the notifier', '查看通知渠道'), () => go({ name: 'notifiers' })]]
    case 'routine':
    case 'prompt':
      return []
  }
}
