// Where Cohort's parts sit in DSH's page.
import { Users } from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import { FirstMessage, SessionNotice } from '../chat/composer-parts.tsx'
import { t, useLanguage } from '../language.ts'
import { MemoryTab } from '../memory/page.tsx'
import { go, place } from '../navigation.ts'
import { Pages } from '../pages.tsx'
import { ChangedRuns } from '../progress/undo.tsx'
import { Entry } from '../sidebar/entry.tsx'
import { Sidebar } from '../sidebar/sidebar.tsx'
import { Root } from '../ui/root.tsx'
import { bindHost, currentOf, FOLDER_SLOT, useCurrent, useFolderRequest } from './bridge.ts'
import { filterNativeList, lendPicker } from './native-list.tsx'
import type { BrowserContext, Dispose, SlotProps } from './types.ts'

const PANEL = 'cohort'
/** The lowest priority in a slot is the one that shows. */
const IN_FRONT = -20

export function mountShell(ctx: BrowserContext): void {
  const { slots, layout } = ctx
  bindHost(ctx)
  follow(ctx, ctx.locale, () =>
    useLanguage.setState(ctx.locale.getSnapshot().active.startsWith('zh') ? 'zh' : 'en', true),
  )
  followSelection(ctx)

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
      sync()
      const unsubscribe = source.subscribe(sync)
      return () => {
        unsubscribe()
        dispose?.()
      }
    })

  const children = { [FOLDER_SLOT]: { kind: 'single', scope: 'root' } }
  if (layout.selectPanel) {
    slots.inject('sidebar.panellist', () =>
      slots.register(
        { name: 'sidebar.panellist', id: PANEL, order: 50, label: () => t('My Agents', '我的 Agent') },
        PanelIcon,
      ),
    )
    always({ name: 'main', key: PANEL, children }, PageSlot)
  } else {
    sometimes(place, () => place.get().page !== null, { name: 'conversation', priority: IN_FRONT, children }, PageSlot)
    filterNativeList(ctx)
    // DSH locks its own composer in a blank session that belongs to no workspace.
    const select = ({ session }: { session?: { blank: boolean; sessionId: string } }): object | null =>
      session?.blank && session.sessionId.startsWith('cohort-') ? {} : null
    always({ name: 'conversation.composer', priority: 5, select }, FirstMessage)
  }
  lendPicker(ctx, FOLDER_SLOT)
  always({ name: 'sidebar.footer.action', id: 'cohort', order: 10 }, Entry)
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

function follow(ctx: BrowserContext, source: { subscribe(listener: () => void): Dispose }, sync: () => void): void {
  sync()
  ctx.effect(() => source.subscribe(sync))
}

/** A page of Cohort's and a selected session exclude each other, so that whichever the human picks is what shows. */
function followSelection(ctx: BrowserContext): void {
  const { sessions, layout } = ctx
  let touchedDsh = false
  ctx.effect(() => {
    const stop = new AbortController()
    const note = ({ target }: Event): void => void (touchedDsh = !(target instanceof Element && target.closest('.co')))
    for (const type of ['pointerdown', 'keydown'])
      document.addEventListener(type, note, { capture: true, signal: stop.signal })
    return () => stop.abort()
  })

  let shown: unknown
  follow(ctx, place, () => {
    const { page } = place.get()
    if (page === shown) return
    const hadPage = Boolean(shown)
    shown = page
    if (page || hadPage) layout.selectPanel?.(page && PANEL)
    if (page) sessions.clear?.()
  })

  follow(ctx, sessions.list, () => {
    const sessionId = currentOf(sessions.list.getSnapshot())
    if (sessionId === useCurrent.getState().sessionId) return
    useCurrent.setState({ sessionId })
    if (!sessionId || !place.get().page) return
    // DSH also selects a session by itself as it starts, and that must not close the page.
    if (touchedDsh) go(null)
    else queueMicrotask(() => place.get().page && sessions.clear?.())
  })
}

function PanelIcon({ size }: { size: number }): ReactNode {
  return <Users size={size} />
}

function PageSlot({ renderSlot }: SlotProps): ReactNode {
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
      <Pages />
      {renderSlot(FOLDER_SLOT, flow)}
    </>
  )
}
