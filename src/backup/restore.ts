import { existsSync } from 'node:fs'
import { chmod, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { invalid, messageOf } from '../contract/errors.ts'
import { DATABASE_FILE, lockDataRoot, OWNER_ONLY, readVersion } from '../store/open.ts'
import { copyWhole } from './copy.ts'
import { ASSET_FOLDERS, DSH_FOLDER } from './create.ts'
import type { SessionLogs } from './port.ts'
import { relocateDatabase, relocator, type Move } from './relocate.ts'
import { relinkWorktrees, WORKTREES_FOLDER } from './worktrees.ts'

/** Under `dataRoot`, from a restore until DSH next starts. */
const FOR_DSH = 'restored-for-dsh'
const ORDERS_FILE = 'restore.json'

interface Orders {
  moves: Move[]
  /** Under `dataRoot`. */
  replaced: string
}

/** Needs DSH to be stopped. What was there is moved to `replaced`; `problems` says what did not come back. */
export async function restoreBackup(
  source: string,
  dataRoot: string,
  given: Move[],
): Promise<{ replaced: string; problems: string[] }> {
  if (!existsSync(join(source, DATABASE_FILE)))
    throw invalid(`${source} is not a Cohort backup: it has no ${DATABASE_FILE}.`)
  const unlock = lockDataRoot(dataRoot)
  const stamp = Date.now()
  const [incoming, replaced] = [join(dataRoot, `restoring-${stamp}`), join(dataRoot, `replaced-${stamp}`)]
  const problems: string[] = []
  try {
    await copyWhole(join(source, DATABASE_FILE), join(incoming, DATABASE_FILE))
    // The copy is what is opened, since the backup may be on a disk that can't be written.
    await chmod(join(incoming, DATABASE_FILE), 0o600)
    requireUsable(join(incoming, DATABASE_FILE), join(source, DATABASE_FILE))
    const { moves, folders } = relocateDatabase(join(incoming, DATABASE_FILE), dataRoot, given)
    for (const name of [...ASSET_FOLDERS, WORKTREES_FOLDER]) await copyWhole(join(source, name), join(incoming, name))
    if (existsSync(join(source, DSH_FOLDER))) {
      await copyWhole(join(source, DSH_FOLDER), join(incoming, FOR_DSH))
      const orders: Orders = { moves, replaced: basename(replaced) }
      await writeFile(join(incoming, FOR_DSH, ORDERS_FILE), JSON.stringify(orders))
    } else
      problems.push(
        "This backup holds no session logs or worktrees. Chats have only the history that is still in DSH's home.",
      )

    const arriving = await readdir(incoming)
    await mkdir(replaced)
    const leaving = [
      DATABASE_FILE,
      `${DATABASE_FILE}-wal`,
      `${DATABASE_FILE}-shm`,
      FOR_DSH,
      ...ASSET_FOLDERS,
      ...arriving,
    ]
    for (const name of leaving) {
      if (existsSync(join(dataRoot, name))) await rename(join(dataRoot, name), join(replaced, name))
    }
    for (const name of arriving) await rename(join(incoming, name), join(dataRoot, name))

    problems.push(...(await relinkWorktrees(source, dataRoot, replaced, relocator(moves))))
    for (const folder of folders.filter((path) => !existsSync(path)))
      problems.push(`The folder ${folder} is not on this machine. Put it there, or restore again with --move.`)
    await chmod(source, OWNER_ONLY).catch(() => problems.push(`${source} could not be closed to other users.`))
    return { replaced, problems }
  } finally {
    await rm(incoming, { recursive: true, force: true })
    unlock()
  }
}

function requireUsable(copy: string, original: string): void {
  try {
    readVersion(copy)
  } catch (error) {
    throw invalid(messageOf(error).replaceAll(copy, original))
  }
}

export async function finishRestore(dataRoot: string, logs: SessionLogs): Promise<void> {
  const folder = join(dataRoot, FOR_DSH)
  const ordersFile = join(folder, ORDERS_FILE)
  if (existsSync(ordersFile)) {
    const { moves, replaced } = JSON.parse(await readFile(ordersFile, 'utf8')) as Orders
    await logs.restore(folder, join(dataRoot, replaced, DSH_FOLDER), relocator(moves))
    // First, so that a removal which is cut off can't bring old logs back over new turns.
    await rm(ordersFile)
  }
  await rm(folder, { recursive: true, force: true })
}
