// What `#`, `@` and `/` offer at the caret, and what `/model` and `/permission` do after them.
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Box, File, Folder, MessageSquare, Shield, Sparkles, SquareSlash, Users, type LucideIcon } from 'lucide-react'
import type { Catalog } from '../../contract/agents.ts'
import type { Group, Reference } from '../../contract/groups.ts'
import { HANDLE_CHARACTER, handleKey } from '../../contract/handles.ts'
import { parseCommand } from '../../text/command.ts'
import { EVERYONE_ZH, mayMention } from '../../text/mentions.ts'
import { fileReference } from '../../text/references.ts'
import { call } from '../api/call.ts'
import { t } from '../language.ts'
import { matches } from '../sidebar/rows.tsx'
import type { Addressees } from './addressees.ts'
import { choicesOf, isSetting, type Choice } from './choices.ts'

const LOOK_BACK = 200
const MENTION = new RegExp(`[#＃](${HANDLE_CHARACTER}*)$`, 'u')
/** An `@` may follow Chinese directly. After a letter or digit it is an address's. */
const REFERENCE = /(?<![\w.+-])[@＠][^\s@＠]*$|(?<!\S)\/[a-z0-9-]*$/

export interface Suggestion {
  heading: string
  label: string
  detail: string
  /** What goes into the text. */
  insert: string
  /** What is sent for it, where that differs. */
  standsFor?: string
  /** A folder, whose entries are offered next. */
  leadsOn?: boolean
  icon?: LucideIcon
  agentId?: string
  choice?: Choice
}

interface Token {
  trigger: '#' | '@' | '/' | 'model' | 'permission'
  query: string
  /** Where the text that a pick replaces begins. */
  start: number
}

export function tokenAt(text: string, caret: number): Token | null {
  const tail = text.slice(Math.max(0, caret - LOOK_BACK), caret)
  const mention = MENTION.exec(tail)
  // Nothing typed yet could still become a Chinese handle.
  if (mention && mayMention(tail.slice(0, mention.index), mention[1] || EVERYONE_ZH))
    return { trigger: '#', query: mention[1] ?? '', start: caret - mention[0].length }
  const command = caret <= LOOK_BACK ? parseCommand(tail) : null
  if (command && isSetting(command.name) && /\s\S*$/.exec(tail)?.[0].slice(1) === command.input)
    return { trigger: command.name, query: command.input, start: caret - command.input.length }
  const typed = REFERENCE.exec(tail)?.[0]
  return typed
    ? { trigger: typed.startsWith('/') ? '/' : '@', query: typed.slice(1), start: caret - typed.length }
    : null
}

/** `isStale`: the items are those of an earlier query, or none yet, and the right ones are on their way. */
export function useSuggestions(
  group: Group,
  token: Token | null,
  { members, named, agentId }: Addressees,
  catalog?: Catalog,
): { items: Suggestion[]; isStale: boolean; error: unknown } {
  const { trigger, query = '' } = token ?? {}
  // Commands and skills are few, so they are read once and narrowed here.
  const input =
    trigger === '@' || trigger === '/'
      ? { groupId: group.id, agentId, trigger, query: trigger === '@' ? query : '' }
      : null
  const found = useQuery({
    queryKey: ['group.references', input],
    queryFn: () => input && call('group.references', input),
    enabled: input !== null,
    gcTime: 0,
    placeholderData: keepPreviousData,
  })

  function items(): Suggestion[] {
    if (trigger === '#') return exactFirst(mentionSuggestions(members), query)
    if (isSetting(trigger) && catalog) {
      const member = named.length === 1 ? named[0] : undefined
      const what = trigger === 'model' ? t('Model', '模型') : t('Permission', '权限')
      const offered = choicesOf(trigger, catalog, group, member).map((choice) => ({
        ...choice,
        heading: member ? `${what} · ${member.name}` : what,
        insert: choice.value,
        icon: trigger === 'model' ? Box : Shield,
        choice,
      }))
      return exactFirst(offered, query)
    }
    const all = (input && found.data?.references.map(suggestionFor)) ?? []
    const ofTrigger = all.filter(({ insert }) => insert.startsWith(trigger ?? ''))
    return trigger === '/' ? exactFirst(ofTrigger, query) : ofTrigger
  }

  return {
    items: items(),
    isStale: input !== null && (found.isPending || found.isPlaceholderData),
    error: input && found.error,
  }
}

function exactFirst(all: Suggestion[], query: string): Suggestion[] {
  const isTyped = ({ insert }: Suggestion): number => Number(handleKey(insert.replace(/.*\//, '')) === handleKey(query))
  return all.filter(({ label, insert }) => matches(query, label, insert)).toSorted((a, b) => isTyped(b) - isTyped(a))
}

function mentionSuggestions(members: Addressees['members']): Suggestion[] {
  const heading = t('Members', '成员')
  return [
    ...members.map(({ id, name, handle }) => ({
      heading,
      agentId: id,
      label: name,
      detail: `#${handle}`,
      insert: `#${handle}`,
    })),
    { heading, icon: Users, label: t('Everyone', EVERYONE_ZH), detail: '#all', insert: '#all' },
  ]
}

function suggestionFor({ kind, label, detail, insert }: Reference): Suggestion {
  if (kind === 'skill') return { heading: t('Skills', '技能'), icon: Sparkles, label, detail, insert }
  if (kind === 'command')
    return { heading: t('Commands', '命令'), icon: SquareSlash, label, detail: commandDetail(label) ?? detail, insert }
  if (kind === 'session')
    return {
      heading: t('Sessions', '会话'),
      icon: MessageSquare,
      label,
      detail: '',
      insert: `@${label}`,
      standsFor: insert,
    }
  const file = { heading: t('Files', '文件'), label, detail: '' }
  return kind === 'directory' && !/\s/.test(label)
    ? { ...file, icon: Folder, insert: `@${label}/`, leadsOn: true }
    : { ...file, icon: kind === 'file' ? File : Folder, insert: fileReference(label), standsFor: insert }
}

function commandDetail(command: string): string | undefined {
  return {
    '/model': t("Change one #member's model", '更改一名 #成员 的模型'),
    '/permission': t("Change one #member's permission", '更改一名 #成员 的权限'),
    '/compact': t("Compact one #member's session", '压缩一名 #成员 的会话'),
    '/plan': t('Have one #member plan before it acts', '让一名 #成员 先计划再动手'),
    '/feedback': t("Record feedback about one #member's session", '记录对一名 #成员 会话的反馈'),
    '/goal': t('Not in a group: use command mode', '群内不可用：请使用指挥模式'),
    '/export': t("Not in a group: export from the group's menu", '群内不可用：请从群菜单导出'),
  }[command]
}
