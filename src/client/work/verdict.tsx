import { ShieldAlert, ShieldCheck, ShieldQuestion, ShieldX } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Wait } from '../../contract/groups.ts'
import { VERDICT_NAMES, type Judged, type Verdict } from '../../contract/proof.ts'
import type { WorkState, WorkSummary } from '../../contract/work.ts'
import { inLanguage, t } from '../language.ts'
import { StateTag, Tag, type Tone } from '../ui/basics.tsx'
import { workLabel } from '../words.ts'

const LOOKS: Record<Verdict, { tone: Tone; Icon: typeof ShieldCheck }> = {
  verified: { tone: 'good', Icon: ShieldCheck },
  'tests-changed': { tone: 'warn', Icon: ShieldAlert },
  failing: { tone: 'bad', Icon: ShieldX },
  unverified: { tone: 'plain', Icon: ShieldQuestion },
}

export function VerdictBadge({ verdict }: { verdict: Verdict }): ReactNode {
  const { tone, Icon } = LOOKS[verdict]
  return (
    <Tag tone={tone}>
      <Icon size={12} aria-hidden />
      {inLanguage(VERDICT_NAMES[verdict])}
    </Tag>
  )
}

/** Where a work stands. A completed one shows only its verdict, so nothing but `verified` is green. */
export function WorkStanding({ work }: { work: Judged & { state: WorkState } }): ReactNode {
  const { state, verdict, verdictNote } = work
  return (
    <span className="co-line co-tight co-nowrap" title={verdictNote ? inLanguage(verdictNote) : undefined}>
      {state !== 'completed' && <StateTag label={workLabel(state)} />}
      {verdict && <VerdictBadge verdict={verdict} />}
    </span>
  )
}

/** A pause or a standstill comes before the state, by which such a work would seem to be going. */
export function PresentStanding({ work, standstill }: { work: WorkSummary; standstill: Wait | null }): ReactNode {
  if (work.paused) return <Tag tone="warn">{t('Paused', '已暂停')}</Tag>
  return standstill ? <Tag tone="warn">{t('Held up', '受阻')}</Tag> : <WorkStanding work={work} />
}
