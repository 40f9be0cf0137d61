import type { ReactNode } from 'react'
import { t } from '../language.ts'
import { Tabs } from '../ui/basics.tsx'

/** Markdown as it reads, or as its lines. */
export type MarkdownForm = 'rendered' | 'lines'

export function FormTabs({ form, onPick }: { form: MarkdownForm; onPick(form: MarkdownForm): void }): ReactNode {
  return (
    <Tabs
      tabs={[
        ['rendered', t('Rendered', '预览')],
        ['lines', t('Lines', '逐行')],
      ]}
      current={form}
      onPick={onPick}
    />
  )
}
