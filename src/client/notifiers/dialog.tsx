import type { ReactNode } from 'react'
import { NOTIFIER_EVENTS, type Notifier, type NotifierEvent, type NotifierKind } from '../../contract/notifiers.ts'
import { call } from '../api/call.ts'
import { language, t } from '../language.ts'
import { Check, Checks, Field, FieldGroup, Select, TextInput, useDraft } from '../ui/form.tsx'
import { Dialog } from '../ui/overlays.tsx'

export function eventNames(): Record<NotifierEvent, string> {
  return {
    needs: t('Something needs me', '有事需要我'),
    completed: t('A work is completed', '事项完成'),
    failure: t('Something fails', '出现故障'),
  }
}

export function services(): Record<NotifierKind, { name: string; example: string; secret?: string }> {
  return {
    ntfy: {
      name: 'ntfy',
      example: 'https://ntfy.sh/a-topic-nobody-can-guess',
      secret: t('An access token, if the topic needs one.', '如果主题需要登录，请填写访问令牌。'),
    },
    feishu: {
      name: t('Feishu', '飞书'),
      example: 'https://open.feishu.cn/open-apis/bot/v2/hook/…',
      secret: t("The bot's key, if it verifies signatures.", '如果机器人开启了签名校验，请填写其密钥。'),
    },
    slack: { name: 'Slack', example: 'https://hooks.slack.com/services/…' },
    webhook: {
      name: 'Webhook',
      example: 'https://example.com/cohort',
      secret: t(
        "It signs each message, as Standard Webhooks does. Copy it to your receiver now: it isn't shown again.",
        '用于按 Standard Webhooks 为每条消息签名。请现在复制到接收端，之后不再显示。',
      ),
    },
  }
}

export function NotifierDialog({ notifier }: { notifier?: Notifier }): ReactNode {
  const { value, set, bind } = useDraft({
    kind: notifier?.kind ?? ((language() === 'zh' ? 'feishu' : 'ntfy') as NotifierKind),
    url: '',
    secret: '',
    name: notifier?.name ?? '',
    events: (notifier?.events ?? [...NOTIFIER_EVENTS]) as string[],
    pageUrl: notifier?.pageUrl ?? location.origin,
    enabled: notifier?.enabled ?? true,
  })
  const { kind, url, secret, ...rest } = value
  const service = services()[kind]
  const settings = {
    ...rest,
    name: rest.name.trim() || service.name,
    events: NOTIFIER_EVENTS.filter((event) => rest.events.includes(event)),
    language: language(),
    secret: secret || undefined,
  }
  const unchanged = t('Unchanged', '保持不变')
  const choose = (chosen: NotifierKind): void =>
    set({ kind: chosen, secret: chosen === 'webhook' ? newWebhookSecret() : '' })
  return (
    <Dialog
      title={notifier ? t('Edit the notifier', '编辑通知渠道') : t('New notifier', '新建通知渠道')}
      action={t('Save', '保存')}
      ready={settings.events.length > 0}
      run={() =>
        notifier
          ? call('notifier.update', { ...settings, url: url || undefined, notifierId: notifier.id })
          : call('notifier.create', { ...settings, kind, url })
      }
    >
      <div className="co-pair">
        <Field label={t('Service', '服务')}>
          <Select
            options={Object.entries(services()).map(([id, { name }]) => [id as NotifierKind, name])}
            disabled={notifier !== undefined}
            value={kind}
            onChange={choose}
          />
        </Field>
        <Field label={t('Name', '名称')}>
          <TextInput placeholder={service.name} {...bind('name')} />
        </Field>
      </div>
      <Field label={t('Address', '地址')}>
        <TextInput
          required={!notifier}
          autoComplete="off"
          spellCheck={false}
          placeholder={notifier ? `${unchanged} (${notifier.host})` : service.example}
          {...bind('url')}
        />
      </Field>
      {service.secret && (
        <Field label={t('Secret', '密钥')} hint={service.secret}>
          <TextInput
            required={kind === 'webhook' && !notifier}
            autoComplete="off"
            spellCheck={false}
            placeholder={notifier?.hasSecret ? unchanged : ''}
            {...bind('secret')}
          />
        </Field>
      )}
      <FieldGroup label={t('Tell me when', '何时通知')}>
        <Checks choices={NOTIFIER_EVENTS.map((id) => ({ id, label: eventNames()[id] }))} {...bind('events')} />
      </FieldGroup>
      <Field
        label={t('Links lead to', '链接指向')}
        hint={t(
          'The address that opens DSH on the device that gets the message.',
          '你在阅读消息的设备上打开 DSH 所用的地址。',
        )}
      >
        <TextInput spellCheck={false} placeholder={t("DSH's own address", 'DSH 自身的地址')} {...bind('pageUrl')} />
      </Field>
      {notifier && <Check {...bind('enabled')}>{t('On', '启用')}</Check>}
    </Dialog>
  )
}

function newWebhookSecret(): string {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`
}
