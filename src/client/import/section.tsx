// Importing files or a folder, and what there is to say afterwards.
import { useState, type ReactNode } from 'react'
import { invalid, phraseOf } from '../../contract/errors.ts'
import { BODY_BYTES_MAX } from '../../contract/fields.ts'
import type { Imported } from '../../contract/imports.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { decodeText } from '../../text/decode.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { counted, errorText, inLanguage, t } from '../language.ts'
import type { Tone } from '../ui/basics.tsx'
import { Field, FolderInput } from '../ui/form.tsx'
import { Dialog, showDialog, toast } from '../ui/overlays.tsx'
import { FolderOffer, useOffer } from './offer.tsx'

type Report = (reports: Imported[]) => void

/** Among several files, a bad one fails alone. */
export async function importFiles(files: File[], report: Report): Promise<void> {
  const reports: Imported[] = []
  report([])
  for (const file of files) {
    try {
      reports.push(await importFile(file))
    } catch (error) {
      if (files.length === 1) throw error
      reports.push({ agents: 0, groups: 0, agentIds: [], lowered: [], flagged: [], leftOut: [phraseOf(error)] })
    }
  }
  announce(reports, report)
}

async function importFile(file: File): Promise<Imported> {
  if (file.size > BODY_BYTES_MAX)
    throw invalid(`"${file.name}" is over the limit of 4 MiB.`, `“${file.name}”超过 4 MiB 的上限。`)
  const text = decodeText(new Uint8Array(await file.arrayBuffer()), file.name)
  return call('team.import', { text, fileName: file.name })
}

function announce(reports: Imported[], report: Report): void {
  const total = (key: 'agents' | 'groups'): number => reports.reduce((sum, each) => sum + each[key], 0)
  const [agents, groups] = [counted(total('agents'), 'agent', '个 Agent'), counted(total('groups'), 'group', '个群')]
  toast(
    total('groups') > 0
      ? t(`Imported ${agents} and ${groups}.`, `已导入 ${agents}、${groups}。`)
      : t(`Imported ${agents}.`, `已导入 ${agents}。`),
  )
  report(reports)
}

export function askForFolder(report: Report): void {
  showDialog(<FolderDialog report={report} />)
}

function FolderDialog({ report }: { report: Report }): ReactNode {
  const [folder, setFolder] = useState('')
  const offer = useOffer(folder, true)
  const isEmpty = offer.found?.agents.length === 0
  const hint = offer.error
    ? errorText(offer.error)
    : isEmpty
      ? t('This folder defines no agent.', '此文件夹中没有 Agent 定义。')
      : t(
          'A project with .claude/agents, or any folder of agent files.',
          '含 .claude/agents 的项目，或任何存放 Agent 文件的文件夹。',
        )
  return (
    <Dialog
      title={t('Import from a folder', '从文件夹导入')}
      action={t('Import', '导入')}
      ready={offer.hasChoice && !isEmpty}
      run={() => offer.accept().then((imported) => imported && announce([imported], report))}
    >
      <Field label={t('Folder', '文件夹')} hint={hint}>
        <FolderInput known={useRead('catalog.get', {}).data?.folders} value={folder} onChange={setFolder} />
      </Field>
      <FolderOffer offer={offer} />
    </Dialog>
  )
}

export function ImportReport({ reports }: { reports: Imported[] }): ReactNode {
  return (
    <>
      <Remarks
        heading={t(
          "The file asked for more access than an import gives. You can grant it on each agent's page.",
          '文件要求的权限超出了导入的上限。如有需要，可在各 Agent 的页面中授予。',
        )}
        lines={reports.flatMap(({ lowered }) => lowered)}
      />
      <Remarks
        heading={t(
          'These were imported, and need a look before they can run.',
          '以下内容已导入，但需要处理后才能运行。',
        )}
        lines={reports.flatMap(({ flagged }) => flagged)}
      />
      <Remarks
        tone="plain"
        heading={t('Left out of the import:', '以下内容未导入：')}
        lines={reports.flatMap(({ leftOut }) => leftOut)}
      />
    </>
  )
}

function Remarks({ heading, lines, tone = 'warn' }: { heading: string; lines: Phrase[]; tone?: Tone }): ReactNode {
  return (
    lines.length > 0 && (
      <div className="co-banner" data-tone={tone} role="status">
        <p>{heading}</p>
        {lines.map((line, index) => (
          <p key={index}>{inLanguage(line)}</p>
        ))}
      </div>
    )
  )
}
