import { Check } from 'lucide-react'
import { Fragment, useEffect, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { t } from '../language.ts'
import { Avatar } from '../ui/avatar.tsx'
import type { Suggestion } from './suggestions.ts'

/** The focus stays in the text, which points at an option by `id` and its index. */
export function SuggestionList({
  id,
  group,
  items,
  chosen,
  onPoint,
  onPick,
}: {
  id: string
  group: Group
  items: Suggestion[]
  chosen: number
  onPoint(index: number): void
  onPick(item: Suggestion): void
}): ReactNode {
  useEffect(() => void document.getElementById(id + chosen)?.scrollIntoView({ block: 'nearest' }), [id, chosen])
  return (
    <ul
      id={id}
      className="co-menu"
      role="listbox"
      aria-label={t('Suggestions', '候选项')}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, index) => (
        <Fragment key={item.standsFor ?? item.insert}>
          {item.heading !== items[index - 1]?.heading && (
            <li className="co-menu-heading" role="presentation">
              {item.heading}
            </li>
          )}
          <li
            id={id + index}
            className="co-menu-item"
            role="option"
            aria-selected={index === chosen}
            onMouseMove={() => onPoint(index)}
            onClick={() => onPick(item)}
          >
            {item.agentId && <Avatar agentId={item.agentId} group={group} />}
            {item.icon && <item.icon size={16} />}
            <span className="co-clip">{item.label}</span>
            <span className="co-grow co-clip co-muted">{item.detail}</span>
            {item.choice?.isCurrent && <Check size={16} />}
          </li>
        </Fragment>
      ))}
    </ul>
  )
}
