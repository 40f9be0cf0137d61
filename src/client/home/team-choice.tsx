import { useId, type ReactNode } from 'react'
import { STARTER_KINDS, starterMembers, startersAmong, type StarterKind } from '../../contract/starter-teams.ts'
import { useAgents } from '../api/queries.ts'
import { language, t } from '../language.ts'
import { Picture } from '../ui/avatar.tsx'

export function TeamChoice({ value, onChange }: { value: StarterKind; onChange(kind: StarterKind): void }): ReactNode {
  const name = useId()
  const { all } = useAgents()
  const words: Record<StarterKind, [title: string, text: string]> = {
    code: [t('Code', '代码'), t('Plans, builds and reviews changes.', '规划、实现并审查改动。')],
    research: [
      t('Research and writing', '研究与写作'),
      t('Turns documents into reports with sources.', '把资料整理成注明出处的报告。'),
    ],
  }
  return (
    <div className="co-pair" role="radiogroup" aria-label={t('Team', '团队')}>
      {STARTER_KINDS.map((kind) => {
        const present = startersAmong(all, kind)
        const members = starterMembers(kind, language()).map((member, index) => present[index] ?? member)
        return (
          <label key={kind} className="co-card co-team-choice">
            <span className="co-check">
              <input type="radio" name={name} checked={kind === value} onChange={() => onChange(kind)} />
              <b>{words[kind][0]}</b>
            </span>
            <span className="co-muted">{words[kind][1]}</span>
            <span className="co-lineup">
              {members.map((member) => (
                <span key={member.handle} title={member.role}>
                  <Picture avatar={member.avatar} size={32} />
                  <span className="co-clip">{member.name}</span>
                </span>
              ))}
            </span>
          </label>
        )
      })}
    </div>
  )
}
