// Keeps Cohort's sessions out of DSH's own list by giving that list filtered data. DSH doesn't promise that this works.
import { useMemo, useSyncExternalStore, type ReactNode } from 'react'
import { useRead } from '../api/queries.ts'
import { Providers } from '../ui/root.tsx'
import type { BrowserContext, Dispose, SlotEntry, SlotProps } from './types.ts'

const NATIVE_FLOW = 'sidebar.workspaces.directoryFlow'
const LIST_FLOW = 'cohort.list.directoryFlow'

interface Workspaces {
  archivedSessionIds: string[]
}

type ListProps = SlotProps & { useWorkspaces<Selected>(select: (state: Workspaces) => Selected): Selected }

/** Copies DSH's directory picker into a slot of Cohort's. */
export function lendPicker({ slots }: BrowserContext, name: string): void {
  slots.inject(name, () => {
    let lent: { entry?: SlotEntry; dispose?: Dispose } = {}
    const sync = (): void => {
      const [entry] = slots.entriesOfSlot(NATIVE_FLOW)
      if (entry === lent.entry) return
      lent.dispose?.()
      lent = {
        entry,
        dispose: entry && slots.register({ name, inject: entry.inject, locale: entry.locale }, entry.component),
      }
    }
    sync()
    const unsubscribe = slots.subscribe(NATIVE_FLOW, sync)
    return () => {
      unsubscribe()
      lent.dispose?.()
    }
  })
}

export function filterNativeList(ctx: BrowserContext): void {
  const subscribe = (listener: () => void): Dispose => ctx.sessions.list.subscribe(listener)

  function Filtered({ Native, ...props }: ListProps & { Native: SlotEntry['component'] }): ReactNode {
    const { useWorkspaces, renderSlot } = props
    const workspaces = useWorkspaces((state) => state)
    const { byId } = useSyncExternalStore(subscribe, () => ctx.sessions.list.getSnapshot())
    const adopted = useRead('session.adopted', {}).data?.sessionIds
    const view = useMemo(() => {
      const ours = Object.keys(byId).filter((id) => id.startsWith('cohort-'))
      return { ...workspaces, archivedSessionIds: [...workspaces.archivedSessionIds, ...ours, ...(adopted ?? [])] }
    }, [workspaces, byId, adopted])
    return (
      <Native
        {...props}
        useWorkspaces={(select: (state: Workspaces) => unknown) => select(view)}
        renderSlot={(_: string, owner: unknown) => renderSlot(LIST_FLOW, owner)}
      />
    )
  }

  lendPicker(ctx, LIST_FLOW)
  // That slot exists once DSH's own list has registered.
  ctx.slots.inject(NATIVE_FLOW, () => {
    const native = ctx.slots.entries('sidebar.workspaces').find(({ options }) => !options.priority)
    if (!native) return () => {}
    const { store, locale, inject, component } = native
    const children = { [LIST_FLOW]: { kind: 'single', scope: 'root' } }
    return ctx.slots.register(
      { name: 'sidebar.workspaces', priority: -10, store, locale, inject, children },
      (props: ListProps) => (
        <Providers>
          <Filtered {...props} Native={component} />
        </Providers>
      ),
    )
  })
}
