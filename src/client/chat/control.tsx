import { MessageSquareLock } from 'lucide-react'
import type { ReactNode } from 'react'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button, Tag } from '../ui/basics.tsx'

/** Above the composer of a control chat. */
export function ControlBanner({ sessionId }: { sessionId: string }): ReactNode {
  const chatId = useRead('session.describe', { sessionId }).data?.chatId
  const groupId = useRead('chat.list', {}).data?.chats.find(({ id }) => id === chatId)?.groupId
  const group = useRead('group.list', {}).data?.groups.find(({ id }) => id === groupId)
  return (
    group && (
      <div className="co-banner co-line co-column co-control" data-tone="info">
        <MessageSquareLock size={16} />
        <div className="co-grow">
          <b>{t(`Control chat of ${group.title}`, `“${group.title}”的控制私聊`)}</b> <Tag>{t('Read-only', '只读')}</Tag>
          <p className="co-muted">
            {t(
              'It reports on the group and passes on your orders. It changes no file.',
              '可汇报群的进展、转达你的指令，不会改动文件。',
            )}
          </p>
        </div>
        <Button onClick={() => go({ name: 'group', groupId: group.id })}>{t('Open the group', '打开群')}</Button>
      </div>
    )
  )
}
