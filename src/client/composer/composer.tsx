import { ArrowUp, AtSign, Paperclip, Plus, SquareSlash } from 'lucide-react'
import { useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import type { Group } from '../../contract/groups.ts'
import { useTask } from '../api/queries.ts'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { Avatar } from '../ui/avatar.tsx'
import { IconButton, Problem } from '../ui/basics.tsx'
import { chooseFiles, isComposing } from '../ui/form.tsx'
import { Menu } from '../ui/menu.tsx'
import { Attachments } from './attachments.tsx'
import { attach, draftOf, editDraft, sendDraft, useUploads } from './draft.ts'
import { useSuggestions, type Suggestion } from './suggestions.ts'

export function Composer({ group }: { group: Group }): ReactNode {
  const groupId = group.id
  const { text, attachments } = draftOf(groupId).useValue()
  const uploads = useUploads().filter((each) => each.groupId === groupId)
  const area = useRef<HTMLTextAreaElement>(null)
  const menuId = useId()
  /** Null while the menu is dismissed. */
  const [caret, setCaret] = useState<number | null>(null)
  const [cursor, setCursor] = useState(0)
  const { start, items, error } = useSuggestions(group, text, caret)
  const chosen = Math.min(cursor, items.length - 1)
  useEffect(() => void document.getElementById(menuId + chosen)?.scrollIntoView({ block: 'nearest' }), [menuId, chosen])

  const sending = useTask(
    () => sendDraft(groupId),
    () => go({ name: 'group', groupId }),
  )
  const ready = (text.trim() !== '' || attachments.length > 0) && uploads.length === 0 && !sending.isPending
  const send = (): void => void (ready && sending.mutate(undefined))

  function replace(from: number, to: number, inserted: string): void {
    const end = from + inserted.length
    flushSync(() => editDraft(groupId, { text: text.slice(0, from) + inserted + text.slice(to) }))
    area.current?.focus()
    area.current?.setSelectionRange(end, end)
    setCaret(end)
    setCursor(0)
  }
  const pick = ({ insert }: Suggestion): void => replace(start, caret ?? start, `${insert} `)
  const begin = (trigger: string): void => replace(text.length, text.length, /\S$/.test(text) ? ` ${trigger}` : trigger)

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return
    const { key, shiftKey } = event
    const item = items[chosen]
    if (item && (key === 'ArrowDown' || key === 'ArrowUp'))
      setCursor((chosen + (key === 'ArrowDown' ? 1 : items.length - 1)) % items.length)
    else if (item && (key === 'Enter' || key === 'Tab') && !shiftKey) pick(item)
    else if (item && key === 'Escape') setCaret(null)
    else if (key === 'Enter' && !shiftKey) send()
    else return
    event.preventDefault()
  }

  function takeFiles(event: { preventDefault(): void }, { files }: DataTransfer): void {
    if (files.length === 0) return
    event.preventDefault()
    attach(groupId, [...files])
  }

  return (
    <>
      <Problem error={sending.error ?? error} />
      <div
        className="co-composer"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => takeFiles(event, event.dataTransfer)}
      >
        {items.length > 0 && (
          <ul
            id={menuId}
            className="co-menu"
            role="listbox"
            aria-label={t('Suggestions', '候选项')}
            onMouseDown={(event) => event.preventDefault()}
          >
            {items.map((item, index) => (
              <li
                key={item.insert}
                id={menuId + index}
                className="co-menu-item"
                role="option"
                aria-selected={index === chosen}
                onMouseMove={() => setCursor(index)}
                onClick={() => pick(item)}
              >
                {item.agentId && <Avatar agentId={item.agentId} group={group} />}
                <span className="co-clip">{item.label}</span>
                <span className="co-grow co-clip co-muted">{item.detail}</span>
              </li>
            ))}
          </ul>
        )}
        <Attachments groupId={groupId} stored={attachments} uploads={uploads} />
        <textarea
          ref={area}
          rows={2}
          value={text}
          aria-label={t('Message', '消息')}
          aria-autocomplete="list"
          aria-controls={items.length > 0 ? menuId : undefined}
          aria-activedescendant={items.length > 0 ? menuId + chosen : undefined}
          placeholder={
            group.mode === 'command'
              ? t('Give the captain a goal, or ask how it is going', '给队长一个目标，或问问进展')
              : t('# for members, @ for files, / for commands', '# 点名成员，@ 引用文件，/ 使用命令')
          }
          onChange={({ target }) => {
            editDraft(groupId, { text: target.value })
            setCaret(target.selectionStart)
            setCursor(0)
          }}
          onSelect={({ currentTarget }) => setCaret((shown) => (shown === null ? null : currentTarget.selectionStart))}
          onBlur={() => setCaret(null)}
          onKeyDown={onKeyDown}
          onPaste={(event) => takeFiles(event, event.clipboardData)}
        />
        <div className="co-line">
          <Menu
            icon={Plus}
            label={t('Add', '添加')}
            items={[
              {
                label: t('Attach files', '添加附件'),
                icon: Paperclip,
                run: () => chooseFiles({ multiple: true }, (files) => attach(groupId, files)),
              },
              { label: t('Refer to a file or session', '引用文件或会话'), icon: AtSign, run: () => begin('@') },
              { label: t('Commands and skills', '命令和技能'), icon: SquareSlash, run: () => begin('/') },
            ]}
          />
          <span className="co-grow" />
          <IconButton className="co-send" icon={ArrowUp} label={t('Send', '发送')} disabled={!ready} onClick={send} />
        </div>
      </div>
    </>
  )
}
