// What the human can do about a need. The first step is the likeliest, and none is offered that would do nothing.
import type { Need } from '../../contract/groups.ts'
import type { Move } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useAgents } from '../api/queries.ts'
import { askForChanges } from '../changes/review-dialog.tsx'
import { editBudget } from '../group/budget.tsx'
import { t } from '../language.ts'
import { go, openWork, place } from '../navigation.ts'
import { askForText } from '../ui/overlays.tsx'

export type Step = [label: string, run: () => unknown]

export function useSteps(need: Need, hasChanges: boolean): Step[] {
  const { byId } = useAgents()
  const { page } = place.useValue()
  const { id, kind, dispatchId = '', workId = '', revision } = need
  const groupId = need.groupId ?? ''
  const agent = byId.get(need.agentIds[0] ?? '')
  const canRun = !agent || (agent.enabled && !agent.deleted)
  const goOn: Step = [t('Continue', '继续'), () => call('group.continue', { groupId, needId: id })]
  const openSettings: Step = [
    t('Open the settings', '打开设置'),
    () => go({ name: 'group', groupId, panel: 'settings' }),
  ]
  const look = (label: string, tab?: 'changes'): Step[] =>
    page?.name === 'work' && page.workId === workId && (page.tab ?? 'overview') === (tab ?? 'overview')
      ? []
      : [[label, () => openWork({ id: workId, groupId }, tab)]]
  const setEnabled = (enabled: boolean) => (): Promise<null> => call('routine.setEnabled', { routineId: id, enabled })
  switch (kind) {
    case 'paused':
    case 'interrupted':
      return [
        [t('Resume', '恢复'), () => (workId ? call('work.resume', { workId }) : call('group.resume', { groupId }))],
      ]
    case 'allowance':
      return [goOn]
    case 'halted':
      return canRun ? [goOn, [t('Tell the captain', '告诉队长'), () => tellCaptain(need)]] : [openSettings]
    case 'budget':
      return workId ? [goOn] : [[t('Edit the budget', '修改预算'), () => editBudget(groupId)]]
    case 'queue':
      return [openSettings]
    case 'predecessor':
      return [
        [t('Go on without it', '不再等待，继续'), () => call('work.update', { workId, after: null })],
        [t('Stop this work', '停止此事项'), () => call('work.stop', { workId })],
      ]
    case 'plan':
      return [
        [t('Approve the plan', '批准计划'), () => call('work.approvePlan', { workId, revision })],
        ...look(t('Look at the plan', '查看计划')),
      ]
    case 'acceptance':
      return [
        ...(hasChanges
          ? look(t('Review the changes', '审阅改动'), 'changes')
          : look(t('Look at the work', '查看事项'))),
        [t('Accept', '验收'), () => call('work.accept', { workId, revision })],
        [t('Request changes', '要求修改'), () => askForChanges(workId)],
      ]
    case 'assignment':
      return [...movesOn(need, canRun), ...look(t('Look at the work', '查看事项'))]
    case 'unknown-effects':
      return [[t("I've checked: go on", '我已核实，继续'), () => call('dispatch.confirm', { dispatchId })]]
    case 'provider':
      return [[t('Try now', '立即重试'), () => call('dispatch.retry', { dispatchId })]]
    case 'memory':
      return [
        [t('Confirm', '确认'), () => call('memory.confirm', { memoryId: id })],
        [t('Reject', '拒绝'), () => call('memory.forget', { memoryId: id })],
      ]
    case 'notifier':
      return [[t('Look at the notifier', '查看通知渠道'), () => go({ name: 'notifiers' })]]
    case 'routine':
      return [
        ...(canRun ? [[t('Turn it on again', '重新开启'), setEnabled(true)] satisfies Step] : []),
        [t('Leave it off', '保持关闭'), setEnabled(false)],
        [t('Look at its runs', '查看运行记录'), () => go({ name: 'routines' })],
      ]
    // These are answered in a form.
    case 'question':
    case 'prompt':
      return []
  }
}

function tellCaptain({ id, groupId, workId }: Need): void {
  askForText({
    title: t('Tell the captain', '告诉队长'),
    label: t('What should it do?', '它该怎么做？'),
    multiline: true,
    keptAs: id,
    action: t('Send', '发送'),
    run: (text) => call('group.send', { groupId: groupId ?? '', workId, text }),
  })
}

function movesOn({ assignment, revision }: Need, canRun: boolean): Step[] {
  if (!assignment) return []
  const { id: assignmentId, key, moves } = assignment
  const make = (move: Move, reason?: string): Promise<null> =>
    call('assignment.move', { assignmentId, revision, move, reason })
  const advise = (): void =>
    askForText({
      title: t(`Send back "${key}"`, `退回“${key}”`),
      label: t('What should change?', '需要改什么？'),
      multiline: true,
      keptAs: `advice.${assignmentId}`,
      action: t('Send back', '退回'),
      run: (reason) => make('send-back', reason),
    })
  const steps: Partial<Record<Move, Step[]>> = {
    'send-back': canRun
      ? [
          [t('Send back with advice', '附上意见退回'), advise],
          [t('Try again', '再试一次'), () => make('send-back')],
        ]
      : [],
    accept: [[t('Accept as it is', '按现状验收'), () => make('accept')]],
    release: [[t('Release', '解除搁置'), () => make('release')]],
  }
  return moves.flatMap((move) => steps[move] ?? [])
}
