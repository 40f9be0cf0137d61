import { useState, type ReactNode } from 'react'
import { t } from '../language.ts'

const UNFOLDED_AT_ONCE = 50

/** A section that shows its `first` items until more are asked for, and nothing if it has none. */
export function Folded<Item>({
  id,
  title,
  items,
  first,
  children,
}: {
  id?: string
  title: string
  items: Item[]
  first: number
  children(shown: Item[]): ReactNode
}): ReactNode {
  const [more, setMore] = useState(0)
  if (items.length === 0) return null
  const next = Math.min(items.length - first - more, UNFOLDED_AT_ONCE)
  return (
    <section id={id} className="co-folded" aria-label={title}>
      <h2>
        {title} <span>{items.length}</span>
      </h2>
      {children(items.slice(0, first + more))}
      {items.length > first && (
        <button type="button" className="co-unfold" onClick={() => setMore(next > 0 ? more + UNFOLDED_AT_ONCE : 0)}>
          {next > 0 ? t(`Show ${next} more`, `再显示 ${next} 项`) : t('Show fewer', '收起')}
        </button>
      )}
    </section>
  )
}
