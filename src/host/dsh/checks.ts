// Runs a command of Cohort's own through DSH's shell and sandbox.
import { readFile, realpath, rm } from 'node:fs/promises'
import type { Host } from '../port.ts'
import { serviceOf, type Dsh } from './probe.ts'
import type { Context, ShellOutput } from './types.ts'

export function createChecks(ctx: Context, dsh: Dsh): Pick<Host, 'runCheck'> {
  return {
    async runCheck({ command, cwd, permission, timeoutMs }, signal) {
      const shell = serviceOf(ctx, 'shell')
      const sandboxPolicy = {
        mode: dsh.permissionPresets.resolve(permission).sandbox,
        workspaceRoot: await realpath(cwd),
      }
      const request = { command: strictly(command, 'pwshPath' in shell), workdir: cwd, signal, sandboxPolicy }
      // `resolve` would cut the time down to what a model may ask for.
      const spec = { ...shell.resolve(request), timeoutMs }
      const result = await ('run' in shell ? shell.run(spec) : (await shell.execute(spec)).result())
      const [stdout, stderr] = await Promise.all([wholeOf(result.stdout), wholeOf(result.stderr)])
      return { exitCode: result.timedOut ? null : result.exitCode, hung: result.timedOut, stdout, stderr }
    },
  }
}

/** So that a failure anywhere in a pipeline fails the command. */
function strictly(command: string, isPowerShell: boolean): string {
  if (!isPowerShell) return `set -o pipefail; ${command}`
  // The preference is PowerShell 7.4's. Before it, only the last program's status can be had.
  const end = 'if (-not $?) { exit [Math]::Max(1, [int]$LASTEXITCODE) }; exit $LASTEXITCODE'
  return `$PSNativeCommandUseErrorActionPreference = $true; $ErrorActionPreference = if ($PSVersionTable.PSVersion -ge '7.4') { 'Stop' } else { 'Continue' }; ${command}\n${end}`
}

/** DSH keeps only the end of a long stream in memory, and all of it in a file, up to a size. */
async function wholeOf({ text, truncated, spillPath }: ShellOutput): Promise<string> {
  if (!spillPath) return truncated ? `[the start of this output was too long to keep]\n${text}` : text
  return readFile(spillPath, 'utf8').finally(() => rm(spillPath, { force: true }))
}
