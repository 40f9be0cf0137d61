// What belongs to the human and to no agent: the nickname, notifications, and the team as a file.
import { Bell, Download, FolderOpen, Pencil, Upload } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Imported } from '../../contract/imports.ts'
import { call } from '../api/call.ts'
import { useRead, useTask } from '../api/queries.ts'
import { askForFolder, importFiles, ImportReport } from '../import/section.tsx'
import { t } from '../language.ts'
import { Button, Problem, Section } from '../ui/basics.tsx'
import { FileButton, saveAs } from '../ui/form.tsx'
import { askForText } from '../ui/overlays.tsx'

export function Profile(): ReactNode {
  const nickname = useRead('preferences.get', {}).data?.nickname ?? ''
  const [reports, setReports] = useState<Imported[]>([])
  const importing = useTask((files: File[]) => importFiles(files, setReports))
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
          <FileButton icon={Upload} accept=".json,.md,.markdown" multiple onFiles={importing.mutate}>
            {t('Import', '导入')}
          </FileButton>
          <Button icon={Download} onClick={() => exporting.mutate(undefined)}>
            {t('Export', '导出')}
          </Button>
        </li>
        <li>
          <span className="co-grow">
            {t(
              'Agents that you wrote in Markdown, as in .claude/agents',
              '用 Markdown 写好的 Agent（如 .claude/agents）',
            )}
          </span>
          <FileButton icon={Upload} accept=".md,.markdown" multiple onFiles={importing.mutate}>
            {t('From files', '从文件导入')}
          </FileButton>
          <Button icon={FolderOpen} onClick={() => askForFolder(setReports)}>
            {t('From a folder', '从文件夹导入')}
          </Button>
        </li>
      </ul>
      <Problem error={importing.error ?? exporting.error} />
      <ImportReport reports={reports} />
    </Section>
  )
}

async function exportTeam(): Promise<void> {
  const { text } = await call('team.export', {})
  saveAs(URL.createObjectURL(new Blob([text], { type: 'application/json' })), 'cohort-team.json')
}
