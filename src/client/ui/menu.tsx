import * as Dropdown from '@radix-ui/react-dropdown-menu'
import { Check, Ellipsis, type LucideIcon } from 'lucide-react'
import { useRef, type ReactElement, type ReactNode } from 'react'
import { IconButton } from './basics.tsx'

export interface MenuItem {
  label: string
  run(): void
  icon?: LucideIcon
  checked?: boolean
}

/** A string is a heading; false is left out. */
export type MenuEntry = MenuItem | string | false

/** DSH's own menu has no arrow keys. */
export function Menu({
  label,
  icon = Ellipsis,
  items,
  children,
}: {
  label: string
  icon?: LucideIcon
  items: MenuEntry[]
  /** A button to open it with, in place of the icon. */
  children?: ReactElement
}): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null)
  const picked = useRef<MenuItem | null>(null)
  // An item runs once the menu has given the focus back, so that what it opens can take it.
  const runPicked = (event: Event): void => {
    if (!picked.current) return
    event.preventDefault()
    trigger.current?.focus()
    picked.current.run()
    picked.current = null
  }
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild ref={trigger} aria-label={label} title={label}>
        {children ?? <IconButton icon={icon} label={label} />}
      </Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content
          className="co co-menu"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={runPicked}
          onPointerDown={(event) => event.stopPropagation()}
        >
          {items.map((item) => {
            if (!item) return null
            if (typeof item === 'string')
              return (
                <Dropdown.Label key={item} className="co-menu-heading">
                  {item}
                </Dropdown.Label>
              )
            const Item = item.checked === undefined ? Dropdown.Item : Dropdown.CheckboxItem
            return (
              <Item
                key={item.label}
                className="co-menu-item"
                checked={item.checked}
                onSelect={() => (picked.current = item)}
              >
                {item.icon && <item.icon size={16} />}
                <span className="co-grow">{item.label}</span>
                {item.checked && <Check size={16} />}
              </Item>
            )
          })}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  )
}
