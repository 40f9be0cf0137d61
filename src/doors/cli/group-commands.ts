// Talking to a group of a running host, and controlling it.
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { Command } from 'commander'
import { isOpen, type Dispatch, type GroupStatus } from '../../contract/groups.ts'
import { describeOutage, standstillOf } from '../../contract/standstill.ts'
import { textOf } from './arguments.ts'
import { isMoving } from './changes.ts'
import { namesOf } from './naming.ts'
import { plain, print } from './output.ts'
import { Remote } from './remote.ts'
import { sendAndFollow } from './send.ts'
import type { Options } from './session.ts'

export function addGroupCommands(program: Command): void {
  const options = (): Options => program.opts()
  const remote = (): Remote => new Remote(options())
  const show = (value: unknown, lines: () => string[]): void => print(options().json, value, lines)
  const idOf = async (typed: string): Promise<string> => (await remote().group(typed)).id

  program
    .command('agents')
    .description('list agents')
    .action(async () => {
      const value = await remote().call('agent.list', {})
      show(value, () =>
        value.agents.map(({ id, handle, name, enabled }) => `${id}\t#${handle}\t${name}${enabled ? '' : '\tdisabled'}`),
      )
    })

  program
    .command('groups')
    .description('list groups')
    .action(async () => {
      const value = await remote().call('group.list', {})
      show(value, () =>
        value.groups.map(
          ({ id, mode, activity, archived, title }) => `${id}\t${mode}\t${archived ? 'archived' : activity}\t${title}`,
        ),
      )
    })

  program
    .command('send <group> <text>')
    .description('send a message and stream the replies')
    .option('--in-turn', 'have the members that it names answer one after another')
    .option('--no-in-turn', 'have them answer at once, even if it says "then"')
    .action(async (group: string, text: string, { inTurn }: { inTurn?: boolean }) => {
      const message = { groupId: await idOf(group), text: await textOf(text), inTurn }
      process.exitCode = await sendAndFollow(remote(), message, options().json)
    })

  program
    .command('mode <group> <mode>')
    .description('switch a group to "open" or "command" mode')
    .action(async (group: string, mode: 'open' | 'command') => {
      show(await remote().call('group.setMode', { groupId: await idOf(group), mode }), () => [])
    })

  program
    .command('status <group>')
    .description('show what runs and what waits for you')
    .action(async (group: string) => {
      const status = await remote().call('group.status', { groupId: await idOf(group) })
      const nameOf = await namesOf(remote())
      const open = status.dispatches.filter(({ state }) => isOpen(state))
      const works = status.works.length > 0 ? status.works : [status.work ?? []].flat()
      const byWork = Map.groupBy(open, ({ workId }) => works.find(({ id }) => id === workId)?.id)
      const runsOf = (workId?: string): string[] =>
        (byWork.get(workId) ?? []).map((run) => `${nameOf(run.agentId)}: ${stateOfRun(run)}`)
      show(status, () => [
        summaryOf(status),
        ...runsOf(),
        ...works.flatMap(({ id, state, goal }) => [`Work (${state}): ${goal}`, ...runsOf(id)]),
        ...status.needs.map((need) => `Needs you: ${need.text.en}`),
      ])
    })

  const controls = {
    pause: 'hold back new dispatches',
    resume: 'release what is held or interrupted',
    stop: 'cancel what is queued or running',
  }
  for (const verb of ['pause', 'resume', 'stop'] as const) {
    program
      .command(`${verb} <group>`)
      .description(controls[verb])
      .action(async (group: string) => {
        show(await remote().call(`group.${verb}`, { groupId: await idOf(group) }), () => [])
      })
  }

  program
    .command('usage <group>')
    .description("total a group's tokens")
    .action(async (group: string) => {
      const usage = await remote().call('group.usage', { groupId: await idOf(group) })
      const { inputTokens, cachedInputTokens, outputTokens, coverage } = usage
      show(usage, () => [
        coverage === 'none'
          ? 'No tokens were reported.'
          : `input ${inputTokens} (${cachedInputTokens} cached), output ${outputTokens}, ${coverage}`,
      ])
    })

  program
    .command('export <group>')
    .description("print a group's messages as Markdown, or with --json as JSON")
    .action(async (group: string) => {
      const query = new URLSearchParams({ groupId: await idOf(group), format: options().json ? 'json' : 'markdown' })
      const response = await remote().fetch(`export?${query}`)
      if (process.stdout.isTTY) process.stdout.write(plain(await response.text()))
      else await pipeline(response.body ?? Readable.from([]), process.stdout)
    })
}

function stateOfRun({ state, wait }: Dispatch): string {
  if (wait?.for === 'provider') return `waiting. ${describeOutage(wait.fault, wait.nextTryAt, 'en').en}`
  return wait ? `${state} (${wait.for})` : state
}

function summaryOf(status: GroupStatus): string {
  if (status.paused) return 'Paused.'
  if (isMoving(status.dispatches, status))
    return standstillOf(status.dispatches)?.for === 'provider' ? 'Waiting for a model.' : 'Running.'
  return status.needs.length > 0 ? 'Waiting for you.' : 'Nothing is running.'
}
