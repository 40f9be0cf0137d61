// DSH's own composer, as Cohort's chats have it. DSH doesn't promise that this works.
import type { ReactNode } from 'react'
import { ControlBanner } from '../chat/control.tsx'
import { Welcome } from '../chat/welcome.tsx'
import { Root } from '../ui/root.tsx'
import { follow } from './selection.ts'
import type { BrowserContext, SlotEntry, SlotProps } from './types.ts'

const BAR = 'conversation.composer.bar'
// DSH locks its composer in a blank session that is in no workspace, and its New Session adopts one that is in one.
// So Cohort's chats stay out of workspaces, and the lock is lifted here.
const UNLOCKED = { disabled: false, placeholder: undefined, onRequestWorkspace: undefined }

export function adaptComposer({ slots }: BrowserContext): void {
  slots.inject(BAR, () => {
    // Each entry is wrapped where it is: a second one couldn't draw the slots inside it, such as the model picker's.
    const natives = new Map<SlotEntry, SlotEntry['component']>()
    const unfollow = follow({ subscribe: (listener) => slots.subscribe(BAR, listener) }, () => {
      for (const entry of slots.entries(BAR)) {
        if (natives.has(entry)) continue
        natives.set(entry, entry.component)
        entry.component = adapted(entry.component)
      }
    })
    return () => {
      unfollow()
      for (const [entry, component] of natives) entry.component = component
    }
  })
}

function adapted(Native: SlotEntry['component']): SlotEntry['component'] {
  return function Bar(props): ReactNode {
    const { sessionId, variant } = props
    const isFirst = variant === 'hero' && typeof sessionId === 'string' && sessionId.startsWith('cohort-')
    const isControl = typeof sessionId === 'string' && sessionId.startsWith('cohort-control-')
    return (
      <>
        {isFirst && (
          <Root>
            <Welcome sessionId={sessionId} />
          </Root>
        )}
        {isControl && (
          <Root>
            <ControlBanner sessionId={sessionId} />
          </Root>
        )}
        <Native {...props} {...(isFirst && UNLOCKED)} {...(isControl && withoutPermission(props as BarProps))} />
      </>
    )
  }
}

type BarProps = Record<string, unknown> & SlotProps & { useProjection(key: string, ...rest: unknown[]): unknown }

/** A control chat never writes, so it has no permission picker to say otherwise. 0.1 draws that itself, 0.2 in a slot. */
function withoutPermission({ useProjection, renderSlot }: BarProps): Partial<BarProps> {
  return {
    useProjection(key, ...rest) {
      const value = useProjection(key, ...rest)
      return key === 'permissions' ? undefined : value
    },
    renderSlot: (slot, ...rest) => (slot === 'conversation.input.permission' ? null : renderSlot(slot, ...rest)),
  }
}
