import type { ReactNode } from 'react'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { Loaded } from '../ui/basics.tsx'
import { Dialog, showDialog } from '../ui/overlays.tsx'

export function confirmUndo(dispatchId: string, isRedo: boolean): void {
  showDialog(<UndoDialog dispatchId={dispatchId} isRedo={isRedo} />)
}

function UndoDialog({ dispatchId, isRedo }: { dispatchId: string; isRedo: boolean }): ReactNode {
  const preview = useRead('dispatch.previewUndo', { dispatchId })
  return (
    <Dialog
      title={isRedo ? t('Redo this run?', '重做这次运行？') : t('Undo this run?', '撤销这次运行？')}
      action={isRedo ? t('Redo', '重做') : t('Undo', '撤销')}
      ready={Boolean(preview.data?.restored.length)}
      run={() => call('dispatch.undo', { dispatchId })}
    >
      <Loaded query={preview}>
        {({ restored, left }) => (
          <>
            <Files title={t('These files are restored:', '将还原这些文件：')} paths={restored} />
            <Files
              title={t('These have changed since, and are left alone:', '这些文件之后又被改过，将保持不变：')}
              paths={left}
            />
          </>
        )}
      </Loaded>
      <p className="co-muted">
        {t(
          'Nothing outside the workspace is reversed, such as a request that was sent or a package that was installed.',
          '工作区之外的影响不会被撤销，例如已发出的请求或已安装的软件包。',
        )}
      </p>
    </Dialog>
  )
}

function Files({ title, paths }: { title: string; paths: string[] }): ReactNode {
  return (
    paths.length > 0 && (
      <>
        <p>{title}</p>
        <pre className="co-code" tabIndex={0}>
          {paths.join('\n')}
        </pre>
      </>
    )
  )
}
