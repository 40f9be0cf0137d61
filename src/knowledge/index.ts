import { realpath } from 'node:fs/promises'
import { invalid, messageOf, phraseOf } from '../contract/errors.ts'
import { imageTypeOf } from '../contract/fields.ts'
import { overlaps } from '../documents/passages.ts'
import { confine } from '../paths/confine.ts'
import type { Document, Documents } from './documents.ts'
import { Exclusions } from './exclusions.ts'
import { onDisk } from './names.ts'
import type { KnowledgeIndex, Source, SourceFile } from './protocol.ts'
import { find, HITS_MAX, pageAt, type Scope } from './search.ts'
import { contentOf, documentId, hashOf } from './texts.ts'
import { watchFolder } from './watch.ts'

const PATHS_PER_PAGE = 200
const SKIPPED_MAX = 10
/** After this, a search answers from what has been read so far, and says so. */
const WAIT_MS = 30_000

type View = Scope & { skipped: string[] }

export function createKnowledgeIndex(documents: Documents): KnowledgeIndex {
  const { db } = documents
  const watchers = new Map<string, ReturnType<typeof watchFolder>>()
  /** Why a library's file failed, by its path, so that no search tries it again. */
  const failures = new Map<string, string>()

  async function importFile({ path, name }: SourceFile): Promise<string> {
    failures.delete(path)
    try {
      const content = await contentOf(path, name)
      await documents.index(content)
      return content.id
    } catch (error) {
      failures.set(path, messageOf(error))
      throw error
    }
  }

  /** Each of these adds a source to the scope, and gives what a search of it misses. */
  async function addLibrary(scope: Scope, source: string, files: SourceFile[]): Promise<string[]> {
    for (const { name, hash } of files) scope.libraryPaths.set(`${source}/${name}`, documentId(hash, name))
    const missed = []
    for (const file of files) {
      const id = documentId(file.hash, file.name)
      if (!documents.has(id) && !failures.has(file.path)) await importFile(file).catch(() => {})
      const warning = documents.warningOf(id)
      missed.push(warning ? `"${file.name}": ${warning.en}` : failures.get(file.path))
    }
    return missed.filter((line) => line !== undefined)
  }

  async function addFolder(scope: Scope, source: string, path: string, closed: string[]): Promise<string[]> {
    const folder = await realpath(path).catch(() => null)
    if (!folder) return ["the folder doesn't exist."]
    scope.folders.set(folder, source)
    const caughtUp = watchers.get(folder) ?? watchFolder(documents, folder, closed)
    watchers.set(folder, caughtUp)
    const problem = await caughtUp()
    const unreadable = db.all<{ error: string }>(
      'SELECT error FROM files INDEXED BY files_unreadable WHERE folder = ? AND error IS NOT NULL LIMIT ?',
      folder,
      SKIPPED_MAX + 1,
    )
    return [...(problem ? [problem] : []), ...unreadable.map(({ error }) => error)]
  }

  async function view(sources: Source[]): Promise<View> {
    const scope: Scope = { folders: new Map(), libraryPaths: new Map() }
    const { promise: late, resolve } = Promise.withResolvers<string[]>()
    const timer = setTimeout(resolve, WAIT_MS, ['some files are still being read. Try again later for those.'])
    const missed = sources.map(async (source) => {
      const adding =
        'files' in source
          ? addLibrary(scope, source.name, source.files)
          : addFolder(scope, source.name, source.folder, source.closed)
      return (await Promise.race([adding, late])).map((line) => `${source.name}: ${line}`)
    })
    const skipped = (await Promise.all(missed).finally(() => clearTimeout(timer))).flat()
    return { ...scope, skipped }
  }

  async function open(path: string | Buffer, name: string): Promise<Document & { hash: string }> {
    const content = await contentOf(path, name)
    return { ...(await documents.open(content)), hash: hashOf(content.id) }
  }

  return {
    importFile: (file) =>
      importFile(file).then(
        (id) => ({ error: null, warning: documents.warningOf(id) }),
        (error: unknown) => ({ error: phraseOf(error), warning: null }),
      ),
    forget: async (files) => documents.erase(files.map(({ hash, name }) => documentId(hash, name))),
    async list(sources, page) {
      const { folders, libraryPaths } = await view(sources)
      const inFolders = [...folders]
        .toSorted(([, a], [, b]) => a.localeCompare(b))
        .flatMap(([folder, name]) =>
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
      const { passages, warning, hash } = await open(file, path)
      const mediaType = imageTypeOf(path)
      if (mediaType) {
        if (typeof file !== 'string') throw invalid(`"${path}" can't be shown until it has a name in UTF-8.`)
        return { image: { path: file, name: path, mediaType } }
      }
      const pages = pageAt(passages.at(-1)?.start ?? 0)
      if (page > pages) throw invalid(`"${path}" ends at read page ${pages}.`)
      const shown = passages.filter(({ start }) => pageAt(start) === page)
      return { text: joined(shown), from: shown[0]?.place ?? null, pages, hash, warning }
    },
    async readDocument(file, place) {
      const { passages, warning } = await open(
        'sources' in file ? await locate(file.sources, file.name) : file.path,
        file.name,
      )
      if (place === undefined) return { text: joined(passages), from: passages[0]?.place ?? null, warning }
      const shown = passages.filter((passage) => overlaps(passage.place, place))
      if (!shown[0]) throw invalid(`"${file.name}" has no ${place}.`, `“${file.name}”中没有 ${place}。`)
      return { text: joined(shown), from: shown[0].place, warning }
    },
  }
}

function joined(passages: { text: string }[]): string {
  return passages.map(({ text }) => text).join('')
}

async function locate(sources: Source[], path: string): Promise<string | Buffer> {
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
    const stored = onDisk(real)
    // `confine` can't see a link whose name isn't UTF-8.
    if (typeof stored !== 'string' && !stored.equals(await realpath(stored, 'buffer').catch(() => stored)))
      throw invalid(`"${path}" is not in your knowledge: it is a link.`)
    return stored
  }
  const file = source.files.find((candidate) => candidate.name === rest.join('/'))
  if (!file) throw invalid(`There is no file "${path}". Use "list" to see the files.`)
  return file.path
}
