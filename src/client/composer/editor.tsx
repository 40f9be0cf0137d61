import { forwardRef, type TextareaHTMLAttributes } from 'react'
import { anyOf } from '../../text/references.ts'

type EditorProps = TextareaHTMLAttributes<HTMLTextAreaElement> & { value: string; marked: string[] }

/** A text area whose own letters are clear, over a copy that sets its height and colours the `marked` words. */
export const Editor = forwardRef<HTMLTextAreaElement, EditorProps>(function Editor({ marked, ...area }, ref) {
  const pieces = area.value.split(anyOf(marked, 'i'))
  return (
    <div className="co-editor">
      <div>
        <div aria-hidden="true">
          {pieces.map((piece, index) => (index % 2 === 1 ? <mark key={index}>{piece}</mark> : piece))}
          {'\n'}
        </div>
        <textarea ref={ref} {...area} />
      </div>
    </div>
  )
})
