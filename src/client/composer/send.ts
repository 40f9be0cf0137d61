import { parseCommand } from '../../text/command.ts'
import { call } from '../api/call.ts'
import { draftOf, editDraft, spelledOut, useSent } from './draft.ts'

/** Posts the draft, or runs the command in it. `agentId` is the member whose session says what is a command. */
export async function sendDraft(groupId: string, agentId: string, workId?: string): Promise<void> {
  const draftId = workId ?? groupId
  const draft = draftOf(draftId).get()
  const { attachments, replyTo, inTurn, requestId } = draft
  const text = spelledOut(draft)
  const name = parseCommand(text)?.name
  const isCommand =
    name !== undefined &&
    (await call('group.references', { groupId, agentId, trigger: '/', query: name })).references.some(
      ({ kind, insert }) => kind === 'command' && insert === `/${name}`,
    )
  const message = isCommand ? (await call('group.command', { groupId, text }, requestId)).rest : text
  const isPosted = !isCommand || message !== ''
  if (isPosted) {
    const input = { groupId, workId, text: message, attachments, inTurn, replyTo: replyTo?.messageId }
    await call('group.send', input, requestId && `${requestId}-message`)
  }

  // What was typed or attached meanwhile stays.
  const now = draftOf(draftId).get()
  editDraft(draftId, {
    text: now.text.startsWith(draft.text) ? now.text.slice(draft.text.length) : now.text,
    ...(now.text === draft.text && { references: undefined, inTurn: undefined }),
    ...(isPosted && { attachments: now.attachments.filter((file) => !attachments.includes(file)) }),
    ...(isPosted && now.replyTo === replyTo && { replyTo: undefined }),
  })
  useSent.setState((count) => count + 1, true)
}
