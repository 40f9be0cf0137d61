// Slash commands in a group. Each acts on one member, and none reaches a model as text.
import type { Agent } from '../../contract/agents.ts'
import { invalid, refused } from '../../contract/errors.ts'
import type { ModelRef } from '../../contract/fields.ts'
import type { Group } from '../../contract/groups.ts'
import { permissionPhrase } from '../../contract/permissions.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { parseCommand } from '../../text/command.ts'
import { namedMembers } from '../discussion/send.ts'
import { HOLD_TEXT } from '../dispatch/holds.ts'
import type { Call, Team } from '../dispatch/team.ts'
import { postNotice } from '../groups/messages.ts'
import { activeGroup, availableMember, groups } from '../groups/store.ts'
import { applyPermission, override } from '../sessions/overrides.ts'
import { sessions } from '../sessions/store.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { isCaptain, openMemberSession } from './member-session.ts'

/** After `/model` or `/permission`, it goes back to the agent's own. */
const RESET = 'default'

/** Punctuation that ends an argument. A model's name may hold `.` and `:`. */
const BREAK = '[，。、；：！？,;]'
const WORD = new RegExp(String.raw`^(?:(?!${BREAK})\S)*`)
const LEADING_BREAK = new RegExp(String.raw`^\s*${BREAK}*`)

/** What follows these is a request. Any other command takes the whole line. */
const ARGUMENTS = new Map([
  ['model', WORD],
  ['permission', WORD],
  // DSH's `/plan <request>` would start a turn that the group never sees.
  ['plan', new RegExp(String.raw`^(?:off(?=$|${BREAK}|\s+[#＃]))?`)],
  ['compact', /^/],
])

export async function runMemberCommand(call: Call, groupId: string, text: string): Promise<() => { rest: string }> {
  const { team } = call
  const line = parseCommand(text)
  if (!line) throw invalid('That is no command. Write one as "#member /model".', '这不是命令。请写成“#成员 /model”。')
  const { name, mentions, input } = line
  const group = activeGroup(team, groupId)
  const why = whyNot(name, group)
  if (why) throw refused(`/${name} can't be used here: ${why.en}`, `/${name} 不能在这里使用：${why.zh}`)

  const { argument, rest } = splitInput(name, input.trim())
  const isRequest = /(?:^|\s)[^\s#＃]/.test(rest)
  const naming = isRequest ? mentions || rest : `${mentions} ${rest}`
  const [member, ...others] = namedMembers(team, group, naming).named
  if (!member || others.length > 0)
    throw invalid(`/${name} needs exactly one #member.`, `/${name} 需要恰好指定一名 #成员。`)
  availableMember(team, groupId, member.id)

  const commit =
    name === 'model' || name === 'permission'
      ? await prepareSetting(call, groupId, member, name, argument)
      : await runInSession(team, groupId, member, name, argument)
  return () => {
    for (const { en, zh } of commit())
      postNotice(team, groupId, say(`/${name} #${member.handle}: ${en}`, `/${name} #${member.handle}：${zh}`))
    return { rest: isRequest ? `${mentions} ${rest}`.trim() : '' }
  }
}

function whyNot(name: string, { mode }: Group): Phrase | undefined {
  if (name === 'goal')
    return say('its turns would run unseen. Use command mode.', '它发起的运行在群里看不到。请使用指挥模式。')
  if (name === 'export') return say("export from the group's menu.", '请从群菜单导出。')
  if (name === 'plan' && mode === 'command')
    return say(
      "the captain plans. To see its plan first, turn on plan approval in the group's settings.",
      '计划由队长制定。如需先看计划，请在群设置中开启计划审批。',
    )
  return undefined
}

function splitInput(name: string, input: string): { argument: string; rest: string } {
  const argument = ARGUMENTS.get(name)?.exec(input)?.[0] ?? input
  return { argument, rest: input.slice(argument.length).replace(LEADING_BREAK, '').trim() }
}

async function prepareSetting(
  call: Call,
  groupId: string,
  member: Agent,
  setting: 'model' | 'permission',
  typed: string,
): Promise<() => Phrase[]> {
  const { team } = call
  const isReset = typed === RESET
  const patch =
    setting === 'model'
      ? { model: isReset ? undefined : await findModel(team, typed) }
      : { permission: isReset ? undefined : await findPermission(team, typed) }
  return () => {
    override(team, { groupId, agentId: member.id }, patch)
    call.after(async () => {
      for (const session of sessions.where(team, "groupId = ? AND agentId = ? AND state = 'ready'", groupId, member.id))
        applyPermission(team, session)
    })
    const { model, permission } = patch
    if (model) return [say(`${model.provider}/${model.model}`, `${model.provider}/${model.model}`)]
    if (!permission) return [say("as in the agent's settings", '与 Agent 的设置一致')]
    const staysReader = !team.host.isReadOnly(permission) && isCaptain(activeGroup(team, groupId), member.id)
    return [
      permissionPhrase(permission),
      ...(staysReader ? [say('as the captain it still only reads.', '担任队长时它仍然只读。')] : []),
    ]
  }
}

async function runInSession(
  team: Team,
  groupId: string,
  member: Agent,
  name: string,
  argument: string,
): Promise<() => Phrase[]> {
  const callsModel = name === 'compact'
  if (callsModel && isStoppedByBudget(team, groups.get(team, groupId)))
    throw refused(HOLD_TEXT.budget.en, HOLD_TEXT.budget.zh)
  const session = await openMemberSession(team, groupId, member.id)
  if (callsModel && team.turns.has(session.id))
    throw refused(`Wait until ${member.name} has finished.`, `请等 ${member.name} 运行结束。`)
  const answer = await team.host.runSlashCommand(session.id, `/${name} ${argument}`.trim())
  if (answer === null)
    throw refused(`${member.name}'s preset has no command /${name}.`, `${member.name} 的预设没有 /${name} 命令。`)
  // DSH answers in English only.
  const planZh = argument === 'off' ? '已退出计划模式。' : '已进入计划模式。用 /plan off 退出。'
  return () => [say(answer, name === 'plan' ? planZh : answer)]
}

async function findPermission(team: Team, typed: string): Promise<string> {
  const offered = (await team.host.catalog()).permissions.map(({ id }) => id)
  const found = offered.find((id) => typed === id || typed === permissionPhrase(id).zh)
  if (found) return found
  const list = [...offered, RESET].join(', ')
  throw invalid(`Name one permission after /permission: ${list}.`, `请在 /permission 后指定一个权限：${list}。`)
}

async function findModel(team: Team, typed: string): Promise<ModelRef> {
  const { providers } = await team.host.catalog()
  const all = providers.flatMap((provider) => provider.models.map(({ id }) => ({ provider: provider.id, model: id })))
  const exact = all.filter(({ provider, model }) => typed === model || typed === `${provider}/${model}`)
  // One part of a name will do, such as `pro`, if only one model has it.
  const [found, ...others] =
    exact.length > 0
      ? exact
      : all.filter(({ model }) => model.toLowerCase().split(/[-_/]/).includes(typed.toLowerCase()))
  if (found && others.length === 0) return found
  const list = [...all.map(({ provider, model }) => `${provider}/${model}`), RESET].join(', ')
  throw invalid(`Name one model after /model: ${list}.`, `请在 /model 后指定一个模型：${list}。`)
}
