import { say, type Phrase } from './phrase.ts'

const NAMES = new Map([
  ['read-only', say('Read-only', '只读')],
  ['workspace-write', say('Write in its workspace', '可写工作区')],
  ['danger-full-access', say('Full access', '完全访问')],
])

/** A custom permission keeps its own name. */
export function permissionPhrase(id: string, ownName = id): Phrase {
  return NAMES.get(id) ?? say(ownName, ownName)
}
