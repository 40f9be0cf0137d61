import { useVirtualizer } from '@tanstack/react-virtual'
import { ChevronDown, ChevronRight, MessageSquare, ShieldAlert } from 'lucide-react'
import { useMemo, useRef, useState, type ReactNode } from 'react'
import { t } from '../language.ts'
import type { ListedFile } from './file-list.tsx'
import { ChangeMark } from './marks.tsx'
import { treeOf, type TreeRow } from './tree.ts'

const ROW_PX = 28
const INDENT_PX = 14

interface FileTreeProps {
  /** Protected ones first, and each part in the order of `byPath`. */
  files: ListedFile[]
  current: string | undefined
  commented: string[]
  onPick(path: string): void
}

export function FileTree({ files, current, commented, onPick }: FileTreeProps): ReactNode {
  const [closed, setClosed] = useState(new Set<string>())
  const rows = useMemo(() => {
    const parts = Map.groupBy(files, (file) => (file.protected ? 'protected' : 'other'))
    return [...parts].flatMap(([part, inside]) => [
      ...(parts.has('protected') ? [{ part, row: null }] : []),
      ...treeOf(inside, (folder) => closed.has(part + folder)).map((row) => ({ part, row })),
    ])
  }, [files, closed])
  const scroller = useRef<HTMLElement>(null)
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 6,
  })

  function draw(part: string, row: TreeRow<ListedFile> | null): ReactNode {
    if (!row) return <PartName isProtected={part === 'protected'} />
    const style = { paddingLeft: 8 + row.depth * INDENT_PX }
    if ('file' in row) {
      const { path, change } = row.file
      return (
        <button type="button" style={style} title={path} aria-current={path === current} onClick={() => onPick(path)}>
          <ChangeMark change={change} />
          <span className="co-grow co-clip">{row.name}</span>
          {commented.includes(path) && <MessageSquare size={13} aria-label={t('Has comments', '有评论')} />}
        </button>
      )
    }
    const key = part + row.folder
    const Chevron = closed.has(key) ? ChevronRight : ChevronDown
    return (
      <button
        type="button"
        style={style}
        aria-expanded={!closed.has(key)}
        onClick={() => setClosed(closed.symmetricDifference(new Set([key])))}
      >
        <Chevron size={14} />
        <span className="co-clip">{row.name}</span>
      </button>
    )
  }

  return (
    <nav ref={scroller} className="co-scroll co-tree" aria-label={t('Changed files', '改动的文件')}>
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start }) => {
          const entry = rows[index]
          return (
            <div key={key} style={{ top: start, height: ROW_PX }}>
              {entry && draw(entry.part, entry.row)}
            </div>
          )
        })}
      </div>
    </nav>
  )
}

function PartName({ isProtected }: { isProtected: boolean }): ReactNode {
  return (
    <p className="co-muted">
      {isProtected && <ShieldAlert size={13} />}
      {isProtected ? t('Tests, and how they run', '测试及其运行方式') : t('Other files', '其他文件')}
    </p>
  )
}
