import type { ReactNode } from 'react'
import { conclusionText, pointsOf } from '../../text/conclusion.ts'
import { useChange, useRead } from '../api/queries.ts'
import { inLanguage, t } from '../language.ts'
import { go } from '../navigation.ts'
import { matches } from '../sidebar/rows.tsx'
import { Button, Empty, Loaded, Problem, Tag } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { ProgressCard, SourceButton, type ListProps } from './card.tsx'

export function Conclusions({ group, search }: ListProps): ReactNode {
  const groupId = group.id
  const summarising = useChange('group.summarise', () => go({ name: 'group', groupId }))
  const tasks = useRead('task.list', { groupId }).data?.tasks ?? []
  return (
    <Loaded query={useRead('conclusion.list', { groupId })}>
      {({ conclusions }) => (
        <>
          {group.mode === 'open' && (
            <div>
              <Button onClick={() => summarising.mutate({ groupId })}>{t('Summarise this round', '总结本轮')}</Button>
            </div>
          )}
          <Problem error={summarising.error} />
          {conclusions.length === 0 && (
            <Empty>
              {t(
                'No conclusions yet. In open mode, have the lead summarise a round.',
                '还没有结论。开放模式下可以请默认回复者总结本轮。',
              )}
            </Empty>
          )}
          {conclusions.map(({ id, agentId, createdAt, body }, index) => {
            const points = pointsOf(body)
            return (
              matches(search, ...points) && (
                <ProgressCard
                  key={id}
                  group={group}
                  title={points[0] ?? ''}
                  label={['plain', t('Conclusion', '结论')]}
                  agentId={agentId}
                  time={createdAt}
                  startsOpen={index === 0}
                >
                  <Markdown text={inLanguage(conclusionText(body))} />
                  <div className="co-line">
                    {body.messageIds.map((messageId) => (
                      <SourceButton
                        key={messageId}
                        group={group}
                        messageId={messageId}
                        label={t(`Message ${messageId}`, `消息 ${messageId}`)}
                      />
                    ))}
                    {tasks
                      .filter((task) => body.taskIds.includes(task.id))
                      .map((task) => (
                        <Tag key={task.id}>{task.title.slice(0, 30)}</Tag>
                      ))}
                  </div>
                </ProgressCard>
              )
            )
          })}
        </>
      )}
    </Loaded>
  )
}
