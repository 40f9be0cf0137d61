import { withTitles } from '../../text/references.ts'
import { useState, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { TASK_MOVES, type Task, type TaskMove, type TaskState } from '../../contract/progress.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead, useTask } from '../api/queries.ts'
import { counted, t } from '../language.ts'
import { go } from '../navigation.ts'
import { matches } from '../sidebar/rows.tsx'
import { Button, Empty, Loaded, Problem } from '../ui/basics.tsx'
import { Check, Field, Select, TextArea, TextInput, useDraft } from '../ui/form.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { confirmFirst, Dialog, showDialog } from '../ui/overlays.tsx'
import { dispatchLabel, workLabel, type Label } from '../words.ts'
import { ProgressCard, SourceButton, type ListProps } from './card.tsx'

export function isUnfinished({ state }: Task): boolean {
  return state !== 'accepted' && state !== 'shelved'
}

export function Tasks({ group, search }: ListProps): ReactNode {
  const [all, setAll] = useState(false)
  return (
    <Loaded query={useRead('task.list', { groupId: group.id })}>
      {({ tasks }) => {
        const shown = tasks.filter(
          (task) => (all || isUnfinished(task)) && matches(search, task.title, task.description),
        )
        return (
          <>
            {shown.length === 0 && (
              <Empty>
                {t(
                  'No tasks here. Choose "Add to tasks" on a message to make one.',
                  '这里没有任务。在消息上选择“加入任务”即可创建。',
                )}
              </Empty>
            )}
            {shown.map((task) => (
              <TaskCard key={task.id} group={group} task={task} />
            ))}
            {!tasks.every(isUnfinished) && (
              <Check value={all} onChange={setAll}>
                {t('Show all', '显示全部')}
              </Check>
            )}
          </>
        )
      }}
    </Loaded>
  )
}

function TaskCard({ group, task }: { group: Group; task: Task }): ReactNode {
  const { id: taskId, title, description, state, ownerId, runs, paths } = task
  const labels: Record<TaskState, Label> = {
    todo: ['plain', t('To do', '待办')],
    queued: dispatchLabel('queued'),
    running: dispatchLabel('running'),
    'awaiting-acceptance': workLabel('awaiting-acceptance'),
    'needs-attention': ['bad', t('Needs attention', '需要关注')],
    accepted: ['good', t('Accepted', '已验收')],
    shelved: ['plain', t('Shelved', '已搁置')],
  }
  const names: Record<TaskMove, string> = {
    edit: t('Edit', '编辑'),
    continue: t('Continue', '继续'),
    accept: t('Accept', '验收'),
    shelve: t('Shelve', '搁置'),
    restore: t('Restore', '恢复'),
    delete: t('Delete', '删除'),
  }
  const moving = useTask(async (move: TaskMove) => {
    if (move === 'edit') return showDialog(<TaskDialog group={group} task={task} />)
    const run = (): Promise<null> => call('task.move', { taskId, move })
    if (move === 'delete')
      return confirmFirst({
        title: t('Delete this task?', '删除此任务？'),
        text: t('Its message and files stay.', '它的消息和文件都会保留。'),
        action: names.delete,
        run,
      })
    await run()
    if (move === 'continue') go({ name: 'group', groupId: group.id })
  })
  return (
    <ProgressCard group={group} title={title} label={labels[state]} agentId={ownerId} time={task.touchedAt}>
      <Markdown text={withTitles(description)} />
      <p className="co-muted">{[counted(runs, 'run', '次运行'), ...paths].join(' · ')}</p>
      <div className="co-line">
        {TASK_MOVES[state].map((move) => (
          <Button key={move} primary={move === 'continue'} onClick={() => moving.mutate(move)}>
            {names[move]}
          </Button>
        ))}
        <SourceButton group={group} messageId={task.messageId} />
      </div>
      <Problem error={moving.error} />
    </ProgressCard>
  )
}

function TaskDialog({ group, task }: { group: Group; task: Task }): ReactNode {
  const { changes, bind } = useDraft(task)
  const { nameOf } = useAgents()
  return (
    <Dialog
      title={t('Edit the task', '编辑任务')}
      action={t('Save', '保存')}
      run={() => call('task.update', { taskId: task.id, ...changes })}
    >
      <Field label={t('Title', '标题')}>
        <TextInput required {...bind('title')} />
      </Field>
      <Field label={t('Description', '描述')}>
        <TextArea rows={5} {...bind('description')} />
      </Field>
      <Field label={t('Owner', '负责人')}>
        <Select
          disabled={!TASK_MOVES[task.state].includes('continue')}
          options={group.memberIds.map((id) => [id, nameOf(id)])}
          {...bind('ownerId')}
        />
      </Field>
    </Dialog>
  )
}
