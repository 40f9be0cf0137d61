import type { ReactNode } from 'react'
import type { Group, Need } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { inLanguage, t } from '../language.ts'
import { Section } from '../ui/basics.tsx'
import { isLive } from './actions.tsx'
import { AssignmentCard } from './assignment.tsx'
import { Decisions, WorkCards } from './cards.tsx'
import { Glance } from './glance.tsx'
import { Graph } from './graph.tsx'
import { KeptInWorktrees } from './kept.tsx'
import { VerdictCard } from './verdict-card.tsx'

export function Overview({ group, work, needs }: { group: Group; work: Work; needs: Need[] }): ReactNode {
  const { assignments, wait, verdictNote } = work
  const planWaits = needs.some(({ kind }) => kind === 'plan')
  const waiting = isLive(work) ? needs : []
  const decisions = <Decisions work={work} needs={waiting} />
  return (
    <div className="co-scroll">
      <div className="co-page co-overview">
        <div className="co-stack">
          {wait && (
            <p className="co-banner" data-tone="plain">
              {inLanguage(wait)}
            </p>
          )}
          {waiting.length > 0 && decisions}
          <Glance group={group} work={work} />
          {verdictNote && <VerdictCard work={work} />}
          <WorkCards work={work}>{waiting.length === 0 && decisions}</WorkCards>
          {!verdictNote && <VerdictCard work={work} />}
        </div>
        <KeptInWorktrees work={work} />
        {assignments.length > 0 && (
          <Section title={t('Assignments', '分工')}>
            {assignments.length > 1 && <Graph group={group} work={work} />}
            {assignments.map((assignment) => (
              <AssignmentCard
                key={assignment.id}
                group={group}
                work={work}
                assignment={assignment}
                open={planWaits || assignment.state === 'needs-human' || assignment.state === 'undone'}
              />
            ))}
          </Section>
        )}
      </div>
    </div>
  )
}
