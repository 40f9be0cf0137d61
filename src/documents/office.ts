// Word, Excel and PowerPoint: the library's tree, written out as lines.
import { unzipSync } from 'fflate'
import {
  parseOffice,
  type OfficeContentNode as Node,
  type OfficeIssue,
  type OfficeParserAST,
  type TextFormatting,
} from 'officeparser'
import { invalid } from '../contract/errors.ts'
import { say, type Phrase } from '../contract/phrase.ts'
import { damaged, joinWarnings, locked, overLimit, ranges, type Part, type Reading } from './reading.ts'

type OfficeFormat = 'docx' | 'xlsx' | 'pptx'
type Cell = Extract<Node, { type: 'cell' }>

const PICTURE = '[picture]'
/** How Word switches off the numbering that a paragraph's style has. */
const NO_LIST = '0'

const LIMITS = {
  maxUncompressedBytes: 100 * 2 ** 20,
  maxXmlElements: 500_000,
  maxTableCells: 500_000,
  maxZipEntries: 10_000,
}

/** Past some of these the library goes on with what it has, which would lose text in silence. */
const LIMIT_OF_ISSUE: Record<string, Phrase> = {
  ZIP_SIZE_LIMIT_EXCEEDED: say('100 MiB unpacked', '解压后 100 MiB'),
  ZIP_ENTRY_COUNT_LIMIT_EXCEEDED: say('10,000 packed parts', '10,000 个内部文件'),
  XML_ELEMENT_LIMIT_EXCEEDED: say('500,000 XML elements', '500,000 个 XML 元素'),
  TABLE_CELL_LIMIT_EXCEEDED: say('500,000 cells', '500,000 个单元格'),
  REPEATED_CONTENT_LIMIT_EXCEEDED: say('16 MiB of repeated text', '16 MiB 重复文本'),
}

export async function readOffice(bytes: Uint8Array, name: string, format: OfficeFormat): Promise<Reading> {
  const refuseAtLimit = (code = ''): void => {
    const limit = LIMIT_OF_ISSUE[code]
    if (limit) throw overLimit(name, limit)
  }
  if (declaredSize(bytes) > LIMITS.maxUncompressedBytes) refuseAtLimit('ZIP_SIZE_LIMIT_EXCEEDED')
  const tree = await parseOffice(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
    fileType: format,
    decompressionLimits: LIMITS,
    includeBreakNodes: true,
    ignoreSlideMasters: true,
    // The figures of a chart come only with these. A workbook has them in its cells.
    extractAttachments: format !== 'xlsx',
    onWarning: () => {},
  }).catch((error: { officeIssue?: OfficeIssue }) => {
    refuseAtLimit(error.officeIssue?.code)
    throw error.officeIssue?.code === 'PASSWORD_REQUIRED' ? locked(name) : damaged(name, error)
  })
  for (const { code } of tree.warnings) refuseAtLimit(code)

  const parts = new Writer(tree).parts(format)
  if (parts.every(({ text }) => text.replaceAll(PICTURE, '').trim() === ''))
    throw invalid(`"${name}" has no text. Pictures in it aren't read.`, `“${name}”中没有文字，其中的图片不会被读取。`)
  const pictures = parts.flatMap(({ text }, index) => (format === 'pptx' && isOnlyPictures(text) ? index + 1 : []))
  const warning = joinWarnings([
    pictures.length > 0 &&
      say(
        `Not read: ${pictures.length > 1 ? 'slides' : 'slide'} ${ranges(pictures)} (pictures only).`,
        `未能读取第 ${ranges(pictures)} 张幻灯片（只有图片）。`,
      ),
    tree.warnings.some(({ code }) => /NOT_READ|CHART_DATA/.test(code)) &&
      say('An embedded part of it could not be read.', '其中有嵌入的内容未能读取。'),
  ])
  return { parts, warning }
}

/** Known without unpacking anything. The library counts for itself too, and says what is wrong with a damaged file. */
function declaredSize(bytes: Uint8Array): number {
  let total = 0
  try {
    unzipSync(bytes, {
      filter({ originalSize }) {
        total += originalSize
        return false
      },
    })
  } catch {}
  return total
}

function isOnlyPictures(text: string): boolean {
  return text.includes(PICTURE) && text.replaceAll(PICTURE, '').trim() === ''
}

class Writer {
  private readonly tree: OfficeParserAST
  /** Notes and comments follow the paragraph or row that refers to them, so that a hit shows both. */
  private asides: string[] = []
  private notes = 0

  constructor(tree: OfficeParserAST) {
    this.tree = tree
  }

  parts(format: OfficeFormat): Part[] {
    const { content, auxiliary } = this.tree
    if (format !== 'docx') return content.map((node, index) => this.part(node, index))
    const margin = (kind: string, nodes: Node[] = []): Set<string> =>
      new Set(this.lines(nodes).map((line) => `[${kind}: ${line}]`))
    const lines = [
      ...margin('header', auxiliary?.headers),
      ...this.lines(content),
      ...margin('footer', auxiliary?.footers),
    ]
    return [{ label: null, text: lines.join('\n') }]
  }

  private part(node: Node, index: number): Part {
    const { children = [], notes = [], comments = [] } = node
    const isHidden = node.metadata && 'hidden' in node.metadata && node.metadata.hidden
    const lines = [
      ...(isHidden ? ['[hidden]'] : []),
      ...this.rows(children, (row) => `row ${row + 1}: `),
      ...this.lines(children.filter(({ type }) => type !== 'row')),
      ...this.lines(notes).map((line) => `[notes: ${line}]`),
      ...comments.map((comment) => this.comment(comment)),
    ]
    const label = node.type === 'sheet' ? `sheet "${node.metadata?.sheetName}"` : `slide ${index + 1}`
    return { label, text: lines.join('\n') }
  }

  private lines(nodes: Node[]): string[] {
    return nodes.flatMap((node) => {
      if (node.type === 'table') return this.rows(node.children ?? [], () => '| ')
      if (node.children?.some(isBlock)) return this.lines(node.children)
      return this.withAsides(() => {
        const text = this.inline(node).trim()
        return text && markerOf(node) + text
      })
    })
  }

  private withAsides(write: () => string): string[] {
    const outer = this.asides
    const asides: string[] = (this.asides = [])
    const line = write()
    this.asides = outer
    return [line, ...asides].filter(Boolean)
  }

  private inline(node: Node): string {
    if (node.type === 'break') return node.metadata?.breakType === 'lastRenderedPage' ? '' : '\n'
    if (node.type === 'image') return PICTURE
    if (node.type === 'chart') return this.chart(node.metadata?.attachmentName)
    const text = node.children?.length ? node.children.map((child) => this.inline(child)).join('') : (node.text ?? '')
    return (node.type === 'text' ? styled(text, node.formatting) : text) + this.references(node)
  }

  private references({ notes = [], comments = [] }: Node): string {
    for (const comment of comments) this.asides.push(this.comment(comment))
    return notes
      .map((note) => {
        const mark = `[^${++this.notes}]`
        const text = this.lines([note]).join(' ')
        this.asides.push(`${mark}: ${text}`)
        return mark
      })
      .join('')
  }

  private comment(node: Node): string {
    const author = node.type === 'comment' && node.metadata?.author
    return `[comment${author ? ` by ${author}` : ''}: ${this.lines([node]).join(' ')}]`
  }

  private chart(name: string | undefined): string {
    const chart = this.tree.attachments.find((attachment) => attachment.name === name)?.chartData
    if (!chart) return ''
    const series = chart.dataSets.map(
      ({ name = '', values, shownValues = values }) => `| ${[name, ...shownValues].join(' | ')}`,
    )
    return [
      `[chart${chart.title ? `: ${chart.title}` : ''}]`,
      `| ${['', ...chart.labels].join(' | ')}`,
      ...series,
    ].join('\n')
  }

  /** A line for each row. A cell that is merged downwards is repeated, so that each row can be read alone. */
  private rows(nodes: Node[], prefix: (row: number) => string): string[] {
    const rows = nodes
      .filter(({ type }) => type === 'row')
      .map(({ children = [] }) => children.filter((child) => child.type === 'cell'))
    const columns = [...new Set(rows.flat().map(columnOf))].toSorted((a, b) => a - b)
    const merged = new Map<number, { text: string; lastRow: number }>()
    return rows.flatMap((cells, index) =>
      this.withAsides(() => {
        const row = cells[0]?.metadata?.row ?? index
        const texts = new Map<number, string>()
        for (const cell of cells) {
          const text = this.cell(cell)
          if (text === '') continue
          texts.set(columnOf(cell), text)
          merged.set(columnOf(cell), { text, lastRow: row + (cell.metadata?.rowSpan ?? 1) - 1 })
        }
        if (texts.size === 0) return ''
        const line = columns.map((column) => {
          const above = merged.get(column)
          return texts.get(column) ?? (above && above.lastRow >= row ? `${above.text} (merged)` : '')
        })
        return prefix(row) + line.slice(0, line.findLastIndex(Boolean) + 1).join(' | ')
      }),
    )
  }

  private cell(cell: Cell): string {
    const { valueType, shownText, formula } = cell.metadata ?? {}
    const children = cell.children ?? []
    const written = children.some(isBlock)
      ? this.lines(children).join('\n')
      : children.map((child) => this.inline(child)).join('')
    // As it is shown, 03/04/25 is a different day in each country. The cell's own text has it as 2025-03-04.
    const text = (valueType !== 'date' && shownText) || written || cell.text
    const shown = text || (formula ? `=${formula.replace(/^=/, '')} (not calculated)` : '')
    return (shown.trim() + this.references(cell)).replaceAll('|', '\\|').replace(/[\r\n]+/g, ' ↵ ')
  }
}

/** Only what changes the meaning is kept: 10² is not 102. */
function styled(text: string, { strikethrough, superscript }: TextFormatting = {}): string {
  if (strikethrough) return `~~${text}~~`
  return superscript && /^-?\d/.test(text) ? `^${text}` : text
}

function isBlock({ type }: Node): boolean {
  return ['paragraph', 'heading', 'list', 'table'].includes(type)
}

function columnOf(cell: Cell): number {
  return cell.metadata?.col ?? 0
}

/** A clause's number is how a contract refers to it. */
function markerOf(node: Node): string {
  if (node.type === 'heading') return `${'#'.repeat(node.metadata?.level ?? 1)} `
  if (node.type !== 'list' || !node.metadata || node.metadata.listId === NO_LIST) return ''
  const { listType, indentation, itemIndex, marker = `${itemIndex + 1}.` } = node.metadata
  return `${'  '.repeat(indentation)}${listType === 'ordered' ? marker : '-'} `
}
