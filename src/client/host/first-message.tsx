// DSH locks its composer in a blank session that is in no workspace, and its New Session adopts one that is in one.
// So Cohort's chats stay out of workspaces, and the lock is lifted here. DSH doesn't promise that this works.
import type { ReactNode } from 'react'
import { Welcome } from '../chat/welcome.tsx'
import { Root } from '../ui/root.tsx'
import { follow } from './selection.ts'
import type { BrowserContext, SlotEntry } from './types.ts'

const BAR = 'conversation.composer.bar'
const UNLOCKED = { disabled: false, placeholder: undefined, onRequestWorkspace: undefined }

export function unlockFirstMessage({ slots }: BrowserContext): void {
  slots.inject(BAR, () => {
    // Each entry is wrapped where it is: a second one couldn't draw the slots inside it, such as the model picker's.
    const natives = new Map<SlotEntry, SlotEntry['component']>()
    const unfollow = follow({ subscribe: (listener) => slots.subscribe(BAR, listener) }, () => {
      for (const entry of slots.entries(BAR)) {
        if (natives.has(entry)) continue
        natives.set(entry, entry.component)
        entry.component = unlocked(entry.component)
      }
    })
    return () => {
      unfollow()
      for (const [entry, component] of natives) entry.component = component
    }
  })
}

function unlocked(Native: SlotEntry['component']): SlotEntry['component'] {
  return function Bar(props): ReactNode {
    const { sessionId, variant } = props
    const isFirst = variant === 'hero' && typeof sessionId === 'string' && sessionId.startsWith('cohort-')
    return (
      <>
        {isFirst && (
          <Root>
            <Welcome sessionId={sessionId} />
          </Root>
        )}
        <Native {...props} {...(isFirst && UNLOCKED)} />
      </>
    )
  }
}
