import type { ImageFile } from '../host/port.ts'

import type { Phrase } from '../contract/phrase.ts'

/** A new name discards the old index, with whatever it should not have held. */
export const INDEX_FILE = 'index-2.db'

export interface SourceFile {
  name: string
  hash: string
  path: string
}

/** A bound folder, less the `closed` folders in it, or a library's published files. A model names a file as `<source name>/<path in it>`. */
export type Source = { name: string; folder: string; closed: string[] } | { name: string; files: SourceFile[] }

export interface Hit {
  path: string
  /** Lines, or the page of a PDF. */
  place: string
  /** The page to ask `read` for. */
  page: number
  hash: string
  excerpt: string
}

export interface KnowledgeIndex {
  /** Gives why the file can't be read, if it can't. */
  importFile(file: SourceFile): Promise<Phrase | null>
  /** Erases the text of library files that are gone. */
  forget(files: Omit<SourceFile, 'path'>[]): Promise<void>
  list(sources: Source[], page: number): Promise<{ paths: string[]; pages: number }>
  search(sources: Source[], query: string): Promise<{ hits: Hit[]; more: boolean; skipped: string[] }>
  read(
    sources: Source[],
    path: string,
    page: number,
  ): Promise<{ text: string; pages: number; hash: string } | { image: ImageFile }>
}
