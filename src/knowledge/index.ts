import { realpath } from 'node:fs/promises'
import { invalid, messageOf, phraseOf } from '../contract/errors.ts'
import { imageTypeOf } from '../contract/fields.ts'
import { confine } from '../paths/confine.ts'
import type { Database } from '../store/database.ts'
import { excerpt, matchQuery } from '../text/full-text.ts'
import { documentId, erase, hashOf, indexFile, pagesOf } from './documents.ts'
import { Exclusions } from './exclusions.ts'
import type { Hit, KnowledgeIndex, Source } from './protocol.ts'
import { watchFolder } from './watch.ts'

const HITS_MAX = 8
const PATHS_PER_PAGE = 200
const SKIPPED_MAX = 10

/** What some sources hold at this moment, by the names that a model sees. */
interface View {
  folders: Map<string, string>
  libraryPaths: Map<string, string>
  skipped: string[]
}

export function createKnowledgeIndex(db: Database): KnowledgeIndex {
  const watchers = new Map<string, ReturnType<typeof watchFolder>>()

  async function view(sources: Source[]): Promise<View> {
    const seen: View = { folders: new Map(), libraryPaths: new Map(), skipped: [] }
    for (const source of sources) {
      const skip = (error: unknown): void => void seen.skipped.push(`${source.name}: ${messageOf(error)}`)
      if ('files' in source) {
        for (const { name, hash, path } of source.files) {
          if (pagesOf(db, documentId(hash, name)) === undefined) await indexFile(db, path, name).catch(skip)
          seen.libraryPaths.set(`${source.name}/${name}`, documentId(hash, name))
        }
        continue
      }
      const folder = await realpath(source.folder).catch(() => skip("the folder doesn't exist."))
      if (!folder) continue
      const caughtUp = watchers.get(folder) ?? watchFolder(db, folder, source.closed)
      watchers.set(folder, caughtUp)
      const { problem } = await caughtUp()
      if (problem) skip(problem)
      seen.folders.set(folder, source.name)
      const unreadable = db.all<{ error: string }>(
        'SELECT error FROM files INDEXED BY files_unreadable WHERE folder = ? AND error IS NOT NULL LIMIT ?',
        folder,
        SKIPPED_MAX + 1,
      )
      for (const { error } of unreadable) skip(error)
    }
    return seen
  }

  return {
    importFile: ({ path, name }) => indexFile(db, path, name).then(() => null, phraseOf),
    forget: async (files) =>
      erase(
        db,
        files.map(({ hash, name }) => documentId(hash, name)),
      ),
    async list(sources, page) {
      const { folders, libraryPaths } = await view(sources)
      const inFolders = [...folders].flatMap(([folder, name]) =>
        db
          .all<{ path: string }>('SELECT path FROM files WHERE folder = ? ORDER BY path', folder)
          .map(({ path }) => `${name}/${path}`),
      )
      const all = [...inFolders, ...libraryPaths.keys()]
      return {
        paths: all.slice((page - 1) * PATHS_PER_PAGE, page * PATHS_PER_PAGE),
        pages: Math.ceil(all.length / PATHS_PER_PAGE),
      }
    },
    async search(sources, query) {
      const seen = await view(sources)
      const exact = find(db, seen, query, 'all')
      const hits = exact.length > 0 ? exact : find(db, seen, query, 'any')
      const skipped =
        seen.skipped.length > SKIPPED_MAX ? [...seen.skipped.slice(0, SKIPPED_MAX), 'and more'] : seen.skipped
      return { hits: hits.slice(0, HITS_MAX), more: hits.length > HITS_MAX, skipped }
    },
    async read(sources, path, page) {
      const file = await locate(sources, path)
      const document = await indexFile(db, file, path)
      const mediaType = imageTypeOf(path)
      if (mediaType) return { image: { path: file, name: path, mediaType } }
      const pages = pagesOf(db, document) ?? 1
      if (page > pages) throw invalid(`"${path}" ends at page ${pages}.`)
      const passages = db.all<{ text: string }>(
        'SELECT text FROM passages WHERE document = ? AND page = ? ORDER BY id',
        document,
        page,
      )
      return { text: passages.map(({ text }) => text).join(''), pages, hash: hashOf(document) }
    },
  }
}

function find(db: Database, { folders, libraryPaths }: View, query: string, mode: 'all' | 'any'): Hit[] {
  const match = matchQuery(query, mode)
  if (match === null) return []
  const inLibraries = new Map(Array.from(libraryPaths, ([path, document]) => [document, path]))
  const rows = db.all<{
    document: string
    page: number
    place: string
    text: string
    folder: string | null
    path: string | null
  }>(
    `SELECT passages.document, page, place, text, folder, path FROM passages_text(?) AS hit
     CROSS JOIN passages ON passages.id = hit.rowid
     LEFT JOIN files INDEXED BY files_document ON files.document = passages.document AND folder IN (SELECT value FROM json_each(?))
     WHERE folder IS NOT NULL OR passages.document IN (SELECT value FROM json_each(?)) ORDER BY hit.rank LIMIT ?`,
    match,
    JSON.stringify([...folders.keys()]),
    JSON.stringify([...inLibraries.keys()]),
    HITS_MAX + 1,
  )
  return rows.map(({ document, page, place, text, folder, path }) => ({
    path: folder === null ? (inLibraries.get(document) ?? '') : `${folders.get(folder)}/${path}`,
    place,
    page,
    hash: hashOf(document),
    excerpt: excerpt(text, query, 320),
  }))
}

async function locate(sources: Source[], path: string): Promise<string> {
  const [name, ...rest] = path.split(/[\\/]/)
  const source = sources.find((candidate) => candidate.name === name)
  if (!source)
    throw invalid(
      `"${path}" is not in your knowledge. A path starts with one of: ${sources.map((each) => `${each.name}/`).join(', ')}`,
    )
  if ('folder' in source) {
    const confined = await confine(source.folder, rest.join('/'))
    // The rules know a file by its own name, not by a link's, another case or a short name of Windows.
    const real = await realpath(confined).catch(() => confined)
    if ((await Exclusions.of(await realpath(source.folder), source.closed)).has(real))
      throw invalid(`"${path}" is not in your knowledge: it is ignored by its repository, or may hold secrets.`)
    return real
  }
  const file = source.files.find((candidate) => candidate.name === rest.join('/'))
  if (!file) throw invalid(`There is no file "${path}". Use "list" to see the files.`)
  return file.path
}
