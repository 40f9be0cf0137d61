import type { ReactNode } from 'react'
import { useChange } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, Problem } from '../ui/basics.tsx'
import { Form, submitOnEnter, TextArea, useKeptDraft } from '../ui/form.tsx'

export function AnswerForm({ workId }: { workId: string }): ReactNode {
  const { value, bind, reset } = useKeptDraft(`answer.${workId}`, { text: '' })
  const answering = useChange('work.answer', reset)
  const isReady = value.text.trim() !== '' && !answering.isPending
  const label = t('Your answer', '你的回答')
  return (
    <>
      <Form className="co-answer" onSubmit={() => isReady && answering.mutate({ workId, text: value.text })}>
        <TextArea rows={1} aria-label={label} placeholder={label} onKeyDown={submitOnEnter} {...bind('text')} />
        <Button primary type="submit" disabled={!isReady}>
          {t('Answer', '回答')}
        </Button>
      </Form>
      <Problem error={answering.error} />
    </>
  )
}
