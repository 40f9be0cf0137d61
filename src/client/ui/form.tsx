import { FolderOpen, Plus, X, type LucideIcon } from 'lucide-react'
import {
  cloneElement,
  useId,
  useRef,
  useState,
  type InputHTMLAttributes,
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
} from 'react'
import { useTask } from '../api/queries.ts'
import { pickFolder } from '../host/bridge.ts'
import { t } from '../language.ts'
import { stored } from '../stored.ts'
import { Button, IconButton, Problem } from './basics.tsx'

/** Safari ends a composition before the key that confirmed it arrives, and gives that key the code 229. */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || nativeEvent.keyCode === 229
}

/** For a text area that is sent like a message in DSH's composer. */
export function submitOnEnter(event: KeyboardEvent<HTMLElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return
  event.preventDefault()
  event.currentTarget.closest('form')?.requestSubmit()
}

export function Form({
  onSubmit,
  className = 'co-stack',
  children,
}: {
  onSubmit(): void
  className?: string
  children: ReactNode
}): ReactNode {
  const composing = useRef(false)
  return (
    <form
      className={className}
      onKeyDownCapture={(event) => (composing.current = isComposing(event))}
      onPointerDownCapture={() => (composing.current = false)}
      onSubmit={(event) => {
        event.preventDefault()
        event.stopPropagation()
        if (!composing.current) onSubmit()
      }}
    >
      {children}
    </form>
  )
}

/** Stays in view while any of its form is. */
export function SaveRow({
  draft: { isDirty, reset },
  saving,
}: {
  draft: Pick<Draft<unknown>, 'isDirty' | 'reset'>
  saving: { error: Error | null; isPending: boolean }
}): ReactNode {
  return (
    <div className="co-save co-stack co-tight">
      <Problem error={saving.error} />
      <div className="co-line co-end">
        {isDirty && (
          <>
            <span className="co-grow co-muted">{t('Unsaved changes', '有未保存的修改')}</span>
            <Button large onClick={reset}>
              {t('Discard', '放弃修改')}
            </Button>
          </>
        )}
        <Button primary large type="submit" disabled={saving.isPending}>
          {t('Save', '保存')}
        </Button>
      </div>
    </div>
  )
}

export interface Draft<Value> {
  value: Value
  /** The fields that were edited. The others follow what is saved. */
  changes: Partial<Value>
  isDirty: boolean
  set(patch: Partial<Value>): void
  reset(): void
  /** The props that bind a control to one field. */
  bind<Key extends keyof Value>(key: Key): { value: Value[Key]; onChange(value: Value[Key]): void }
}

export function useDraft<Value>(saved: Value): Draft<Value> {
  const [changes, setChanges] = useState<Partial<Value>>({})
  return draftOf(saved, changes, {
    set: (patch) => setChanges((current) => ({ ...current, ...patch })),
    reset: () => setChanges({}),
  })
}

/** A draft that is still there after leaving the page, or a reload. */
export function useKeptDraft<Value>(key: string, saved: Value): Draft<Value> {
  const kept = stored<Partial<Value>>(`unsaved.${key}`, {})
  return draftOf(saved, kept.useValue(), { set: (patch) => kept.set({ ...kept.get(), ...patch }), reset: kept.clear })
}

function draftOf<Value>(
  saved: Value,
  changes: Partial<Value>,
  edit: Pick<Draft<Value>, 'set' | 'reset'>,
): Draft<Value> {
  const value = { ...saved, ...changes }
  return {
    ...edit,
    value,
    changes,
    isDirty: JSON.stringify(value) !== JSON.stringify(saved),
    bind: (key) => ({
      value: value[key],
      onChange: (field) => edit.set({ [key]: field } as Pick<Value, typeof key> & Partial<Value>),
    }),
  }
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactElement }): ReactNode {
  const id = useId()
  return (
    <div className="co-field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': hint && `${id}hint` })}
      {hint && (
        <p id={`${id}hint`} className="co-muted">
          {hint}
        </p>
      )}
    </div>
  )
}

export function FieldGroup({
  label,
  hint,
  children,
}: {
  label: string
  hint?: string
  children: ReactNode
}): ReactNode {
  return (
    <fieldset className="co-field">
      <legend>{label}</legend>
      {children}
      {hint && <p className="co-muted">{hint}</p>}
    </fieldset>
  )
}

type Control<Value> = { value: Value; onChange(value: Value): void } & Omit<
  InputHTMLAttributes<HTMLElement>,
  'value' | 'onChange'
>

export function TextInput({ onChange, ...rest }: Control<string>): ReactNode {
  return <input className="co-input" onChange={(event) => onChange(event.target.value)} {...rest} />
}

export function SearchInput({ label, ...input }: Control<string> & { label: string }): ReactNode {
  return <TextInput type="search" maxLength={1000} aria-label={label} placeholder={label} {...input} />
}

export function TextArea({ onChange, ...rest }: Control<string> & { rows?: number }): ReactNode {
  return <textarea className="co-input" rows={3} onChange={(event) => onChange(event.target.value)} {...rest} />
}

/** An empty field is NaN. */
export function NumberInput({ value, onChange, ...rest }: Control<number>): ReactNode {
  return (
    <input
      className="co-input"
      type="number"
      value={Number.isFinite(value) ? value : ''}
      onChange={(event) => onChange(event.target.valueAsNumber)}
      {...rest}
    />
  )
}

export function Select<Value extends string>({
  options,
  onChange,
  ...rest
}: Control<Value> & { options: [Value, string][] }): ReactNode {
  // A choice that has gone is shown as it is, never replaced by another.
  const all = options.some(([value]) => value === rest.value)
    ? options
    : [...options, [rest.value, `${rest.value} ${t('(missing)', '（已不存在）')}`]]
  return (
    <select className="co-input" onChange={(event) => onChange(event.target.value as Value)} {...rest}>
      {all.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  )
}

export function Check({ value, onChange, children, title, ...rest }: Control<boolean>): ReactNode {
  return (
    <label className="co-check" title={title}>
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} {...rest} />
      {children}
    </label>
  )
}

export interface Choice {
  id: string
  label: ReactNode
  title?: string
  disabled?: boolean
}

export function Checks({
  choices,
  value,
  onChange,
}: {
  choices: Choice[]
  value: string[]
  onChange(value: string[]): void
}): ReactNode {
  return (
    <div className="co-checks">
      {choices.map(({ id, label, title, disabled }) => (
        <Check
          key={id}
          title={title}
          disabled={disabled}
          value={!disabled && value.includes(id)}
          onChange={(on) => onChange(on ? [...value, id] : value.filter((other) => other !== id))}
        >
          {label}
        </Check>
      ))}
    </div>
  )
}

/** Typed, picked from the known folders, or browsed. */
export function FolderInput({ known = [], ...input }: Control<string> & { known?: string[] }): ReactNode {
  const list = useId()
  const browse = useTask(pickFolder, (folder) => folder && input.onChange(folder))
  return (
    <>
      <div className="co-line co-nowrap">
        <TextInput list={list} spellCheck={false} {...input} />
        <Button icon={FolderOpen} onClick={() => browse.mutate(undefined)}>
          {t('Browse', '浏览')}
        </Button>
      </div>
      <datalist id={list}>
        {known.map((folder) => (
          <option key={folder}>{folder}</option>
        ))}
      </datalist>
      <Problem error={browse.error} />
    </>
  )
}

export function FolderList({ value, onChange }: { value: string[]; onChange(value: string[]): void }): ReactNode {
  const browse = useTask(pickFolder, (folder) => folder && onChange([...new Set([...value, folder])]))
  return (
    <>
      {value.map((folder) => (
        <div key={folder} className="co-line co-nowrap">
          <code className="co-grow">{folder}</code>
          <IconButton
            icon={X}
            label={t(`Remove ${folder}`, `移除 ${folder}`)}
            onClick={() => onChange(value.filter((other) => other !== folder))}
          />
        </div>
      ))}
      <div>
        <Button icon={Plus} onClick={() => browse.mutate(undefined)}>
          {t('Add folder', '添加文件夹')}
        </Button>
      </div>
      <Problem error={browse.error} />
    </>
  )
}

export function chooseFiles(options: { accept?: string; multiple?: boolean }, onFiles: (files: File[]) => void): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', ...options })
  input.addEventListener('change', () => onFiles([...(input.files ?? [])]))
  input.click()
}

export function FileButton({
  onFiles,
  icon,
  children,
  ...options
}: {
  accept?: string
  multiple?: boolean
  icon: LucideIcon
  onFiles(files: File[]): void
  children: ReactNode
}): ReactNode {
  return (
    <Button icon={icon} onClick={() => chooseFiles(options, onFiles)}>
      {children}
    </Button>
  )
}

export function saveAs(href: string, name = ''): void {
  Object.assign(document.createElement('a'), { href, download: name }).click()
}
