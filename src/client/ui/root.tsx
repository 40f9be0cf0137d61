import { QueryClientProvider } from '@tanstack/react-query'
import { Component, type ReactNode } from 'react'
import { queryClient } from '../api/queries.ts'
import { t, useLanguage } from '../language.ts'
import { Button, Problem } from './basics.tsx'

export function Providers({ children }: { children: ReactNode }): ReactNode {
  return <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>
}

/** The top of each part that Cohort puts in DSH's page. It is drawn anew when the language changes. */
export function Root({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="co" key={useLanguage()}>
      <Providers>
        <Boundary>{children}</Boundary>
      </Providers>
    </div>
  )
}

/** DSH retires a part that throws, and says nothing. */
export class Boundary extends Component<{ children: ReactNode }, { error: unknown }> {
  override state = { error: null }

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error }
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children
    return (
      <div className="co-stack">
        <Problem error={this.state.error} />
        <Button onClick={() => this.setState({ error: null })}>{t('Try again', '重试')}</Button>
      </div>
    )
  }
}
