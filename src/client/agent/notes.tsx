import { Plus, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { refused } from '../../contract/errors.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, Empty, IconButton, Loaded, Section } from '../ui/basics.tsx'
import { Field, TextArea, TextInput, useDraft } from '../ui/form.tsx'
import { attempt, confirmFirst, Dialog, showDialog } from '../ui/overlays.tsx'

export function Notes({ agentId }: { agentId: string }): ReactNode {
  const notes = useRead('note.list', { agentId })
  const edit = (path: string, text: string): void =>
    showDialog(<NoteDialog agentId={agentId} note={{ path, text }} existing={notes.data?.paths ?? []} />)
  const remove = (path: string): void =>
    confirmFirst({
      title: t('Delete this note?', '删除此笔记？'),
      text: path,
      action: t('Delete', '删除'),
      run: () => call('note.delete', { agentId, path }),
    })
  return (
    <Section
      title={t('Notes', '笔记')}
      actions={
        <Button icon={Plus} onClick={() => edit('', '')}>
          {t('New note', '新建笔记')}
        </Button>
      }
    >
      <Loaded query={notes}>
        {({ paths }) =>
          paths.length === 0 ? (
            <Empty>
              {t(
                'No notes yet. Ask the agent to keep some, or write one.',
                '还没有笔记。可以让 Agent 记下来，或自己写一条。',
              )}
            </Empty>
          ) : (
            <ul className="co-list">
              {paths.map((path) => (
                <li key={path}>
                  <button
                    type="button"
                    className="co-link co-grow co-clip"
                    onClick={() => attempt(call('note.read', { agentId, path }).then(({ text }) => edit(path, text)))}
                  >
                    {path}
                  </button>
                  <IconButton icon={Trash2} label={t(`Delete ${path}`, `删除 ${path}`)} onClick={() => remove(path)} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  )
}

function NoteDialog({
  agentId,
  note,
  existing,
}: {
  agentId: string
  note: { path: string; text: string }
  existing: string[]
}): ReactNode {
  const { value, bind } = useDraft(note)
  async function run(): Promise<void> {
    if (!note.path && existing.includes(value.path.trim()))
      throw refused('There is a note of that name already.', '已有同名笔记。')
    await call('note.write', { agentId, ...value })
  }
  return (
    <Dialog
      title={note.path || t('New note', '新建笔记')}
      action={t('Save', '保存')}
      ready={value.path.trim() !== ''}
      run={run}
    >
      {!note.path && (
        <Field label={t('File name', '文件名')}>
          <TextInput placeholder="plan.md" {...bind('path')} />
        </Field>
      )}
      <Field label={t('Text', '内容')}>
        <TextArea rows={12} {...bind('text')} />
      </Field>
    </Dialog>
  )
}
