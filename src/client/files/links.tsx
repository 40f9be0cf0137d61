// Whatever names a file opens it.
import { useQuery } from '@tanstack/react-query'
import { FileCode, FileText } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { isDocument, PATHS_LOOKED_FOR_MAX, type FileScope } from '../../contract/files.ts'
import { readCitation } from '../../text/citations.ts'
import { withLinksAsCitations } from '../../text/file-links.ts'
import { pathFrom, pathsIn, withPathsAsCode } from '../../text/named-files.ts'
import { call } from '../api/call.ts'
import { t } from '../language.ts'
import { Markdown, type Mentions } from '../ui/markdown.tsx'
import { openFile } from './viewer.tsx'

/** Those of `paths` that are files. The answer is kept, so that a message doesn't change as it scrolls back in. */
function useFound(scope: FileScope, paths: string[]): string[] | undefined {
  const input = { ...scope, paths: paths.slice(0, PATHS_LOOKED_FOR_MAX) }
  const queryFn = (): Promise<{ paths: string[] }> => call('file.find', input)
  return useQuery({ queryKey: ['file.find', input], queryFn, enabled: paths.length > 0 }).data?.paths
}

export function LinkedMarkdown({
  scope,
  base = '',
  text,
}: {
  scope: FileScope
  base?: string
  text: string
}): ReactNode {
  const { groupId, workId, agentId } = scope
  const cited = useMemo(() => withLinksAsCitations(text), [text])
  const named = useMemo(
    () => [...new Set(pathsIn(cited).flatMap((path) => [pathFrom(base, path), path]))],
    [cited, base],
  )
  const found = useFound(scope, named)
  const linked = useMemo(() => {
    if (!found?.length) return { text: cited }
    const fileAt = (path: string): string | undefined =>
      [pathFrom(base, path), path].find((each) => found.includes(each))
    const resolve: Mentions['resolve'] = (code) => {
      const citation = readCitation(code)
      const path = fileAt(citation.path)
      if (path === undefined) return undefined
      const open = (): void => openFile({ groupId, workId, agentId, path, place: citation.place })
      return { title: path, label: t(`Open ${code}`, `打开 ${code}`), open }
    }
    return { text: withPathsAsCode(cited, (path) => fileAt(path) !== undefined), mentions: { resolve } }
  }, [cited, found, base, groupId, workId, agentId])
  return <Markdown {...linked} />
}

/** Each shows its name, or its path where two have one name. */
export function FileChips({ scope, paths }: { scope: FileScope; paths: string[] }): ReactNode {
  const nameOf = (path: string): string | undefined => path.split(/[\\/]/).at(-1)
  return paths.map((path) => {
    const Icon = isDocument(path) ? FileText : FileCode
    const hasNamesake = paths.some((other) => other !== path && nameOf(other) === nameOf(path))
    return (
      <button key={path} type="button" className="co-file" title={path} onClick={() => openFile({ ...scope, path })}>
        <Icon size={14} />
        <span className="co-clip">{hasNamesake ? path : nameOf(path)}</span>
      </button>
    )
  })
}
