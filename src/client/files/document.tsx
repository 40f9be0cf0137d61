import type { ReactNode } from 'react'
import type { FileScope } from '../../contract/files.ts'
import { LinkedMarkdown } from './links.tsx'

/** A Markdown file as it reads. Its links start from its own folder. */
export function Document({ scope, path, text }: { scope: FileScope; path: string; text: string }): ReactNode {
  return (
    <div className="co-document">
      <LinkedMarkdown scope={scope} base={path.slice(0, path.lastIndexOf('/') + 1)} text={text} />
    </div>
  )
}
