// Imports, backups, and the host itself.
import type { Command } from 'commander'
import manifest from '../../../package.json' with { type: 'json' }
import type { Move } from '../../backup/relocate.ts'
import { restoreBackup } from '../../backup/restore.ts'
import { invalid, phraseOf } from '../../contract/errors.ts'
import { pathOf } from './arguments.ts'
import { importPath } from './import.ts'
import { serveMcp } from './mcp.ts'
import { print } from './output.ts'
import { dataRoots, Remote } from './remote.ts'
import type { Options } from './session.ts'

export function addDataCommands(program: Command): void {
  const options = (): Options => program.opts()
  const remote = (): Remote => new Remote(options())
  const show = (value: unknown, lines: () => string[]): void => print(options().json, value, lines)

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
}
