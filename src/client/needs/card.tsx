// Something that waits for the human: why, and what resolves it. In its group, on its work's page, and on Home.
import type { ReactNode } from 'react'
import type { Group, Need } from '../../contract/groups.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { useRead, useTask } from '../api/queries.ts'
import { LineCounts } from '../changes/marks.tsx'
import { WorkFacts, WorkTitle } from '../home/row.tsx'
import { openSession } from '../host/bridge.ts'
import { inLanguage, t } from '../language.ts'
import { go } from '../navigation.ts'
import { Who } from '../ui/avatar.tsx'
import { Button, Problem, Remark } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { attempt } from '../ui/overlays.tsx'
import { HindranceTag } from '../work/hindrance.tsx'
import { VerdictBadge } from '../work/verdict.tsx'
import { AnswerForm } from './answer.tsx'
import { Grounds } from './grounds.tsx'
import { PromptForm } from './prompt.tsx'
import { useSteps, type Step } from './steps.ts'

export function NeedCard({
  need,
  inInbox,
  namesWork = inInbox,
}: {
  need: Need
  inInbox?: boolean
  namesWork?: boolean
}): ReactNode {
  const { kind, groupId, workId, prompt, grounds = [] } = need
  const group = useRead('group.list', {}).data?.groups.find(({ id }) => id === groupId)
  const board = useRead('work.board', workId && (namesWork || kind === 'acceptance') ? {} : null).data
  const work = board && [...board.open, ...board.queued].find(({ id }) => id === workId)
  const task = useTask(async (run: Step[1]) => run())
  const steps = useSteps(need, Boolean(work?.changed))
  const text = inLanguage(need.text)
  const buttons = steps.length > 0 && (
    <div className="co-line">
      {steps.map(([label, run], index) => (
        <Button key={label} primary={index === 0} disabled={task.isPending} onClick={() => task.mutate(run)}>
          {label}
        </Button>
      ))}
    </div>
  )
  const isBrief = grounds.length === 0 && steps.length < 3
  return (
    <div className="co-need" data-tone="warn" role="group" aria-label={text.slice(0, 80)}>
      {work && namesWork ? <WorkHead work={work} /> : inInbox && <Origin need={need} group={group} />}
      {kind === 'question' && workId ? (
        <>
          <div
            className="co-need-words"
            role="region"
            aria-label={t("The captain's question", '队长的问题')}
            tabIndex={0}
          >
            <Markdown text={text} />
          </div>
          <AnswerForm workId={workId} />
        </>
      ) : (
        <div className="co-heading">
          <p className="co-grow co-text">{text}</p>
          {isBrief && buttons}
        </div>
      )}
      <Grounds grounds={grounds} />
      {!isBrief && buttons}
      {prompt && <PromptForm prompt={prompt} />}
      <Problem error={task.error} />
    </div>
  )
}

function WorkHead({ work }: { work: WorkSummary }): ReactNode {
  return (
    <div className="co-need-head">
      <div className="co-grow">
        <WorkTitle work={work} />
        <WorkFacts work={work} />
        {work.hindrance && <Remark text={work.hindrance.text} />}
      </div>
      <div className="co-row-end">
        {work.changed && <LineCounts {...work.changed} />}
        {work.verdict && <VerdictBadge verdict={work.verdict} />}
        {work.hindrance && <HindranceTag kind={work.hindrance.kind} />}
      </div>
    </div>
  )
}

/** Of a need that belongs to no work. */
function Origin({ need: { kind, agentIds, prompt }, group }: { need: Need; group: Group | undefined }): ReactNode {
  const names: Partial<Record<Need['kind'], string>> = {
    memory: t('Proposed memory', '提议的记忆'),
    notifier: t('Notifier', '通知渠道'),
    routine: t('Routine', '例行任务'),
  }
  const open = (): void =>
    group ? go({ name: 'group', groupId: group.id }) : prompt && attempt(openSession(prompt.sessionId))
  return (
    <div className="co-need-head">
      <div className="co-grow">
        {names[kind] ? (
          <b>{names[kind]}</b>
        ) : (
          <button type="button" className="co-work-title" onClick={open}>
            <span>{group?.title ?? t('Open the chat', '打开私聊')}</span>
          </button>
        )}
      </div>
      <div className="co-line co-muted">
        {agentIds.map((agentId) => (
          <Who key={agentId} agentId={agentId} group={group} />
        ))}
      </div>
    </div>
  )
}
