// Changed files beside their tree. Only those in view are read and drawn, so their number doesn't matter.
import { useVirtualizer } from '@tanstack/react-virtual'
import { ChevronDown, ChevronRight, Columns2, PanelLeft } from 'lucide-react'
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import type { FileDiff } from '../../contract/changes.ts'
import { counted, t } from '../language.ts'
import { stored } from '../stored.ts'
import { IconButton, StateTag, Tag } from '../ui/basics.tsx'
import { SearchInput } from '../ui/form.tsx'
import { FileTree } from './file-tree.tsx'
import { ROWS_AT_ONCE } from './lines.tsx'
import { changeLabel, LineCounts, PathName } from './marks.tsx'
import { byPath } from './tree.ts'

const HEAD_PX = 42
const LINE_PX = 20
const GAP_PX = 14

export const prefersSplit = stored('splitDiff', false)

export type ListedFile = Pick<FileDiff, 'path' | 'change'> & Partial<FileDiff> & { protected?: boolean }

interface FileListProps<File> {
  files: File[]
  startAt?: string
  /** The paths that have comments. */
  commented?: string[]
  /** At the end of the bar. */
  actions?: ReactNode
  /** At the end of a file's head. */
  toolsOf(file: File): ReactNode
  /** `fallback` keeps the file's room while it loads. */
  children(file: File, fallback: ReactNode): ReactNode
}

export function FileList<File extends ListedFile>(props: FileListProps<File>): ReactNode {
  const { startAt, commented = [], actions, toolsOf, children } = props
  const [filter, setFilter] = useState('')
  const [folded, setFolded] = useState(new Set<string>())
  const [showsTree, setShowsTree] = useState(false)
  const [picked, setPicked] = useState(startAt)
  const split = prefersSplit.useValue()
  const files = useMemo(
    () =>
      props.files
        .filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()))
        .sort((one, other) => Number(other.protected ?? false) - Number(one.protected ?? false) || byPath(one, other)),
    [props.files, filter],
  )
  const scroller = useRef<HTMLDivElement>(null)
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    getItemKey: useMemo(() => (index: number) => files[index]?.path ?? index, [files]),
    estimateSize: (index) => guessHeight(files[index]),
    overscan: 1,
    paddingStart: GAP_PX,
    paddingEnd: GAP_PX,
  })
  const items = list.getVirtualItems()
  const inView = items.filter(({ index }) => index >= (list.range?.startIndex ?? 0)).map(({ key }) => String(key))

  function reveal(path: string): void {
    const index = files.findIndex((file) => file.path === path)
    setPicked(path)
    setShowsTree(false)
    if (index >= 0) list.scrollToIndex(index, { align: 'start' })
  }
  // oxlint-disable-next-line react-hooks/exhaustive-deps -- A list that changes under the reader doesn't move them.
  useEffect(() => void (startAt && reveal(startAt)), [startAt])

  return (
    <div className="co-changes" data-tree={showsTree}>
      <div className="co-changes-bar">
        <IconButton
          className="co-tree-switch"
          icon={PanelLeft}
          label={t('List the files', '列出文件')}
          aria-pressed={showsTree}
          onClick={() => setShowsTree(!showsTree)}
        />
        <span className="co-grow co-clip">
          {counted(props.files.length, 'file changed', '个文件有改动', 'files changed')}
        </span>
        <IconButton
          className="co-split-switch"
          icon={Columns2}
          label={t('Side by side', '并排显示')}
          aria-pressed={split}
          onClick={() => prefersSplit.set(!split)}
        />
        {actions}
      </div>
      <div className="co-changes-side">
        <SearchInput label={t('Filter files', '筛选文件')} value={filter} onChange={setFilter} />
        <FileTree
          files={files}
          current={picked !== undefined && inView.includes(picked) ? picked : inView[0]}
          commented={commented}
          onPick={reveal}
        />
      </div>
      <div
        ref={scroller}
        className="co-scroll co-changes-files"
        tabIndex={0}
        role="group"
        aria-label={t('Differences', '差异')}
      >
        {files.length === 0 && <p className="co-aside">{t('No changed file matches.', '没有匹配的文件。')}</p>}
        <div style={{ height: list.getTotalSize() }}>
          {items.map(({ key, index, start, size }) => {
            const file = files[index]
            if (!file) return null
            const isOpen = !folded.has(file.path)
            return (
              <div key={key} ref={list.measureElement} data-index={index} style={{ top: start, paddingBottom: GAP_PX }}>
                <section className="co-changed-file" aria-label={file.path}>
                  <FileHead
                    file={file}
                    isOpen={isOpen}
                    onToggle={() => setFolded(folded.symmetricDifference(new Set([file.path])))}
                  >
                    {isOpen && toolsOf(file)}
                  </FileHead>
                  {isOpen && children(file, <div style={{ height: size - HEAD_PX - GAP_PX }} />)}
                </section>
              </div>
            )
          })}
        </div>
      </div>
    </div>
  )
}

function guessHeight(file: ListedFile | undefined): number {
  const { added = 8, removed = 0, change } = file ?? {}
  return HEAD_PX + GAP_PX + LINE_PX * Math.min(ROWS_AT_ONCE, added + removed + (change === 'changed' ? 8 : 1))
}

function FileHead({
  file: { path, from, change, added = 0, removed = 0, protected: isProtected },
  isOpen,
  onToggle,
  children,
}: {
  file: ListedFile
  isOpen: boolean
  onToggle(): void
  children: ReactNode
}): ReactNode {
  const Chevron = isOpen ? ChevronDown : ChevronRight
  return (
    <div className="co-file-head">
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <Chevron size={14} />
        {from && <span className="co-clip co-former-path">{from} →</span>}
        <PathName path={path} />
      </button>
      {isProtected && (
        <span
          className="co-mark"
          title={t('A test, or a file that decides how tests run', '测试，或决定测试如何运行的文件')}
        >
          <Tag tone={change === 'added' ? 'plain' : 'warn'}>{t('Protected', '受保护')}</Tag>
        </span>
      )}
      {change !== 'changed' && <StateTag label={changeLabel(change)} />}
      <span className="co-file-tools">
        {added + removed > 0 && <LineCounts added={added} removed={removed} />}
        {children}
      </span>
    </div>
  )
}
