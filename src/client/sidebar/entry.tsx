// The way into Cohort in DSH's sidebar.
import { Users } from 'lucide-react'
import { useEffect, useRef, type ReactNode } from 'react'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { place, toggleCohort } from '../navigation.ts'

export function entryLabel(): string {
  return t('My Agents', '我的 Agent')
}

/** At the sidebar's foot, where DSH has no list of panels. */
export function Entry({ wide }: { wide: boolean }): ReactNode {
  const count = useNeedsCount()
  const label = entryLabel()
  return (
    <button
      type="button"
      className="co-entry"
      data-wide={wide}
      aria-pressed={place.useValue().listed}
      aria-label={count > 0 ? `${label} ${count}` : label}
      title={label}
      onClick={toggleCohort}
    >
      <Users size={16} />
      {wide && <span className="co-grow">{label} </span>}
      <Count value={count} />
    </button>
  )
}

/** In a row that DSH draws. That row only ever selects the panel, so its click is taken over to lead back too. */
export function PanelIcon({ size }: { size: number }): ReactNode {
  const icon = useRef<HTMLSpanElement>(null)
  useEffect(() => {
    const row = icon.current?.closest('button')
    const toggle = (event: Event): void => {
      event.stopPropagation()
      toggleCohort()
    }
    row?.addEventListener('click', toggle)
    return () => row?.removeEventListener('click', toggle)
  }, [])
  return (
    <span ref={icon} className="co-panel-icon">
      <Users size={size} strokeWidth={1.5} />
      <Count value={useNeedsCount()} />
    </span>
  )
}

function useNeedsCount(): number {
  return useRead('inbox.list', {}).data?.needs.length ?? 0
}

function Count({ value }: { value: number }): ReactNode {
  return (
    value > 0 && (
      <span className="co-count" title={t('Needs you', '需要你处理')}>
        {value}
      </span>
    )
  )
}
