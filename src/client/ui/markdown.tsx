import { MarkdownText } from '@deepseek-ai/dsh-client-ui-primitives'
import { memo, useMemo, type ReactNode } from 'react'
import { withoutImages } from '../../text/markdown.ts'
import { t } from '../language.ts'

/** DSH's renderer shows HTML as text and drops unsafe links, but it would fetch an image unasked. */
export const Markdown = memo(function Markdown({ text, streaming }: { text: string; streaming?: boolean }): ReactNode {
  const labels = useMemo(
    () => ({
      code: { copyLabel: t('Copy', '复制'), copiedLabel: t('Copied', '已复制') },
      footnotes: t('Footnotes', '脚注'),
    }),
    [],
  )
  return (
    <div className="co-markdown">
      <MarkdownText text={withoutImages(text)} streaming={streaming} codeLabels={labels.code} labels={labels} />
    </div>
  )
})
