// The names and tones of states that more than one page shows.
import type { Overrides } from '../contract/agents.ts'
import type { Dispatch, DispatchKind, DispatchState, Group, Wait } from '../contract/groups.ts'
import { permissionPhrase } from '../contract/permissions.ts'
import type { Tokens } from '../contract/progress.ts'
import { describeOutage, WAITS_FOR_PLACE } from '../contract/standstill.ts'
import type { WorkState } from '../contract/work.ts'
import { counted, inLanguage, language, t } from './language.ts'
import type { Tone } from './ui/basics.tsx'

export type Label = [tone: Tone, text: string]

export function modeName(mode: Group['mode']): string {
  return mode === 'command' ? t('Command', '指挥模式') : t('Open', '开放模式')
}

export function permissionName(id: string, ownName?: string): string {
  return inLanguage(permissionPhrase(id, ownName))
}

/** Empty where nothing differs from the agent's settings. */
export function overridesText({ permission, model }: Overrides = {}): string {
  return [permission && permissionName(permission), model?.model].filter(Boolean).join(' · ')
}

/** For a choice that takes an agent out of what Cohort can enforce. */
export function outsideRules(what: string, whatZh: string): string {
  return t(
    `${what} is outside Cohort's safety rules: with it, the agent can read your keys, act as you, and change files that no undo brings back.`,
    `${whatZh}不受 Cohort 安全规则的约束：Agent 可以借此读取你的密钥、以你的身份操作，并改动无法撤销的文件。`,
  )
}

export function dispatchLabel(state: DispatchState): Label {
  const labels: Record<DispatchState, Label> = {
    queued: ['plain', t('Queued', '排队中')],
    delivered: ['info', t('Delivered', '已送达')],
    running: ['info', t('Running', '运行中')],
    completed: ['good', t('Completed', '已完成')],
    failed: ['bad', t('Failed', '失败')],
    'timed-out': ['bad', t('Timed out', '超时')],
    'output-limit': ['warn', t('Output limit', '达到输出上限')],
    blocked: ['warn', t('Blocked', '被阻止')],
    cancelled: ['plain', t('Cancelled', '已取消')],
    interrupted: ['warn', t('Interrupted', '被中断')],
  }
  return labels[state]
}

export function causeOf(kind: DispatchKind): string {
  return {
    message: t('Your message', '你的消息'),
    handoff: t('Hand-off', '交接'),
    continue: t('Continued', '续写'),
    resume: t('Resumed', '恢复'),
    task: t('Task', '任务'),
    summary: t('Summary', '总结'),
    captain: t("Captain's turn", '队长协调'),
    assignment: t('Assignment', '分工'),
    review: t('Review', '审查'),
    check: t('Check', '检查'),
    verify: t("The project's checks", '项目检查'),
    merge: t('Merge', '合并'),
    setup: t('Setup', '安装依赖'),
    revert: t('Undo on the branch', '在分支上撤销'),
    apply: t('Commit', '提交'),
    rebase: t('Move to a new base', '迁移到新基础'),
    discard: t('Discard', '丢弃'),
    cleanup: t('Worktree clean-up', '清理工作树'),
  }[kind]
}

export function waitText(wait: Wait | null, nameOf: (agentId: string | null) => string): string {
  if (wait?.for === 'provider') return inLanguage(describeOutage(wait.fault, wait.nextTryAt, language()))
  const name = (wait && 'agentId' in wait && nameOf(wait.agentId)) || 'Cohort'
  return {
    agent: t(`Queued: ${name} is busy with another turn`, `排队中：${name} 正忙于另一轮`),
    workspace: t(`Queued: ${name} is writing in the workspace`, `排队中：${name} 正在写入工作区`),
    slot: t('Queued: waiting for a free slot', '排队中：等待空闲名额'),
    place: inLanguage(WAITS_FOR_PLACE),
    paused: t('Paused until you resume', '已暂停：等待你恢复'),
    allowance: t('Held: the allowance is spent', '已搁置：自动回复额度已用完'),
    budget: t('Held: the budget is spent', '已搁置：预算已用完'),
    interrupted: t('Held until you resume', '已搁置：等待你恢复'),
    none: t('Queued', '排队中'),
  }[wait?.for ?? 'none']
}

export function costOf({ modelCalls, tokens }: Dispatch): string {
  if (modelCalls === 0) return t('No model call', '未调用模型')
  return `${counted(modelCalls, 'call', '次调用')} · ${tokens === null ? t('tokens not reported', '未报告 Token') : counted(tokens, 'token', 'Token')}`
}

export function workLabel(state: WorkState): Label {
  const labels: Record<WorkState, Label> = {
    queued: ['plain', t('Queued', '排队中')],
    running: ['info', t('In progress', '进行中')],
    waiting: ['warn', t('Waiting for you', '等待你处理')],
    'awaiting-acceptance': ['warn', t('Awaiting acceptance', '待验收')],
    completed: ['plain', t('Completed', '已完成')],
    stopped: ['plain', t('Stopped', '已停止')],
  }
  return labels[state]
}

export function tokenSummary(tokens: Tokens | undefined): string {
  if (!tokens) return t('No model call yet', '尚未调用模型')
  if (tokens.coverage === 'none') return t('Tokens not reported', '未报告 Token')
  const total = counted(tokens.inputTokens + tokens.outputTokens, 'token', 'Token')
  return tokens.coverage === 'partial' ? t(`At least ${total}`, `至少 ${total}`) : total
}
