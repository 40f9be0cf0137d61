import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FileDiff } from '../../contract/changes.ts'
import { formatNumber, t } from '../language.ts'
import type { Label } from '../words.ts'

export function changeLabel(change: FileDiff['change']): Label {
  const labels: Record<typeof change, Label> = {
    added: ['good', t('Added', '新增')],
    changed: ['info', t('Changed', '修改')],
    deleted: ['bad', t('Deleted', '删除')],
    renamed: ['plain', t('Renamed', '重命名')],
  }
  return labels[change]
}

export function ChangeMark({ change }: Pick<FileDiff, 'change'>): ReactNode {
  const Icon = { added: SquarePlus, changed: SquareDot, deleted: SquareMinus, renamed: SquareArrowRight }[change]
  const [tone, label] = changeLabel(change)
  return (
    <span className="co-mark co-toned" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon size={14} />
    </span>
  )
}

export function LineCounts({ added, removed }: Pick<FileDiff, 'added' | 'removed'>): ReactNode {
  return (
    <span className="co-line-counts">
      <span data-tone="good">+{formatNumber(added)}</span> <span data-tone="bad">−{formatNumber(removed)}</span>
    </span>
  )
}

/** The folder gives way where there is too little room, and the name stays. */
export function PathName({ path }: { path: string }): ReactNode {
  const at = path.lastIndexOf('/') + 1
  return (
    <span className="co-path" title={path}>
      <span className="co-clip">{path.slice(0, at)}</span>
      <b className="co-clip">{path.slice(at)}</b>
    </span>
  )
}
