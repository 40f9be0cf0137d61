import cronstrue from 'cronstrue'
import 'cronstrue/locales/zh_CN.js'
import type { ReactNode } from 'react'
import { isSingleRun, type Routine, type RoutineSettings } from '../../contract/oversight.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { formatTime, t } from '../language.ts'
import { Loaded } from '../ui/basics.tsx'
import { Check, Field, Select, TextArea, TextInput, useDraft } from '../ui/form.tsx'
import { Dialog } from '../ui/overlays.tsx'

export function useTargets(): (RoutineSettings['target'] & { name: string })[] {
  const groups = useRead('group.list', {}).data?.groups.filter(({ archived }) => !archived) ?? []
  return [
    ...groups.map(({ id, title }) => ({ kind: 'group' as const, id, name: title })),
    ...useAgents().all.map(({ id, name }) => ({ kind: 'agent' as const, id, name })),
  ]
}

export function RoutineDialog({ routine }: { routine?: Routine }): ReactNode {
  const targets = useTargets()
  const {
    name = '',
    text = '',
    cron = t('weekdays 9:00', '工作日 9:00'),
    timeZone = new Intl.DateTimeFormat().resolvedOptions().timeZone,
    asGoal = false,
    enabled = true,
  } = routine ?? {}
  const { value, bind } = useDraft({
    name,
    text,
    cron,
    timeZone,
    asGoal,
    enabled,
    targetId: routine?.target.id ?? targets[0]?.id ?? '',
  })
  const { targetId, ...rest } = value
  const preview = useRead('routine.preview', { cron: value.cron, timeZone: value.timeZone })
  const kind = [...targets, ...(routine ? [routine.target] : [])].find(({ id }) => id === targetId)?.kind
  const hasQueue = useRead('group.list', {}).data?.groups.find(({ id }) => id === targetId)?.mode === 'command'
  // The browser lists one name for each zone, and the routine may have another.
  const zones = [...new Set(['UTC', timeZone, ...Intl.supportedValuesOf('timeZone')])].toSorted()
  const settings = { ...rest, asGoal: hasQueue && rest.asGoal, target: { kind: kind ?? 'group', id: targetId } }
  return (
    <Dialog
      title={routine ? t('Edit the routine', '编辑例行任务') : t('New routine', '新建例行任务')}
      action={t('Save', '保存')}
      ready={kind !== undefined}
      run={() =>
        routine ? call('routine.update', { ...settings, routineId: routine.id }) : call('routine.create', settings)
      }
    >
      <Field label={t('Name', '名称')}>
        <TextInput required {...bind('name')} />
      </Field>
      <Field
        label={t('Send to', '发送给')}
        hint={targets.length === 0 ? t('Create an agent first.', '请先创建一个 Agent。') : undefined}
      >
        <Select
          options={targets.map((target) => [
            target.id,
            `${target.kind === 'group' ? t('Group', '群') : 'Agent'} · ${target.name}`,
          ])}
          {...bind('targetId')}
        />
      </Field>
      <Field label={t('Message', '消息')}>
        <TextArea required {...bind('text')} />
      </Field>
      {hasQueue && <Check {...bind('asGoal')}>{t('Add it to the queue as a goal', '作为目标加入队列')}</Check>}
      <div className="co-pair">
        <Field
          label={t('Schedule', '计划')}
          hint={t('Such as weekdays 9:00, a date and time, or cron', '例如 工作日 9:00、日期加时间，或 cron')}
        >
          <TextInput spellCheck={false} {...bind('cron')} />
        </Field>
        <Field label={t('Time zone', '时区')}>
          <Select options={zones.map((zone) => [zone, zone.replaceAll('_', ' ')])} {...bind('timeZone')} />
        </Field>
      </div>
      <Loaded query={preview}>{(schedule) => <Schedule {...schedule} />}</Loaded>
      <Check {...bind('enabled')}>{t('On', '启用')}</Check>
    </Dialog>
  )
}

export function Schedule({ cron, timeZone, nextRuns }: Pick<Routine, 'cron' | 'timeZone' | 'nextRuns'>): ReactNode {
  const words = isSingleRun({ cron, timeZone })
    ? `${t('Once, at', '仅一次：')} ${cron.replace('T', ' ')}`
    : cronstrue.toString(cron, {
        locale: t('en', 'zh_CN'),
        use24HourTimeFormat: true,
        throwExceptionOnParseError: false,
      })
  return (
    <p className="co-muted">
      {words} ({timeZone})
      {nextRuns.length > 0 && (
        <span className="co-block">
          {t('Next: ', '接下来：')}
          {nextRuns.map((time) => formatTime(time, timeZone)).join(' · ')}
        </span>
      )}
    </p>
  )
}
