import type { ImageFile } from '../host/port.ts'

import type { Phrase } from '../contract/phrase.ts'

/** A new name discards the old index, with whatever it should not have held. */
export const INDEX_FILE = 'index-3.db'

export interface SourceFile {
  name: string
  hash: string
  path: string
}

/** A bound folder, less the `closed` folders in it, or a library's published files. A model names a file as `<source name>/<path in it>`. */
export type Source = { name: string; folder: string; closed: string[] } | { name: string; files: SourceFile[] }

export interface Hit {
  path: string
  /** `lines 3-9`, `page 2`, `slide 2`, `sheet "Sales", row 3` or `sheet "Sales", rows 3-9`. */
  place: string
  /** The page to ask `read` for. */
  page: number
  hash: string
  excerpt: string
}

/** A file on disk, or one that a model knows as `name` among some sources. */
export type DocumentFile = { name: string; path: string } | { name: string; sources: Source[] }

export interface DocumentText {
  text: string
  /** The place of the passage that `text` begins with. */
  from: string | null
  /** What the file holds that could not be read. */
  warning: Phrase | null
}

export interface KnowledgeIndex {
  /** Gives why the file can't be read, or what in it can't. */
  importFile(file: SourceFile): Promise<{ error: Phrase | null; warning: Phrase | null }>
  /** Erases the text of library files that are gone. */
  forget(files: Omit<SourceFile, 'path'>[]): Promise<void>
  list(sources: Source[], page: number): Promise<{ paths: string[]; pages: number }>
  search(sources: Source[], query: string): Promise<{ hits: Hit[]; more: boolean; skipped: string[] }>
  read(
    sources: Source[],
    path: string,
    page: number,
  ): Promise<(DocumentText & { pages: number; hash: string }) | { image: ImageFile }>
  /** All of a file's text, or the passages around `place`. Whether a `path` may be read is the caller's to check. */
  readDocument(file: DocumentFile, place?: string): Promise<DocumentText>
}
