import { execFile } from 'node:child_process'
import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { promisify } from 'node:util'
import type { FolderAccess } from './ports.ts'

/** Fixed text. Its inputs arrive in the environment, so that no path is ever read as code. */
export const ACCESS_SCRIPT = `
$ErrorActionPreference = 'Stop'
$folder = [System.IO.DirectoryInfo]::new($env:COHORT_FOLDER)
$access = $folder.GetAccessControl('Access')
switch ($env:COHORT_STEP) {
  'save' { [System.IO.File]::WriteAllText($env:COHORT_BACKUP, $access.GetSecurityDescriptorSddlForm('Access')) }
  'grant' {
    $user = [System.Security.Principal.WindowsIdentity]::GetCurrent().User
    $rule = [System.Security.AccessControl.FileSystemAccessRule]::new($user, 'ChangePermissions, TakeOwnership', 'None', 'None', 'Allow')
    $access.AddAccessRule($rule)
    $folder.SetAccessControl($access)
  }
  'restore' {
    $access.SetSecurityDescriptorSddlForm([System.IO.File]::ReadAllText($env:COHORT_BACKUP), 'Access')
    $folder.SetAccessControl($access)
  }
}
`

export const windowsFolderAccess: FolderAccess = {
  async save(folder, backup, signal) {
    await mkdir(dirname(backup), { recursive: true })
    await runStep('save', folder, backup, signal)
  },
  grant: (folder, signal) => runStep('grant', folder, '', signal),
  restore: (folder, backup) => runStep('restore', folder, backup),
}

/** Windows PowerShell ships with every Windows, and its .NET has `GetAccessControl` on a folder. */
async function runStep(step: string, folder: string, backup: string, signal?: AbortSignal): Promise<void> {
  const encoded = Buffer.from(ACCESS_SCRIPT, 'utf16le').toString('base64')
  await promisify(execFile)('powershell.exe', ['-NoProfile', '-NonInteractive', '-EncodedCommand', encoded], {
    env: { ...process.env, COHORT_STEP: step, COHORT_FOLDER: folder, COHORT_BACKUP: backup },
    signal,
    timeout: 30_000,
    windowsHide: true,
  })
}
