declare module '*.css'

/** The components that both 0.1 and 0.2 of DSH hand to a plugin. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, ReactElement, ReactNode } from 'react'

  export function Button(
    props: {
      variant?: 'primary' | 'ghost' | 'outline'
      size?: 'md' | 'sm'
      icon?: ReactNode
    } & ButtonHTMLAttributes<HTMLButtonElement>,
  ): ReactElement
  export function Modal(props: {
    open: boolean
    onClose(): void
    title: string
    headless: boolean
    children: ReactNode
  }): ReactElement
  export function StateDot(props: { state: 'done' | 'warning' | 'ongoing' | 'error' }): ReactElement
  export function MarkdownText(props: {
    text: string
    streaming?: boolean
    fileMentions?: object
    codeLabels: object
    labels: object
  }): ReactElement
  export function writeClipboard(text: string): Promise<unknown>
}
