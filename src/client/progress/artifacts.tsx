import { useState, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Artifact } from '../../contract/progress.ts'
import { useRead } from '../api/queries.ts'
import { changeLabel } from '../changes/marks.tsx'
import { ArtifactChange, OpenButton } from '../changes/run-changes.tsx'
import { inLanguage, t } from '../language.ts'
import { Button, Empty, Loaded } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { ProgressCard, SourceButton, type ListProps } from './card.tsx'
import { ChangedRuns } from './undo.tsx'

const PAGE = 50

export function Artifacts({ group, search, before }: ListProps & { before?: number }): ReactNode {
  const [more, setMore] = useState(false)
  return (
    <Loaded query={useRead('group.artifacts', { groupId: group.id, query: search, before, limit: PAGE }, 'smooth')}>
      {({ artifacts, blindSpots }) => (
        <>
          {!before && <ChangedRuns group={group} />}
          {!before && (
            <p className="co-muted">
              {[
                t(
                  'Changes outside the workspace, or in ignored dependency and build folders, are seen only when a write or edit tool made them.',
                  '工作区之外，或被忽略的依赖、构建目录中的文件，只有通过写入、编辑工具改动时才能看到。',
                ),
                ...blindSpots.map(inLanguage),
              ].join(' ')}
            </p>
          )}
          {!before && artifacts.length === 0 && (
            <Empty>
              {t(
                'No artifacts here. Files that members change appear by themselves; you can also collect a message.',
                '这里没有成果。成员改动的文件会自动出现，你也可以收藏消息。',
              )}
            </Empty>
          )}
          {artifacts.map((artifact) => (
            <ArtifactCard key={artifact.id} group={group} artifact={artifact} />
          ))}
          {artifacts.length === PAGE &&
            (more ? (
              <Artifacts group={group} search={search} before={artifacts.at(-1)?.id} />
            ) : (
              <div>
                <Button onClick={() => setMore(true)}>{t('Show older', '显示更早的')}</Button>
              </div>
            ))}
        </>
      )}
    </Loaded>
  )
}

function ArtifactCard({ group, artifact }: { group: Group; artifact: Artifact }): ReactNode {
  const { path, origin, change, tool, agentId, createdAt, messageId } = artifact
  const scope = { groupId: group.id, agentId: agentId ?? undefined }
  const sources = {
    tool: t(`By the ${tool} tool`, `由 ${tool} 工具写入`),
    snapshot: t('Changed during this run', '在这次运行期间被改动'),
    message: t('Collected by you. That is not acceptance.', '由你收藏，不代表验收。'),
  }
  return (
    <ProgressCard
      group={group}
      title={path}
      label={origin === 'message' ? ['plain', t('Collected', '收藏')] : changeLabel(change)}
      agentId={agentId}
      time={createdAt}
    >
      {origin === 'message' ? (
        <Collected artifactId={artifact.id} />
      ) : (
        <div className="co-changed-file">
          <ArtifactChange artifact={artifact} scope={scope} />
        </div>
      )}
      <div className="co-line">
        <span className="co-grow co-muted">{sources[origin]}</span>
        {origin !== 'message' && <OpenButton artifact={artifact} scope={scope} />}
        <SourceButton group={group} messageId={messageId} />
      </div>
    </ProgressCard>
  )
}

function Collected({ artifactId }: { artifactId: number }): ReactNode {
  return <Loaded query={useRead('artifact.preview', { artifactId })}>{({ after }) => <Markdown text={after} />}</Loaded>
}
