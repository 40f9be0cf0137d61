// What Cohort's pages ask of DSH's.
import { create } from 'zustand'
import { go } from '../navigation.ts'
import { liftDraft } from './drafts.ts'
import type { BrowserContext } from './types.ts'

/** Below this width an open sidebar leaves no room for a page. */
const NARROW_PX = 700

let ctx: BrowserContext

/** The session that DSH's own conversation shows, and the agent whose it is. */
export const useCurrent = create<{ sessionId?: string; agentId?: string }>(() => ({}))

export const useFolderRequest = create<{ request?: PromiseWithResolvers<string | null> }>(() => ({}))

export function bindHost(context: BrowserContext): void {
  ctx = context
}

/** Shows a session in DSH's own conversation; a child, under its parent. */
export async function openSession(sessionId: string, parentSessionId?: string): Promise<void> {
  const { sessions } = ctx
  if (parentSessionId) await sessions.refreshSubagents?.(parentSessionId)
  const child = sessions.list
    .getSnapshot()
    .subagentsByParent?.[parentSessionId ?? '']?.entries.find(({ id }) => id === sessionId)
  if (child && parentSessionId && sessions.openSubagent)
    sessions.openSubagent({ parentSessionId, childSessionId: sessionId, mode: child.mode })
  else {
    await untilListed(sessionId)
    if (sessions.open) sessions.open(sessionId)
    else {
      const address = parentSessionId && { parentSessionId, childSessionId: sessionId, mode: 'unknown' }
      ctx.get('uiWorkspace')?.openSession(address || sessionId)
    }
  }
  go(null)
}

/** DSH opens only what it has listed. A listing that was under way may predate the session. */
async function untilListed(sessionId: string): Promise<void> {
  const { sessions } = ctx
  for (let tries = 0; tries < 2 && !sessions.list.getSnapshot().byId[sessionId]; tries++) await sessions.refresh()
}

/** Shows a chat's new session in place of its old one, with the draft, unless the human has gone elsewhere meanwhile. */
export async function replaceSession(oldId: string, newId: string): Promise<void> {
  await untilListed(newId)
  if (useCurrent.getState().sessionId !== oldId) return
  const putDraft = liftDraft(ctx.get('conversation'), oldId)
  await openSession(newId)
  putDraft(newId)
}

/** DSH's directory picker, on whichever back end it has. Null if cancelled. */
export function pickFolder(): Promise<string | null> {
  const picker = ctx.get('uiWorkspace')
  if (picker && ctx.slots.entriesOfSlot(FOLDER_SLOT).length === 0) return picker.pickDirectory()
  const request = Promise.withResolvers<string | null>()
  useFolderRequest.setState({ request })
  return request.promise.finally(() => useFolderRequest.setState({ request: undefined }))
}

export const NATIVE_FOLDER_SLOT = 'sidebar.workspaces.directoryFlow'
export const FOLDER_SLOT = 'cohort.page.directoryFlow'

/** Called from the open sidebar, after it has led somewhere. */
export function foldSidebarIfNarrow(): void {
  if (innerWidth < NARROW_PX) ctx.layout.toggleSidebar()
}
