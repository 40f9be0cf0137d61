import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { Bookmark, Copy, Eye, EyeOff, File, ListPlus, Reply } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { imageTypeOf, type StoredFile } from '../../contract/fields.ts'
import type { Dispatch, Group, Message } from '../../contract/groups.ts'
import { withTitles } from '../../text/references.ts'
import { call, routeUrl } from '../api/call.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { openRunChanges } from '../changes/run-changes.tsx'
import { startReply } from '../composer/draft.ts'
import { QuoteLine } from '../composer/quote.tsx'
import { FileChips, LinkedMarkdown } from '../files/links.tsx'
import { counted, formatTime, t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button, IconButton, Tag } from '../ui/basics.tsx'
import { Menu } from '../ui/menu.tsx'
import { attempt, toast } from '../ui/overlays.tsx'
import { workName } from '../work/name.ts'
import { AboutTag } from './about.tsx'
import { Bubble } from './bubble.tsx'
import { Face, Name } from './face.tsx'
import { leaveOut } from './feed.ts'
import { Narration } from './narration.tsx'
import { RetryButtons } from './retry.tsx'
import { isStep, StepNotice } from './step-notice.tsx'

export const MessageRow = memo(function MessageRow({
  group,
  message,
  namesWork,
  workNumber: liveNumber,
  canContinue,
  failedRun,
}: {
  group: Group
  message: Message
  namesWork: boolean
  /** Known while its work is open or queued. */
  workNumber?: number
  canContinue: boolean
  /** The run that it tells of, while that can be retried. */
  failedRun: Dispatch | undefined
}): ReactNode {
  const { id: messageId, author, about, unfinished, leftOut, attachments, dispatchId, replyTo, createdAt } = message
  const text = t(message.text, message.textZh ?? message.text)
  const { byId } = useAgents()
  const endedId = namesWork && !liveNumber ? message.workId : null
  const workNumber = useRead('work.get', endedId ? { workId: endedId } : null).data?.number ?? liveNumber
  const workTag = workNumber && <Tag>{workName({ number: workNumber })}</Tag>
  if (isStep(about)) return <StepNotice group={group} step={about} text={text} workTag={workTag} />
  if (author.kind === 'system')
    return (
      <>
        {' '}
        <p className="co-notice co-text" data-tone={author.error ? 'bad' : 'plain'}>
          {about && <AboutTag group={group} about={about} />}{' '}
          {workNumber && !text.includes(workName({ number: workNumber })) && workTag} {text}
        </p>
        {failedRun && (
          <div className="co-line co-notice-actions">
            <RetryButtons run={failedRun} />
          </div>
        )}
      </>
    )
  if (author.kind === 'agent' && about?.kind === 'narration') return <Narration agentId={author.agentId} text={text} />

  const scope = {
    groupId: group.id,
    workId: message.workId ?? undefined,
    agentId: author.kind === 'agent' ? author.agentId : undefined,
  }
  const items = [
    { label: t('Copy', '复制'), icon: Copy, run: () => attempt(writeClipboard(withTitles(text))) },
    {
      label: t('Add to tasks', '加入任务'),
      icon: ListPlus,
      run: () => attempt(call('task.create', { messageId }).then(() => toast(t('Added to tasks.', '已加入任务。')))),
    },
    {
      label: t('Collect as an artifact', '收藏为成果'),
      icon: Bookmark,
      run: () => attempt(call('artifact.collect', { messageId }).then(() => toast(t('Collected.', '已收藏。')))),
    },
    {
      label: leftOut ? t('Let models read it again', '恢复发给模型') : t('Leave out for models', '不再发给模型'),
      icon: leftOut ? Eye : EyeOff,
      run: () => attempt(leaveOut(messageId, !leftOut)),
    },
  ]
  const leftOutTag = leftOut && <Tag>{t('Left out for models', '不发给模型')}</Tag>
  const details = (
    <span className="co-line co-nowrap co-on-hover">
      <time className="co-muted">{formatTime(createdAt)}</time>
      {!group.archived && (
        <IconButton
          icon={Reply}
          label={t('Reply to this message', '回复此消息')}
          onClick={() => startReply(group, message, author.kind === 'agent' ? byId.get(author.agentId) : undefined)}
        />
      )}
      <Menu label={t('Actions for this message', '此消息的操作')} items={items} />
    </span>
  )
  return (
    <article
      className="co-message"
      data-author={author.kind}
      data-tone={about?.kind === 'review' ? (about.approved ? 'good' : 'bad') : undefined}
    >
      {author.kind === 'agent' && <Face group={group} agentId={author.agentId} />}
      <div className="co-message-body">
        {author.kind === 'agent' ? (
          <>
            <div className="co-line">
              <Name group={group} agentId={author.agentId} />
              {about && <AboutTag group={group} about={about} />}
              {leftOutTag}
              {workTag}
              {unfinished && <Tag tone="warn">{t('Unfinished', '未完成')}</Tag>}
              {details}
            </div>
            <LinkedMarkdown scope={scope} text={text} />
            {about?.kind === 'outcome' && about.fileCount > 0 && dispatchId && (
              <div className="co-line co-tight">
                <FileChips scope={scope} paths={about.paths} />
                <button type="button" className="co-link co-muted" onClick={() => openRunChanges(dispatchId, scope)}>
                  {counted(about.fileCount, 'file changed', '个文件有改动', 'files changed')}
                </button>
              </div>
            )}
          </>
        ) : (
          <>
            <div className="co-line">
              {details}
              {about && <AboutTag group={group} about={about} />}
              {leftOutTag}
              {workTag}
              {author.via && <Tag>{t(`Relayed by ${author.via}`, `由 ${author.via} 转达`)}</Tag>}
            </div>
            {replyTo && (
              <button
                type="button"
                className="co-quote"
                onClick={() => go({ name: 'group', groupId: group.id, messageId: replyTo.messageId })}
              >
                <QuoteLine quote={replyTo} />
              </button>
            )}
            {text && <Bubble text={text} quotesLines={about?.kind === 'comments'} />}
          </>
        )}
        {attachments.length > 0 && (
          <div className="co-line co-end">
            {attachments.map((file) => (
              <Attachment key={file.hash + file.name} file={file} />
            ))}
          </div>
        )}
        {canContinue && dispatchId && (
          <div>
            <Button onClick={() => attempt(call('dispatch.continue', { dispatchId }))}>{t('Continue', '续写')}</Button>
          </div>
        )}
      </div>
    </article>
  )
})

function Attachment({ file }: { file: StoredFile }): ReactNode {
  const url = routeUrl('file', file)
  if (imageTypeOf(file.name))
    return (
      <a href={url} download>
        <img className="co-thumbnail" src={url} alt={file.name} />
      </a>
    )
  return (
    <a className="co-file" href={url} download>
      <File size={14} />
      <span className="co-clip">{file.name}</span>
    </a>
  )
}
