// What is known to stop a work's commit, and the way on.
import type { ReactNode } from 'react'
import { HINDRANCE_NAMES, type Hindrance } from '../../contract/changes.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { errorText, inLanguage, t } from '../language.ts'
import { Button, Tag } from '../ui/basics.tsx'
import { toast } from '../ui/overlays.tsx'

export function HindranceTag({ kind }: Pick<Hindrance, 'kind'>): ReactNode {
  return <Tag tone="warn">{inLanguage(HINDRANCE_NAMES[kind])}</Tag>
}

export function reopenLabel(kind: Hindrance['kind']): string {
  return kind === 'hook' ? t('Send to the team', '交给团队处理') : t('Reopen on the new base', '在新基础上重新打开')
}

export function ReopenButton({ workId, kind }: { workId: string; kind: Hindrance['kind'] }): ReactNode {
  const reopen = useTask(() => call('work.reopen', { workId }).catch((error: unknown) => toast(errorText(error))))
  return (
    <Button disabled={reopen.isPending} onClick={() => reopen.mutate(undefined)}>
      {reopenLabel(kind)}
    </Button>
  )
}

export function HindranceBanner({ work: { id, hindrance } }: { work: WorkSummary }): ReactNode {
  return (
    hindrance && (
      <div className="co-banner co-line co-hindrance" data-tone="warn" role="status">
        <p>{inLanguage(hindrance.text)}</p>
        {hindrance.canReopen && <ReopenButton workId={id} kind={hindrance.kind} />}
      </div>
    )
  )
}
