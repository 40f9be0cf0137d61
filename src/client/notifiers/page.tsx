import { Pencil, Plus, Send, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Notifier } from '../../contract/notifiers.ts'
import { call } from '../api/call.ts'
import { useRead, useTask } from '../api/queries.ts'
import { counted, inLanguage, t } from '../language.ts'
import { Button, Empty, IconButton, Loaded, PageFrame, Problem, Tag } from '../ui/basics.tsx'
import { confirmFirst, showDialog, toast } from '../ui/overlays.tsx'
import { eventNames, NotifierDialog, services } from './dialog.tsx'

export function NotifiersPage(): ReactNode {
  return (
    <PageFrame
      title={t('Notifiers', '通知渠道')}
      intro={t(
        'Hear on your phone or in a chat when a work ends or something needs you.',
        '事项结束或有事需要你时，通过手机或聊天软件告诉你。',
      )}
      actions={
        <Button icon={Plus} onClick={() => showDialog(<NotifierDialog />)}>
          {t('New notifier', '新建通知渠道')}
        </Button>
      }
    >
      <Loaded query={useRead('notifier.list', {})}>
        {({ notifiers }) =>
          notifiers.length === 0 ? (
            <Empty>
              {t(
                'No notifiers yet. Add ntfy, Slack, Feishu or a webhook of your own.',
                '还没有通知渠道。可以添加飞书、ntfy、Slack 或你自己的 Webhook。',
              )}
            </Empty>
          ) : (
            notifiers.map((notifier) => <NotifierCard key={notifier.id} notifier={notifier} />)
          )
        }
      </Loaded>
    </PageFrame>
  )
}

function NotifierCard({ notifier }: { notifier: Notifier }): ReactNode {
  const { id: notifierId, kind, name, host, events, enabled, waiting, failure } = notifier
  const testing = useTask(
    () => call('notifier.test', { notifierId }),
    () => toast(t(`${host} took the test message.`, `${host} 已收下测试消息。`)),
  )
  const remove = (): void =>
    confirmFirst({
      title: t(`Delete ${name}?`, `删除 ${name}？`),
      text: t('Messages that it has not delivered are dropped.', '尚未送达的消息将被丢弃。'),
      action: t('Delete', '删除'),
      run: () => call('notifier.delete', { notifierId }),
    })
  return (
    <section className="co-card" aria-label={name}>
      <div className="co-heading">
        <h2 className="co-grow">
          {name} {!enabled && <Tag>{t('Off', '已关闭')}</Tag>}
        </h2>
        <Button icon={Send} disabled={testing.isPending} onClick={() => testing.mutate(undefined)}>
          {t('Send a test', '发送测试')}
        </Button>
        <IconButton
          icon={Pencil}
          label={t(`Edit ${name}`, `编辑 ${name}`)}
          onClick={() => showDialog(<NotifierDialog notifier={notifier} />)}
        />
        <IconButton icon={Trash2} label={t(`Delete ${name}`, `删除 ${name}`)} onClick={remove} />
      </div>
      <p className="co-muted">
        {services()[kind].name} · {host}
        <span className="co-block">{events.map((event) => eventNames()[event]).join(' · ')}</span>
      </p>
      {failure && !testing.error && (
        <p className="co-banner" data-tone="warn" role="status">
          {inLanguage(failure)}
          {waiting > 0 && t(` ${counted(waiting, 'message', '')} still to deliver.`, `还有 ${waiting} 条消息待发送。`)}
        </p>
      )}
      <Problem error={testing.error} />
    </section>
  )
}
