import { Check, ClipboardCopy, MessageSquare, Trash2, ListPlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { WorkTab } from '../../contract/address.ts'
import type { Need } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { commentsOn, written } from '../changes/comments.ts'
import { askForChanges, askToTakeUp } from '../changes/review-dialog.tsx'
import { errorText, t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { useSteps } from '../needs/steps.ts'
import { Button } from '../ui/basics.tsx'
import { Menu } from '../ui/menu.tsx'
import { attempt, toast } from '../ui/overlays.tsx'
import { askToCommit, askToDiscard, canCommit, copyDescription } from './commit.tsx'
import { editWork, isLive, stopWork, workMenuItems } from './actions.tsx'

/** What the human ends with one click, having nothing to read or choose first. */
const HALTS: Need['kind'][] = ['halted', 'paused', 'interrupted', 'allowance', 'budget', 'provider']

/** The one next action, and a menu of the rest. */
export function WorkControls({ work, needs, tab }: { work: Work; needs: Need[]; tab: WorkTab }): ReactNode {
  const { id: workId, state, revision, needsAcceptance, acceptedAt, discarded, changed, paused, startedAt } = work
  const task = useTask((run: () => Promise<unknown>) => run().catch((error: unknown) => toast(errorText(error))))
  const isOpen = isLive(work)
  const accept = (): void => task.mutate(() => call('work.accept', { workId, revision }))
  const hasComments = written(commentsOn(workId).useValue()).length > 0
  const halt = isOpen && !canCommit(work) && needs.find(({ kind }) => HALTS.includes(kind))
  const next = ((): [label: string, run: () => void, isUrgent: boolean] | null => {
    if (work.isOutsideGit) return state === 'completed' ? [t('Accept', '验收'), accept, !hasComments] : null
    if (canCommit(work))
      return [t('Commit…', '提交…'), () => askToCommit(work), state === 'completed' && !hasComments && !work.hindrance]
    // On Overview, what waits has its own buttons.
    if (isOpen && needs.length > 0)
      return tab === 'overview' ? null : [t('See what it needs', '查看待处理的事'), () => openWork(work), true]
    if (paused) return [t('Resume', '恢复'), () => task.mutate(() => call('work.resume', { workId })), true]
    if (startedAt === null) return isOpen ? [t('Edit the goal', '编辑目标'), () => editWork(work), false] : null
    if (state === 'stopped' && !discarded)
      return [t('Take it up again…', '重新处理…'), () => askToTakeUp(workId), false]
    return isOpen ? [t('Stop', '停止'), () => stopWork(work), false] : null
  })()
  return (
    <div className="co-line co-nowrap">
      {halt ? (
        <GoOn need={halt} />
      ) : (
        next && (
          <Button primary={next[2]} onClick={next[1]}>
            {next[0]}
          </Button>
        )
      )}
      <Menu
        label={t('Actions for this work', '此事项的操作')}
        items={[
          ...workMenuItems(work),
          state === 'completed' && acceptedAt === null && { label: t('Accept', '验收'), icon: Check, run: accept },
          {
            label: t('Save as a task', '存为任务'),
            icon: ListPlus,
            run: () => task.mutate(() => call('work.saveAsTask', { workId })),
          },
          isOpen && {
            label: t('Require my acceptance', '需要我验收'),
            checked: needsAcceptance,
            run: () => task.mutate(() => call('work.update', { workId, needsAcceptance: !needsAcceptance })),
          },
          !discarded &&
            changed !== null &&
            (!isOpen || canCommit(work)) && {
              label: t('Request changes…', '要求修改…'),
              icon: MessageSquare,
              run: () => askForChanges(workId),
            },
          changed !== null &&
            !isOpen && {
              label: t('Copy as a pull request description', '复制为拉取请求说明'),
              icon: ClipboardCopy,
              run: () => task.mutate(() => copyDescription(workId)),
            },
          !discarded &&
            (work.branch !== null || work.readyToReview) && {
              label: t('Discard…', '丢弃…'),
              icon: Trash2,
              run: () => askToDiscard(work),
            },
        ]}
      />
    </div>
  )
}

function GoOn({ need }: { need: Need }): ReactNode {
  const [step] = useSteps(need, false)
  return (
    step && (
      <Button primary onClick={() => attempt(Promise.resolve(step[1]()))}>
        {step[0]}
      </Button>
    )
  )
}
