import type { Question } from '../../contract/groups.ts'

interface Proposal {
  target: string
  task: string
  folder: string
  /** The folder is neither the caller's nor the target's. */
  foreign: boolean
  permission: string
}

/** The card is drawn by DSH, which doesn't tell a plugin's server half the reader's language, so it has both. */
export function consentCard({ target, task, folder, foreign, permission }: Proposal): {
  question: Question
  approve: string
} {
  const approve = 'Approve 批准'
  const detail = [
    `Folder 文件夹 (${permission}):\n\n${fenced(folder)}`,
    foreign && "**This folder is neither the caller's nor the target's. 此文件夹既不属于调用方，也不属于目标。**",
    `Task 任务:\n\n${fenced(task)}`,
  ]
  return {
    approve,
    question: {
      id: 'delegation',
      question: `Delegate this task to ${target}? 是否把此任务委派给 ${target}？`,
      detail: detail.filter(Boolean).join('\n\n'),
      options: [{ label: approve }, { label: 'Decline 拒绝' }],
    },
  }
}

/** The card renders Markdown, in which a model could hide part of the task. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)) + 1)
  return `${fence}\n${text}\n${fence}`
}
