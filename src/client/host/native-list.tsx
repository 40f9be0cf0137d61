// Keeps Cohort's sessions out of DSH's own list by giving that list filtered data. DSH doesn't promise that this works.
import { useMemo, type ReactNode } from 'react'
import { useRead } from '../api/queries.ts'
import { Providers } from '../ui/root.tsx'
import { NATIVE_FOLDER_SLOT } from './bridge.ts'
import { mirrorSlot } from './mirror.ts'
import type { BrowserContext, SessionList, SlotEntry, SlotProps } from './types.ts'

type ListProps = SlotProps & { useSessions<Selected>(select: (list: SessionList) => Selected): Selected }

const copyOf = (slot: string): string => `cohort.${slot}`

export function filterNativeList(ctx: BrowserContext): void {
  // That slot exists once DSH's own list has registered.
  ctx.slots.inject(NATIVE_FOLDER_SLOT, () => {
    const native = ctx.slots.entries('sidebar.workspaces').find(({ options }) => !options.priority)
    if (!native) return () => {}
    const { store, locale, inject, component } = native
    const inner = Object.entries(native.children ?? {})
    const children = Object.fromEntries(inner.map(([slot, declaration]) => [copyOf(slot), declaration]))
    const disposers = [
      ...inner.map(([slot]) => mirrorSlot(ctx, slot, copyOf(slot))),
      ctx.slots.register(
        { name: 'sidebar.workspaces', priority: -10, store, locale, inject, children },
        (props: ListProps) => (
          <Providers>
            <Filtered {...props} Native={component} />
          </Providers>
        ),
      ),
    ]
    return () => {
      for (const dispose of disposers) dispose()
    }
  })
}

function Filtered({ Native, ...props }: ListProps & { Native: SlotEntry['component'] }): ReactNode {
  const { useSessions, renderSlot } = props
  const all = useSessions((list) => list)
  const adopted = useRead('session.adopted', {}).data?.sessionIds
  const view = useMemo(() => {
    const ids = all.ids.filter((id) => !id.startsWith('cohort-') && !adopted?.includes(id))
    return { ...all, ids, byId: Object.fromEntries(ids.map((id) => [id, all.byId[id]])) }
  }, [all, adopted])
  return (
    <Native
      {...props}
      useSessions={(select: (list: unknown) => unknown) => select(view)}
      renderSlot={(slot: string, ...rest: unknown[]) => renderSlot(copyOf(slot), ...rest)}
    />
  )
}
