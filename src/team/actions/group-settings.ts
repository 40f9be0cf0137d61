import { invalid, refused } from '../../contract/errors.ts'
import { DEFAULT_WORK_BUDGET, type Group, type GroupSettings } from '../../contract/groups.ts'
import type { Parsed } from '../../contract/index.ts'
import { say } from '../../contract/phrase.ts'
import { DEFAULT_PROJECT } from '../../contract/proof.ts'
import { livingAgent } from '../agents/store.ts'
import { cancelDispatches } from '../dispatch/cancel.ts'
import { openDispatches } from '../dispatch/store.ts'
import type { Call, Team } from '../dispatch/team.ts'
import { chosenWorkspace } from '../files/workspace.ts'
import { groups, toGroup } from '../groups/store.ts'
import { changeGroup } from '../work/shell.ts'
import { assignmentsOf, openWorks } from '../work/store.ts'
import { stopGroup } from './group-controls.ts'

export const NEEDS_CREW = say('Command mode needs two enabled members.', '指挥模式需要至少两名已启用的成员。')

export function lacksCrew(team: Team, { mode, memberIds }: GroupSettings): boolean {
  return mode === 'command' && memberIds.filter((agentId) => livingAgent(team, agentId).enabled).length < 2
}

/** `as-it-was` takes a group that has lost members since it was set up. */
export function createGroup(team: Team, input: Parsed<'group.create'>, manner?: 'as-it-was'): Group {
  const wanted: GroupSettings = {
    name: '',
    purpose: '',
    leadId: input.memberIds[0] ?? '',
    mode: 'open',
    workspace: '',
    replyAllowance: 24,
    handoffs: false,
    handoffDepth: 3,
    concurrency: null,
    tokenBudget: 0,
    stopAtBudget: true,
    planApproval: false,
    worktrees: false,
    unattended: false,
    parallelWorks: 1,
    workBudget: DEFAULT_WORK_BUDGET,
    passEnv: [],
    ...DEFAULT_PROJECT,
    ...input,
  }
  const now = team.clock.now()
  const settings = checked(team, wanted, manner ? { workspace: wanted.workspace } : wanted)
  const row = { id: team.newId('group'), settings, paused: false, archived: false, unread: false }
  return toGroup(
    team,
    groups.insert(team, { ...row, pausedByModel: false, overrides: {}, position: -now, updatedAt: now }),
  )
}

export function updateGroup(call: Call, groupId: string, patch: Partial<GroupSettings>): Group {
  const { team } = call
  const { settings: before, paused } = groups.get(team, groupId)
  const memberIds = patch.memberIds ?? before.memberIds
  const leadId = memberIds.includes(before.leadId) ? before.leadId : (memberIds[0] ?? '')
  const settings = checked(team, { ...before, leadId, ...patch }, patch)
  const open = openWorks(team, groupId)
  const running = openDispatches(team, groupId).some((dispatch) => dispatch.state !== 'queued')
  if (open.length > 0 && (settings.leadId !== before.leadId || settings.mode !== before.mode) && (!paused || running)) {
    throw refused(
      'During a work, the lead and mode can change only while the group is paused and nothing runs.',
      '事项进行中，只有在群已暂停且无人运行时，才能更换队长或模式。',
    )
  }
  const hasWorktrees = open.some(({ id, repository }) => repository !== null && assignmentsOf(team, id).length > 0)
  if (hasWorktrees && settings.workspace !== before.workspace) {
    throw refused("The workspace can't change while a work has worktrees in it.", '事项仍有工作树时，不能更改工作区。')
  }
  return applySettings(call, groupId, settings)
}

export function leaveAllGroups(call: Call, agentId: string): void {
  for (const { id, settings } of groups.where(call.team, 'true')) {
    if (!settings.memberIds.includes(agentId)) continue
    const memberIds = settings.memberIds.filter((memberId) => memberId !== agentId)
    const leadId = settings.leadId === agentId ? (memberIds[0] ?? agentId) : settings.leadId
    if (memberIds.length === 0) archiveGroup(call, id)
    applySettings(call, id, { ...settings, memberIds, leadId })
  }
}

export function archiveGroup(call: Call, groupId: string): void {
  stopGroup(call, groupId)
  groups.update(call.team, groupId, { archived: true })
}

function applySettings(call: Call, groupId: string, settings: GroupSettings): Group {
  const { team } = call
  const row = groups.update(team, groupId, { settings })
  changeGroup(team, groupId, { type: 'settings-changed' })
  const ofLeavers = openDispatches(team, groupId).filter(({ agentId }) => !settings.memberIds.includes(agentId))
  cancelDispatches(call, ofLeavers, say('The member was removed from the group.', '该成员已被移出此群。'))
  return toGroup(team, row)
}

function checked(team: Team, wanted: GroupSettings, changed: Partial<GroupSettings>): GroupSettings {
  const settings = { ...wanted, memberIds: [...new Set(wanted.memberIds)] }
  for (const agentId of settings.memberIds) livingAgent(team, agentId)
  if (!settings.memberIds.includes(settings.leadId))
    throw invalid('The lead must be a member.', '默认回复者必须是群成员。')
  if ((changed.mode ?? changed.memberIds) && lacksCrew(team, settings)) throw invalid(NEEDS_CREW.en, NEEDS_CREW.zh)
  if (changed.workspace) settings.workspace = chosenWorkspace(team, changed.workspace)
  if (settings.parallelWorks > 1 && !settings.worktrees) {
    throw invalid(
      'Running several works at once needs isolated worktrees. Turn them on, or set parallelWorks to 1.',
      '同时运行多个事项需要独立工作树。请启用它，或把同时运行的事项数设为 1。',
    )
  }
  return settings
}
