import { execFile } from 'node:child_process'
import { constants } from 'node:fs'
import { cp, rm } from 'node:fs/promises'
import { promisify } from 'node:util'

const run = promisify(execFile)

/** The system's `cp` is several times as fast as Node's. Each of these clones where the file system can. */
const CP_FLAGS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['-R', '-P', '--preserve=mode,timestamps', '--reflink=auto'],
  darwin: ['-R', '-P', '-p', '-c'],
}

/** `to` must not exist. Links are copied as links, and no file of the copy shares its content with the original. */
export async function copyWhole(from: string, to: string, signal?: AbortSignal): Promise<void> {
  const flags = CP_FLAGS[process.platform]
  if (flags) return void (await run('cp', [...flags, '--', from, to], { signal }))
  await cp(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    mode: constants.COPYFILE_FICLONE,
    filter: () => !signal?.aborted,
  })
  signal?.throwIfAborted()
}

export async function removeWhole(path: string): Promise<void> {
  // Windows holds a file for a moment after its last reader has ended.
  if (process.platform === 'win32') return rm(path, { recursive: true, force: true, maxRetries: 5 })
  const remove = (): Promise<unknown> => run('rm', ['-rf', '--', path])
  // Tests, and Go, leave folders that can't be written to.
  await remove().catch(() => run('chmod', ['-R', 'u+rwX', path]).then(remove, remove))
}
