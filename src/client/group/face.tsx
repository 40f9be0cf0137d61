import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useAgents } from '../api/queries.ts'
import { openControlChat } from '../chat/actions.ts'
import { insertMention } from '../composer/draft.ts'
import { openSession } from '../host/bridge.ts'
import { t } from '../language.ts'
import { Avatar } from '../ui/avatar.tsx'
import { attempt, toast } from '../ui/overlays.tsx'
import { overridesText } from '../words.ts'

interface Member {
  group: Group
  agentId: string
}

/** The lead's opens the control chat; any other, that member's latest session in this group. */
export function Face({ group, agentId, size = 30 }: Member & { size?: number }): ReactNode {
  const name = useAgents().nameOf(agentId)
  const isLead = agentId === group.leadId
  const opens = isLead
    ? t(`Control chat with ${name}`, `与 ${name} 的控制私聊`)
    : t(`Session of ${name}`, `${name} 的会话`)
  const differs = overridesText(group.overrides[agentId])
  const label = differs ? t(`${opens} (${differs})`, `${opens}（${differs}）`) : opens
  async function open(): Promise<void> {
    if (isLead) return openControlChat(group)
    const { sessionId } = await call('group.memberSession', { groupId: group.id, agentId })
    if (sessionId) await openSession(sessionId)
    else toast(t(`${name} hasn't run in this group yet.`, `${name} 还没有在此群运行过。`))
  }
  return (
    <button type="button" className="co-face" aria-label={label} title={label} onClick={() => attempt(open())}>
      <Avatar agentId={agentId} size={size} group={group} />
    </button>
  )
}

export function Name({ group, agentId }: Member): ReactNode {
  const agent = useAgents().byId.get(agentId)
  return (
    agent && (
      <button
        type="button"
        className="co-name co-clip"
        title={`#${agent.handle}`}
        onClick={() => insertMention(group.id, agent.handle)}
      >
        {agent.name}
      </button>
    )
  )
}
