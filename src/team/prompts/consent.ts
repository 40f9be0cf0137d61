// The cards are drawn by DSH, which doesn't tell a plugin's server half the reader's language, so they have both.
import type { Group, Question } from '../../contract/groups.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'

const APPROVE = 'Approve 批准'

interface Proposal {
  target: string
  task: string
  folder: string
  /** The folder is neither the caller's nor the target's. */
  foreign: boolean
  permission: string
}

export function delegationCard({ target, task, folder, foreign, permission }: Proposal): Question {
  return card('delegation', `Delegate this task to ${target}? 是否把此任务委派给 ${target}？`, [
    `Folder 文件夹 (${permission}):\n\n${fenced(folder)}`,
    foreign && "**This folder is neither the caller's nor the target's. 此文件夹既不属于调用方，也不属于目标。**",
    `Task 任务:\n\n${fenced(task)}`,
  ])
}

export function controlCard(groupTitle: string, order: Order, reason: Phrase): Question {
  return card('control', questionFor(order, headline(groupTitle, 60)), [
    `${reason.en} ${reason.zh}`,
    order.op === 'submit' && fenced(order.text),
  ])
}

export function isApproved(picked: string[]): boolean {
  return picked.includes(APPROVE)
}

function questionFor(order: Order, group: string): string {
  if (order.op === 'resume') return `Resume the group "${group}"? 是否恢复群“${group}”？`
  if (order.op === 'submit') return `Send this to "${group}" in your name? 是否以你的名义发到“${group}”？`
  return order.mode === 'open'
    ? `Switch "${group}" to open mode? 是否把“${group}”切换为开放模式？`
    : `Switch "${group}" to command mode? 是否把“${group}”切换为指挥模式？`
}

function card(id: string, question: string, detail: (string | false)[]): Question {
  return {
    id,
    question,
    detail: detail.filter(Boolean).join('\n\n'),
    options: [{ label: APPROVE }, { label: 'Decline 拒绝' }],
  }
}

/** The card renders Markdown, in which a model could hide part of the task. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)) + 1)
  return `${fence}\n${text}\n${fence}`
}

export type Order = { op: 'resume' } | { op: 'mode'; mode: Group['mode'] } | { op: 'submit'; text: string }
