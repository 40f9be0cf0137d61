import { Plus } from 'lucide-react'
import { type ReactNode } from 'react'
import type { Value } from '../../contract/index.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead, useTask } from '../api/queries.ts'
import { openSession, useCurrent } from '../host/bridge.ts'
import { formatAgo, t } from '../language.ts'
import { remembered } from '../stored.ts'
import { Who } from '../ui/avatar.tsx'
import { Button, Empty, Loaded, PageFrame, Problem, Tag } from '../ui/basics.tsx'
import { Field, SearchInput, Select, TextArea, useDraft } from '../ui/form.tsx'
import { askForText, attempt, confirmFirst, Dialog, showDialog } from '../ui/overlays.tsx'

export function MemoryPage(): ReactNode {
  return <Memories />
}

/** In DSH's own conversation, for the agent whose session it shows. */
export function MemoryTab(): ReactNode {
  return <Memories agentId={useCurrent().agentId} />
}

function Memories({ agentId }: { agentId?: string }): ReactNode {
  const typed = remembered(`search.memories.${agentId ?? 'all'}`, '')
  const query = typed.useValue()
  const memories = useRead('memory.list', { agentId, query }, 'smooth')
  const firstId = useAgents().all.find(({ id }) => id === (agentId ?? id))?.id
  const add = firstId && (
    <Button icon={Plus} onClick={() => showDialog(<AddMemory agentId={firstId} />)}>
      {t('Add a memory', '添加记忆')}
    </Button>
  )
  return (
    <PageFrame
      title={t('Memory', '记忆')}
      intro={t(
        'Agents only propose. A memory is recalled once you have confirmed it.',
        'Agent 只能提议，经你确认的记忆才会被想起。',
      )}
      actions={add}
    >
      <div className="co-stack">
        <SearchInput label={t('Search memories', '搜索记忆')} value={query} onChange={typed.set} />
        <Loaded query={memories}>
          {(found) =>
            found.memories.length > 0 ? (
              found.memories.map((memory) => <MemoryCard key={memory.id} memory={memory} />)
            ) : (
              <Empty>
                {query
                  ? t('No memory matches. Try other words.', '没有匹配的记忆，请换个词试试。')
                  : t(
                      'Nothing yet. Ask an agent to remember something, or add a memory.',
                      '还没有记忆。可以让 Agent 记住某件事，或手动添加。',
                    )}
              </Empty>
            )
          }
        </Loaded>
      </div>
    </PageFrame>
  )
}

function MemoryCard({ memory }: { memory: Value<'memory.list'>['memories'][number] }): ReactNode {
  const { id: memoryId, agentId, text, confirmed, similar, scope, sessionId, createdAt } = memory
  const task = useTask((run: () => Promise<null>) => run())
  const forget = (): Promise<null> => call('memory.forget', { memoryId })
  const confirm = (replaces?: string): void => task.mutate(() => call('memory.confirm', { memoryId, replaces }))
  const edit = (): void =>
    askForText({
      title: t('Edit the memory', '编辑记忆'),
      label: t('Memory', '记忆'),
      initial: text,
      multiline: true,
      action: confirmed ? undefined : t('Confirm', '确认'),
      run: (words) => call('memory.confirm', { memoryId, text: words }),
    })
  return (
    <article className="co-card">
      <div className="co-line co-muted">
        <Who agentId={agentId} />
        {!confirmed && <Tag tone="warn">{t('Proposed', '待确认')}</Tag>}
        {scope.startsWith('workspace:') && <Tag>{t('Shared in the workspace', '工作区共享')}</Tag>}
        {formatAgo(createdAt)}
        {sessionId && (
          <button type="button" className="co-link" onClick={() => attempt(openSession(sessionId))}>
            {t('Source', '来源')}
          </button>
        )}
      </div>
      <p className="co-text">{text}</p>
      {similar && (
        <p className="co-banner co-text" data-tone="plain">
          {t('Close to a stored memory: ', '与已有记忆相近：')}
          {similar.text}
        </p>
      )}
      <div className="co-line">
        {!confirmed && (
          <Button primary onClick={() => confirm()}>
            {t('Confirm', '确认')}
          </Button>
        )}
        {similar && <Button onClick={() => confirm(similar.id)}>{t('Replace the stored one', '替换已有记忆')}</Button>}
        <Button onClick={edit}>{t('Edit', '编辑')}</Button>
        {confirmed ? (
          <Button
            onClick={() =>
              confirmFirst({
                title: t('Forget this memory?', '忘记这条记忆？'),
                text,
                action: t('Forget', '忘记'),
                run: forget,
              })
            }
          >
            {t('Forget', '忘记')}
          </Button>
        ) : (
          <Button onClick={() => task.mutate(forget)}>{t('Reject', '拒绝')}</Button>
        )}
      </div>
      <Problem error={task.error} />
    </article>
  )
}

function AddMemory({ agentId }: { agentId: string }): ReactNode {
  const { value, bind } = useDraft({ agentId, text: '' })
  return (
    <Dialog
      title={t('Add a memory', '添加记忆')}
      action={t('Save', '保存')}
      ready={value.text.trim() !== ''}
      run={() => call('memory.add', value)}
    >
      <Field label="Agent">
        <Select options={useAgents().all.map(({ id, name }) => [id, name])} {...bind('agentId')} />
      </Field>
      <Field label={t('Memory', '记忆')}>
        <TextArea {...bind('text')} />
      </Field>
    </Dialog>
  )
}
