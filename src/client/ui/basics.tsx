import { Button as HostButton, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import type { UseQueryResult } from '@tanstack/react-query'
import type { LucideIcon } from 'lucide-react'
import { forwardRef, type ButtonHTMLAttributes, type ReactNode } from 'react'
import type { Activity } from '../../contract/agents.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { errorText, inLanguage, t } from '../language.ts'

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement>

/** The second click of a double click does nothing, so that nothing is made or sent twice. */
function once(onClick: ButtonProps['onClick']): ButtonProps['onClick'] {
  return (event) => (event.detail > 1 ? event.preventDefault() : onClick?.(event))
}

export function Button({
  primary,
  large,
  icon: Icon,
  ...rest
}: ButtonProps & { primary?: boolean; large?: boolean; icon?: LucideIcon }): ReactNode {
  return (
    <HostButton
      variant={primary ? 'primary' : 'outline'}
      size={large ? 'md' : 'sm'}
      icon={Icon && <Icon size={14} />}
      {...rest}
      onClick={once(rest.onClick)}
    />
  )
}

export const IconButton = forwardRef<HTMLButtonElement, ButtonProps & { icon: LucideIcon; label: string }>(
  function IconButton({ icon: Icon, label, className = '', ...rest }, ref) {
    return (
      <button
        ref={ref}
        type="button"
        className={`co-icon-button ${className}`}
        aria-label={label}
        title={label}
        {...rest}
        onClick={once(rest.onClick)}
      >
        <Icon size={16} />
      </button>
    )
  },
)

export type Tone = 'plain' | 'info' | 'good' | 'warn' | 'bad'

export function Tag({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="co-tag" data-tone={tone}>
      {children}
    </span>
  )
}

export function Remark({ text }: { text: Phrase }): ReactNode {
  return (
    <p className="co-remark" data-tone="warn">
      {inLanguage(text)}
    </p>
  )
}

export function StateTag({ label: [tone, text] }: { label: [Tone, string] }): ReactNode {
  return <Tag tone={tone}>{text}</Tag>
}

export function Problem({ error }: { error: unknown }): ReactNode {
  return error ? (
    <p className="co-banner" data-tone="bad" role="alert">
      {errorText(error)}
    </p>
  ) : null
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <div className="co-empty">{children}</div>
}

/** What was read, or why it couldn't be. An earlier answer stays on show beside a failure. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>
  children(data: Data): ReactNode
}): ReactNode {
  return (
    <>
      <Problem error={query.error} />
      {query.data !== undefined && children(query.data)}
    </>
  )
}

export function ActivityMark({ activity, unread }: { activity: Activity | 'error'; unread?: boolean }): ReactNode {
  const marks = {
    waiting: ['warning', t('Waiting for you', '等待你处理')],
    running: ['ongoing', t('Running', '运行中')],
    queued: ['warning', t('Queued', '排队中')],
    error: ['error', t('Error', '出错')],
    idle: ['done', t('Unread', '未读')],
  } as const
  if (activity === 'idle' && !unread) return null
  const [state, label] = marks[activity]
  return (
    <span className="co-mark" role="img" aria-label={label} title={label}>
      <StateDot state={state} />
    </span>
  )
}

export function Tabs<Id extends string>({
  tabs,
  current,
  onPick,
}: {
  tabs: [Id, ReactNode][]
  current: Id
  onPick(id: NoInfer<Id>): void
}): ReactNode {
  return (
    <div className="co-tabs">
      {tabs.map(([id, label]) => (
        <button key={id} type="button" aria-pressed={id === current} onClick={() => onPick(id)}>
          {label}
        </button>
      ))}
    </div>
  )
}

export function PageFrame({
  title,
  intro,
  actions,
  children,
}: {
  title: string
  intro?: ReactNode
  actions?: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <div className="co-scroll">
      <div className="co-page">
        <div className="co-heading">
          <div className="co-grow">
            <h1>{title}</h1>
            {intro && <p className="co-muted">{intro}</p>}
          </div>
          {actions}
        </div>
        {children}
      </div>
    </div>
  )
}

export function FormSection({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="co-form-section" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  )
}

export function Section({
  title,
  actions,
  children,
}: {
  title: string
  actions?: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <section className="co-stack" aria-label={title}>
      <div className="co-line">
        <h2 className="co-grow">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  )
}
