// Dialogs and toasts. One of each shows at a time, above whatever opened it.
import { Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { FocusScope } from '@radix-ui/react-focus-scope'
import { X } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { createPortal } from 'react-dom'
import { create } from 'zustand'
import { useTask } from '../api/queries.ts'
import { useFolderRequest } from '../host/bridge.ts'
import { errorText, t } from '../language.ts'
import { guardPage } from '../navigation.ts'
import { Button, IconButton, Problem } from './basics.tsx'
import { Field, Form, isComposing, TextArea, TextInput, useDraft, useKeptDraft, type Draft } from './form.tsx'

const TOAST_MS = 8000

const useOverlays = create<{ dialog?: ReactNode; toast?: { text: string; undo?(): Promise<unknown> } }>(() => ({}))

export function showDialog(dialog: ReactNode): void {
  useOverlays.setState({ dialog })
}

export function toast(text: string, undo?: () => Promise<unknown>): void {
  useOverlays.setState({ toast: { text, undo } })
}

/** For a click whose row has no room for an error. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => toast(errorText(error)))
}

export function Overlays(): ReactNode {
  const { dialog, toast: shown } = useOverlays()
  useEffect(() => {
    const timer = shown && setTimeout(dismissToast, TOAST_MS)
    return () => clearTimeout(timer)
  }, [shown])
  const undo = shown?.undo
  return (
    <>
      {dialog}
      {shown &&
        createPortal(
          <div className="co co-toast" role="status">
            <span className="co-grow">{shown.text}</span>
            {undo && <Button onClick={() => attempt(undo().then(dismissToast))}>{t('Undo', '撤销')}</Button>}
            <IconButton icon={X} label={t('Dismiss', '关闭')} onClick={dismissToast} />
          </div>,
          document.body,
        )}
    </>
  )
}

function dismissToast(): void {
  useOverlays.setState({ toast: undefined })
}

function closeDialog(): void {
  showDialog(null)
}

interface DialogProps {
  title: string
  action: string
  /** The dialog closes when this succeeds. A failure is shown, and what was typed stays. */
  run(): Promise<unknown>
  ready?: boolean
  children: ReactNode
}

export function Dialog({ title, action, run, ready = true, children }: DialogProps): ReactNode {
  const task = useTask(run, closeDialog)
  // DSH's folder picker opens above the dialog, and has the focus and Escape meanwhile.
  const isInFront = useFolderRequest().request === undefined
  const [edits, setEdits] = useState<'none' | 'made' | 'defended'>('none')
  useEffect(ignoreRestOfDoubleClick, [])

  /** Escape and a click outside come by accident too, so they never discard an edit. */
  function dismiss(): void {
    if (!isInFront) return
    if (edits === 'none') closeDialog()
    else setEdits('defended')
  }

  return (
    <Modal open headless title={title} onClose={dismiss}>
      <FocusScope asChild trapped={isInFront} loop>
        <div
          className="co co-dialog"
          onChange={() => setEdits('made')}
          onKeyDown={(event) => isComposing(event) && event.stopPropagation()}
        >
          <Form onSubmit={() => ready && !task.isPending && task.mutate(undefined)}>
            <h2>{title}</h2>
            {children}
            <Problem error={task.error} />
            <div className="co-line co-end">
              {edits === 'defended' && (
                <span className="co-grow co-muted" role="status">
                  {t('Not saved. Cancel discards it.', '尚未保存，点“取消”可放弃。')}
                </span>
              )}
              <Button large onClick={closeDialog}>
                {t('Cancel', '取消')}
              </Button>
              <Button large primary type="submit" disabled={!ready || task.isPending}>
                {action}
              </Button>
            </div>
          </Form>
        </div>
      </FocusScope>
    </Modal>
  )
}

/** The second half of a double click on what opened a dialog would hit its backdrop, or one of its buttons. */
function ignoreRestOfDoubleClick(): () => void {
  const listening = new AbortController()
  const ignore = (event: MouseEvent): void => {
    if (event.detail <= 1) return
    event.preventDefault()
    event.stopPropagation()
  }
  const options = { capture: true, signal: listening.signal }
  window.addEventListener('mousedown', (event) => (event.detail === 1 ? listening.abort() : ignore(event)), options)
  window.addEventListener('click', ignore, options)
  return () => listening.abort()
}

export function confirmFirst({ text, ...props }: Omit<DialogProps, 'children'> & { text: string }): void {
  showDialog(
    <Dialog {...props}>
      <p>{text}</p>
    </Dialog>,
  )
}

export function useAskBeforeLeaving({ isDirty, reset }: Pick<Draft<unknown>, 'isDirty' | 'reset'>): void {
  useEffect(() => {
    if (!isDirty) return
    return guardPage((leave) =>
      confirmFirst({
        title: t('Leave without saving?', '不保存就离开？'),
        text: t('Your changes take effect only when you save them.', '修改要保存后才会生效。'),
        action: t('Discard and leave', '放弃并离开'),
        async run() {
          reset()
          leave()
        },
      }),
    )
  }, [isDirty, reset])
}

interface TextRequest {
  title: string
  label: string
  initial?: string
  multiline?: boolean
  action?: string
  /** Under this key, what was typed is there again when the dialog is next opened. */
  keptAs?: string
  run(text: string): Promise<unknown>
}

export function askForText(request: TextRequest): void {
  showDialog(<TextDialog {...request} />)
}

function TextDialog({
  title,
  label,
  initial = '',
  multiline,
  action = t('Save', '保存'),
  keptAs,
  run,
}: TextRequest): ReactNode {
  const [passing, kept] = [useDraft({ text: initial }), useKeptDraft(keptAs ?? '', { text: initial })]
  const {
    value: { text },
    bind,
    reset,
  } = keptAs ? kept : passing
  const Input = multiline ? TextArea : TextInput
  return (
    <Dialog title={title} action={action} ready={text.trim() !== ''} run={() => run(text).then(reset)}>
      <Field label={label}>
        <Input {...bind('text')} />
      </Field>
    </Dialog>
  )
}
