import { ArrowUp, AtSign, Hash, Paperclip, Plus, SquareSlash, X } from 'lucide-react'
import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { imageTypeOf } from '../../contract/fields.ts'
import type { Group } from '../../contract/groups.ts'
import { parseCommand } from '../../text/command.ts'
import { asksInTurn } from '../../text/in-turn.ts'
import { EVERYONE_ZH } from '../../text/mentions.ts'
import { useAgents, useRead, useTask } from '../api/queries.ts'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { IconButton, Problem } from '../ui/basics.tsx'
import { chooseFiles, isComposing } from '../ui/form.tsx'
import { Menu } from '../ui/menu.tsx'
import { addresseesOf, useAddressees, type Addressees } from './addressees.ts'
import { Attachments } from './attachments.tsx'
import { choose, isSetting } from './choices.ts'
import { attach, draftOf, editDraft, nameReference, spelledOut, useUploads } from './draft.ts'
import { DropZone } from './drop.tsx'
import { Editor } from './editor.tsx'
import { ImageWarning, Picker, Readers, TurnSwitch } from './pickers.tsx'
import { QuoteLine } from './quote.tsx'
import { sendDraft } from './send.ts'
import { SuggestionList } from './suggestion-list.tsx'
import { tokenAt, useSuggestions, type Suggestion } from './suggestions.ts'

export function Composer({ group, workId }: { group: Group; workId?: string }): ReactNode {
  const draftId = workId ?? group.id
  const draft = draftOf(draftId).useValue()
  const { text, attachments, references = {}, replyTo } = draft
  const uploads = useUploads().filter((each) => each.draftId === draftId)
  const catalog = useRead('catalog.get', {}).data
  const agents = useAgents().all
  const addressees = useAddressees(agents, group, spelledOut(draft))
  const addresseesNow = (): Addressees => addresseesOf(agents, group, spelledOut(draftOf(draftId).get()))
  const { named, readers } = addressees
  const reader = readers.length === 1 ? readers[0] : undefined
  const inTurn = readers.length > 1 && (draft.inTurn ?? asksInTurn(spelledOut(draft)))

  const area = useRef<HTMLTextAreaElement>(null)
  const menuId = useId()
  /** Null while the menu is dismissed. */
  const [caret, setCaret] = useState<number | null>(null)
  /** Until the human moves it, it rests on what is in force, so that a second Enter changes nothing. */
  const [cursor, setCursor] = useState<number | null>(null)
  const token = caret === null ? null : tokenAt(text, caret)
  const { items, isStale, error } = useSuggestions(group, token, addressees, catalog)
  const resting = token?.query ? 0 : items.findIndex(({ choice }) => choice?.isCurrent)
  const chosen = Math.min(cursor ?? Math.max(0, resting), items.length - 1)

  const sending = useTask(
    () => sendDraft(group.id, addresseesNow().agentId, workId),
    () => workId ?? go({ name: 'group', groupId: group.id }),
  )
  const ready = (text.trim() !== '' || attachments.length > 0) && uploads.length === 0 && !sending.isPending

  function needsPicker(): boolean {
    const command = parseCommand(text)
    return isSetting(command?.name) && command?.input === '' && addresseesNow().named.length === 1
  }

  function send(): void {
    if (needsPicker()) begin('')
    else if (ready) sending.mutate(undefined)
  }

  function replace(from: number, to: number, inserted: string): void {
    const end = from + inserted.length
    flushSync(() => editDraft(draftId, { text: text.slice(0, from) + inserted + text.slice(to) }))
    area.current?.focus()
    area.current?.setSelectionRange(end, end)
    setCaret(end)
    setCursor(null)
  }
  const spaceAt = (position: number): string => (/\S/.test(text.charAt(position - 1)) ? ' ' : '')
  const begin = (trigger: string): void => replace(text.length, text.length, spaceAt(text.length) + trigger)

  function pick({ insert, standsFor, leadsOn, choice }: Suggestion): void {
    if (!token || caret === null) return
    const put = (words: string): void =>
      replace(token.start, caret, spaceAt(token.start) + words + (leadsOn ? '' : ' '))
    if (!choice) return put(standsFor ? nameReference(draftId, insert, standsFor) : insert)
    choose(choice, () => {
      put(insert)
      if (text.slice(caret).trim() === '' && !sending.isPending) sending.mutate(undefined)
    })
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return
    const { key, shiftKey } = event
    const item = items[chosen]
    if (item && (key === 'ArrowDown' || key === 'ArrowUp'))
      setCursor((chosen + (key === 'ArrowDown' ? 1 : items.length - 1)) % items.length)
    else if (item && (key === 'Enter' || key === 'Tab') && !shiftKey) {
      if (!isStale) pick(item)
      else if (needsPicker()) begin('')
    } else if (item && key === 'Escape') setCaret(null)
    else if (replyTo && key === 'Escape') editDraft(draftId, { replyTo: undefined })
    else if (key === 'Enter' && !shiftKey) send()
    else return
    event.preventDefault()
  }

  const handles = named.length === 0 ? [] : [...named.map(({ handle }) => handle), 'all', EVERYONE_ZH]
  return (
    <>
      <DropZone draftId={draftId} />
      <Problem error={sending.error ?? error} />
      {catalog && attachments.some(({ name }) => imageTypeOf(name)) && (
        <ImageWarning catalog={catalog} group={group} readers={readers} />
      )}
      <div className="co-composer">
        {items.length > 0 && (
          <SuggestionList id={menuId} group={group} items={items} chosen={chosen} onPoint={setCursor} onPick={pick} />
        )}
        {replyTo && (
          <div className="co-quote">
            <QuoteLine quote={replyTo} />
            <IconButton
              icon={X}
              label={t('Remove the quote', '取消引用')}
              onClick={() => editDraft(draftId, { replyTo: undefined })}
            />
          </div>
        )}
        <Attachments draftId={draftId} stored={attachments} uploads={uploads} />
        <Editor
          ref={area}
          value={text}
          marked={[...Object.keys(references), ...handles.flatMap((handle) => [`#${handle}`, `＃${handle}`])]}
          aria-label={t('Message', '消息')}
          aria-autocomplete="list"
          aria-controls={items.length > 0 ? menuId : undefined}
          aria-activedescendant={items.length > 0 ? menuId + chosen : undefined}
          placeholder={
            workId
              ? t('Ask about this work, or change it', '询问此事项，或提出修改')
              : group.mode === 'command'
                ? t('Give a goal, or ask about one', '给队长一个目标，或问问进展')
                : t('# member, @ file, / command', '# 点名成员，@ 引用文件，/ 使用命令')
          }
          onChange={({ target }) => {
            editDraft(draftId, { text: target.value })
            setCaret(target.selectionStart)
            setCursor(null)
            if (sending.isError) sending.reset()
          }}
          onSelect={({ currentTarget }) => setCaret((shown) => (shown === null ? null : currentTarget.selectionStart))}
          onBlur={() => setCaret(null)}
          onKeyDown={onKeyDown}
          onPaste={(event) => {
            const { files } = event.clipboardData
            // Cells or paragraphs copied from an office program come as text and as a picture of it.
            if (files.length === 0 || event.clipboardData.types.includes('text/rtf')) return
            event.preventDefault()
            attach(draftId, [...files])
          }}
        />
        <div className="co-composer-row">
          <Menu
            icon={Plus}
            label={t('Add', '添加')}
            items={[
              {
                label: t('Attach files', '添加附件'),
                icon: Paperclip,
                run: () => chooseFiles({ multiple: true }, (files) => attach(draftId, files)),
              },
              { label: t('Name a member', '点名成员'), icon: Hash, run: () => begin('#') },
              { label: t('Refer to a file or session', '引用文件或会话'), icon: AtSign, run: () => begin('@') },
              { label: t('Commands and skills', '命令和技能'), icon: SquareSlash, run: () => begin('/') },
            ]}
          />
          <Readers readers={readers} inTurn={inTurn} />
          {readers.length > 1 && (
            <TurnSwitch
              inTurn={inTurn}
              onChange={(chosen) => {
                editDraft(draftId, { inTurn: chosen })
                area.current?.focus()
              }}
            />
          )}
          {/* A captain only reads, whatever its permission. */}
          {catalog && reader && group.mode === 'open' && (
            <Picker setting="permission" catalog={catalog} group={group} agent={reader} />
          )}
          <span className="co-grow" />
          {catalog && reader && <Picker setting="model" catalog={catalog} group={group} agent={reader} />}
          <IconButton className="co-send" icon={ArrowUp} label={t('Send', '发送')} disabled={!ready} onClick={send} />
        </div>
      </div>
    </>
  )
}
