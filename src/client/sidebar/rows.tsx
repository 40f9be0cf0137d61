import { closestCenter, DndContext, PointerSensor, useSensor, useSensors } from '@dnd-kit/core'
import { arrayMove, SortableContext, useSortable } from '@dnd-kit/sortable'
import { Plus, Search, SlidersHorizontal } from 'lucide-react'
import { createContext, useContext, useMemo, type KeyboardEvent, type ReactNode } from 'react'
import { call } from '../api/call.ts'
import { foldSidebarIfNarrow } from '../host/bridge.ts'
import { t } from '../language.ts'
import { IconButton } from '../ui/basics.tsx'
import { isComposing, TextInput } from '../ui/form.tsx'
import { Menu, type MenuEntry, type MenuItem } from '../ui/menu.tsx'
import { attempt } from '../ui/overlays.tsx'

const DRAG = { activationConstraint: { distance: 6 } }
const stayPut = (): null => null

/** Moves a row by some places. */
const Move = createContext<((id: string, places: number) => void) | null>(null)

export function Rows({
  of,
  ids,
  sortable,
  children,
}: {
  of: 'agents' | 'chats' | 'groups'
  ids: string[]
  sortable: boolean
  children: ReactNode
}): ReactNode {
  const move = useMemo(
    () =>
      (id: string, places: number): void => {
        const from = ids.indexOf(id)
        if (places !== 0 && ids[from + places])
          attempt(call('order.set', { of, ids: arrayMove(ids, from, from + places) }))
      },
    [of, ids],
  )
  return (
    <DndContext
      sensors={useSensors(useSensor(PointerSensor, DRAG))}
      collisionDetection={closestCenter}
      onDragEnd={({ active, over }) =>
        over && move(String(active.id), ids.indexOf(String(over.id)) - ids.indexOf(String(active.id)))
      }
    >
      <SortableContext items={ids} strategy={stayPut} disabled={!sortable}>
        <Move.Provider value={sortable ? move : null}>{children}</Move.Provider>
      </SortableContext>
    </DndContext>
  )
}

interface RowProps {
  id: string
  title: string
  selected: boolean
  faded?: boolean
  /** Before the row's own button. */
  lead?: ReactNode
  icon: ReactNode
  marks: ReactNode
  actions: ReactNode
  onOpen(): void
  onFold?(open: boolean): void
}

export function Row({ id, title, selected, faded, lead, icon, marks, actions, onOpen, onFold }: RowProps): ReactNode {
  const { setNodeRef, listeners, isOver, index, activeIndex } = useSortable({ id })
  const move = useContext(Move)
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const places = { ArrowUp: -1, ArrowDown: 1 }[event.key]
    if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') onFold?.(event.key === 'ArrowRight')
    if (!places) return
    event.preventDefault()
    if (event.altKey) return move?.(id, places)
    const all = [...(event.currentTarget.closest('nav')?.querySelectorAll<HTMLElement>('.co-row-main') ?? [])]
    all[all.indexOf(event.currentTarget) + places]?.focus()
  }
  return (
    <div
      ref={setNodeRef}
      className="co-row"
      data-selected={selected}
      data-faded={faded}
      data-drop={isOver && index !== activeIndex ? (index < activeIndex ? 'above' : 'below') : undefined}
    >
      {lead}
      <button
        type="button"
        className="co-row-main"
        aria-current={selected}
        aria-keyshortcuts={move ? 'Alt+ArrowUp Alt+ArrowDown' : undefined}
        {...listeners}
        onKeyDown={onKeyDown}
        onClick={() => {
          onOpen()
          foldSidebarIfNarrow()
        }}
      >
        {icon}
        <span className="co-clip co-grow">{title}</span>
        {marks}
      </button>
      <span className="co-row-actions">{actions}</span>
    </div>
  )
}

interface HeaderProps {
  title: string
  /** Null while the search is closed. */
  search: string | null
  onSearch(search: string | null): void
  view: MenuEntry[]
  add: MenuItem
}

export function SectionHeader({ title, search, onSearch, view, add }: HeaderProps): ReactNode {
  const label = t(`Search ${title}`, `搜索${title}`)
  return (
    <div className="co-side-header">
      {search === null ? (
        <h2 className="co-grow">{title}</h2>
      ) : (
        <TextInput
          autoFocus
          aria-label={label}
          placeholder={label}
          value={search}
          onChange={onSearch}
          onKeyDown={(event) => event.key === 'Escape' && !isComposing(event) && onSearch(null)}
        />
      )}
      <IconButton
        icon={Search}
        label={label}
        aria-pressed={search !== null}
        onClick={() => onSearch(search === null ? '' : null)}
      />
      <Menu icon={SlidersHorizontal} label={t(`View options: ${title}`, `视图选项：${title}`)} items={view} />
      <IconButton icon={Plus} label={add.label} onClick={add.run} />
    </div>
  )
}

export function matches(search: string | null, ...texts: string[]): boolean {
  return texts.some((text) =>
    text
      .normalize('NFKC')
      .toLowerCase()
      .includes((search ?? '').trim().normalize('NFKC').toLowerCase()),
  )
}
