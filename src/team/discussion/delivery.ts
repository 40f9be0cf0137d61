import type { DispatchKind } from '../../contract/groups.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { roomFor, withUnseenMessages } from '../dispatch/delivery.ts'
import type { Composed, ModelInfo } from '../dispatch/kinds.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Session } from '../sessions/store.ts'
import { describeTurn } from './in-turn.ts'

const ASKS: Partial<Record<DispatchKind, (source: number | null) => string>> = {
  message: (source) => `Reply to message ${source}.`,
  handoff: (source) => `Message ${source} hands over to you. Act on it.`,
  task: (source) => `Message ${source} continues a task. Look at what is already done, and do only what remains.`,
  continue: () =>
    'Your last reply stopped at the output limit. Look at what is already done, and go on from there without repeating it.',
  resume: (source) =>
    `Your turn for message ${source} was interrupted. Look at what is already done, and do only what remains.`,
  summary: () =>
    'Summarise this round: record conclusions, disagreements, unverified points and next steps with cohort_progress (op "conclude"), citing message ids.',
}

export function composeReply(team: Team, dispatch: DispatchRow, session: Session, model: ModelInfo): Composed {
  const turn = describeTurn(team, dispatch)
  const ask = paragraphs([ASKS[dispatch.kind]?.(dispatch.sourceMessageId), turn])
  return withUnseenMessages(team, dispatch, session, model, { ask, room: roomFor(team, model) - 1000 - turn.length })
}
