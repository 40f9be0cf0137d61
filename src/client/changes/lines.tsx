// The lines of one file: what differs between two versions, or one version as it is.
import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from 'lucide-react'
import { useCallback, useMemo, useState, type KeyboardEvent, type ReactNode } from 'react'
import type { ChangeData, GutterOptions } from 'react-diff-view'
import { counted, t } from '../language.ts'
import { IconButton, Problem } from '../ui/basics.tsx'
import type { Rows } from './lazy/layout.ts'
import { useLayout } from './library.ts'

/** Rows are drawn in one task, which has to stay short. */
export const ROWS_AT_ONCE = 250
const UNFOLD_STEP = 20

export interface Line {
  side: 'before' | 'after'
  number: number
  content: string
}

export interface Note {
  line: Line | null
  /** `isPlaced` is false where its line doesn't show, or has changed. */
  draw(isPlaced: boolean): ReactNode
}

interface LinesProps {
  path: string
  before: string
  after: string
  /** Shows `after` as it is. The `marked` lines are scrolled to. */
  whole?: { marked: { from: number; to: number }[] }
  split?: boolean
  numbered?: boolean
  notes?: Note[]
  onComment?(line: Line): void
  /** What shows until the lines do. */
  fallback?: ReactNode
}

export function Lines(props: LinesProps): ReactNode {
  const { path, before, after, whole, split, numbered = true, notes = [], onComment, fallback } = props
  const [unfolded, setUnfolded] = useState<Rows[]>([])
  const [rowsMax, setRowsMax] = useState(ROWS_AT_ONCE)
  const spans = whole?.marked ?? []
  const { ready, error } = useLayout({ path, before, after, focus: whole && (spans[0]?.from ?? 0), unfolded, rowsMax })
  const rows = useMemo(
    () => ready?.layout.pieces.flatMap((piece) => ('hunk' in piece ? piece.hunk.changes : [])) ?? [],
    [ready],
  )
  const first = useMemo(() => rows.find(({ type }) => type !== 'normal'), [rows])
  const renderGutter = useCallback(
    (options: GutterOptions) => <Gutter {...options} isFirst={options.change === first} onComment={onComment} />,
    [first, onComment],
  )
  if (!ready) return error ? <Problem error={error} /> : fallback

  const { Diff, Hunk, Decoration, getChangeKey } = ready.library
  const { pieces, tokens, leftOut } = ready.layout
  const placed = Map.groupBy(notes, ({ line }) => rows.find((row) => line && isSameLine(lineOf(row), line)))
  const widgets = Object.fromEntries(
    [...placed].flatMap(([row, here]) => (row ? [[getChangeKey(row), here.map((note) => note.draw(true))]] : [])),
  )
  const marked = rows.filter((row) =>
    spans.some(({ from, to }) => lineOf(row).number >= from && lineOf(row).number <= to),
  )
  // With one side only, the library leaves out the other's column.
  const oneSide = whole || before === '' ? 'add' : after === '' ? 'delete' : null
  return (
    <div ref={revealMarked} className="co-lines" onKeyDown={moveAmongLines}>
      {placed.get(undefined)?.map((note) => note.draw(false))}
      <Diff
        diffType={oneSide ?? 'modify'}
        viewType={split || oneSide ? 'split' : 'unified'}
        gutterType={numbered ? 'default' : 'none'}
        hunks={[]}
        tokens={tokens}
        widgets={widgets}
        selectedChanges={marked.map(getChangeKey)}
        renderGutter={renderGutter}
      >
        {() =>
          pieces.map((piece, index) =>
            'hunk' in piece ? (
              <Hunk key={index} hunk={piece.hunk} />
            ) : (
              <Decoration key={index}>
                <Fold
                  rows={piece.fold}
                  isFirst={index === 0}
                  isLast={index === pieces.length - 1}
                  onUnfold={(opened) => setUnfolded([...unfolded, opened])}
                />
              </Decoration>
            ),
          )
        }
      </Diff>
      {leftOut > 0 && (
        <div className="co-folded-lines">
          <button type="button" onClick={() => setRowsMax(rowsMax + 2 * ROWS_AT_ONCE)}>
            <ArrowDownFromLine size={14} />
            {t(`Show more (${counted(leftOut, 'line', '')} left)`, `显示更多（还有 ${counted(leftOut, '', '行')}）`)}
          </button>
        </div>
      )}
    </div>
  )
}

function revealMarked(box: HTMLElement | null): void {
  box?.querySelector('.diff-code-selected')?.scrollIntoView({ block: 'center' })
}

function lineOf(row: ChangeData): Line {
  const number = row.type === 'normal' ? row.newLineNumber : row.lineNumber
  return { side: row.type === 'delete' ? 'before' : 'after', number, content: row.content }
}

function isSameLine(one: Line, other: Line): boolean {
  return one.side === other.side && one.number === other.number && one.content === other.content
}

function Gutter({
  change,
  side,
  renderDefault,
  isFirst,
  onComment,
}: GutterOptions & Pick<LinesProps, 'onComment'> & { isFirst: boolean }): ReactNode {
  const line = lineOf(change)
  if (!onComment || (side === 'old') !== (line.side === 'before')) return renderDefault()
  const label =
    line.side === 'before'
      ? t(`Comment on removed line ${line.number}`, `评论被删除的第 ${line.number} 行`)
      : t(`Comment on line ${line.number}`, `评论第 ${line.number} 行`)
  return (
    <button
      type="button"
      className="co-gutter"
      aria-label={label}
      tabIndex={isFirst ? 0 : -1}
      onClick={() => onComment(line)}
    >
      {line.number}
    </button>
  )
}

/** Tab reaches one line of a file, and the arrow keys the others. */
function moveAmongLines(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (!step) return
  const gutters = [...event.currentTarget.querySelectorAll<HTMLElement>('.co-gutter')]
  const index = gutters.indexOf(event.target as HTMLElement)
  if (index < 0) return
  event.preventDefault()
  gutters[index + step]?.focus()
}

function Fold({
  rows: [from, to],
  isFirst,
  isLast,
  onUnfold,
}: {
  rows: Rows
  isFirst: boolean
  isLast: boolean
  onUnfold(rows: Rows): void
}): ReactNode {
  const count = to - from
  const atOnce = Math.min(count, 2 * ROWS_AT_ONCE)
  return (
    <div className="co-folded-lines">
      <button type="button" onClick={() => onUnfold(isFirst ? [to - atOnce, to] : [from, from + atOnce])}>
        <UnfoldVertical size={14} />
        {counted(count, 'unchanged line', '行未改动')}
      </button>
      {count > 2 * UNFOLD_STEP && !isFirst && (
        <IconButton
          icon={ArrowDownFromLine}
          label={t(`Show the next ${UNFOLD_STEP} lines`, `显示后 ${UNFOLD_STEP} 行`)}
          onClick={() => onUnfold([from, from + UNFOLD_STEP])}
        />
      )}
      {count > 2 * UNFOLD_STEP && !isLast && (
        <IconButton
          icon={ArrowUpFromLine}
          label={t(`Show the previous ${UNFOLD_STEP} lines`, `显示前 ${UNFOLD_STEP} 行`)}
          onClick={() => onUnfold([to - UNFOLD_STEP, to])}
        />
      )}
    </div>
  )
}
