// What a notifier says: plain text, short enough for every service.
import { linkTo } from '../../contract/address.ts'
import { costPhrase } from '../../contract/cost.ts'
import type { Notification } from '../../contract/oversight.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { headline, shortened } from '../../text/clip.ts'
import { maskCredentials } from '../../text/credentials.ts'
import type { Team } from '../dispatch/team.ts'
import { groups, toGroup } from '../groups/store.ts'
import { works } from '../work/store.ts'
import { toWorkSummaries } from '../work/view.ts'

// The tightest limits are Slack's 150 characters for a title, and ntfy's 4,096 bytes for the rest.
const GROUP_CHARACTERS = 20
const GOAL_CHARACTERS = 50
const TEXT_CHARACTERS = 700
const REPORT_CHARACTERS = 300

export interface Letter {
  kind: Notification['kind'] | 'test'
  createdAt: number
  title: string
  lines: string[]
  link: { url: string; label: string } | null
  group: { id: string; name: string } | null
  work: Pick<WorkSummary, 'id' | 'number' | 'goal' | 'state' | 'verdict' | 'changed' | 'usage'> | null
}

interface Reader {
  language: keyof Phrase
  pageUrl: string
}

export function letterFor(team: Team, reader: Reader, notification: Notification): Letter {
  const { kind, createdAt, text, groupId, workId } = notification
  const groupRow = groups.find(team, groupId)
  const workRow = works.find(team, workId)
  const group = groupRow ? { id: groupRow.id, name: toGroup(team, groupRow).title } : null
  const [summary] = workRow ? toWorkSummaries(team, workRow.groupId, [workRow]) : []
  const work = summary
    ? {
        id: summary.id,
        number: summary.number,
        goal: headline(maskCredentials(summary.goal), TEXT_CHARACTERS),
        state: summary.state,
        verdict: summary.verdict,
        changed: summary.changed,
        usage: summary.usage,
      }
    : null
  const about = [group && headline(group.name, GROUP_CHARACTERS), work && nameOf(work)[reader.language]]
  const report = hasResult(kind) && workRow?.brief?.progress
  return {
    kind,
    createdAt,
    title: about.filter(Boolean).join(' · ') || 'Cohort',
    lines: [
      shortened(maskCredentials(text[reader.language]), TEXT_CHARACTERS),
      report && shortened(maskCredentials(report), REPORT_CHARACTERS),
      work && hasResult(kind) && figuresOf(work)[reader.language],
    ].flatMap((line) => line || []),
    link: linkFor(team, reader, notification),
    group,
    work,
  }
}

export function hasResult(kind: Notification['kind']): boolean {
  return kind === 'completed' || kind === 'acceptance'
}

export function testLetter(team: Team, reader: Reader): Letter {
  return {
    kind: 'test',
    createdAt: team.clock.now(),
    title: 'Cohort',
    lines: [say('This is a test. The notifier works.', '这是一条测试消息，通知渠道工作正常。')[reader.language]],
    link: linkFor(team, reader, { groupId: null, workId: null }),
    group: null,
    work: null,
  }
}

function linkFor(team: Team, reader: Reader, about: Pick<Notification, 'groupId' | 'workId'>): Letter['link'] {
  const pageUrl = reader.pageUrl || team.host.pageUrl()
  if (!pageUrl) return null
  return { url: linkTo(pageUrl, about), label: say('Open in Cohort', '在 Cohort 中打开')[reader.language] }
}

function nameOf({ number, goal }: NonNullable<Letter['work']>): Phrase {
  const start = headline(goal, GOAL_CHARACTERS)
  return say(`Work ${number}: ${start}`, `事项 ${number}：${start}`)
}

/** How much it changed, and what that cost. */
function figuresOf({ changed, usage }: NonNullable<Letter['work']>): Phrase {
  const cost = costPhrase(usage)
  if (!changed) return cost
  const { files, added, removed } = changed
  return say(
    `${files} ${files === 1 ? 'file' : 'files'} changed, +${added} −${removed} · ${cost.en}`,
    `改动 ${files} 个文件，+${added} −${removed} · ${cost.zh}`,
  )
}
