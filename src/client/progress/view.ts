// Where the reader is in a group's Progress panel, which a visit to the chat doesn't change.
import { go } from '../navigation.ts'
import { remembered, type Stored } from '../stored.ts'

export type ProgressTab = 'work' | 'tasks' | 'artifacts' | 'conclusions'

export function progressView(groupId: string): Stored<{ tab?: ProgressTab; search?: string; workId?: string }> {
  return remembered(`progress.${groupId}`, {})
}

/** Opens a tab at its newest entry, or at one work. */
export function showProgress(groupId: string, tab: ProgressTab, workId?: string): void {
  progressView(groupId).set({ tab, workId })
  go({ name: 'group', groupId, panel: 'progress' })
}
