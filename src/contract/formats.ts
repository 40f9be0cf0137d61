// Which files are documents, by their names.
import { invalid, type CohortError } from './errors.ts'

export type Format = 'pdf' | 'docx' | 'xlsx' | 'pptx' | 'html'

const READ: Record<Format, string[]> = {
  pdf: ['pdf'],
  docx: ['docx', 'docm', 'dotx'],
  xlsx: ['xlsx', 'xlsm', 'xltx'],
  pptx: ['pptx', 'pptm', 'ppsx'],
  html: ['html', 'htm', 'xhtml'],
}

/** The formats that aren't read, under what to save each as. No extension that source code uses too belongs here. */
const SAVE_AS = {
  '.docx': ['doc', 'wps', 'odt', 'rtf', 'pages'],
  '.xlsx': ['xls', 'xlsb', 'et', 'ods', 'numbers'],
  '.pptx': ['ppt', 'pps', 'dps', 'odp'],
  '.pdf': ['ofd', 'caj', 'xps', 'epub', 'mobi', 'djvu', 'vsd', 'vsdx', 'mht', 'mhtml'],
  '.png': ['bmp', 'tif', 'tiff', 'heic', 'avif'],
}
const ARCHIVES = ['zip', 'rar', '7z', 'tar', 'gz', 'tgz', 'xz', 'bz2']
/** These are text underneath, which a member may want to edit. */
const MARKUP = [...READ.html, 'rtf', 'mht', 'mhtml']

function extensionOf(name: string): string {
  return /[^\\/]\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? ''
}

function groupOf<Key extends string>(groups: Record<Key, string[]>, name: string): Key | undefined {
  return (Object.keys(groups) as Key[]).find((key) => groups[key].includes(extensionOf(name)))
}

export function formatOf(name: string): Format | undefined {
  return groupOf(READ, name)
}

/** Why a file of this name isn't read, if its format is known not to be. */
export function formatRefusal(name: string): CohortError | undefined {
  const extension = extensionOf(name)
  if (ARCHIVES.includes(extension))
    return invalid(`"${name}" is an archive. Unpack it first.`, `“${name}”是压缩包，请先解压。`)
  const instead = groupOf(SAVE_AS, name)
  return (
    instead &&
    invalid(
      `"${name}" is in the .${extension} format, which isn't read. Save it as ${instead}.`,
      `“${name}”是 .${extension} 格式，无法读取。请另存为 ${instead}。`,
    )
  )
}

/** A document whose bytes are of no use to a tool for text files. */
export function isBinaryDocument(name: string): boolean {
  return !MARKUP.includes(extensionOf(name)) && (formatOf(name) ?? groupOf(SAVE_AS, name)) !== undefined
}
