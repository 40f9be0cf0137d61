// What the human has typed and attached for a group. Text and finished uploads survive a reload.
import { create } from 'zustand'
import { ATTACHMENTS_MAX, type StoredFile } from '../../contract/fields.ts'
import { call, newRequestId, upload } from '../api/call.ts'
import { t } from '../language.ts'
import { stored, type Stored } from '../stored.ts'
import { toast } from '../ui/overlays.tsx'

export const COMMANDS = ['/model', '/permission', '/compact']

interface GroupDraft {
  text: string
  attachments: StoredFile[]
  /** The same until the draft changes, so that sending again after a lost answer posts nothing twice. */
  requestId?: string
}

export interface Upload {
  id: string
  groupId: string
  file: File
  error?: unknown
}

/** Uploads that are under way or have failed. */
export const useUploads = create<Upload[]>(() => [])
/** Counts the messages sent from this page. */
export const useSent = create(() => 0)

export function draftOf(groupId: string): Stored<GroupDraft> {
  return stored(`draft.${groupId}`, { text: '', attachments: [] })
}

export function editDraft(groupId: string, patch: Partial<GroupDraft>): void {
  draftOf(groupId).set({ ...draftOf(groupId).get(), ...patch, requestId: newRequestId() })
}

export function insertMention(groupId: string, handle: string): void {
  editDraft(groupId, { text: `${draftOf(groupId).get().text.replace(/\S$/, '$& ')}#${handle} ` })
  document.querySelector<HTMLElement>('.co-composer textarea')?.focus()
}

export function attach(groupId: string, files: File[]): void {
  const room =
    ATTACHMENTS_MAX -
    draftOf(groupId).get().attachments.length -
    useUploads.getState().filter((each) => each.groupId === groupId).length
  if (files.length > room)
    toast(t(`A message takes at most ${ATTACHMENTS_MAX} files.`, `每条消息最多 ${ATTACHMENTS_MAX} 个文件。`))
  for (const file of files.slice(0, room)) void startUpload({ id: newRequestId(), groupId, file })
}

export async function startUpload({ id, groupId, file }: Upload): Promise<void> {
  const put = (entry: Upload): void =>
    useUploads.setState((all) => [...all.filter((other) => other.id !== id), entry], true)
  const isWanted = (): boolean => useUploads.getState().some((other) => other.id === id)
  put({ id, groupId, file })
  try {
    const done = await upload(file, file.name)
    const others = draftOf(groupId)
      .get()
      .attachments.filter(({ hash, name }) => hash !== done.hash || name !== done.name)
    if (isWanted()) editDraft(groupId, { attachments: [...others, done] })
    dropUpload(id)
  } catch (error) {
    if (isWanted()) put({ id, groupId, file, error })
  }
}

export function dropUpload(id: string): void {
  useUploads.setState((all) => all.filter((other) => other.id !== id), true)
}

export async function sendDraft(groupId: string): Promise<void> {
  const { text, attachments, requestId } = draftOf(groupId).get()
  const isCommand = COMMANDS.includes(
    text
      .trim()
      .split(/\s+/)
      .find((word) => !/^[#＃]/.test(word)) ?? '',
  )
  if (isCommand) await call('group.command', { groupId, text }, requestId)
  else await call('group.send', { groupId, text, attachments }, requestId)
  // What was typed meanwhile stays.
  const now = draftOf(groupId).get()
  editDraft(groupId, {
    text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
    attachments: now.attachments.filter((file) => isCommand || !attachments.includes(file)),
  })
  useSent.setState((count) => count + 1, true)
}
