// What the human has typed and attached for a group or a work's thread, under the id of either.
// Text and finished uploads survive a reload.
import { create } from 'zustand'
import type { Agent } from '../../contract/agents.ts'
import { ATTACHMENTS_MAX, type StoredFile } from '../../contract/fields.ts'
import type { Group, Message, Quote } from '../../contract/groups.ts'
import { handleKey } from '../../contract/handles.ts'
import { findMentions } from '../../text/mentions.ts'
import { quoteOf } from '../../text/quote.ts'
import { anyOf } from '../../text/references.ts'
import { newRequestId, upload } from '../api/call.ts'
import { t } from '../language.ts'
import { place } from '../navigation.ts'
import { stored, type Stored } from '../stored.ts'
import { toast } from '../ui/overlays.tsx'

export interface GroupDraft {
  text: string
  attachments: StoredFile[]
  /** What each reference in the text, such as a session's title, stands for. */
  references?: Record<string, string>
  replyTo?: Quote
  /** Until the human chooses, the text's words decide. */
  inTurn?: boolean
  /** The same until the draft changes, so that sending again after a lost answer posts nothing twice. */
  requestId?: string
}

export interface Upload {
  id: string
  draftId: string
  file: File
  error?: unknown
}

/** Uploads that are under way or have failed. */
export const useUploads = create<Upload[]>(() => [])
/** Counts the messages sent from this page. */
export const useSent = create(() => 0)

export function draftOf(draftId: string): Stored<GroupDraft> {
  return stored(`draft.${draftId}`, { text: '', attachments: [] })
}

export function editDraft(draftId: string, patch: Partial<GroupDraft>): void {
  draftOf(draftId).set({ ...draftOf(draftId).get(), ...patch, requestId: newRequestId() })
}

/** The text as it is sent. */
export function spelledOut({ text, references = {} }: GroupDraft): string {
  return text.replace(anyOf(Object.keys(references)), (shown) => references[shown] ?? shown)
}

/** Lets `label` stand for `reference` in the draft, and gives it back, numbered if it already stands for another. */
export function nameReference(draftId: string, label: string, reference: string): string {
  const { text, references = {} } = draftOf(draftId).get()
  const inUse = Object.fromEntries(Object.entries(references).filter(([shown]) => text.includes(shown)))
  let shown = label
  for (let number = 2; (inUse[shown] ?? reference) !== reference; number++) shown = `${label} (${number})`
  editDraft(draftId, { references: { ...inUse, [shown]: reference } })
  return shown
}

function focusComposer(): void {
  document.querySelector<HTMLElement>('.co-composer textarea')?.focus()
}

/** On a work's page, the composer is that of its thread. */
function shownDraftId(groupId: string): string {
  const { page } = place.get()
  return page?.name === 'work' ? page.workId : groupId
}

export function insertMention(groupId: string, handle: string): void {
  const draftId = shownDraftId(groupId)
  editDraft(draftId, { text: `${draftOf(draftId).get().text.replace(/\S$/, '$& ')}#${handle} ` })
  focusComposer()
}

/** Only mentions decide who answers, so a reply to a member names it, where the human can see and change that. */
export function startReply(group: Group, message: Message, author?: Agent): void {
  editDraft(shownDraftId(group.id), { replyTo: quoteOf(message) })
  const canAnswer = author?.enabled && group.mode === 'open' && group.memberIds.includes(author.id)
  if (canAnswer && findMentions(draftOf(group.id).get().text, [handleKey(author.handle)]).known.length === 0)
    insertMention(group.id, author.handle)
  else focusComposer()
}

export function attach(draftId: string, files: File[]): void {
  const room =
    ATTACHMENTS_MAX -
    draftOf(draftId).get().attachments.length -
    useUploads.getState().filter((each) => each.draftId === draftId).length
  if (files.length > room)
    toast(t(`A message takes at most ${ATTACHMENTS_MAX} files.`, `每条消息最多 ${ATTACHMENTS_MAX} 个文件。`))
  for (const file of files.slice(0, room)) void startUpload({ id: newRequestId(), draftId, file })
}

export async function startUpload({ id, draftId, file }: Upload): Promise<void> {
  const put = (entry: Upload): void =>
    useUploads.setState((all) => [...all.filter((other) => other.id !== id), entry], true)
  const isWanted = (): boolean => useUploads.getState().some((other) => other.id === id)
  put({ id, draftId, file })
  try {
    const done = await upload(file, file.name)
    const others = draftOf(draftId)
      .get()
      .attachments.filter(({ hash, name }) => hash !== done.hash || name !== done.name)
    if (isWanted()) editDraft(draftId, { attachments: [...others, done] })
    dropUpload(id)
  } catch (error) {
    if (isWanted()) put({ id, draftId, file, error })
  }
}

export function dropUpload(id: string): void {
  useUploads.setState((all) => all.filter((other) => other.id !== id), true)
}
