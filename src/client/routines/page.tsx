import { Pencil, Play, Plus, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Routine, RoutineRun } from '../../contract/oversight.ts'
import { call } from '../api/call.ts'
import { useChange, useRead } from '../api/queries.ts'
import { openChat } from '../chat/actions.ts'
import { formatTime, inLanguage, t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button, Empty, IconButton, Loaded, PageFrame, Problem, StateTag, Tag } from '../ui/basics.tsx'
import { attempt, confirmFirst, showDialog } from '../ui/overlays.tsx'
import { dispatchLabel, type Label } from '../words.ts'
import { RoutineDialog, Schedule, useTargets } from './dialog.tsx'

export function RoutinesPage(): ReactNode {
  return (
    <PageFrame
      title={t('Routines', '例行任务')}
      intro={t(
        'A routine posts a message to a group or an agent on a schedule, while DSH is running.',
        'DSH 运行期间，例行任务会按计划向群或 Agent 发送消息。',
      )}
      actions={
        <Button icon={Plus} onClick={() => showDialog(<RoutineDialog />)}>
          {t('New routine', '新建例行任务')}
        </Button>
      }
    >
      <Loaded query={useRead('routine.list', {})}>
        {({ routines }) =>
          routines.length === 0 ? (
            <Empty>
              {t(
                'No routines yet. Create one, such as a report every weekday morning.',
                '还没有例行任务。可以新建一个，比如每个工作日早上的汇报。',
              )}
            </Empty>
          ) : (
            routines.map((routine) => <RoutineCard key={routine.id} routine={routine} />)
          )
        }
      </Loaded>
    </PageFrame>
  )
}

function RoutineCard({ routine }: { routine: Routine }): ReactNode {
  const { id: routineId, name, text, enabled, target, runs, nextRuns, timeZone, retryableRunId } = routine
  const running = useChange('routine.run')
  const switching = useChange('routine.setEnabled')
  const targetName = useTargets().find(({ id }) => id === target.id)?.name
  const labelOf = (state: RoutineRun['state']): Label =>
    state === 'skipped' ? ['plain', t('Skipped', '已跳过')] : dispatchLabel(state)
  const remove = (): void =>
    confirmFirst({
      title: t(`Delete ${name}?`, `删除 ${name}？`),
      text: t('What it has posted stays.', '它已发送的消息会保留。'),
      action: t('Delete', '删除'),
      run: () => call('routine.delete', { routineId }),
    })
  return (
    <section className="co-card" aria-label={name}>
      <div className="co-heading">
        <h2 className="co-grow">
          {name} {!enabled && <Tag>{t('Off', '已关闭')}</Tag>}
          {enabled && nextRuns.length === 0 && <Tag>{t('No more runs', '不会再运行')}</Tag>}
        </h2>
        {retryableRunId && targetName && (
          <Button onClick={() => attempt(call('dispatch.retry', { dispatchId: retryableRunId }))}>
            {t('Retry', '重试')}
          </Button>
        )}
        {targetName && (
          <Button icon={Play} onClick={() => running.mutate({ routineId })}>
            {t('Run now', '立即运行')}
          </Button>
        )}
        {(enabled || targetName) && (
          <Button onClick={() => switching.mutate({ routineId, enabled: !enabled })}>
            {enabled ? t('Turn off', '关闭') : t('Turn on', '开启')}
          </Button>
        )}
        <IconButton
          icon={Pencil}
          label={t(`Edit ${name}`, `编辑 ${name}`)}
          onClick={() => showDialog(<RoutineDialog routine={routine} />)}
        />
        <IconButton icon={Trash2} label={t(`Delete ${name}`, `删除 ${name}`)} onClick={remove} />
      </div>
      <p className="co-clamp">
        <b>→ {targetName ?? t('(missing)', '（已不存在）')}</b> {text}
      </p>
      <Schedule {...routine} />
      <Problem error={running.error ?? switching.error} />
      {runs.length === 0 ? (
        <p className="co-muted">{t("It hasn't run yet.", '尚未运行过。')}</p>
      ) : (
        <details>
          <summary className="co-summary">
            {t('Past runs', '运行记录')}
            {runs[0] && <StateTag label={labelOf(runs[0].state)} />}
          </summary>
          <ul className="co-list">
            {runs.map(({ id, state, reason, startedAt, output }) => (
              <li key={id}>
                {formatTime(startedAt, timeZone)}
                <StateTag label={labelOf(state)} />
                <span className="co-grow co-muted">{reason && inLanguage(reason)}</span>
                {output && <OutputLink output={output} />}
              </li>
            ))}
          </ul>
        </details>
      )}
    </section>
  )
}

function OutputLink({ output }: { output: NonNullable<RoutineRun['output']> }): ReactNode {
  const open = (): void => {
    if (output.in === 'chat') attempt(openChat(output.chatId))
    else if (output.in === 'work') go({ name: 'work', groupId: output.groupId, workId: output.workId })
    else go({ name: 'group', groupId: output.groupId, messageId: output.messageId })
  }
  const labels = {
    work: t('Open the work', '打开事项'),
    group: t('Open the messages', '查看消息'),
    chat: t('Open the chat', '打开私聊'),
  }
  return (
    <button type="button" className="co-link" onClick={open}>
      {labels[output.in]}
    </button>
  )
}
