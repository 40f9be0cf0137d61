// Where the reader is in a group's Progress panel, which a visit to the chat doesn't change.
import { go } from '../navigation.ts'
import { remembered, type Stored } from '../stored.ts'

export type ProgressTab = 'work' | 'tasks' | 'artifacts' | 'conclusions'

export function progressView(groupId: string): Stored<{ tab?: ProgressTab; search?: string }> {
  return remembered(`progress.${groupId}`, {})
}

/** Opens a tab at its newest entry. */
export function showProgress(groupId: string, tab: ProgressTab): void {
  progressView(groupId).set({ tab })
  go({ name: 'group', groupId, panel: 'progress' })
}
