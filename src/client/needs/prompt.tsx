import { type ReactNode } from 'react'
import type { Prompt, PromptAnswer, Question } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { inLanguage, t } from '../language.ts'
import { remembered } from '../stored.ts'
import { Button, Problem } from '../ui/basics.tsx'
import { FieldGroup, Form, TextInput, useKeptDraft, type Draft } from '../ui/form.tsx'
import { Markdown } from '../ui/markdown.tsx'

interface Reply {
  id: string
  selected: string[]
  custom?: string
}

/** A running turn's approval request or question, answered in place. */
export function PromptForm({ prompt }: { prompt: Prompt }): ReactNode {
  const draft = useKeptDraft<Record<string, Reply>>(`reply.${prompt.id}`, {})
  // Until the page has read the news, an answered prompt can show again, in the card of the next one.
  const answered = remembered(`answered.${prompt.id}`, false)
  const busy = answered.useValue()
  const answering = useTask(async (answer: PromptAnswer) => {
    answered.set(true)
    await call('prompt.answer', { promptId: prompt.id, answer }).catch((error: unknown) => {
      answered.clear()
      throw error
    })
  }, draft.reset)
  const send = answering.mutate
  const first = prompt.kind === 'question' ? prompt.questions[0] : undefined
  return (
    <>
      {first?.consent ? (
        <Consent {...first} consent={first.consent} busy={busy} onAnswer={(reply) => send({ answers: [reply] })} />
      ) : prompt.kind === 'question' ? (
        <Questions questions={prompt.questions} draft={draft} onAnswer={(answers) => send({ answers })} />
      ) : (
        <>
          <p className="co-muted co-text">
            {prompt.tool}: {prompt.reason}
          </p>
          <pre className="co-code" tabIndex={0}>
            {prompt.command}
          </pre>
          <div className="co-line">
            <Button primary disabled={busy} onClick={() => send({ allow: true })}>
              {t('Allow once', '允许一次')}
            </Button>
            <Button disabled={busy} onClick={() => send({ allow: false })}>
              {t('Deny', '拒绝')}
            </Button>
          </div>
        </>
      )}
      <Problem error={answering.error} />
    </>
  )
}

/** However long the task is, only that scrolls: the buttons stay in view. */
function Consent({
  id,
  consent,
  options = [],
  busy,
  onAnswer,
}: Question & Required<Pick<Question, 'consent'>> & { busy: boolean; onAnswer(reply: Reply): void }): ReactNode {
  const question = inLanguage(consent.question)
  const names = [t('Approve', '批准'), t('Decline', '拒绝')]
  return (
    <>
      <h3>{question}</h3>
      <div className="co-consent-detail" role="region" aria-label={question} tabIndex={0}>
        <Markdown text={inLanguage(consent.detail)} />
      </div>
      <div className="co-line co-end">
        {options.map(({ label }, index) => (
          <Button
            key={label}
            large
            primary={index === 0}
            disabled={busy}
            onClick={() => onAnswer({ id, selected: [label] })}
          >
            {names[index]}
          </Button>
        ))}
      </div>
    </>
  )
}

function Questions({
  questions,
  draft,
  onAnswer,
}: {
  questions: Question[]
  draft: Draft<Record<string, Reply>>
  onAnswer(replies: Reply[]): void
}): ReactNode {
  const replies = questions.map(({ id }, index): Reply => draft.value[index] ?? { id, selected: [] })
  const ready = replies.every(({ selected, custom }) => selected.length > 0 || custom?.trim())
  return (
    <Form onSubmit={() => ready && onAnswer(replies)}>
      {questions.map(({ id, question, detail, options = [], multiSelect }, index) => {
        const { selected, custom } = replies[index] ?? { id, selected: [] }
        const set = (reply: Omit<Reply, 'id'>): void => draft.set({ [index]: { id, ...reply } })
        // DSH takes one option or a reply of one's own for a single choice, never both.
        const pick = (label: string, on: boolean): void =>
          set(
            multiSelect
              ? { custom, selected: on ? [...selected, label] : selected.filter((other) => other !== label) }
              : { selected: [label] },
          )
        const ownWords = t('Or reply in your own words', '或用自己的话回答')
        return (
          <FieldGroup key={id} label={question}>
            {detail && <Markdown text={detail} />}
            {options.map(({ label, description }) => (
              <label key={label} className="co-check">
                <input
                  type={multiSelect ? 'checkbox' : 'radio'}
                  name={id}
                  checked={selected.includes(label)}
                  onChange={(event) => pick(label, event.target.checked)}
                />
                {label}
                <span className="co-muted">{description}</span>
              </label>
            ))}
            <TextInput
              aria-label={ownWords}
              placeholder={ownWords}
              value={custom ?? ''}
              onChange={(words) => set({ selected: multiSelect ? selected : [], custom: words || undefined })}
            />
          </FieldGroup>
        )
      })}
      <div>
        <Button primary type="submit" disabled={!ready}>
          {t('Reply', '回复')}
        </Button>
      </div>
    </Form>
  )
}
