import { execFile } from 'node:child_process'
import { constants } from 'node:fs'
import { cp, lstat, rm } from 'node:fs/promises'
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

/** In the order given. */
export async function removeWhole(...paths: string[]): Promise<void> {
  if (process.platform === 'win32') {
    // Windows holds a file for a moment after its last reader has ended.
    for (const path of paths) await rm(path, { recursive: true, force: true, maxRetries: 5 })
    return
  }
  if ((await Promise.all(paths.map(isAbsent))).every(Boolean)) return
  const remove = (): Promise<unknown> => run('rm', ['-rf', '--', ...paths])
  // Tests, and Go, leave folders that can't be written to.
  await remove().catch(() => run('chmod', ['-R', 'u+rwX', ...paths]).then(remove, remove))
}

function isAbsent(path: string): Promise<boolean> {
  return lstat(path).then(
    () => false,
    (error: NodeJS.ErrnoException) => error.code === 'ENOENT',
  )
}
