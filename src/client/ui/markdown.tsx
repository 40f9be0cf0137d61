import { MarkdownText } from '@deepseek-ai/dsh-client-ui-primitives'
import { memo, useMemo, type ReactNode } from 'react'
import { isTooHeavyToRender, withoutImages } from '../../text/markdown.ts'
import { t } from '../language.ts'

/** Makes a button of each code span that it knows. */
export interface Mentions {
  resolve(code: string): { title: string; label: string; open(): void } | undefined
}

/** DSH's renderer shows HTML as text and drops unsafe links, but it would fetch an image unasked. */
export const Markdown = memo(function Markdown({
  text,
  streaming,
  mentions,
}: {
  text: string
  streaming?: boolean
  mentions?: Mentions
}): ReactNode {
  const labels = useMemo(
    () => ({
      code: { copyLabel: t('Copy', '复制'), copiedLabel: t('Copied', '已复制') },
      footnotes: t('Footnotes', '脚注'),
    }),
    [],
  )
  if (isTooHeavyToRender(text))
    return (
      <div className="co-markdown">
        <small className="co-muted">
          {t('Too long or too deeply nested to format, so shown as written.', '内容过长或嵌套过深，按原文显示。')}
        </small>
        <div className="co-text">{text}</div>
      </div>
    )
  return (
    <div className="co-markdown">
      <MarkdownText
        text={withoutImages(text)}
        streaming={streaming}
        fileMentions={mentions}
        codeLabels={labels.code}
        labels={labels}
      />
    </div>
  )
})
