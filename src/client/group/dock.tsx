// What lies between the messages and the bottom of the page.
import type { ReactNode } from 'react'
import type { Group, GroupStatus } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { Composer } from '../composer/composer.tsx'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { NeedCard } from '../needs/card.tsx'
import { Button, StateTag } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'
import { workLabel } from '../words.ts'
import { hasOpenWork, stopGroup } from './actions.ts'
import { BudgetBanner } from './budget.tsx'
import { DispatchLog } from './log.tsx'

export function Dock({ group, status }: { group: Group; status?: GroupStatus }): ReactNode {
  const groupId = group.id
  // A running member's request shows under that member, and the budget has a banner of its own.
  const needs = status?.needs.filter(({ kind, prompt, dispatchId }) => kind !== 'budget' && !(prompt && dispatchId))
  return (
    <div className="co-dock co-column">
      <div className="co-dock-notes">
        <BudgetBanner group={group} status={status} />
        {needs?.map((need) => (
          <NeedCard key={need.id} need={need} />
        ))}
        {status?.work && group.mode === 'command' && (
          <div className="co-banner co-line co-nowrap" data-tone="plain">
            <StateTag label={workLabel(status.work.state)} />
            <button
              type="button"
              className="co-link co-grow co-clip"
              onClick={() => go({ name: 'group', groupId, panel: 'progress' })}
            >
              {status.work.goal}
            </button>
            {hasOpenWork(status) && <Button onClick={() => stopGroup(groupId, status)}>{t('Stop', '停止')}</Button>}
          </div>
        )}
      </div>
      {status && <DispatchLog group={group} status={status} />}
      {group.archived ? (
        <div className="co-banner co-line" data-tone="plain">
          <span className="co-grow">{t('This group is archived.', '此群已归档。')}</span>
          <Button onClick={() => attempt(call('group.archive', { groupId, archived: false }))}>
            {t('Unarchive', '取消归档')}
          </Button>
        </div>
      ) : (
        <Composer group={group} />
      )}
    </div>
  )
}
