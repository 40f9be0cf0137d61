import { CommanderError } from 'commander'
import { toCohortError } from '../../contract/errors.ts'
import { EXIT } from './exit.ts'
import { isNpmRun } from './npm-run.ts'
import { note, print } from './output.ts'
import { createProgram } from './program.ts'

// A reader such as `head` may leave before the end.
process.stdout.on('error', () => process.exit())

// npm runs a script in its package's folder, and the person means their own.
if (isNpmRun() && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD)

const program = createProgram()
try {
  await program.parseAsync()
} catch (cause) {
  if (cause instanceof CommanderError) process.exitCode = cause.exitCode === 0 ? EXIT.done : EXIT.usage
  else {
    const error = toCohortError(cause)
    if (program.opts().json) print(true, { error: { code: error.code, message: error.message } }, () => [])
    else note(`cohort: ${error.message}`)
    process.exitCode = error.code === 'unavailable' ? EXIT.noHost : EXIT.failed
  }
}
