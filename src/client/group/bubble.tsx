import { File, MessageSquare } from 'lucide-react'
import { useRef, useState, type ReactNode } from 'react'
import { piecesOf } from '../../text/references.ts'
import { QuotedLines } from '../changes/quoted-lines.tsx'
import { counted, t } from '../language.ts'

/** A message of more than about a screen is folded to its start. */
const WHOLE = { lines: 40, characters: 3000 }
const START = { lines: 12, characters: 800 }

/** What the human wrote. */
export function Bubble({ text, quotesLines }: { text: string; quotesLines: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const toggle = useRef<HTMLButtonElement>(null)
  const lines = text.trimEnd().split('\n')
  const isLong = lines.length > WHOLE.lines || text.length > WHOLE.characters
  const start = lines.slice(0, START.lines).join('\n').slice(0, START.characters).toWellFormed()
  const size =
    lines.length > WHOLE.lines ? counted(lines.length, 'line', '行') : counted(text.length, 'character', '字')
  return (
    <>
      <p className="co-bubble co-text">
        {piecesOf(isLong && !isOpen ? `${start}…` : text).map(({ text: words, refersTo }, index) =>
          refersTo ? (
            <span key={index} className="co-reference" title={refersTo.kind === 'file' ? refersTo.path : undefined}>
              {refersTo.kind === 'file' ? <File size={14} /> : <MessageSquare size={14} />}
              {words}
            </span>
          ) : quotesLines ? (
            <QuotedLines key={index} text={words} />
          ) : (
            words
          ),
        )}
      </p>
      {isLong && (
        <button
          ref={toggle}
          type="button"
          className="co-link co-muted"
          aria-expanded={isOpen}
          onClick={() => {
            setOpen(!isOpen)
            // Folding takes away all that was scrolled past.
            if (isOpen) requestAnimationFrame(() => toggle.current?.scrollIntoView({ block: 'center' }))
          }}
        >
          {isOpen ? t('Show less', '收起') : t(`Show all (${size})`, `显示全部（${size}）`)}
        </button>
      )}
    </>
  )
}
