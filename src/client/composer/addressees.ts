import { useDeferredValue, useMemo } from 'react'
import type { Agent } from '../../contract/agents.ts'
import type { Group } from '../../contract/groups.ts'
import { handleKey } from '../../contract/handles.ts'
import { findMentions } from '../../text/mentions.ts'

export interface Addressees {
  /** The enabled members. */
  members: Agent[]
  /** In the order in which they would answer. */
  named: Agent[]
  /** Who will be dispatched. */
  readers: Agent[]
  /** In whose session `@` and `/` look. */
  agentId: string
}

/** May lag behind `text`, since finding mentions may parse Markdown, which must not hold up typing. */
export function useAddressees(agents: Agent[], group: Group, text: string): Addressees {
  const settled = useDeferredValue(text)
  return useMemo(() => addresseesOf(agents, group, settled), [agents, group, settled])
}

export function addresseesOf(agents: Agent[], { memberIds, leadId, mode }: Group, text: string): Addressees {
  const members = agents.filter(({ id, enabled }) => enabled && memberIds.includes(id))
  const { known, unknown } = findMentions(text, [...members.map(({ handle }) => handleKey(handle)), 'all'])
  const named = known.includes('all')
    ? memberIds.flatMap((memberId) => members.filter(({ id }) => id === memberId))
    : known.flatMap((key) => members.filter(({ handle }) => handleKey(handle) === key))
  const goesToLead = mode === 'command' || known.length + unknown.length === 0
  return {
    members,
    named,
    readers: goesToLead ? members.filter(({ id }) => id === leadId) : named,
    agentId: (named.length === 1 && named[0]?.id) || leadId,
  }
}
