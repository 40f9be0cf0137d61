// What belongs to the human and to no agent: the nickname, notifications, and the team as a file.
import { Bell, Download, Pencil, Upload } from 'lucide-react'
import type { ReactNode } from 'react'
import { invalid } from '../../contract/errors.ts'
import { BODY_BYTES_MAX } from '../../contract/fields.ts'
import type { Value } from '../../contract/index.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { decodeText } from '../../text/decode.ts'
import { call } from '../api/call.ts'
import { useRead, useTask } from '../api/queries.ts'
import { counted, inLanguage, t } from '../language.ts'
import { Button, Problem, Section } from '../ui/basics.tsx'
import { FileButton, saveAs } from '../ui/form.tsx'
import { askForText, toast } from '../ui/overlays.tsx'

export function Profile(): ReactNode {
  const nickname = useRead('preferences.get', {}).data?.nickname ?? ''
  const importing = useTask(importTeam)
  const exporting = useTask(exportTeam)
  const asking = useTask(() => Notification.requestPermission())
  const permission = 'Notification' in window ? Notification.permission : 'denied'
  const rename = (): void =>
    askForText({
      title: t('Your nickname', '你的昵称'),
      label: t('Nickname', '昵称'),
      initial: nickname,
      run: (text) => call('preferences.update', { nickname: text }),
    })
  return (
    <Section title={t('You', '你')}>
      <ul className="co-list">
        <li>
          <span className="co-grow">
            {t('Your nickname in groups: ', '你在群里的昵称：')}
            <b>#{nickname}</b>
          </span>
          <Button icon={Pencil} onClick={rename}>
            {t('Change', '修改')}
          </Button>
        </li>
        <li>
          <span className="co-grow">
            {t('Browser notifications when something needs you', '有事需要你时发送浏览器通知')}
          </span>
          {permission === 'default' ? (
            <Button icon={Bell} onClick={() => asking.mutate(undefined)}>
              {t('Turn on', '开启')}
            </Button>
          ) : (
            <span className="co-muted">
              {permission === 'granted' ? t('On', '已开启') : t('Blocked by the browser', '已被浏览器阻止')}
            </span>
          )}
        </li>
        <li>
          <span className="co-grow">
            {t('Agents and groups as a file, without history', '以文件形式转移 Agent 和群（不含历史）')}
          </span>
          <FileButton icon={Upload} accept=".json" onFiles={([file]) => file && importing.mutate(file)}>
            {t('Import', '导入')}
          </FileButton>
          <Button icon={Download} onClick={() => exporting.mutate(undefined)}>
            {t('Export', '导出')}
          </Button>
        </li>
      </ul>
      <Problem error={importing.error ?? exporting.error} />
      <Remarks
        heading={t(
          "The file asked for more access than an import gives. You can grant it on each agent's page.",
          '文件要求的权限超出了导入的上限。如有需要，可在各 Agent 的页面中授予。',
        )}
        lines={importing.data?.lowered}
      />
      <Remarks
        heading={t(
          'These were imported, and need a look before they can run.',
          '以下内容已导入，但需要处理后才能运行。',
        )}
        lines={importing.data?.flagged}
      />
    </Section>
  )
}

function Remarks({ heading, lines = [] }: { heading: string; lines?: Phrase[] }): ReactNode {
  return (
    lines.length > 0 && (
      <div className="co-banner" data-tone="warn" role="status">
        <p>{heading}</p>
        {lines.map((line, index) => (
          <p key={index}>{inLanguage(line)}</p>
        ))}
      </div>
    )
  )
}

async function importTeam(file: File): Promise<Value<'team.import'>> {
  if (file.size > BODY_BYTES_MAX)
    throw invalid(`"${file.name}" is over the limit of 4 MiB.`, `“${file.name}”超过 4 MiB 的上限。`)
  const added = await call('team.import', {
    text: decodeText(new Uint8Array(await file.arrayBuffer()), file.name),
    fileName: file.name,
  })
  const [agents, groups] = [counted(added.agents, 'agent', '个 Agent'), counted(added.groups, 'group', '个群')]
  toast(t(`Imported ${agents} and ${groups}.`, `已导入 ${agents}、${groups}。`))
  return added
}

async function exportTeam(): Promise<void> {
  const { text } = await call('team.export', {})
  saveAs(URL.createObjectURL(new Blob([text], { type: 'application/json' })), 'cohort-team.json')
}
