import { Redo2, Undo2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { noSnapshots, type ChangedRun, type UndoReport, type UndoState } from '../../contract/undo.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { counted, formatNumber, formatTime, inLanguage, t } from '../language.ts'
import { Who } from '../ui/avatar.tsx'
import { Button, Loaded, Tag } from '../ui/basics.tsx'
import { Dialog, showDialog, toast } from '../ui/overlays.tsx'

const PAGE = 20

type Scope = { group: Group } | { sessionId: string }

export function UndoButton({ runId, undo }: { runId: string; undo: UndoState }): ReactNode {
  const isRedo = undo === 'undone'
  return (
    undo !== 'none' && (
      <Button icon={isRedo ? Redo2 : Undo2} onClick={() => showDialog(<UndoDialog runId={runId} isRedo={isRedo} />)}>
        {isRedo ? t('Redo', '重做') : t('Undo this run', '撤销这次运行')}
      </Button>
    )
  )
}

/** Every run of a group or a chat whose snapshots are still kept. */
export function ChangedRuns(scope: Scope): ReactNode {
  const [open, setOpen] = useState(false)
  const [latest] = useRead('run.list', { ...filterOf(scope), limit: 1 }).data?.runs ?? []
  return (
    latest && (
      <details
        className={'group' in scope ? 'co-log' : 'co-log co-column'}
        open={open}
        onToggle={(event) => setOpen(event.currentTarget.open)}
      >
        <summary className="co-summary co-muted">
          {t('Changes and undo', '改动与撤销')} · {summaryOf(latest)}
        </summary>
        {open && (
          <ul className="co-list co-log-body">
            <RunRows scope={scope} />
          </ul>
        )}
      </details>
    )
  )
}

function filterOf(scope: Scope): { groupId: string } | { sessionId: string } {
  return 'group' in scope ? { groupId: scope.group.id } : { sessionId: scope.sessionId }
}

function summaryOf({ undo, snapshotFailure, fileCount }: ChangedRun): string {
  if (undo === 'undone') return t('the latest run is undone', '最近一次运行已撤销')
  if (snapshotFailure) return t('the latest run lacks snapshots', '最近一次运行缺少快照')
  const files = fileCount > 0 ? counted(fileCount, 'file', '个文件') : t('folders', '文件夹')
  return t(`the latest run changed ${files}`, `最近一次运行改动了 ${files}`)
}

function RunRows({ scope, before }: { scope: Scope; before?: string }): ReactNode {
  const [more, setMore] = useState(false)
  const runs = useRead('run.list', { ...filterOf(scope), before, limit: PAGE }).data?.runs ?? []
  return (
    <>
      {runs.map((run) => (
        <RunRow key={run.id} run={run} group={'group' in scope ? scope.group : null} />
      ))}
      {runs.length === PAGE &&
        (more ? (
          <RunRows scope={scope} before={runs.at(-1)?.id} />
        ) : (
          <li>
            <Button onClick={() => setMore(true)}>{t('Show older', '显示更早的')}</Button>
          </li>
        ))}
    </>
  )
}

function RunRow({ run, group }: { run: ChangedRun; group: Group | null }): ReactNode {
  const { id, agentId, undo, paths, fileCount, snapshotFailure, skipped, createdAt } = run
  const rest = formatNumber(fileCount - paths.length)
  const files = paths.join(', ') + (fileCount > paths.length ? t(` and ${rest} more`, ` 及另外 ${rest} 个`) : '')
  const gap = snapshotFailure
    ? inLanguage(noSnapshots(snapshotFailure))
    : skipped.length > 0 && t(`No copy of: ${skipped.join(', ')}`, `没有副本：${skipped.join('、')}`)
  return (
    <li>
      {group && agentId && <Who agentId={agentId} group={group} />}
      <span className="co-muted">{formatTime(createdAt)}</span>
      {undo === 'undone' && <Tag>{t('Undone', '已撤销')}</Tag>}
      <span className="co-grow co-text">
        <span className="co-clamp">{files}</span>
        {gap && <span className="co-block co-muted">{gap}</span>}
      </span>
      <UndoButton runId={id} undo={undo} />
    </li>
  )
}

function UndoDialog({ runId, isRedo }: { runId: string; isRedo: boolean }): ReactNode {
  const preview = useRead('dispatch.previewUndo', { dispatchId: runId })
  const planned = preview.data
  const run = async (): Promise<void> => {
    const { left } = await call('dispatch.undo', { dispatchId: runId })
    const expected = new Set(planned?.left)
    const surprises = left.filter((path) => !expected.has(path))
    const named = surprises.slice(0, 5).join(', ') + (surprises.length > 5 ? '…' : '')
    if (named) toast(t(`These couldn't be taken back either: ${named}`, `这些文件也未能处理，保持不变：${named}`))
  }
  return (
    <Dialog
      title={isRedo ? t('Redo this run?', '重做这次运行？') : t('Undo this run?', '撤销这次运行？')}
      action={isRedo ? t('Redo', '重做') : t('Undo', '撤销')}
      ready={Boolean(planned?.restored.length || planned?.deleted.length)}
      run={run}
    >
      <Loaded query={preview}>{(report) => <Plan {...report} />}</Loaded>
      <p className="co-muted">
        {t(
          'No commit is deleted by this, and nothing outside the workspace is reversed, such as a request that was sent.',
          '此操作不会删除任何提交；工作区之外的影响也不会被撤销，例如已发出的请求。',
        )}
      </p>
    </Dialog>
  )
}

function Plan({ restored, deleted, left, lost, stuck, unsure, notes }: UndoReport): ReactNode {
  return (
    <>
      <Files title={t('These are restored:', '将还原：')} paths={restored} />
      <Files title={t('These are deleted:', '将删除：')} paths={deleted} />
      <Files
        title={t('These have changed since, and are left alone:', '之后又被改过，将保持不变：')}
        paths={[...new Set(left).difference(new Set([...lost, ...stuck, ...unsure]))]}
      />
      <Files
        title={t(
          'These changed while a background job ran, perhaps by your hand, and are left alone:',
          '在后台任务运行期间被改动，可能出自你手，将保持不变：',
        )}
        paths={unsure}
      />
      <Files
        title={t('These may be the only copy, and are not deleted:', '可能是仅有的一份，不会删除：')}
        paths={stuck}
      />
      <Files
        title={t("These were deleted or overwritten, and can't be put back:", '已被删除或覆盖，无法还原：')}
        paths={lost}
      />
      {notes.map((note) => (
        <p key={note.en} className="co-banner" data-tone="warn">
          {inLanguage(note)}
        </p>
      ))}
    </>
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
