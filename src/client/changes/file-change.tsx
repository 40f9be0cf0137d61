// One file's change, in the form that suits it.
import { useState, type ComponentProps, type ReactNode } from 'react'
import { isMarkdown, type FileScope } from '../../contract/files.ts'
import { Document } from '../files/document.tsx'
import { FormTabs, type MarkdownForm } from '../files/form-tabs.tsx'
import { t } from '../language.ts'
import { prefersSplit } from './file-list.tsx'
import { Lines } from './lines.tsx'

type TextChangeProps = Omit<ComponentProps<typeof Lines>, 'split' | 'whole'> & {
  scope: FileScope
  /** Whether Markdown starts as it reads, and not as its lines. */
  startsRendered: boolean
}

export function TextChange({ scope, startsRendered, ...lines }: TextChangeProps): ReactNode {
  const { path, before, after, notes = [], numbered = true } = lines
  const split = prefersSplit.useValue()
  const [form, setForm] = useState<MarkdownForm>(startsRendered && notes.length === 0 ? 'rendered' : 'lines')
  const canRender = isMarkdown(path) && after !== '' && numbered
  const unplaced = notes.map((note) => note.draw(false))
  if (before === after)
    return (
      <>
        {unplaced}
        <Aside>{after === '' ? t('An empty file.', '空文件。') : t('Its text is the same.', '内容没有变化。')}</Aside>
      </>
    )
  return (
    <>
      {canRender && <FormTabs form={form} onPick={setForm} />}
      {canRender && form === 'rendered' ? (
        <>
          {unplaced}
          <Document scope={scope} path={path} text={after} />
        </>
      ) : (
        <Lines {...lines} split={split} />
      )}
    </>
  )
}

export function ImageChange({ before, after }: { before: string | null; after: string | null }): ReactNode {
  const sides = [
    [before, 'bad', t('Before', '改动前')],
    [after, 'good', t('After', '改动后')],
  ] as const
  return (
    <div className="co-images">
      {sides.map(
        ([url, tone, name]) =>
          url && (
            <figure key={tone} data-tone={tone}>
              <figcaption className="co-muted">{name}</figcaption>
              <img src={url} alt={name} />
            </figure>
          ),
      )}
    </div>
  )
}

/** Stands where there are no lines to show. */
export function Aside({ children }: { children: ReactNode }): ReactNode {
  return <p className="co-aside">{children}</p>
}
