// What `#`, `@` and `/` offer at the caret.
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import type { Group, Reference } from '../../contract/groups.ts'
import { HANDLE_CHARACTER, handleKey } from '../../contract/handles.ts'
import { findMentions } from '../../text/mentions.ts'
import { call } from '../api/call.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'
import { matches } from '../sidebar/rows.tsx'
import { COMMANDS } from './draft.ts'

const TRIGGER = new RegExp(String.raw`(?<![A-Za-z0-9_&/#])[#＃]${HANDLE_CHARACTER}*$|(?<!\S)(?:@\S*|/[a-z0-9-]*)$`, 'u')

export interface Suggestion extends Reference {
  agentId?: string
}

/** `start` is where the text that a pick replaces begins. */
export function useSuggestions(
  group: Group,
  text: string,
  caret: number | null,
): { start: number; items: Suggestion[]; error: unknown } {
  const token = caret === null ? '' : (TRIGGER.exec(text.slice(Math.max(0, caret - 200), caret))?.[0] ?? '')
  const [trigger, query] = [token.slice(0, 1), token.slice(1)]
  const members = useAgents().all.filter(({ id, enabled }) => enabled && group.memberIds.includes(id))

  const input =
    trigger === '@' || trigger === '/' ? ({ groupId: group.id, agentId: addressee(), trigger, query } as const) : null
  const found = useQuery({
    queryKey: ['group.references', input],
    queryFn: () => input && call('group.references', input),
    enabled: input !== null,
    gcTime: 0,
    placeholderData: keepPreviousData,
  })

  function addressee(): string {
    const { known } = findMentions(
      text,
      members.map(({ handle }) => handleKey(handle)),
    )
    return members.find(({ handle }) => known.length === 1 && handleKey(handle) === known[0])?.id ?? group.leadId
  }

  function items(): Suggestion[] {
    if (trigger === '') return []
    const references = (found.data?.references ?? []).filter(
      ({ insert }) => insert.startsWith('/') === (trigger === '/'),
    )
    if (trigger === '@') return references
    if (trigger === '/') {
      const details = [
        t("Change one #member's model", '更改一名 #成员 的模型'),
        t("Change one #member's permission", '更改一名 #成员 的权限'),
        t("Compact one #member's session", '压缩一名 #成员 的会话'),
      ]
      return [
        ...COMMANDS.map((label, index) => ({ label, insert: label, detail: details[index] ?? '' })).filter(
          ({ label }) => label.startsWith(token),
        ),
        ...references,
      ]
    }
    const everyone = { label: t('Everyone', '所有人'), detail: '#all', insert: '#all' }
    const all = [
      ...members.map(({ id, name, handle }) => ({
        agentId: id,
        label: name,
        detail: `#${handle}`,
        insert: `#${handle}`,
      })),
      everyone,
    ]
    const isTyped = ({ insert }: Suggestion): number => Number(handleKey(insert) === handleKey(query))
    return all.filter(({ label, insert }) => matches(query, label, insert)).toSorted((a, b) => isTyped(b) - isTyped(a))
  }

  return { start: (caret ?? 0) - token.length, items: items(), error: input && found.error }
}
