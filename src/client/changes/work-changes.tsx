// A work's net diff, with the human's comments on it.
import { Eye, MessageSquarePlus } from 'lucide-react'
import { useCallback, type ReactNode } from 'react'
import type { WorkChanges } from '../../contract/changes.ts'
import { imageTypeOf } from '../../contract/fields.ts'
import type { Work } from '../../contract/work.ts'
import { routeUrl } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { openFile } from '../files/viewer.tsx'
import { counted, inLanguage, t } from '../language.ts'
import { Button, Empty, IconButton, Problem } from '../ui/basics.tsx'
import { isLive } from '../work/actions.tsx'
import { CommentBox } from './comment-box.tsx'
import { addComment, commentsOn, written } from './comments.ts'
import { Aside, ImageChange, TextChange } from './file-change.tsx'
import { FileList } from './file-list.tsx'
import type { Line, Note } from './lines.tsx'
import { askForChanges } from './review-dialog.tsx'
import { SentComments } from './sent-comments.tsx'

export function WorkChangesTab({ work, startAt }: { work: Work; startAt?: string }): ReactNode {
  const { id: workId, groupId, discarded } = work
  const { data, error } = useRead('work.changes', { workId })
  const comments = written(commentsOn(workId).useValue())
  if (!data) return <Problem error={error} />
  const { files, version, gap } = data
  return (
    <>
      <Problem error={error} />
      {gap && (
        <p className="co-banner" data-tone="warn">
          {inLanguage(gap)}
        </p>
      )}
      <SentComments work={work} />
      {files.length === 0 ? (
        <div className="co-page">
          <Empty>{whyEmpty(work)}</Empty>
        </div>
      ) : (
        <FileList
          files={files}
          startAt={startAt}
          commented={comments.map(({ path }) => path)}
          actions={
            !discarded && (
              <Button primary={comments.length > 0} onClick={() => askForChanges(workId)}>
                {comments.length > 0
                  ? `${t('Send', '发送')} ${counted(comments.length, 'comment', '条评论')}…`
                  : t('Request changes…', '要求修改…')}
              </Button>
            )
          }
          toolsOf={({ path, change }) => (
            <>
              {change !== 'deleted' && (
                <IconButton
                  icon={Eye}
                  label={t('Open the whole file', '打开整个文件')}
                  onClick={() => openFile({ groupId, workId, path })}
                />
              )}
              {!discarded && (
                <IconButton
                  icon={MessageSquarePlus}
                  label={t('Comment on this file', '评论此文件')}
                  onClick={() => addComment(workId, { path, line: null, version })}
                />
              )}
            </>
          )}
        >
          {(file, fallback) => <WorkFile work={work} file={file} version={version} fallback={fallback} />}
        </FileList>
      )}
    </>
  )
}

function whyEmpty(work: Work): string {
  if (work.discarded)
    return t('This work was discarded, and its changes with it.', '此事项已丢弃，其改动也已一并移除。')
  return isLive(work)
    ? t('No file has changed yet. Changes show here as they are made.', '还没有文件改动。有改动时会实时显示在这里。')
    : t('This work changed no file.', '此事项没有改动任何文件。')
}

function WorkFile({
  work: { id: workId, groupId, discarded },
  file: { path, from, change, binary, protected: isProtected },
  version,
  fallback,
}: {
  work: Work
  file: WorkChanges['files'][number]
  version: string | null
  fallback: ReactNode
}): ReactNode {
  const at = version === null ? {} : { version }
  const { data, error } = useRead('work.fileChange', binary ? null : { workId, path, from, ...at }, 'smooth')
  const onComment = useCallback((line: Line) => addComment(workId, { path, line, version }), [workId, path, version])
  const notes = commentsOn(workId)
    .useValue()
    .filter((comment) => comment.path === path)
    .map((comment): Note => ({
      line: comment.line,
      draw: (isPlaced) => <CommentBox key={comment.id} workId={workId} comment={comment} isPlaced={isPlaced} />,
    }))
  if (!binary && !data) return error ? <Problem error={error} /> : fallback
  if (data && !data.binary && !data.tooLarge)
    return (
      <TextChange
        scope={{ groupId, workId }}
        path={path}
        before={data.before ?? ''}
        after={data.after ?? ''}
        startsRendered={change === 'added' && !isProtected}
        notes={notes}
        onComment={discarded ? undefined : onComment}
        fallback={fallback}
      />
    )

  const url = (side: 'before' | 'after', name: string): string =>
    routeUrl('work-file', { workId, path: name, side, ...(version !== null && { version }) })
  return (
    <>
      {notes.map((note) => note.draw(false))}
      {imageTypeOf(path) ? (
        <ImageChange
          before={change === 'added' ? null : url('before', from ?? path)}
          after={change === 'deleted' ? null : url('after', path)}
        />
      ) : (
        <Aside>
          {data?.tooLarge ? t('Too large to compare. ', '文件过大，无法比较。') : t('A binary file. ', '二进制文件。')}
          <a className="co-link" href={url(change === 'deleted' ? 'before' : 'after', path)} download>
            {t('Download', '下载')}
          </a>
        </Aside>
      )}
    </>
  )
}
