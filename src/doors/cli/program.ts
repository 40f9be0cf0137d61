import { Option, type Command } from 'commander'
import manifest from '../../../package.json' with { type: 'json' }
import { pathOf, TextCommand } from './arguments.ts'
import { addDataCommands } from './data-commands.ts'
import { addGroupCommands } from './group-commands.ts'
import { addInboxCommands } from './inbox-commands.ts'
import { addReviewCommands } from './review-commands.ts'
import { addWorkCommands } from './work-commands.ts'

const EXIT_HELP = `
To begin, in a repository:  cohort goal "Make the tests pass" --check "npm test"

A group is named by its id or its name, and a work by its number or its id, or not
at all if only one fits. For a text, "-" reads standard input. The commands for
works start DSH themselves if none is running.

Exit status:
  0  done                      4  stopped, or out of time
  1  failed or refused         5  no host is running
  2  wrong usage               6  completed, but not verified
  3  waiting for you`

export function createProgram(): Command {
  const program = new TextCommand('cohort')
    .description('Give goals to your team of agents, and review and commit what it makes.')
    .version(manifest.version)
    .option('--json', 'print JSON, one value per line')
    .option('--url <url>', 'the address of DSH, instead of looking for it')
    .option('--data-root <folder>', "Cohort's data folder, if it isn't the default", pathOf)
    .addOption(
      new Option('--token <token>', 'the login token of a host whose data folder is out of reach').env('COHORT_TOKEN'),
    )
    .addHelpText('after', EXIT_HELP)
    .showHelpAfterError('Run "cohort --help" for usage. Text that looks like an option goes after "--".')
    .exitOverride()
  addWorkCommands(program.commandsGroup('Works:'))
  addReviewCommands(program)
  addInboxCommands(program)
  addGroupCommands(program.commandsGroup('Groups:'))
  addDataCommands(program.commandsGroup('Data and host:'))
  return program
}
