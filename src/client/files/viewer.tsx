// The one place where a file is read, whatever led to it.
import { Download } from 'lucide-react'
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { imageTypeOf } from '../../contract/fields.ts'
import { isMarkdown, type ProjectFile } from '../../contract/files.ts'
import { linesAt, placePhrase, type Place } from '../../text/citations.ts'
import { routeUrl } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { Aside } from '../changes/file-change.tsx'
import { Lines } from '../changes/lines.tsx'
import { PathName } from '../changes/marks.tsx'
import { inLanguage, t } from '../language.ts'
import { Button, Loaded } from '../ui/basics.tsx'
import { saveAs } from '../ui/form.tsx'
import { Document } from './document.tsx'
import { FormTabs, type MarkdownForm } from './form-tabs.tsx'
import { Sheet, showSheet } from './sheet.tsx'

export type FileTarget = ProjectFile & { place?: Place }

export function openFile(target: FileTarget): void {
  showSheet(<FileViewer {...target} />)
}

function FileViewer({ place, ...file }: FileTarget): ReactNode {
  const { path, ...scope } = file
  const query = useRead('file.read', file)
  const [form, setForm] = useState<MarkdownForm>(isMarkdown(path) && !place ? 'rendered' : 'lines')
  const { text: read, warning } = query.data ?? {}
  const cited = useMemo(() => (place && read ? linesAt(read, place) : null), [read, place])
  const missing = cited?.missing && placePhrase(cited.missing)
  const url = routeUrl('project-file', Object.fromEntries(Object.entries(file).filter(([, value]) => value)))
  return (
    <Sheet
      title={<PathName path={path} />}
      actions={
        query.data && (
          <>
            {isMarkdown(path) && <FormTabs form={form} onPick={setForm} />}
            <Button icon={Download} onClick={() => saveAs(url)}>
              {t('Download', '下载')}
            </Button>
          </>
        )
      }
    >
      {missing && (
        <p className="co-banner" data-tone="warn" role="status">
          {t(`The file has no ${missing.en}.`, `文件中没有${missing.zh}。`)}
        </p>
      )}
      {warning && (
        <p className="co-banner" data-tone="plain">
          {inLanguage(warning)}
        </p>
      )}
      <SheetBody>
        <Loaded query={query}>
          {({ text }) => {
            if (imageTypeOf(path))
              return (
                <div className="co-images">
                  <img src={url} alt={path} />
                </div>
              )
            if (text === null)
              return (
                !warning && (
                  <Aside>{t("It isn't text, or is too large to show here.", '它不是文本，或太大无法在此显示。')}</Aside>
                )
              )
            if (text === '') return <Aside>{t('An empty file.', '空文件。')}</Aside>
            return form === 'rendered' ? (
              <Document scope={scope} path={path} text={text} />
            ) : (
              <Lines path={path} before={text} after={text} whole={{ marked: cited?.marked ?? [] }} />
            )
          }}
        </Loaded>
      </SheetBody>
    </Sheet>
  )
}

/** It takes the focus, so that the keys scroll it. */
function SheetBody({ children }: { children: ReactNode }): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  useEffect(() => {
    // After the sheet has noted where the focus came from.
    const frame = requestAnimationFrame(() => box.current?.focus())
    return () => cancelAnimationFrame(frame)
  }, [])
  return (
    <div ref={box} className="co-scroll co-sheet-body" tabIndex={0} role="group" aria-label={t('Content', '内容')}>
      {children}
    </div>
  )
}
