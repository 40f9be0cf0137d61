import { LRUCache } from 'lru-cache'
import { MIB } from '../../contract/fields.ts'
import type { GitOutput } from '../git.ts'
import { gitIn, type Git } from '../repository.ts'

const ANSWERS_MAX = { max: 200, maxSize: 4 * MIB }

/** git for questions that name objects by id alone. Their answers stand, so the latest are kept. */
export function rememberAnswers(): (repository: string) => Git {
  const answers = new LRUCache<string, GitOutput>({ ...ANSWERS_MAX, sizeCalculation: ({ bytes }) => bytes.length + 1 })
  return (repository) => async (args) => {
    const question = JSON.stringify([repository, args])
    const answer = answers.get(question) ?? (await (await gitIn(repository))(args))
    answers.set(question, answer)
    return answer
  }
}
