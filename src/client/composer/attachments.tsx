import { File, RotateCw, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { StoredFile } from '../../contract/fields.ts'
import { t } from '../language.ts'
import { IconButton, Problem, Tag } from '../ui/basics.tsx'
import { dropUpload, editDraft, startUpload, type Upload } from './draft.ts'

export function Attachments({
  groupId,
  stored,
  uploads,
}: {
  groupId: string
  stored: StoredFile[]
  uploads: Upload[]
}): ReactNode {
  if (stored.length + uploads.length === 0) return null
  return (
    <>
      <div className="co-line">
        {stored.map((file) => (
          <Chip
            key={file.hash + file.name}
            name={file.name}
            onRemove={() => editDraft(groupId, { attachments: stored.filter((other) => other !== file) })}
          />
        ))}
        {uploads.map((upload) => (
          <Chip key={upload.id} name={upload.file.name} onRemove={() => dropUpload(upload.id)}>
            {upload.error ? (
              <>
                <Tag tone="bad">{t('Failed', '失败')}</Tag>
                <IconButton
                  icon={RotateCw}
                  label={t(`Retry ${upload.file.name}`, `重试 ${upload.file.name}`)}
                  onClick={() => void startUpload(upload)}
                />
              </>
            ) : (
              <Tag tone="info">{t('Uploading', '上传中')}</Tag>
            )}
          </Chip>
        ))}
      </div>
      <Problem error={uploads.find(({ error }) => error)?.error} />
    </>
  )
}

function Chip({ name, onRemove, children }: { name: string; onRemove(): void; children?: ReactNode }): ReactNode {
  return (
    <span className="co-file">
      <File size={14} />
      <span className="co-clip">{name}</span>
      {children}
      <IconButton icon={X} label={t(`Remove ${name}`, `移除 ${name}`)} onClick={onRemove} />
    </span>
  )
}
