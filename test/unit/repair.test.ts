import { spawnSync } from 'node:child_process'
import { symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { refused } from '../../src/contract/errors.ts'
import { ACCESS_SCRIPT } from '../../src/workspace/folder-access.ts'
import { unlessAborted } from '../simulator/host.ts'
import { call } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'

const pwsh = (command = 'dir') => call('pwsh', { command })

/** A Windows whose sandbox fails until the folder has been repaired. `steps` lists what happened, in order. */
async function onWindows({
  enabled = true,
  workspace = (host) => host.folder(),
  failure,
  folderAccess,
  staysBroken,
} = {}) {
  const steps = []
  const step =
    (name) =>
    async (...args) => {
      steps.push(name)
      await folderAccess?.[name]?.(...args)
    }
  const host = await simulatedHost({
    config: { workspacePermissionRepair: enabled },
    folderAccess: { save: step('save'), grant: step('grant'), restore: step('restore') },
  })
  host.world.useTool = async ({ stored }) => {
    steps.push('pwsh')
    if (staysBroken || !steps.includes('grant'))
      throw refused(failure ?? `SetNamedSecurityInfoW failed (Win32 5): grantWrite(${stored.spec.cwd})`)
    return 'It ran.'
  }
  const { groupId } = await host.team(['dev'], { workspace: await workspace(host) })
  async function turn(...replies) {
    host.model.script({ dev: replies })
    await host.say(groupId, 'go')
    return host.model.requests.at(-1).latest
  }
  return { host, groupId, steps, turn }
}

test('the permissions are saved, repaired, and the call is tried once more, with a notice', async () => {
  const { steps, turn } = await onWindows()
  expect(await turn(pwsh())).toMatch(/It ran\.\n.*Win32 5.*Cohort repaired it.*permission-recovery.*\.sddl/)
  expect(steps).toEqual(['pwsh', 'save', 'grant', 'pwsh'])
})

test('there is one attempt and one retry per turn', async () => {
  const { steps, turn } = await onWindows({ staysBroken: true })
  expect(await turn(pwsh(), pwsh('other'), call('cohort_repair_workspace', {}))).toContain(
    'one attempt was already made',
  )
  expect(steps).toEqual(['pwsh', 'save', 'grant', 'pwsh', 'pwsh'])
  await turn(pwsh())
  expect(steps.filter((name) => name === 'grant')).toHaveLength(2)
})

const linked = async (host) => symlink(await host.folder(), join(host.root, 'link')).then(() => join(host.root, 'link'))

test.for([
  ['the setting is off', { enabled: false }, /\)$/],
  [
    'the error names another folder',
    { failure: 'SetNamedSecurityInfoW failed (Win32 5): grantWrite(C:\\other)' },
    /other\)$/,
  ],
  ['the error is another', { failure: 'Access is denied.' }, /denied\.$/],
  ['the workspace is a link', { workspace: linked }, /linked folder/],
  ['the workspace is the home folder', { workspace: homedir }, /home folder/],
])('nothing is changed when %s', async ([, options, told]) => {
  const { steps, turn } = await onWindows(options)
  expect(await turn(pwsh())).toMatch(told)
  expect(steps).toEqual(['pwsh'])
})

test.for([
  ['the root of its volume', () => '/'],
  ['its parent', (host) => host.root],
])("there is no run to repair in a folder that holds Cohort's data: %s", async ([, workspace]) => {
  await expect(onWindows({ workspace })).rejects.toThrow("can't be a workspace")
})

test("a model's word is not enough, and another permission is refused", async () => {
  const { host, steps, turn } = await onWindows()
  expect(await turn(call('cohort_repair_workspace', {}))).toContain('has not seen')
  for (const id of host.world.logs.keys())
    host.process.team.host.emit(id, { type: 'permission-set', permission: 'danger-full-access' })
  expect(await turn(pwsh())).toContain('not under workspace-write')
  expect(steps).toEqual(['pwsh'])
})

test.for([
  ['save', ['pwsh', 'save'], 'nothing was changed'],
  ['grant', ['pwsh', 'save', 'grant', 'restore'], 'They were put back'],
])('when %s fails, the call is not retried', async ([failing, expected, told]) => {
  const { steps, turn } = await onWindows({ folderAccess: { [failing]: () => Promise.reject(new Error('Denied.')) } })
  expect(await turn(pwsh())).toContain(told)
  expect(steps).toEqual(expected)
})

test('a repair that is cancelled midway reports its state as unknown, and names the backup', async () => {
  const granting = Promise.withResolvers()
  const { host, groupId, turn } = await onWindows({
    folderAccess: { grant: (_, signal) => (granting.resolve(), unlessAborted(new Promise(() => {}), signal)) },
  })
  const stopped = turn(pwsh())
  await granting.promise
  await host.call('group.stop', { groupId })
  await stopped
  expect(await turn('ok')).toMatch(/its state is unknown.*\.sddl/)
})

test('the script parses under PowerShell', ({ skip }) => {
  const parse =
    '$errors = $null; [void][System.Management.Automation.Language.Parser]::ParseInput($env:SCRIPT, [ref]$null, [ref]$errors); $errors.Count'
  const errorsIn = (SCRIPT) =>
    spawnSync('pwsh', ['-NoProfile', '-Command', parse], {
      encoding: 'utf8',
      env: {
        ...process.env,
        SCRIPT,
        POWERSHELL_TELEMETRY_OPTOUT: '1',
        POWERSHELL_UPDATECHECK: 'Off',
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
      },
    })
  const { error, stdout } = errorsIn(ACCESS_SCRIPT)
  skip(error?.code === 'ENOENT', 'pwsh is not installed.')
  expect([stdout.trim(), errorsIn(`${ACCESS_SCRIPT}}`).stdout.trim()]).toEqual(['0', '1'])
})
