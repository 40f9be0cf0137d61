import { invalid, refused } from '../../contract/errors.ts'
import type { ModelRef } from '../../contract/fields.ts'
import type { Reference } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { seatFor } from '../dispatch/claims.ts'
import { openSeat } from '../sessions/seats.ts'
import { sessions, type Session } from '../sessions/store.ts'
import type { Team } from '../team.ts'
import { currentWork } from '../work/store.ts'
import { postNotice } from './messages.ts'
import { namedMembers } from './send.ts'
import { activeGroup, availableMember } from './store.ts'

/** Opens the session that the member's next dispatch would use. That calls no model. */
function openMemberSession(team: Team, groupId: string, agentId: string): Promise<Session> {
  const group = activeGroup(team, groupId)
  availableMember(team, groupId, agentId)
  const workId = currentWork(team, groupId)?.id ?? null
  const kind = group.mode === 'command' && agentId === group.leadId ? 'captain' : 'message'
  return openSeat(team, seatFor(team, { groupId, agentId, kind, workId, assignmentId: null }))
}

export async function findReferences(
  team: Team,
  groupId: string,
  agentId: string,
  trigger: '@' | '/',
  query: string,
): Promise<Reference[]> {
  const { id, profile } = await openMemberSession(team, groupId, agentId)
  if (trigger === '@') return team.host.references(id, query)
  const skills = await team.host.skills(profile.preset, profile.cwd, profile.skillFolders)
  return skills
    .filter(({ name }) => name.includes(query.toLowerCase()) && (profile.skills?.includes(name) ?? true))
    .map(({ name, description }) => ({ label: `/${name}`, detail: description, insert: `/${name}` }))
}

/** Runs `/model`, `/permission` or `/compact` for the one member that `text` names, and returns the commit that says so. */
export async function runMemberCommand(team: Team, groupId: string, text: string): Promise<() => void> {
  const words = text.trim().split(/\s+/)
  const [command, argument] = words.filter((word) => !/^[#＃]/.test(word))
  if (command !== '/model' && command !== '/permission' && command !== '/compact') {
    throw invalid(
      'The commands are /model, /permission and /compact.',
      '可用的命令是 /model、/permission 和 /compact。',
    )
  }
  const [member, ...others] = namedMembers(team, activeGroup(team, groupId), text).named
  if (!member || others.length > 0) {
    throw invalid(`${command} needs exactly one #member.`, `${command} 需要恰好指定一名 #成员。`)
  }
  const session = await openMemberSession(team, groupId, member.id)
  if (team.turns.has(session.id))
    throw refused(`Wait until ${member.name} has finished.`, `请等 ${member.name} 运行结束。`)
  const model = command === '/model' ? await findModel(team, argument) : null
  const answer = model
    ? `${model.provider}/${model.model}`
    : await team.host.runSlashCommand(session.id, [command, argument].join(' ').trim())
  return () => {
    if (model) sessions.update(team, session.id, { model })
    postNotice(team, groupId, say(`${command} #${member.handle}: ${answer}`, `${command} #${member.handle}：${answer}`))
  }
}

async function findModel(team: Team, typed = ''): Promise<ModelRef> {
  const { providers } = await team.host.catalog()
  const all = providers.flatMap((provider) => provider.models.map(({ id }) => ({ provider: provider.id, model: id })))
  const [found, ...others] = all.filter(({ provider, model }) => typed === model || typed === `${provider}/${model}`)
  if (found && others.length === 0) return found
  const list = all.map(({ provider, model }) => `${provider}/${model}`).join(', ')
  throw invalid(`Name one model after /model: ${list}.`, `请在 /model 后指定一个模型：${list}。`)
}
