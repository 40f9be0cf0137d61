// What one run changed, as it was then.
import { Eye } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FileScope } from '../../contract/files.ts'
import type { Artifact } from '../../contract/progress.ts'
import { useRead } from '../api/queries.ts'
import { Sheet, showSheet } from '../files/sheet.tsx'
import { openFile } from '../files/viewer.tsx'
import { t } from '../language.ts'
import { UndoButton } from '../progress/undo.tsx'
import { IconButton, Loaded, Problem, Tag } from '../ui/basics.tsx'
import { Aside, TextChange } from './file-change.tsx'
import { FileList } from './file-list.tsx'

export function openRunChanges(dispatchId: string, scope: FileScope): void {
  showSheet(<RunChanges dispatchId={dispatchId} scope={scope} />)
}

function RunChanges({ dispatchId, scope }: { dispatchId: string; scope: FileScope }): ReactNode {
  const query = useRead('run.changes', { dispatchId })
  const undo = query.data?.undo ?? 'none'
  return (
    <Sheet
      wide
      title={t('What this run changed', '这次运行的改动')}
      actions={
        <>
          {undo === 'undone' && <Tag>{t('Undone', '已撤销')}</Tag>}
          <UndoButton runId={dispatchId} undo={undo} />
        </>
      }
    >
      <Loaded query={query}>
        {({ artifacts }) => (
          <FileList files={artifacts} toolsOf={(artifact) => <OpenButton artifact={artifact} scope={scope} />}>
            {(artifact, fallback) => <ArtifactChange artifact={artifact} scope={scope} fallback={fallback} />}
          </FileList>
        )}
      </Loaded>
    </Sheet>
  )
}

export function OpenButton({ artifact: { path, change }, scope }: { artifact: Artifact; scope: FileScope }): ReactNode {
  return (
    change !== 'deleted' && (
      <IconButton
        icon={Eye}
        label={t('Open the file as it is now', '打开当前的文件')}
        onClick={() => openFile({ ...scope, path })}
      />
    )
  )
}

export function ArtifactChange({
  artifact: { id, path },
  scope,
  fallback,
}: {
  artifact: Artifact
  scope: FileScope
  fallback?: ReactNode
}): ReactNode {
  const { data, error } = useRead('artifact.preview', { artifactId: id })
  if (!data) return error ? <Problem error={error} /> : fallback
  const { before, after, ignored, binary, excerpt, cut } = data
  if (ignored)
    return (
      <Aside>
        {t(
          "Git ignores this file. It may hold secrets, so it isn't shown.",
          '此文件被 git 忽略，可能含有机密，因此不显示内容。',
        )}
      </Aside>
    )
  if (binary) return <Aside>{t('Binary, or too large to show.', '二进制文件，或太大无法显示。')}</Aside>
  return (
    <>
      <TextChange startsRendered {...{ scope, path, before, after, fallback }} numbered={!excerpt} />
      {cut && <Aside>{t('The rest is too long to show.', '其余内容过长，未显示。')}</Aside>}
    </>
  )
}
