// A model for any number of works at once. It tells them apart by their goals.
import { call, command, type ModelRequest, type Reply } from './model.ts'

export function goalOf({ text }: Pick<ModelRequest, 'text'>): string | undefined {
  return [...text.matchAll(/Goal of the work:\n> (.*)/g)].at(-1)?.[1]
}

/** Four calls a goal: `lead` assigns it, `dev` writes a file of its name and hands in, and `lead` completes. */
export function answerGoals(request: ModelRequest): Reply {
  const goal = goalOf(request)
  const isFirstCall = !request.body.messages.some(({ role }) => role === 'assistant')
  if (request.who === 'lead') {
    return isFirstCall
      ? command({ op: 'assign', key: 'it', owner: 'dev', requirements: `Write ${goal}.txt.` })
      : command({ op: 'complete', report: `${goal}.txt is written.` })
  }
  return isFirstCall
    ? call('write', { file_path: `${goal}.txt`, content: `${goal}\n` })
    : command({ op: 'result', status: 'done', summary: `I wrote ${goal}.txt.` })
}
