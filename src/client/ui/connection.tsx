import type { ReactNode } from 'react'
import { useIsLost } from '../api/stream.ts'
import { t } from '../language.ts'

export function ConnectionNotice(): ReactNode {
  return (
    useIsLost() && (
      <p className="co-connection" data-tone="bad" role="alert">
        {t(
          "DSH isn't answering, so this page may be out of date. It reconnects by itself.",
          'DSH 没有响应，此页面可能已过时。恢复后会自动重新连接。',
        )}
      </p>
    )
  )
}
