import type { Agent } from '../../contract/agents.ts'
import { invalid, refused } from '../../contract/errors.ts'
import type { ModelRef } from '../../contract/fields.ts'
import type { Group, Reference } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { namedMembers } from '../discussion/send.ts'
import { groupSeat } from '../dispatch/claims.ts'
import { HOLD_TEXT } from '../dispatch/holds.ts'
import { openSeat } from '../dispatch/seats.ts'
import type { Call, Team } from '../dispatch/team.ts'
import { postNotice } from '../groups/messages.ts'
import { activeGroup, availableMember, groups } from '../groups/store.ts'
import { applyPermission, override } from '../sessions/overrides.ts'
import { sessions, type Session } from '../sessions/store.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { captainSeat, workerSeat } from '../work/runs.ts'
import { currentWork } from '../work/store.ts'

/** After `/model` or `/permission`, it goes back to the agent's own. */
const RESET = 'default'

function isCaptain({ mode, leadId }: Group, agentId: string): boolean {
  return mode === 'command' && agentId === leadId
}

/** Opens the session that the member's next dispatch would use. That calls no model. */
function openMemberSession(team: Team, groupId: string, agentId: string): Promise<Session> {
  const group = activeGroup(team, groupId)
  availableMember(team, groupId, agentId)
  const workId = currentWork(team, groupId)?.id ?? null
  const place = { groupId, agentId, workId, assignmentId: null }
  if (isCaptain(group, agentId)) return openSeat(team, captainSeat(team, place))
  return openSeat(team, workId === null ? groupSeat(team, groupId, agentId) : workerSeat(team, place))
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
export async function runMemberCommand(call: Call, groupId: string, text: string): Promise<() => void> {
  const { team } = call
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
  availableMember(team, groupId, member.id)
  const announce = ({ en, zh }: Phrase): void =>
    void postNotice(team, groupId, say(`${command} #${member.handle}: ${en}`, `${command} #${member.handle}：${zh}`))
  if (command === '/compact') {
    const answer = await compact(team, groupId, member)
    return () => announce(say(answer, answer))
  }

  const isReset = argument === RESET
  const patch =
    command === '/model'
      ? { model: isReset ? undefined : await findModel(team, argument) }
      : { permission: isReset ? undefined : await findPermission(team, argument) }
  return () => {
    override(team, { groupId, agentId: member.id }, patch)
    const chosen = patch.model ? `${patch.model.provider}/${patch.model.model}` : patch.permission
    announce(chosen ? say(chosen, chosen) : say("as in the agent's settings", '与 Agent 的设置一致'))
    const group = activeGroup(team, groupId)
    if (patch.permission && !team.host.isReadOnly(patch.permission) && isCaptain(group, member.id))
      announce(say('as the captain it still only reads.', '担任队长时它仍然只读。'))
    call.after(async () => {
      for (const session of sessions.where(team, "groupId = ? AND agentId = ? AND state = 'ready'", groupId, member.id))
        applyPermission(team, session)
    })
  }
}

async function compact(team: Team, groupId: string, member: Agent): Promise<string> {
  if (isStoppedByBudget(team, groups.get(team, groupId))) throw refused(HOLD_TEXT.budget.en, HOLD_TEXT.budget.zh)
  const session = await openMemberSession(team, groupId, member.id)
  if (team.turns.has(session.id))
    throw refused(`Wait until ${member.name} has finished.`, `请等 ${member.name} 运行结束。`)
  const answer = await team.host.runSlashCommand(session.id, '/compact')
  if (answer === null) throw refused("This member's preset has no /compact.", '该成员的预设不支持 /compact。')
  return answer
}

async function findPermission(team: Team, typed = ''): Promise<string> {
  const offered = (await team.host.catalog()).permissions.map(({ id }) => id)
  if (offered.includes(typed)) return typed
  const list = [...offered, RESET].join(', ')
  throw invalid(`Name one permission after /permission: ${list}.`, `请在 /permission 后指定一个权限：${list}。`)
}

async function findModel(team: Team, typed = ''): Promise<ModelRef> {
  const { providers } = await team.host.catalog()
  const all = providers.flatMap((provider) => provider.models.map(({ id }) => ({ provider: provider.id, model: id })))
  const [found, ...others] = all.filter(({ provider, model }) => typed === model || typed === `${provider}/${model}`)
  if (found && others.length === 0) return found
  const list = [...all.map(({ provider, model }) => `${provider}/${model}`), RESET].join(', ')
  throw invalid(`Name one model after /model: ${list}.`, `请在 /model 后指定一个模型：${list}。`)
}
