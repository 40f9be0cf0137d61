import { File, RotateCw, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { imageTypeOf, type StoredFile } from '../../contract/fields.ts'
import { routeUrl } from '../api/call.ts'
import { t } from '../language.ts'
import { IconButton, Problem } from '../ui/basics.tsx'
import { dropUpload, editDraft, startUpload, type Upload } from './draft.ts'

export function Attachments({
  draftId,
  stored,
  uploads,
}: {
  draftId: string
  stored: StoredFile[]
  uploads: Upload[]
}): ReactNode {
  if (stored.length + uploads.length === 0) return null
  return (
    <>
      <ul className="co-attachments" aria-label={t('Attachments', '附件')}>
        {stored.map((file) => (
          <Tile
            key={file.hash + file.name}
            name={file.name}
            onRemove={() => editDraft(draftId, { attachments: stored.filter((other) => other !== file) })}
          >
            {imageTypeOf(file.name) ? (
              <img src={routeUrl('file', file)} alt={file.name} />
            ) : (
              <FileCard name={file.name} note={/\.(\w+)$/.exec(file.name)?.[1]?.toUpperCase() ?? t('File', '文件')} />
            )}
          </Tile>
        ))}
        {uploads.map((upload) => (
          <Tile key={upload.id} name={upload.file.name} onRemove={() => dropUpload(upload.id)}>
            <FileCard name={upload.file.name} note={upload.error ? t('Failed', '失败') : t('Uploading', '上传中')}>
              {upload.error !== undefined && (
                <IconButton
                  icon={RotateCw}
                  label={t(`Retry ${upload.file.name}`, `重试 ${upload.file.name}`)}
                  onClick={() => void startUpload(upload)}
                />
              )}
            </FileCard>
          </Tile>
        ))}
      </ul>
      <Problem error={uploads.find(({ error }) => error)?.error} />
    </>
  )
}

function Tile({ name, onRemove, children }: { name: string; onRemove(): void; children: ReactNode }): ReactNode {
  return (
    <li title={name}>
      {children}
      <IconButton className="co-remove" icon={X} label={t(`Remove ${name}`, `移除 ${name}`)} onClick={onRemove} />
    </li>
  )
}

function FileCard({ name, note, children }: { name: string; note: string; children?: ReactNode }): ReactNode {
  return (
    <div className="co-file-card">
      <File size={24} strokeWidth={1.5} />
      <div className="co-grow">
        <p className="co-clip">{name}</p>
        <small>{note}</small>
      </div>
      {children}
    </div>
  )
}
