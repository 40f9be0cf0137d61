import type { ReactNode } from 'react'
import type { Ground } from '../../contract/groups.ts'
import { inLanguage, t } from '../language.ts'
import { Who } from '../ui/avatar.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { CheckOutput } from '../work/check-output.tsx'

export function Grounds({ grounds }: { grounds: Ground[] }): ReactNode {
  return grounds.map((ground, index) => <Shown key={index} ground={ground} />)
}

function Shown({ ground }: { ground: Ground }): ReactNode {
  switch (ground.kind) {
    case 'output':
      return (
        <div className="co-need-output co-stack co-tight">
          {ground.caption && <p className="co-muted">{inLanguage(ground.caption)}</p>}
          <CheckOutput run={ground.run} />
        </div>
      )
    case 'files':
      return (
        <pre className="co-code" tabIndex={0}>
          {ground.paths.join('\n')}
        </pre>
      )
    case 'words':
      return (
        <blockquote className="co-need-words" tabIndex={0}>
          <Markdown text={ground.markdown} />
        </blockquote>
      )
    case 'plan':
      return (
        <ul className="co-need-words co-stack" aria-label={t('The plan', '计划')} tabIndex={0}>
          {ground.assignments.map(({ key, ownerId, requirements, check }) => (
            <li key={key}>
              <div className="co-line">
                <b>{key}</b>
                <span className="co-muted">
                  <Who agentId={ownerId} />
                </span>
              </div>
              <p className="co-text">{requirements}</p>
              {check && <code className="co-text">$ {check}</code>}
            </li>
          ))}
        </ul>
      )
  }
}
