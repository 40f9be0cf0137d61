// What `@` and `/` can refer to in a session.
import type { Host } from '../port.ts'
import { serviceOf } from './probe.ts'
import type { Agent, Context } from './types.ts'

interface FileSearch {
  list(query: string, signal: AbortSignal): Promise<{ path: string; kind: 'file' | 'directory' }[]>
}

/** Named through a variable, so that the host's own copy is loaded at run time. */
const SEARCH_PACKAGE = '@deepseek-ai/dsh-file-reference-local'
/** DSH's own index stops at 10,000 entries on 0.1 and 50,000 on 0.2, and misses what other members have written. */
const ENTRIES_MAX = 300_000
/** An index serves the keystrokes of one look-up. */
const INDEX_IDLE_MS = 10_000
const LOOKUP_MS = 30_000
const SESSIONS_MAX = 8

export function createReferences(
  ctx: Context,
  live: (sessionId: string) => Agent,
): Pick<Host, 'references' | 'slashCommands'> {
  const searches = new Map<string, { search: FileSearch; expiry: NodeJS.Timeout }>()

  async function searchIn(folder: string): Promise<FileSearch> {
    const dsh = (await import(SEARCH_PACKAGE)) as {
      WorkspaceFileSearch: new (root: string, config: object) => FileSearch
      DEFAULT_FILE_SEARCH_EXCLUDED_DIRECTORIES: string[]
    }
    const excludedDirectories = dsh.DEFAULT_FILE_SEARCH_EXCLUDED_DIRECTORIES
    const { search, expiry } = searches.get(folder) ?? {
      search: new dsh.WorkspaceFileSearch(folder, { maxResults: 20, maxEntries: ENTRIES_MAX, excludedDirectories }),
    }
    clearTimeout(expiry)
    searches.set(folder, { search, expiry: setTimeout(() => searches.delete(folder), INDEX_IDLE_MS).unref() })
    return search
  }

  return {
    slashCommands: (sessionId) =>
      serviceOf(ctx, 'commands')
        .list(live(sessionId))
        .map(({ name, description }) => ({ name, description })),
    async references(sessionId, folder, query) {
      const [agent, signal] = [live(sessionId), AbortSignal.timeout(LOOKUP_MS)]
      const [files, sessions = []] = await Promise.all([
        searchIn(folder).then((search) => search.list(query, signal)),
        ctx.get('sessionReferenceResolver')?.remoteExportCandidates?.(agent, query, signal),
      ])
      return { files, sessions: sessions.slice(0, SESSIONS_MAX) }
    },
  }
}
