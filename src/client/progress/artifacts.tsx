import { diffLines } from 'diff'
import { useMemo, useState, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Artifact, Preview } from '../../contract/progress.ts'
import { useRead } from '../api/queries.ts'
import { inLanguage, t } from '../language.ts'
import { Button, Empty, Loaded } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import type { Label } from '../words.ts'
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
  const labels: Record<typeof change, Label> = {
    added: ['good', t('Added', '新增')],
    changed: ['info', t('Changed', '修改')],
    deleted: ['bad', t('Deleted', '删除')],
  }
  const sources = {
    tool: t(`By the ${tool} tool`, `由 ${tool} 工具写入`),
    snapshot: t('Changed during this run', '在这次运行期间被改动'),
    message: t('Collected by you. That is not acceptance.', '由你收藏，不代表验收。'),
  }
  return (
    <ProgressCard
      group={group}
      title={path}
      label={origin === 'message' ? ['plain', t('Collected', '收藏')] : labels[change]}
      agentId={agentId}
      time={createdAt}
    >
      <ArtifactPreview artifact={artifact} />
      <div className="co-line">
        <span className="co-grow co-muted">{sources[origin]}</span>
        <SourceButton group={group} messageId={messageId} />
      </div>
    </ProgressCard>
  )
}

function ArtifactPreview({ artifact: { id, path, origin } }: { artifact: Artifact }): ReactNode {
  const isMarkdown = origin === 'message' || /\.(?:md|markdown)$/i.test(path)
  return (
    <Loaded query={useRead('artifact.preview', { artifactId: id })}>
      {(preview) =>
        preview.ignored ? (
          <p className="co-muted">
            {t(
              "Git ignores this file. It may hold secrets, so it isn't shown.",
              '此文件被 git 忽略，可能含有机密，因此不显示内容。',
            )}
          </p>
        ) : preview.binary ? (
          <p className="co-muted">{t('Binary, or too large to show.', '二进制文件，或太大无法显示。')}</p>
        ) : (
          <>
            {isMarkdown && <Markdown text={preview.after} />}
            {(!isMarkdown || preview.before !== '') && <Diff {...preview} />}
            {preview.cut && <p className="co-muted">{t('The rest is too long to show.', '其余内容过长，未显示。')}</p>}
          </>
        )
      }
    </Loaded>
  )
}

function Diff({ before, after }: Preview): ReactNode {
  const parts = useMemo(() => diffLines(before, after), [before, after])
  return (
    <pre className="co-code co-diff" tabIndex={0}>
      {parts.map(({ added, removed, value }, index) => {
        const [Part, sign] = added
          ? (['ins', '+ '] as const)
          : removed
            ? (['del', '- '] as const)
            : (['span', '  '] as const)
        return <Part key={index}>{value.replace(/\n$/, '').replace(/^/gm, sign)}</Part>
      })}
    </pre>
  )
}
