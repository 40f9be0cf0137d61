// Giving a goal from Home.
import { ListPlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { useAgents, useChange, useFreshOnFocus, useRead } from '../api/queries.ts'
import { inLanguage, t } from '../language.ts'
import { go } from '../navigation.ts'
import { stored } from '../stored.ts'
import { Button, Empty, IconButton, Problem } from '../ui/basics.tsx'
import { Form, Select, submitOnEnter, TextArea } from '../ui/form.tsx'
import { showDialog, toast } from '../ui/overlays.tsx'
import { AddGoalsDialog } from '../work/goal-dialogs.tsx'

/** First run shares these, so a goal that it couldn't send is still there on Home. */
export const typedGoal = stored('unsaved.goal', '')
export const goalGroupId = stored('home.group', '')

export function GoalBox({ groups }: { groups: Group[] }): ReactNode {
  const [goal, pickedId] = [typedGoal.useValue(), goalGroupId.useValue()]
  const group = groups.find(({ id }) => id === pickedId) ?? groups[0]
  const adding = useChange('work.create', () => {
    typedGoal.clear()
    toast(t(`Added to ${group?.title}.`, `已加入 ${group?.title}。`))
  })
  if (!group) {
    return (
      <Empty>
        <p>
          {t(
            'Give a team goals in a folder of yours. What comes of them is listed here.',
            '让团队在你的文件夹中完成目标，结果会列在这里。',
          )}
        </p>
        <Button primary large onClick={() => go({ name: 'start' })}>
          {t('Start with a goal', '从一个目标开始')}
        </Button>
      </Empty>
    )
  }
  const isReady = goal.trim() !== '' && !adding.isPending
  return (
    <Form className="co-stack co-tight" onSubmit={() => isReady && adding.mutate({ groupId: group.id, goal })}>
      <div className="co-goal-box">
        <GoalInput rows={1} placeholder={t('What should be done next?', '接下来要做什么？')} />
        <div className="co-line co-nowrap">
          <Select
            aria-label={t('Group', '群')}
            options={groups.map(({ id, title }) => [id, title])}
            value={group.id}
            onChange={goalGroupId.set}
          />
          <span className="co-grow" />
          <IconButton
            icon={ListPlus}
            label={t('Add several goals', '添加多个目标')}
            onClick={() => showDialog(<AddGoalsDialog groupId={group.id} />)}
          />
          <Button primary type="submit" disabled={!isReady}>
            {t('Add the goal', '添加目标')}
          </Button>
        </div>
      </div>
      <Problem error={adding.error} />
      <NoModel agentIds={group.memberIds} group={group} />
    </Form>
  )
}

export function GoalInput(props: { rows: number; placeholder: string }): ReactNode {
  return (
    <TextArea
      {...props}
      aria-label={t('Goal', '目标')}
      value={typedGoal.useValue()}
      onChange={typedGoal.set}
      onKeyDown={submitOnEnter}
    />
  )
}

/** Says so if DSH's default model can't be called, and one of the agents would call it. One that isn't made yet would. */
export function NoModel({ agentIds, group }: { agentIds: (string | undefined)[]; group?: Group }): ReactNode {
  const { byId } = useAgents()
  const status = useFreshOnFocus(useRead('model.status', {}))
  const problem = status.data?.problem
  const isUsed = agentIds.some((id = '') => !(group?.overrides[id]?.model ?? byId.get(id)?.model))
  return (
    problem &&
    isUsed && (
      <div className="co-banner co-heading" data-tone="warn" role="alert">
        <p className="co-grow">
          {inLanguage(problem)} {t('A goal waits until then.', '在此之前，目标只能等待。')}
        </p>
        <Button onClick={() => void status.refetch()}>{t('Check again', '重新检查')}</Button>
      </div>
    )
  )
}
