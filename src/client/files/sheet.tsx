// What is read beside a page: a file, or a run's changes. One shows at a time, and a dialog can open above it.
import { FocusScope } from '@radix-ui/react-focus-scope'
import { ArrowLeft, X } from 'lucide-react'
import { useEffect, useId, type ReactNode } from 'react'
import { createPortal } from 'react-dom'
import { create } from 'zustand'
import { t } from '../language.ts'
import { place } from '../navigation.ts'
import { IconButton } from '../ui/basics.tsx'
import { Boundary } from '../ui/root.tsx'

/** Each was opened from the one before it. */
const useSheets = create<ReactNode[]>(() => [])

export function showSheet(sheet: ReactNode): void {
  useSheets.setState((sheets) => [...sheets, sheet], true)
}

function close(): void {
  useSheets.setState([], true)
}

export function Sheets(): ReactNode {
  const sheets = useSheets()
  const { page } = place.useValue()
  useEffect(close, [page])
  if (sheets.length === 0) return null
  return createPortal(
    <FocusScope asChild trapped loop>
      <div className="co co-sheets" onKeyDown={({ key }) => key === 'Escape' && close()}>
        <div className="co-backdrop" onClick={({ detail }) => detail <= 1 && close()} />
        <Boundary key={sheets.length}>{sheets.at(-1)}</Boundary>
      </div>
    </FocusScope>,
    document.body,
  )
}

interface SheetProps {
  title: ReactNode
  actions?: ReactNode
  wide?: boolean
  children: ReactNode
}

export function Sheet({ title, actions, wide, children }: SheetProps): ReactNode {
  const titleId = useId()
  const hasEarlier = useSheets().length > 1
  return (
    <div className="co-sheet" data-wide={wide} role="dialog" aria-modal aria-labelledby={titleId}>
      <div className="co-sheet-head">
        {hasEarlier && (
          <IconButton
            icon={ArrowLeft}
            label={t('Back', '返回')}
            onClick={() => useSheets.setState((sheets) => sheets.slice(0, -1), true)}
          />
        )}
        <h2 id={titleId} className="co-grow co-clip">
          {title}
        </h2>
        {actions}
        <IconButton icon={X} label={t('Close', '关闭')} onClick={close} />
      </div>
      {children}
    </div>
  )
}
