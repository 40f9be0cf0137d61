import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { call } from '../api/call.ts'
import { t } from '../language.ts'
import { IconButton } from '../ui/basics.tsx'
import { Field, TextArea, useKeptDraft } from '../ui/form.tsx'
import { Dialog, showDialog, toast } from '../ui/overlays.tsx'
import { commentsOn, editComment, toSent, written } from './comments.ts'

export function askForChanges(workId: string): void {
  showDialog(<ReviewDialog workId={workId} title={t('Request changes', '要求修改')} suggestion="" />)
}

export function askToTakeUp(workId: string): void {
  const suggestion = t('Go on from where you stopped.', '从停下的地方继续。')
  showDialog(<ReviewDialog workId={workId} title={t('Take it up again', '重新处理')} suggestion={suggestion} />)
}

function ReviewDialog({ workId, title, suggestion }: { workId: string; title: string; suggestion: string }): ReactNode {
  const comments = written(commentsOn(workId).useValue())
  const { value, bind, reset } = useKeptDraft(`review.${workId}`, { text: suggestion })
  const text = value.text.trim()
  async function send(): Promise<void> {
    const { version } = await call('work.changes', { workId })
    const sent = comments.map((comment) => toSent(comment, version))
    await call('work.requestChanges', { workId, comments: sent, ...(text && { text }) })
    commentsOn(workId).clear()
    reset()
    toast(t('Sent. The team takes the work up again.', '已发送，团队将继续处理此事项。'))
  }
  return (
    <Dialog
      title={title}
      action={t('Send to the team', '发送给团队')}
      ready={text !== '' || comments.length > 0}
      run={send}
    >
      <Field
        label={t('On the whole', '整体意见')}
        hint={t(
          'This goes to the captain, and a comment on a line to whoever wrote it.',
          '整体意见交给队长，行内评论交给该行的作者。',
        )}
      >
        <TextArea rows={4} {...bind('text')} />
      </Field>
      {comments.length > 0 && (
        <ul className="co-list" aria-label={t('Comments', '评论')}>
          {comments.map(({ id, path, line, text: words }) => (
            <li key={id} className="co-nowrap">
              <div className="co-grow">
                <code className="co-muted">{line ? `${path}:${line.number}` : path}</code>
                <p className="co-clamp">{words}</p>
              </div>
              <IconButton
                icon={Trash2}
                label={t('Delete this comment', '删除此评论')}
                onClick={() => editComment(workId, id, null)}
              />
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  )
}
