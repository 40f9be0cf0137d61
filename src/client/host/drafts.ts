// When a chat moves to a new session, what was typed in DSH's composer goes with it, as on DSH's own change of workspace.

/** One session's composer. */
interface Input {
  snapshot: { draft: string; imageIds?: string[]; attachmentIds?: string[] }
  setDraft(draft: unknown): void
  /** These two, and `imageIds`, are 0.1's. */
  addImages?(ids: string[]): void
  removeImage?(id: string): void
  /** The rest are 0.2's. This is the draft with its references. */
  draftSnapshot?: unknown
  addAttachments?(ids: string[]): void
  removeAttachment?(id: string): void
}

export interface Conversation {
  input: { shell(sessionId: string): Input }
  rebindDraftFiles?(sessionId: string, ids: string[]): void
}

/** Takes the draft out of the session on show, and gives a function that puts it in the one that shows next. */
export function liftDraft(conversation: Conversation, sessionId: string): (toSessionId: string) => void {
  const from = conversation.input.shell(sessionId)
  const { draft: text, imageIds, attachmentIds } = from.snapshot
  const [draft, ids] = [from.draftSnapshot ?? text, [...(imageIds ?? attachmentIds ?? [])]]
  // 0.2 frees the attachments of a session that it no longer shows.
  for (const id of ids) {
    from.removeImage?.(id)
    from.removeAttachment?.(id)
  }
  return (toSessionId) => {
    const to = conversation.input.shell(toSessionId)
    if (text) to.setDraft(draft)
    to.addImages?.(ids)
    to.addAttachments?.(ids)
    conversation.rebindDraftFiles?.(toSessionId, ids)
  }
}
