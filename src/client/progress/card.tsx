import { useState, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { formatTime, t } from '../language.ts'
import { go } from '../navigation.ts'
import { Who } from '../ui/avatar.tsx'
import { Button, StateTag } from '../ui/basics.tsx'
import type { Label } from '../words.ts'

export interface ListProps {
  group: Group
  search: string
}

interface CardProps {
  group: Group
  title: string
  label: Label
  agentId: string | null
  time: number
  startsOpen?: boolean
  children: ReactNode
}

/** Its content is drawn, and so read, only while it is open. */
export function ProgressCard({
  group,
  title,
  label,
  agentId,
  time,
  startsOpen = false,
  children,
}: CardProps): ReactNode {
  const [open, setOpen] = useState(startsOpen)
  return (
    <details className="co-card" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="co-summary">
        <b className="co-grow co-clip">{title}</b>
        <StateTag label={label} />
        <span className="co-line co-muted">
          {agentId && <Who agentId={agentId} group={group} />}
          {formatTime(time)}
        </span>
      </summary>
      {open && <div className="co-stack">{children}</div>}
    </details>
  )
}

export function SourceButton({
  group,
  messageId,
  label,
}: {
  group: Group
  messageId: number | null
  label?: string
}): ReactNode {
  return (
    messageId !== null && (
      <Button onClick={() => go({ name: 'group', groupId: group.id, messageId })}>
        {label ?? t('Source message', '来源消息')}
      </Button>
    )
  )
}
