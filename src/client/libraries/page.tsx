import { Plus, Trash2, Upload, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Library, LibraryFile } from '../../contract/knowledge.ts'
import { call, upload } from '../api/call.ts'
import { useChange, useRead } from '../api/queries.ts'
import { counted, errorText, inLanguage, t } from '../language.ts'
import { Button, Empty, IconButton, Loaded, PageFrame, Problem, StateTag } from '../ui/basics.tsx'
import { FileButton } from '../ui/form.tsx'
import { askForText, attempt, confirmFirst } from '../ui/overlays.tsx'
import type { Label } from '../words.ts'

export function LibrariesPage(): ReactNode {
  const title = t('New library', '新建知识库')
  const create = (): void =>
    askForText({ title, label: t('Name', '名称'), run: (name) => call('library.create', { name }) })
  return (
    <PageFrame
      title={t('Libraries', '知识库')}
      intro={t(
        "Import text, code, PDF, Word, Excel, PowerPoint, web pages and images, publish them, and bind the library on an agent's page.",
        '导入文本、代码、PDF、Word、Excel、PowerPoint、网页和图片，发布后在 Agent 的页面中绑定。',
      )}
      actions={
        <Button icon={Plus} onClick={create}>
          {title}
        </Button>
      }
    >
      <Loaded query={useRead('library.list', {})}>
        {({ libraries }) =>
          libraries.length === 0 ? (
            <Empty>
              {t('No libraries yet. Create one, then import files.', '还没有知识库。先新建一个，再导入文件。')}
            </Empty>
          ) : (
            libraries.map((library) => <LibraryCard key={library.id} {...library} />)
          )
        }
      </Loaded>
    </PageFrame>
  )
}

function LibraryCard({ id: libraryId, name, revision, files }: Library & { files: LibraryFile[] }): ReactNode {
  const { left, failures, start, cancel } = useUploads(libraryId)
  const publishing = useChange('library.publish')
  const reading = files.filter(({ state }) => state === 'importing')
  const hasDraft = files.some(({ state }) => state === 'draft' || state === 'removed')
  const labels: Record<LibraryFile['state'], Label> = {
    importing: ['info', t('Importing', '导入中')],
    failed: ['bad', t('Failed', '失败')],
    draft: ['warn', t('Draft', '草稿')],
    published: ['good', t('Published', '已发布')],
    removed: ['warn', t('Removed in the draft', '草稿中已移除')],
  }
  const remove = (): void =>
    confirmFirst({
      title: t(`Delete ${name}?`, `删除 ${name}？`),
      text: t(
        'It is unbound from every agent. Your own copies of the files stay.',
        '它会从所有 Agent 解绑。你自己的原文件不受影响。',
      ),
      action: t('Delete', '删除'),
      run: () => call('library.delete', { libraryId }),
    })
  function cancelAll(): void {
    cancel()
    attempt(Promise.all(reading.map(({ id }) => call('library.removeFile', { fileId: id }))))
  }
  return (
    <section className="co-card" aria-label={name}>
      <div className="co-heading">
        <div className="co-grow">
          <h2>{name}</h2>
          <p className="co-muted">
            {revision === 0 ? t('Not published yet', '尚未发布') : t(`Revision ${revision}`, `第 ${revision} 版`)}
          </p>
        </div>
        <FileButton multiple icon={Upload} onFiles={start}>
          {t('Import files', '导入文件')}
        </FileButton>
        <Button primary={hasDraft} disabled={!hasDraft} onClick={() => publishing.mutate({ libraryId })}>
          {t('Publish', '发布')}
        </Button>
        <IconButton icon={Trash2} label={t(`Delete ${name}`, `删除 ${name}`)} onClick={remove} />
      </div>
      {left + reading.length > 0 && (
        <div className="co-line" role="status">
          {t('Importing. Left: ', '正在导入，还剩 ')}
          {counted(left + reading.length, 'file', '个文件')}
          <Button onClick={cancelAll}>{t('Cancel', '取消')}</Button>
        </div>
      )}
      <Problem error={publishing.error} />
      {failures.map((failure) => (
        <Problem key={failure} error={failure} />
      ))}
      {files.length === 0 && <p className="co-muted">{t('Empty. Import some files.', '还是空的，请导入文件。')}</p>}
      <ul className="co-list">
        {files.map((file) => (
          <li key={file.id}>
            <span className="co-grow">
              {file.name}
              {file.error && <span className="co-block co-muted">{inLanguage(file.error)}</span>}
              {file.warning && <span className="co-block co-muted">{inLanguage(file.warning)}</span>}
            </span>
            {file.warning && <StateTag label={['warn', t('Incomplete', '不完整')]} />}
            <StateTag label={labels[file.state]} />
            {file.state !== 'removed' && (
              <IconButton
                icon={X}
                label={t(`Remove ${file.name}`, `移除 ${file.name}`)}
                onClick={() => removeFile(file)}
              />
            )}
          </li>
        ))}
      </ul>
    </section>
  )
}

function removeFile({ id: fileId, name, state }: LibraryFile): void {
  const run = (): Promise<unknown> => call('library.removeFile', { fileId })
  if (state !== 'published') return attempt(run())
  confirmFirst({
    title: t(`Remove ${name}?`, `移除 ${name}？`),
    text: t(
      'Agents see it until you publish again. Then it is deleted from the library. Your own copy stays.',
      '再次发布之前，Agent 仍能看到它；发布后它会从知识库中删除。你自己的原文件不受影响。',
    ),
    action: t('Remove', '移除'),
    run,
  })
}

/** Files go up one at a time, and each succeeds or fails alone. */
function useUploads(libraryId: string): {
  left: number
  failures: string[]
  start(files: File[]): void
  cancel(): void
} {
  const [waiting] = useState(() => new Set<File>())
  const [left, setLeft] = useState(0)
  const [failures, setFailures] = useState<string[]>([])
  async function start(files: File[]): Promise<void> {
    for (const file of files) waiting.add(file)
    setFailures([])
    for (const file of files) {
      setLeft(waiting.size)
      try {
        const stored = waiting.has(file) && (await upload(file, file.name))
        if (stored && waiting.has(file)) await call('library.import', { libraryId, files: [stored] })
      } catch (error) {
        const cause = errorText(error)
        setFailures((earlier) => [...earlier, cause.includes(file.name) ? cause : `${file.name}: ${cause}`])
      }
      waiting.delete(file)
    }
    setLeft(waiting.size)
  }
  return { left, failures, start, cancel: () => waiting.clear() }
}
