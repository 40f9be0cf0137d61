import { Pencil, Trash2 } from 'lucide-react'
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { t } from '../language.ts'
import { Button, IconButton, Tag } from '../ui/basics.tsx'
import { isComposing, TextArea } from '../ui/form.tsx'
import { editComment, type DraftComment } from './comments.ts'

export function CommentBox({
  workId,
  comment: { id, line, text, isOpen },
  isPlaced,
}: {
  workId: string
  comment: DraftComment
  isPlaced: boolean
}): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  // One that only scrolls into view must not take the focus.
  const [takesFocus, setTakesFocus] = useState(text === '')

  /** The focus goes back to the line, from where the arrow keys lead on. */
  function finish(patch: Partial<DraftComment> | null): void {
    const row = box.current?.closest('tr')?.previousElementSibling ?? box.current?.closest('section')
    flushSync(() => editComment(workId, id, patch))
    row?.querySelector('button')?.focus()
  }
  const close = (): void => finish(text.trim() === '' ? null : { isOpen: false })
  const edit = (): void => {
    setTakesFocus(true)
    editComment(workId, id, { isOpen: true })
  }
  function onKeyDown(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey } = event
    if (isComposing(event) || !(key === 'Escape' || (key === 'Enter' && (ctrlKey || metaKey)))) return
    event.preventDefault()
    close()
  }

  return (
    <div ref={box} className="co-comment">
      {line && !isPlaced && (
        <code className="co-clip co-muted">
          {line.number} {line.content}
        </code>
      )}
      {isOpen ? (
        <>
          <TextArea
            autoFocus={takesFocus}
            aria-label={t('Comment', '评论')}
            placeholder={t('What should change here?', '这里需要怎么改？')}
            value={text}
            onChange={(typed) => editComment(workId, id, { text: typed })}
            onKeyDown={onKeyDown}
          />
          <div className="co-line co-end">
            <span className="co-grow co-muted">{t('Comments are sent together.', '所有评论会一并发送。')}</span>
            <Button onClick={() => finish(null)}>{t('Delete', '删除')}</Button>
            <Button primary disabled={text.trim() === ''} onClick={close}>
              {t('Add comment', '添加评论')}
            </Button>
          </div>
        </>
      ) : (
        <div className="co-line co-nowrap co-tight">
          <p className="co-grow co-text">{text}</p>
          <Tag tone="warn">{t('Not sent', '未发送')}</Tag>
          <IconButton icon={Pencil} label={t('Edit this comment', '编辑此评论')} onClick={edit} />
          <IconButton icon={Trash2} label={t('Delete this comment', '删除此评论')} onClick={() => finish(null)} />
        </div>
      )}
    </div>
  )
}
