// What waits for the human: how it reads, and the replies that resolve it.
import { invalid } from '../../contract/errors.ts'
import type { Ground, Need, PromptAnswer, Question } from '../../contract/groups.ts'
import type { CallAction } from '../../contract/index.ts'
import type { Move } from '../../contract/work.ts'
import { clipOutput } from '../../text/command-output.ts'
import type { NameOf } from './naming.ts'
import { hanging, spelledOut, styled, type Line } from './output.ts'

const OUTPUT_SHOWN = 2000

export interface Choice {
  word: string
  does: string
  /** Names the text that has to follow the word. */
  takes?: string
  run(call: CallAction, text: string): Promise<unknown>
}

/** What to type for a need. A provider's goes by the provider's name. */
export function nameOfNeed({ id, kind, groupId }: Need): string {
  return kind === 'provider' ? id.replace(`provider:${groupId}:`, '') : id
}

/** What a need asks in free words or by numbered options. Others have choices. */
export function questionsOf({ kind, id, prompt, text }: Need): Question[] {
  if (kind === 'question') return [{ id, question: text.en }]
  return prompt?.kind === 'question' && !prompt.questions[0]?.consent ? prompt.questions : []
}

/** The likeliest comes first. With no choice and no question, only a setting resolves it. */
export function choicesOf(need: Need): Choice[] {
  const { id, kind, prompt, dispatchId = '', workId = '', revision } = need
  const groupId = need.groupId ?? ''
  const goOn = choice('continue', 'let it go on', (call) => call('group.continue', { groupId, needId: id }))
  const tellCaptain: Choice['run'] = (call, text) => call('group.send', { groupId, workId: need.workId, text })
  const switchRoutine = (word: string, does: string, enabled: boolean): Choice =>
    choice(word, does, (call) => call('routine.setEnabled', { routineId: id, enabled }))
  switch (kind) {
    case 'prompt': {
      if (!prompt || questionsOf(need).length > 0) return []
      const [consent] = prompt.kind === 'question' ? prompt.questions : []
      const answerOf = (allow: boolean): PromptAnswer =>
        consent
          ? { answers: [{ id: consent.id, selected: [consent.options?.[allow ? 0 : 1]?.label ?? ''] }] }
          : { allow }
      return [
        choice('allow', 'this once', (call) => call('prompt.answer', { promptId: id, answer: answerOf(true) })),
        choice('deny', 'refuse it', (call) => call('prompt.answer', { promptId: id, answer: answerOf(false) })),
      ]
    }
    case 'paused':
    case 'interrupted':
      return [
        choice('resume', 'let it go on', (call) =>
          workId ? call('work.resume', { workId }) : call('group.resume', { groupId }),
        ),
      ]
    case 'allowance':
      return [goOn]
    case 'halted':
      return [goOn, { word: 'tell', does: 'tell the captain', takes: 'what to do', run: tellCaptain }]
    case 'budget':
      return workId ? [goOn] : []
    case 'predecessor':
      return [
        choice('continue', 'go on without that work', (call) => call('work.update', { workId, after: null })),
        choice('stop', 'stop this work', (call) => call('work.stop', { workId })),
      ]
    case 'plan':
      return [
        choice('approve', 'let the plan run', (call) => call('work.approvePlan', { workId, revision })),
        changes('tell the captain', tellCaptain),
      ]
    case 'acceptance':
      return [
        choice('accept', 'take it as it is', (call) => call('work.accept', { workId, revision })),
        changes('send it back', (call, text) => call('work.requestChanges', { workId, text })),
      ]
    case 'assignment':
      return movesOn(need)
    case 'unknown-effects':
      return [choice('confirm', 'you have checked; go on', (call) => call('dispatch.confirm', { dispatchId }))]
    case 'provider':
      return [choice('retry', 'try the provider now', (call) => call('dispatch.retry', { dispatchId }))]
    case 'memory':
      return [
        choice('confirm', 'keep this memory', (call) => call('memory.confirm', { memoryId: id })),
        choice('reject', 'forget it', (call) => call('memory.forget', { memoryId: id })),
      ]
    case 'routine':
      return [switchRoutine('on', 'turn it on again', true), switchRoutine('off', 'leave it off', false)]
    case 'question':
    case 'queue':
    case 'notifier':
      return []
  }
}

function choice(word: string, does: string, run: Choice['run']): Choice {
  return { word, does, run }
}

function changes(does: string, run: Choice['run']): Choice {
  return { word: 'change', does, takes: 'what should change', run }
}

function movesOn({ assignment, revision }: Need): Choice[] {
  const make =
    (move: Move): Choice['run'] =>
    (call, text) =>
      call('assignment.move', { assignmentId: assignment?.id ?? '', revision, move, reason: text || undefined })
  const choices: Partial<Record<Move, Choice[]>> = {
    'send-back': [choice('retry', 'try again', make('send-back')), changes('send it back', make('send-back'))],
    accept: [choice('accept', 'take it as it is', make('accept'))],
    release: [choice('release', 'let it run', make('release'))],
  }
  return assignment?.moves.flatMap((move) => choices[move] ?? []) ?? []
}

/** `words` are a choice and its text, or one answer for each question. Throws if they are no reply to this need. */
export function readReply(need: Need, words: string[]): (call: CallAction) => Promise<unknown> {
  const questions = questionsOf(need)
  if (questions.length > 0) {
    const typed = questions.length === 1 ? [words.join(' ')] : words
    if (typed.length !== questions.length)
      throw invalid(`It asks ${questions.length} questions. Give one answer for each, in quotes.`)
    if (need.kind === 'question')
      return (call) => call('work.answer', { workId: need.workId ?? '', text: words.join(' ') })
    const answers = questions.map((question, index) => readAnswer(question, typed[index] ?? ''))
    return (call) => call('prompt.answer', { promptId: need.id, answer: { answers } })
  }
  const choices = choicesOf(need)
  if (choices.length === 0) throw invalid(`No reply resolves this; it takes a setting, in the browser. ${need.text.en}`)
  const [, word = '', text = ''] = /^(\S*)\s*(.*)$/s.exec(words.join(' ').trim()) ?? []
  const chosen = choiceCalled(choices, word)
  // "accept only if…" must not accept.
  if (chosen && Boolean(chosen.takes) === Boolean(text)) return (call) => chosen.run(call, text)
  throw invalid(`Reply with ${choices.map(usageOf).join(' or ')}.`)
}

/** The needs that `words` could be a reply to. If there is none, all: the refusal then says what would fit. */
export function fittedBy(needs: Need[], [word]: string[]): Need[] {
  if (word === undefined) return needs
  const fitting = needs.filter((need) => questionsOf(need).length > 0 || choiceCalled(choicesOf(need), word))
  return fitting.length > 0 ? fitting : needs
}

/** By its word or the start of that. "yes" is the first choice, and "no" refuses where there is a way to. */
export function choiceCalled(choices: Choice[], typed: string): Choice | undefined {
  const word = typed.toLowerCase()
  if (/^y(?:es)?$/.test(word)) return choices[0]
  if (/^no?$/.test(word)) return choices.find((each) => ['deny', 'reject', 'off'].includes(each.word))
  const [only, ...others] = choices.filter((each) => word !== '' && each.word.startsWith(word))
  return others.length === 0 ? only : undefined
}

export function usageOf({ word, takes }: Choice): string {
  return takes ? `${word} "<${takes}>"` : word
}

function readAnswer(
  { id, options = [], multiSelect }: Question,
  typed: string,
): { id: string; selected: string[]; custom?: string } {
  const labelOf = (part: string): string[] => {
    const named = options.find(({ label }) => label.toLowerCase() === part.trim().toLowerCase())
    const option = named ?? options[Number(part) - 1]
    return option ? [option.label] : []
  }
  const parts = multiSelect ? typed.split(/[,，]/) : [typed]
  const selected = parts.flatMap(labelOf)
  return selected.length === parts.length ? { id, selected } : { id, selected: [], custom: typed }
}

export function needLines(need: Need, nameOf: NameOf): Line[] {
  const { kind, prompt, text, agentIds, grounds = [] } = need
  const who = nameOf(agentIds[0] ?? '') || 'An agent'
  const head = (words: string): Line => [styled('yellow', '? '), styled('bold', hanging(words))]
  if (kind === 'question') return [head(`${who} asks`), `  ${hanging(text.en)}`]
  if (kind === 'memory') return [head(`${who} wants to remember`), `  ${hanging(text.en)}`]
  if (prompt?.kind === 'approval')
    return [
      head(`${who} wants to use ${prompt.tool}`),
      `  ${hanging(prompt.reason)}`,
      quoted(spelledOut(prompt.command)),
    ]
  if (prompt) return [head(`${who} asks`), ...prompt.questions.flatMap(questionLines)]
  return [head(text.en), ...grounds.flatMap((ground) => groundLines(ground, nameOf))]
}

function questionLines({ question, detail, options = [], consent }: Question): Line[] {
  if (consent) return [`  ${hanging(consent.question.en)}`, quoted(spelledOut(consent.detail.en))]
  return [
    `  ${hanging(question)}`,
    ...(detail ? [quoted(detail)] : []),
    ...options.map(({ label, description }, index) => [
      styled('cyan', `    ${index + 1}. `),
      label,
      styled('dim', description ? `  ${description}` : ''),
    ]),
  ]
}

function groundLines(ground: Ground, nameOf: NameOf): Line[] {
  switch (ground.kind) {
    case 'output':
      return [
        ...(ground.caption ? [`  ${ground.caption.en}`] : []),
        quoted(`$ ${ground.run.command}\n${clipOutput(ground.run.output.trim(), OUTPUT_SHOWN)}`),
      ]
    case 'files':
      return [quoted(ground.paths.join('\n'))]
    case 'words':
      return [quoted(ground.markdown)]
    case 'plan':
      return ground.assignments.flatMap(({ key, ownerId, requirements, check }) => [
        [styled('bold', `  ${key}`), styled('dim', `  ${nameOf(ownerId)}`)],
        quoted(spelledOut(check ? `${requirements}\n$ ${check}` : requirements)),
      ])
  }
}

function quoted(text: string): Line {
  return text.split('\n').flatMap((line, index) => [index > 0 ? '\n' : '', styled('dim', '  │ '), line])
}
