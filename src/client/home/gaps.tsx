import type { ReactNode } from 'react'
import type { Phrase } from '../../contract/phrase.ts'
import { inLanguage, t } from '../language.ts'

export function SandboxGaps({ gaps }: { gaps: Phrase[] }): ReactNode {
  return (
    gaps.length > 0 && (
      <div className="co-banner" data-tone="plain">
        <b>{t("Limits of this computer's sandbox", '这台电脑上沙箱的局限')}</b>
        {gaps.map((gap) => (
          <p key={gap.en}>{inLanguage(gap)}</p>
        ))}
      </div>
    )
  )
}
