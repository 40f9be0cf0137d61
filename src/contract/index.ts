import type * as z from 'zod'
import type { ReadSpec } from './action.ts'
import { agentActions } from './agents.ts'
import { changeActions } from './changes.ts'
import { fileActions } from './files.ts'
import { groupActions } from './groups.ts'
import { homeActions } from './home.ts'
import { importActions } from './imports.ts'
import { knowledgeActions } from './knowledge.ts'
import { memberActions } from './members.ts'
import { notifierActions } from './notifiers.ts'
import { oversightActions } from './oversight.ts'
import { progressActions } from './progress.ts'
import { queueActions } from './queue.ts'
import { projectActions } from './project.ts'
import { undoActions } from './undo.ts'
import { workActions } from './work.ts'

export const actions = {
  ...agentActions,
  ...importActions,
  ...groupActions,
  ...undoActions,
  ...progressActions,
  ...workActions,
  ...changeActions,
  ...fileActions,
  ...projectActions,
  ...homeActions,
  ...queueActions,
  ...knowledgeActions,
  ...oversightActions,
  ...notifierActions,
  ...memberActions,
}

type Actions = typeof actions
export type ActionName = keyof Actions
export type ReadName = { [Name in ActionName]: Actions[Name] extends ReadSpec ? Name : never }[ActionName]
export type ChangeName = Exclude<ActionName, ReadName>
/** What a caller sends. */
export type Input<Name extends ActionName> = z.input<Actions[Name]['input']>
/** What a handler receives, with defaults filled in. */
export type Parsed<Name extends ActionName> = z.output<Actions[Name]['input']>
export type Value<Name extends ActionName> = Exclude<Actions[Name]['value'], undefined>
export type CallAction = <Name extends ActionName>(
  action: Name,
  input: Input<Name>,
  requestId?: string,
) => Promise<Value<Name>>
