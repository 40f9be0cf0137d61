import type { ReactNode } from 'react'

/** A quoted line follows its number and runs to the end of the row, so it may hold backticks of its own. */
const QUOTED_LINE = /(?<=(?::\d+|line \d+,) )`(.+)`(?=:?$)/m

/** Comments as they were sent, with each line that they quote as code. */
export function QuotedLines({ text }: { text: string }): ReactNode {
  return text.split(QUOTED_LINE).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="co-quoted-line">
        {part}
      </code>
    ),
  )
}
