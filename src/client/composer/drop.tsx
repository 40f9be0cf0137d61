import { Upload } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { ATTACHMENTS_MAX } from '../../contract/fields.ts'
import { t } from '../language.ts'
import { attach } from './draft.ts'

/** Files dropped anywhere on the group's page are attached. */
export function DropZone({ draftId }: { draftId: string }): ReactNode {
  const [isOver, setOver] = useState(false)
  useEffect(() => {
    const stop = new AbortController()
    const page = document.querySelector<HTMLElement>('.co-main')
    function onDrag(event: DragEvent): void {
      const { type, dataTransfer, relatedTarget } = event
      if (!dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      // DSH listens on the document, for its own composer.
      event.stopPropagation()
      setOver(
        type === 'dragleave'
          ? relatedTarget instanceof Node && page?.contains(relatedTarget) === true
          : type !== 'drop',
      )
      if (type === 'drop') attach(draftId, [...dataTransfer.files])
    }
    for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const)
      page?.addEventListener(type, onDrag, { signal: stop.signal })
    return () => stop.abort()
  }, [draftId])
  return (
    isOver && (
      <div className="co-drop">
        <Upload size={32} />
        <h2>{t('Drop to attach', '松开即可添加')}</h2>
        <p className="co-muted">
          {t(`Up to ${ATTACHMENTS_MAX} files or images`, `最多 ${ATTACHMENTS_MAX} 个文件或图片`)}
        </p>
      </div>
    )
  )
}
