import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { Command, Option } from 'commander'
import manifest from '../../../package.json' with { type: 'json' }
import type { Move } from '../../backup/relocate.ts'
import { restoreBackup } from '../../backup/restore.ts'
import { invalid, phraseOf, refused } from '../../contract/errors.ts'
import { isOpen } from '../../contract/groups.ts'
import { typedPath } from '../../paths/folders.ts'
import { decodeText } from '../../text/decode.ts'
import { sendAndFollow } from './follow.ts'
import { importPath } from './import.ts'
import { serveMcp } from './mcp.ts'
import { print } from './output.ts'
import { dataRoots, Remote, type Location } from './remote.ts'

const EXIT_HELP = `
A group is named by its id or its name. For <text>, "-" reads standard input.

Exit status:
  0  done                      3  waiting for you
  1  failed or refused         4  stopped
  2  wrong usage               5  no host is running`

export function createProgram(): Command {
  const program = new Command('cohort')
    .description('Talk to your team of agents in a running DSH.')
    .version(manifest.version)
    .option('--json', 'print JSON, one value per line')
    .option('--url <url>', 'the address of DSH, instead of looking for it')
    .option('--data-root <folder>', "Cohort's data folder, if it isn't the default", pathOf)
    .addOption(
      new Option('--token <token>', 'the login token of a host whose data folder is out of reach').env('COHORT_TOKEN'),
    )
    .addHelpText('after', EXIT_HELP)
    .showHelpAfterError('Run "cohort --help" for usage.')
    .exitOverride()
  const options = (): Location & { json?: boolean } => program.opts()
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
      process.exitCode = await sendAndFollow(remote(), message, options().json, 'replies')
    })

  program
    .command('goal <group> <text>')
    .description("give a group's captain a goal and wait for the work to end")
    .action(async (group: string, text: string) => {
      const { id, mode, title } = await remote().group(group)
      if (mode !== 'command')
        throw refused(`${title} is in open mode, and has no captain. Run "cohort mode ${id} command" first.`)
      process.exitCode = await sendAndFollow(
        remote(),
        { groupId: id, text: await textOf(text) },
        options().json,
        'work',
      )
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
      const { agents } = await remote().call('agent.list', { includeDeleted: true })
      const open = status.dispatches.filter(({ state }) => isOpen(state))
      show(status, () => [
        status.paused ? 'Paused.' : open.length > 0 ? 'Running.' : 'Nothing is running.',
        ...(status.work ? [`Work (${status.work.state}): ${status.work.goal}`] : []),
        ...open.map(
          ({ agentId, state, wait }) =>
            `${agents.find(({ id }) => id === agentId)?.name}: ${state}${wait ? ` (${wait.for})` : ''}`,
        ),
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
      await pipeline((await remote().fetch(`export?${query}`)).body ?? Readable.from([]), process.stdout)
    })

  program
    .command('import <paths...>')
    .description('add the agents of team files, Markdown agent files or folders, and say what was left out')
    .option('--skills', "let a folder's agents use its .claude/skills")
    .action(async (paths: string[], { skills }: { skills?: boolean }) => {
      // As with cp, a bad file fails alone.
      const failures: unknown[] = []
      for (const path of paths)
        await importPath(remote(), pathOf(path), { skills, ...options() }).catch((error) => failures.push(error))
      if (failures.length > 1) throw invalid(failures.map((error) => phraseOf(error).en).join('\n'))
      if (failures.length > 0) throw failures[0]
    })

  program
    .command('backup <folder>')
    .description('copy the data, session logs and worktrees into a new folder')
    .action(async (folder: string) => {
      const value = await remote().call('backup.create', { path: pathOf(folder) })
      show(value, () => [`Backed up to ${value.path}.`, ...value.leftOut.map((what) => `Left out: ${what}`)])
    })

  program
    .command('restore <folder>')
    .description('replace the data with a backup, while DSH is stopped')
    .option('--move <folders...>', "pairs of a folder's old path and its path here")
    .action(async (folder: string, { move = [] }: { move?: string[] }) => {
      if (move.length % 2 !== 0) throw invalid('--move takes pairs: the old path of a folder, then its new one.')
      const moves = move.flatMap((from, index): Move[] =>
        index % 2 === 0 ? [[from, pathOf(move[index + 1] ?? '')]] : [],
      )
      const [dataRoot, ...others] = dataRoots(options())
      if (!dataRoot || others.length > 0)
        throw invalid(
          'Say where to restore to, with --data-root. It is profiles/web/cohort in the home of DSH, which for "npm start" is ~/.cohort.',
        )
      const { replaced, problems } = await restoreBackup(pathOf(folder), pathOf(dataRoot), moves)
      show({ dataRoot, replaced, problems }, () => [
        `Restored into ${dataRoot}. What was there is now in ${replaced}.`,
        ...problems,
      ])
    })

  program
    .command('doctor')
    .description('show what Cohort found in DSH')
    .action(async () => {
      const status = await remote().call('host.status', {})
      show(status, () => [
        `Data: ${status.dataRoot} (schema ${status.schemaVersion})`,
        `Sandbox: ${status.sandbox.name ?? 'none that Cohort knows'}`,
        ...status.sandbox.gaps.map(({ en }) => `  not kept: ${en}`),
        ...status.features.map(
          ({ name, essential, present }) =>
            `${present ? 'ok     ' : 'missing'}  ${essential ? 'essential' : 'optional '}  ${name}`,
        ),
      ])
    })

  program
    .command('mcp')
    .description('serve the model-safe actions to an MCP client over stdio')
    .action(() => serveMcp(new Remote(options(), 'mcp'), manifest.version))

  return program
}

async function textOf(argument: string): Promise<string> {
  return argument === '-'
    ? decodeText(await buffer(process.stdin), 'standard input')
        .replaceAll('\r\n', '\n')
        .trimEnd()
    : argument
}

function pathOf(typed: string): string {
  return typedPath(typed, process.cwd())
}
