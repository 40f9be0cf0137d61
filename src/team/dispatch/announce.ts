// Telling the human of a run or job that did not end well.
import { needsHuman } from '../../contract/faults.ts'
import { isJob, type EndState } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { listed } from '../../text/clip.ts'
import { agentOf } from '../agents/store.ts'
import { notify } from '../base/notifications.ts'
import { postMessage } from '../groups/messages.ts'
import { discussions, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'

type BadEnd = Exclude<EndState, 'completed'>

const ENDINGS: Record<BadEnd, Phrase> = {
  failed: say('failed', '运行失败'),
  'timed-out': say('timed out', '运行超时'),
  'output-limit': say('did not finish', '未完成'),
  blocked: say('was blocked', '被阻止'),
  cancelled: say('was cancelled', '已取消'),
  interrupted: say('was interrupted', '被中断'),
}

const RESUME = say('Nothing runs until you resume.', '在你恢复之前不会运行任何内容。')
const DECIDE = say('It waits for you to say how it goes on.', '正在等你决定如何继续。')

/** Says so in the chat. Gives what was said, if anything. */
export function postBadEnd(team: Team, dispatch: DispatchRow, state: BadEnd): Phrase | null {
  const { id: dispatchId, groupId, workId, agentId, kind, reason } = dispatch
  const { name } = agentOf(team, agentId)
  const who = isJob(kind) ? team.kinds[kind].title : say(name, `${name} `)
  if (!who) return null
  const text = say(`${who.en} ${ENDINGS[state].en}: ${reason?.en}`, `${who.zh}${ENDINGS[state].zh}：${reason?.zh}`)
  const author = { kind: 'system', ...(state !== 'cancelled' && { error: true }) } as const
  postMessage(team, { groupId, workId, author, text: text.en, textZh: text.zh, dispatchId })
  return text
}

/** Called once its kind has heard of the end, since only then is it known what is left to the human. */
export function notifyOfBadEnd(team: Team, dispatch: DispatchRow, said: Phrase | null): void {
  const { groupId, workId, state, fault } = dispatch
  if (!said || state === 'cancelled') return
  const steps = stepsAfter(team, dispatch)
  const isWaiting = steps.length > 0 || (fault !== null && needsHuman(fault))
  const kind = state === 'interrupted' ? 'interruption' : isWaiting ? 'attention' : 'failure'
  const lines = [said, ...steps]
  notify(team, groupId, kind, say(lines.map(({ en }) => en).join('\n'), lines.map(({ zh }) => zh).join('\n')), workId)
}

function stepsAfter(team: Team, dispatch: DispatchRow): Phrase[] {
  const { kind, state, discussionId, unknownCalls } = dispatch
  const isLeftToHuman = !isJob(kind) && team.kinds[kind].isLeftToHuman?.(team, dispatch)
  return [
    ...(unknownCalls.length > 0 ? [askToCheck(unknownCalls)] : isLeftToHuman ? [DECIDE] : []),
    ...(state === 'interrupted' && discussions.get(team, discussionId).interrupted ? [RESUME] : []),
  ]
}

/** Only the tools are named, as a command line can hold a secret. */
function askToCheck(calls: string[]): Phrase {
  const tools = listed([...new Set(calls.flatMap((call) => call.split(' ', 1)))], 5)
  return say(
    `It is unknown whether a call took effect (${tools}). Check that, and then choose "I've checked: go on".`,
    `无法确定调用（${tools}）是否已生效。请核实后选择“我已核实，继续”。`,
  )
}
