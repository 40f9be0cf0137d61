// Cohort's page draws a card in its reader's language. Any other client of DSH gets both, since DSH doesn't say which it is.
import type { Group, Question } from '../../contract/groups.ts'
import { permissionPhrase } from '../../contract/permissions.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { paragraphs } from '../../text/paragraphs.ts'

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
  const { en, zh } = permissionPhrase(permission)
  return card('delegation', say(`Delegate this task to ${target}?`, `是否把此任务委派给 ${target}？`), [
    say(`In this folder, with the permission "${en}":`, `在此文件夹中运行，权限为“${zh}”：`),
    fenced(folder),
    foreign &&
      say("**This folder is neither the caller's nor the target's.**", '**此文件夹既不属于调用方，也不属于目标。**'),
    say('The task:', '任务：'),
    fenced(task),
  ])
}

export function controlCard(groupTitle: string, order: Order, reason: Phrase): Question {
  return card('control', questionFor(order, headline(groupTitle, 60)), [
    reason,
    order.op === 'submit' && fenced(order.text),
  ])
}

export function retryCard(cause: Phrase): Question {
  return card('retry', say('Retry the delegated task?', '是否重试委派的任务？'), [
    say('Its model failed:', '它的模型出错了：'),
    say(fenced(cause.en), fenced(cause.zh)),
    say('It goes on from where it stopped, and repeats no tool.', '任务会从中断处继续，不会重复任何工具调用。'),
  ])
}

export function isApproved(picked: string[]): boolean {
  return picked.includes(APPROVE)
}

function questionFor(order: Order, group: string): Phrase {
  if (order.op === 'resume') return say(`Resume the group "${group}"?`, `是否恢复群“${group}”？`)
  if (order.op === 'submit') return say(`Send this to "${group}" in your name?`, `是否以你的名义发到“${group}”？`)
  return order.mode === 'open'
    ? say(`Switch "${group}" to open mode?`, `是否把“${group}”切换为开放模式？`)
    : say(`Switch "${group}" to command mode?`, `是否把“${group}”切换为指挥模式？`)
}

/** A paragraph that is a string is the same in every language. */
function card(id: string, question: Phrase, parts: (Phrase | string | false)[]): Question {
  const detail = (word: (phrase: Phrase) => string): string =>
    paragraphs(parts.map((part) => (typeof part === 'object' ? word(part) : part)))
  return {
    id,
    question: inBoth(question),
    detail: detail(inBoth),
    options: [{ label: APPROVE }, { label: 'Decline 拒绝' }],
    consent: {
      question,
      detail: say(
        detail(({ en }) => en),
        detail(({ zh }) => zh),
      ),
    },
  }
}

function inBoth({ en, zh }: Phrase): string {
  return `${en} ${zh}`
}

/** The card renders Markdown, in which a model could hide part of the task. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)) + 1)
  return `${fence}\n${text}\n${fence}`
}

export type Order = { op: 'resume' } | { op: 'mode'; mode: Group['mode'] } | { op: 'submit'; text: string }
