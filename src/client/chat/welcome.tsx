import type { ReactNode } from 'react'
import { useAgents, useRead } from '../api/queries.ts'
import { Avatar } from '../ui/avatar.tsx'

/** Stands above the composer of a new chat, in place of DSH's headline and its workspace and preset pickers. */
export function Welcome({ sessionId }: { sessionId: string }): ReactNode {
  const agentId = useRead('session.describe', { sessionId }).data?.agentId
  const agent = useAgents().byId.get(agentId ?? '')
  return (
    <div className="co-first">
      {agent && (
        <>
          <Avatar agentId={agent.id} size={56} />
          <h1>{agent.name}</h1>
          <p className="co-muted co-clamp">{agent.role}</p>
        </>
      )}
    </div>
  )
}
