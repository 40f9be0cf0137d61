import type { ReactNode } from 'react'
import { useRead } from '../api/queries.ts'
import { PromptForm } from '../needs/prompt.tsx'
import { Problem } from '../ui/basics.tsx'

/** A question of Cohort's own, in the place of DSH's composer. DSH's card would have both languages, and clips a long one. */
export function ConsentCard({ sessionId }: { sessionId: string }): ReactNode {
  const { data, error } = useRead('session.describe', { sessionId })
  const prompt = data?.prompts.find((each) => each.kind === 'question' && each.questions[0]?.consent)
  return (
    <div className="co-consent co-column">
      <Problem error={error} />
      {prompt && (
        <div className="co-card">
          <PromptForm key={prompt.id} prompt={prompt} />
        </div>
      )}
    </div>
  )
}
