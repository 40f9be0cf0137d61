import { Crown, Lock, SlidersHorizontal, Star } from 'lucide-react'
import type { ReactNode } from 'react'
import { ANIMALS } from '../../contract/avatars.ts'
import type { Group } from '../../contract/groups.ts'
import { routeUrl } from '../api/call.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'
import { overridesText } from '../words.ts'
import { animalSvg } from './animals.ts'

const ANIMAL_URLS = new Map<string, string>(
  ANIMALS.map((animal) => [animal, `data:image/svg+xml,${encodeURIComponent(animalSvg(animal))}`]),
)

export function Picture({ avatar, size }: { avatar: string; size: number }): ReactNode {
  return (
    <img
      className="co-picture"
      alt=""
      draggable={false}
      width={size}
      height={size}
      src={ANIMAL_URLS.get(avatar) ?? routeUrl('file', { hash: avatar, name: 'avatar.png' })}
    />
  )
}

/** Given a group, it carries a badge for the lead, and one for a member's own permission or model there. */
export function Avatar({ agentId, size = 20, group }: { agentId: string; size?: number; group?: Group }): ReactNode {
  const agent = useAgents().byId.get(agentId)
  const [Badge, title] = group?.mode === 'command' ? [Crown, t('Captain', '队长')] : [Star, t('Lead', '默认回复者')]
  const overrides = group?.overrides[agentId]
  const differs = overridesText(overrides)
  const Mark = overrides?.permission === 'read-only' ? Lock : SlidersHorizontal
  return (
    <span className="co-avatar" style={{ width: size, height: size }}>
      {agent && <Picture avatar={agent.avatar} size={size} />}
      {group?.leadId === agentId && (
        <span className="co-lead" data-mode={group.mode} title={title}>
          <Badge fill="currentColor" />
        </span>
      )}
      {differs && (
        <span className="co-override" title={t(`In this group: ${differs}`, `在此群中：${differs}`)}>
          <Mark strokeWidth={3} />
        </span>
      )}
    </span>
  )
}

export function Who({ agentId, group }: { agentId: string; group?: Group }): ReactNode {
  return (
    <span className="co-who">
      <Avatar agentId={agentId} group={group} />
      <span className="co-clip">{useAgents().nameOf(agentId)}</span>
    </span>
  )
}
