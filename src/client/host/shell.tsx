// Where Cohort's parts sit in DSH's page.
import type { ComponentType, ReactNode } from 'react'
import { SessionNotice } from '../chat/composer-parts.tsx'
import { ConsentCard } from '../chat/consent.tsx'
import { t, useLanguage } from '../language.ts'
import { MemoryTab } from '../memory/page.tsx'
import { place } from '../navigation.ts'
import { Pages } from '../pages.tsx'
import { ChangedRuns } from '../progress/undo.tsx'
import { Entry, entryLabel, PanelIcon } from '../sidebar/entry.tsx'
import { Resident } from '../sidebar/resident.tsx'
import { Sidebar } from '../sidebar/sidebar.tsx'
import { Root } from '../ui/root.tsx'
import { bindHost, FOLDER_SLOT, NATIVE_FOLDER_SLOT, useCurrent, useFolderRequest } from './bridge.ts'
import { adaptComposer } from './composer-bar.tsx'
import { selectConsent } from './consent.ts'
import { mirrorSlot } from './mirror.ts'
import { filterNativeList } from './native-list.tsx'
import { follow, followPanels, followSessions, PANEL } from './selection.ts'
import type { BrowserContext, Dispose, SlotProps } from './types.ts'

/** The lowest priority in a slot is the one that shows. */
const IN_FRONT = -20

export function mountShell(ctx: BrowserContext): void {
  const { slots, layout } = ctx
  bindHost(ctx)
  ctx.effect(() =>
    follow(ctx.locale, () =>
      useLanguage.setState(ctx.locale.getSnapshot().active.startsWith('zh') ? 'zh' : 'en', true),
    ),
  )

  const put = <Props extends object>(
    options: { name: string } & Record<string, unknown>,
    Part: ComponentType<Props>,
  ): Dispose =>
    slots.register(options, (props: Props) => (
      <Root>
        <Part {...props} />
      </Root>
    ))
  const always: typeof put = (options, Part) => slots.inject(options.name, () => put(options, Part))
  const sometimes = <Props extends object>(
    source: { subscribe(listener: () => void): Dispose },
    when: () => boolean,
    options: { name: string } & Record<string, unknown>,
    Part: ComponentType<Props>,
  ): Dispose =>
    slots.inject(options.name, () => {
      let dispose: Dispose | undefined
      const sync = (): void => {
        if (when()) dispose ??= put(options, Part)
        else dispose = void dispose?.()
      }
      const unsubscribe = follow(source, sync)
      return () => {
        unsubscribe()
        dispose?.()
      }
    })

  if ('selectPanel' in layout) {
    always({ name: 'sidebar.panellist', id: PANEL, order: 50, label: entryLabel }, PanelIcon)
    slots.inject('main', () => {
      const remove = put({ name: 'main', key: PANEL }, Pages)
      const unfollow = followPanels(ctx, layout)
      return () => {
        unfollow()
        remove()
      }
    })
  } else {
    always({ name: 'sidebar.footer.action', id: 'cohort', order: 10 }, Entry)
    sometimes(place, () => place.get().page !== null, { name: 'conversation', priority: IN_FRONT }, Pages)
    ctx.effect(() => followSessions(ctx))
  }
  mirrorSlot(ctx, NATIVE_FOLDER_SLOT, FOLDER_SLOT)
  filterNativeList(ctx)
  const children = { [FOLDER_SLOT]: { kind: 'single', scope: 'root' } }
  always({ name: 'sidebar.footer.action', id: 'cohort-resident', order: 11, children }, ResidentSlot)
  adaptComposer(ctx)
  always({ name: 'conversation.composer', priority: IN_FRONT, select: selectConsent }, ConsentCard)
  always({ name: 'conversation.input.dock', id: 'cohort-notice', order: 0 }, SessionNotice)
  always({ name: 'conversation.input.dock', id: 'cohort-undo', order: 1 }, ChangedRuns)
  sometimes(place, () => place.get().listed, { name: 'sidebar.workspaces', priority: IN_FRONT }, Sidebar)
  sometimes(
    useCurrent,
    () => useCurrent.getState().agentId !== undefined,
    { name: 'conversation.view', id: 'cohort-memory', order: 50, label: () => t('Memory', '记忆') },
    MemoryTab,
  )
}

/** With DSH's folder picker, which a dialog may open while no page of Cohort's shows. */
function ResidentSlot({ renderSlot }: SlotProps): ReactNode {
  const { request } = useFolderRequest()
  const flow = {
    open: request !== undefined,
    busy: false,
    onPicked: (path: string) => request?.resolve(path),
    onCancel: () => request?.resolve(null),
    onError: (message: string) => request?.reject(new Error(message)),
  }
  return (
    <>
      <Resident />
      {renderSlot(FOLDER_SLOT, flow)}
    </>
  )
}
