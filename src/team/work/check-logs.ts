// The whole output of the checks that printed more than a work keeps.
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { refused } from '../../contract/errors.ts'
import type { Context } from '../base/context.ts'

const KEPT_DAYS = 30

function folderOf({ config }: Context): string {
  return join(config.dataRoot, 'check-logs')
}

export async function saveLog(team: Context, text: string): Promise<string> {
  const [folder, logId] = [folderOf(team), team.newId('log')]
  await mkdir(folder, { recursive: true })
  const oldest = team.clock.now() - KEPT_DAYS * 24 * 3_600_000
  for (const path of (await readdir(folder)).map((name) => join(folder, name))) {
    const found = await stat(path).catch(() => null)
    if (found && found.mtimeMs < oldest) await rm(path, { force: true })
  }
  await writeFile(join(folder, logId), text)
  return logId
}

export function readLog(team: Context, logId: string): Promise<string> {
  return readFile(join(folderOf(team), logId), 'utf8').catch(() => {
    throw refused(
      `That output is no longer there. It is kept for ${KEPT_DAYS} days.`,
      `该输出已不存在。输出保留 ${KEPT_DAYS} 天。`,
    )
  })
}
