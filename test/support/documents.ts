// Small but real files of the kinds that people import.
import JSZip from 'jszip'

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
  'base64',
)

const streamOf = (data: string, more = '') => `<< /Length ${data.length} ${more} >>\nstream\n${data}\nendstream`
const hexOf = (text: string) => Buffer.from(text, 'utf16le').swap16().toString('hex')

/** The same glyphs as these characters, so a browser that prints 用户风险部门 records them. */
const RADICALS: Record<string, string> = { 用: '\u2f64', 户: '\u2f3e', 风: '\u2edb', 门: '\u2ed4' }
/** Draws a picture over the whole page. */
export const SCAN = 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q'

type Page = { text?: string; printed?: string; content?: string; deflated?: Buffer }

/**
 * A page is its text, with Chinese in a font that isn't embedded; or `{ printed }`, Chinese as a browser records it;
 * or `{ content }`, its own drawing; or `{ deflated }`, the same compressed.
 */
export function pdf(given: (string | Page)[]) {
  const pages = given.map((page): Page => (typeof page === 'string' ? { text: page } : page))
  const printed = [...new Set(pages.flatMap((page) => [...(page.printed ?? '')]))]
  const codeOf = (character: string) => (0x41 + printed.indexOf(character)).toString(16)
  const lines = (text: string, show: (line: string) => string) =>
    `BT 12 TL 40 760 Td ${text
      .split('\n')
      .map((line) => `${show(line)} '`)
      .join(' ')} ET`
  function contentOf(page: Page) {
    if (page.deflated) return streamOf(page.deflated.toString('latin1'), '/Filter /FlateDecode')
    if (page.printed) return streamOf(lines(page.printed, (line) => `/R 10 Tf <${[...line].map(codeOf).join('')}>`))
    return streamOf(
      page.content ??
        lines(page.text ?? '', (line) =>
          /\p{sc=Han}/u.test(line) ? `/C 10 Tf <${hexOf(line)}>` : `/F 10 Tf (${line})`,
        ),
    )
  }
  const mapping = printed.map((character) => `<${codeOf(character)}> <${hexOf(RADICALS[character] ?? character)}>`)
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(' ')}] >>`,
    `<< /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
        /R << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 4 0 R >>
        /C << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<<
          /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
          /FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >>
          /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >> >>] >>
        /X << /Type /Font /Subtype /Type0 /BaseFont /Unknown /Encoding /Identity-H /DescendantFonts [<<
          /Type /Font /Subtype /CIDFontType2 /BaseFont /Unknown
          /FontDescriptor << /Type /FontDescriptor /FontName /Unknown /Flags 4 >>
          /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >> >>`,
    streamOf(
      `1 begincodespacerange <00> <ff> endcodespacerange ${mapping.length} beginbfchar ${mapping.join(' ')} endbfchar`,
    ),
    ...pages.flatMap((page, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font 3 0 R >> /Contents ${6 + 2 * index} 0 R >>`,
      contentOf(page),
    ]),
  ]
  let body = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`
    body += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  return Buffer.from(
    `${body}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`,
    'latin1',
  )
}

const SCHEMAS = 'http://schemas.openxmlformats.org'
const NAMESPACES = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main" xmlns:a="${SCHEMAS}/drawingml/2006/main"
  xmlns:p="${SCHEMAS}/presentationml/2006/main" xmlns:r="${SCHEMAS}/officeDocument/2006/relationships"`

const root = (tag: string, body: string) => `<${tag} ${NAMESPACES}>${body}</${tag}>`

/** Each is a type and a target, and has the id `r<its index>`. */
function relationships(...targets: string[][]) {
  const rows = targets.map(
    ([type, target], index) =>
      `<Relationship Id="r${index}" Type="${SCHEMAS}/officeDocument/2006/relationships/${type}" Target="${target}"/>`,
  )
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${rows.join('')}</Relationships>`
}

function zip(files: Record<string, string>) {
  const archive = new JSZip()
  for (const [path, text] of Object.entries(files)) archive.file(path, Buffer.from(text))
  return archive.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE', compressionOptions: { level: 1 } })
}

export const paragraph = (text: string, properties = '') =>
  `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`

/** `body` is text, or the body's XML. `parts` has the XML inside `header`, `footnotes`, `styles` and the like. */
export function docx(body: string, parts: Record<string, string> = {}) {
  const fileOf = (kind: string) => (kind === 'header' ? 'header1.xml' : `${kind}.xml`)
  return zip({
    'word/document.xml': root('w:document', `<w:body>${body.startsWith('<') ? body : paragraph(body)}</w:body>`),
    'word/_rels/document.xml.rels': relationships(...Object.keys(parts).map((kind) => [kind, fileOf(kind)])),
    ...Object.fromEntries(
      Object.entries(parts).map(([kind, xml]) => [
        `word/${fileOf(kind)}`,
        root(kind === 'header' ? 'w:hdr' : `w:${kind}`, xml),
      ]),
    ),
  })
}

type Cell = string | number | null

/** A cell is text, a number, or the XML that follows its `r`. Style 1 is a short date and 2 a percentage. */
export function xlsx(name: string, rows: Cell[][], { merged = '', comment = '' } = {}) {
  const cell = (value: Cell, at: string) => {
    if (value === null) return ''
    if (typeof value === 'number') return `<c r="${at}"><v>${value}</v></c>`
    return value.includes('>') ? `<c r="${at}" ${value}</c>` : `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`
  }
  const data = rows.map(
    (cells, row) =>
      `<row r="${row + 1}">${cells.map((value, column) => cell(value, `${'ABCDEF'[column]}${row + 1}`)).join('')}</row>`,
  )
  const merges = merged && `<mergeCells><mergeCell ref="${merged}"/></mergeCells>`
  return zip({
    'xl/workbook.xml': root('workbook', `<sheets><sheet name="${name}" sheetId="1" r:id="r0"/></sheets>`),
    'xl/_rels/workbook.xml.rels': relationships(['worksheet', 'worksheets/sheet1.xml'], ['styles', 'styles.xml']),
    'xl/styles.xml': root('styleSheet', '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs>'),
    'xl/worksheets/sheet1.xml': root('worksheet', `<sheetData>${data.join('')}</sheetData>${merges}`),
    ...(comment && {
      'xl/worksheets/_rels/sheet1.xml.rels': relationships(['comments', '/xl/comments/comment1.xml']),
      'xl/comments/comment1.xml': root(
        'comments',
        `<commentList><comment ref="A1"><text><t>${comment}</t></text></comment></commentList>`,
      ),
    }),
  })
}

/** The slides' files are numbered backwards, as after moving slides about. */
export function pptx(slides: { text: string; cell?: string; notes?: string }[]) {
  const runs = (text: string) =>
    `<a:p>${text
      .split('\n')
      .map((line) => `<a:r><a:t>${line}</a:t></a:r>`)
      .join('<a:br/>')}</a:p>`
  const shape = (text: string) =>
    `<p:sp><p:nvSpPr><p:nvPr><p:ph type="body"/></p:nvPr></p:nvSpPr><p:txBody>${runs(text)}</p:txBody></p:sp>`
  const table = (text: string) =>
    `<p:graphicFrame><a:graphic><a:graphicData><a:tbl><a:tr><a:tc><a:txBody>${runs(text)}</a:txBody></a:tc></a:tr></a:tbl></a:graphicData></a:graphic></p:graphicFrame>`
  const tree = (tag: string, shapes: string) => root(tag, `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`)
  const files: Record<string, string> = {
    'ppt/presentation.xml': root(
      'p:presentation',
      `<p:sldIdLst>${slides.map((_, index) => `<p:sldId r:id="r${index}"/>`).join('')}</p:sldIdLst>`,
    ),
    'ppt/_rels/presentation.xml.rels': relationships(
      ...slides.map((_, index) => ['slide', `slides/slide${slides.length - index}.xml`]),
    ),
  }
  for (const [index, { text, cell, notes }] of slides.entries()) {
    const number = slides.length - index
    files[`ppt/slides/slide${number}.xml`] = tree('p:sld', shape(text) + (cell ? table(cell) : ''))
    if (!notes) continue
    files[`ppt/slides/_rels/slide${number}.xml.rels`] = relationships([
      'notesSlide',
      `../notesSlides/notesSlide${number}.xml`,
    ])
    files[`ppt/notesSlides/notesSlide${number}.xml`] = tree('p:notes', shape(notes))
  }
  return zip(files)
}
