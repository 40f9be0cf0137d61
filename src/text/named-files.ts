// The files that Markdown names, in code spans or bare in its prose. Only the disk can tell `Array.from` from `report.md`.
import { readCitation } from './citations.ts'
import { isTooHeavyToRender, splitAtCode } from './markdown.ts'

/** Links and addresses are matched only to be passed over. */
const IN_PROSE = /\[[^[\]\n]{0,300}\]\([^()\n]{0,1000}\)|:\/\/\S+|([\w./@-]+(?::\d+(?:[-:]\d+)?)?)/g
const FILE_NAME = /^[^\n*?"<>|]{0,500}\.[a-z]\w{0,9}$/i

export function pathsIn(text: string): string[] {
  const names = splitAtCode(text).flatMap(({ text: piece, code }) => {
    if (code === 'block') return []
    return code ? piece.replace(/^`+|`+$/g, '') : Array.from(piece.matchAll(IN_PROSE), ([, word]) => nameIn(word))
  })
  return [...new Set(names.map((name) => readCitation(name).path))].filter((path) => FILE_NAME.test(path))
}

/** DSH's renderer can make a button only of a code span, so each bare path that is a file becomes one. */
export function withPathsAsCode(text: string, isFile: (path: string) => boolean): string {
  const asCode = (whole: string, word?: string): string => {
    const name = nameIn(word)
    return name && isFile(readCitation(name).path) ? `\`${name}\`${whole.slice(name.length)}` : whole
  }
  const marked = splitAtCode(text)
    .map(({ text: piece, code }) => (code ? piece : piece.replace(IN_PROSE, asCode)))
    .join('')
  return marked === text || isTooHeavyToRender(marked) ? text : marked
}

/** `path` as seen from the folder `base`, which is empty or ends in a slash. */
export function pathFrom(base: string, path: string): string {
  const parts: string[] = []
  for (const part of (base + path).split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop()
    else if (part !== '.') parts.push(part)
  }
  return parts.join('/')
}

/** A sentence's full stop is no part of its last word. */
function nameIn(word = ''): string {
  const name = word.replace(/\.{1,3}$/, '')
  return name.includes('.') ? name : ''
}
