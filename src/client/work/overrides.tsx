// What the human can do to one assignment. Each form carries the revision that it was opened on.
import { useState, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Move, Work } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useAgents, useTask } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, Problem } from '../ui/basics.tsx'
import { Field, Select, TextArea, useDraft } from '../ui/form.tsx'
import { askForText, confirmFirst, Dialog, showDialog } from '../ui/overlays.tsx'
import type { ShownAssignment } from './labels.tsx'

export function Overrides({
  group,
  work,
  assignment,
}: {
  group: Group
  work: Work
  assignment: ShownAssignment
}): ReactNode {
  const { id: assignmentId, revision, key, state, held, locks, accepted } = assignment
  const runs = work.runs.filter((run) => run.assignmentId === assignmentId)
  const busy = runs.some(({ endedAt }) => endedAt === null)
  const hasResult = !['draft', 'pending', 'running', 'dropped'].includes(state)
  const offered: [Move, string, boolean][] = [
    ['hold', t('Hold', '搁置'), !held && state !== 'done' && state !== 'dropped'],
    ['release', t('Release', '解除搁置'), held],
    ['interrupt', t('Interrupt', '中断'), busy],
    ['send-back', t('Send back', '退回'), hasResult],
    ['accept', t('Accept as it is', '按现状验收'), hasResult && !busy && !accepted],
    ['hand-back', t('Hand back to the captain', '交还队长'), locks.length > 0],
    ['delete', t('Delete', '删除'), runs.every((run) => run.state === 'queued')],
  ]
  const moving = useTask(async (move: Move) => {
    const run = (reason?: string): Promise<null> => call('assignment.move', { assignmentId, revision, move, reason })
    if (move === 'send-back')
      askForText({
        title: t(`Send back "${key}"`, `退回“${key}”`),
        label: t('What should change?', '需要改什么？'),
        multiline: true,
        action: t('Send back', '退回'),
        run,
      })
    else if (move === 'delete')
      confirmFirst({
        title: t(`Delete "${key}"?`, `删除“${key}”？`),
        text: t("The captain can't make it again unless you ask for it.", '除非你要求，队长不能再创建它。'),
        action: t('Delete', '删除'),
        run: () => run(),
      })
    else await run()
  })
  return (
    <>
      <div className="co-line">
        <Button onClick={() => showDialog(<EditDialog group={group} assignment={assignment} />)}>
          {t('Edit', '编辑')}
        </Button>
        {offered.map(
          ([move, label, shown]) =>
            shown && (
              <Button key={move} onClick={() => moving.mutate(move)}>
                {label}
              </Button>
            ),
        )}
      </div>
      <Problem error={moving.error} />
    </>
  )
}

function EditDialog({ group, assignment }: { group: Group; assignment: ShownAssignment }): ReactNode {
  const [seen, setSeen] = useState(assignment)
  const { value, changes, set, bind } = useDraft(seen)
  const { nameOf } = useAgents()
  const members = group.memberIds.map((id): [string, string] => [id, nameOf(id)])
  async function run(): Promise<void> {
    try {
      await call('assignment.update', { assignmentId: seen.id, revision: seen.revision, ...changes })
    } catch (error) {
      // The form shows the present state under what was typed, so that a second Save is an informed one.
      setSeen((await call('work.get', { workId: seen.workId })).assignments.find(({ id }) => id === seen.id) ?? seen)
      throw error
    }
  }
  return (
    <Dialog
      title={t(`Edit "${seen.key}"`, `编辑“${seen.key}”`)}
      action={t('Save', '保存')}
      ready={Object.keys(changes).length > 0}
      run={run}
    >
      {seen.requirements !== assignment.requirements && (
        <p className="co-banner co-text" data-tone="warn">
          {t('The requirements are now: ', '当前的要求是：')}
          {seen.requirements}
        </p>
      )}
      <Field
        label={t('Requirements', '要求')}
        hint={t('What you change is locked against the captain.', '你修改的项目会被锁定，队长无法再改。')}
      >
        <TextArea required rows={6} {...bind('requirements')} />
      </Field>
      <Field
        label={t('Check', '检查')}
        hint={t(
          'A command that must exit with 0. Leave it empty for none.',
          '一条必须以退出码 0 结束的命令。留空表示不检查。',
        )}
      >
        <TextArea
          rows={2}
          value={value.check ?? ''}
          onChange={(check) => set({ check: check.trim() ? check : null })}
        />
      </Field>
      <Field label={t('Owner', '负责人')}>
        <Select options={members} {...bind('ownerId')} />
      </Field>
      <Field label={t('Reviewer', '审查者')}>
        <Select
          options={[['', t('None', '无')], ...members]}
          value={value.reviewerId ?? ''}
          onChange={(id) => set({ reviewerId: id || null })}
        />
      </Field>
    </Dialog>
  )
}
