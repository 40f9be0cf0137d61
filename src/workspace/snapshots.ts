import { isUtf8 } from 'node:buffer'
import { existsSync } from 'node:fs'
import { chmod, lstat, mkdir, rm, rmdir, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { refused } from '../contract/errors.ts'
import { MIB } from '../contract/fields.ts'
import type { UndoReport } from '../contract/groups.ts'
import { say, type Phrase } from '../contract/phrase.ts'
import { confine } from '../team/files/confine.ts'
import { realFolder } from '../team/files/folders.ts'
import { createQueues } from './git.ts'
import type { FileChange, Snapshots } from './ports.ts'
import { FILES_MAX, ShadowRepository, type Difference, type Entry } from './shadow.ts'

/** Every changed file is listed, but only this many of one run get a preview. */
const PREVIEWS_MAX = 200
const LINK_MODE = '120000'

const unseen = (en: string, zh: string): Phrase =>
  say(
    `${en} Changes made by commands are not seen, and runs can't be undone.`,
    `${zh}无法看到命令所做的改动，也无法撤销运行。`,
  )
const TURNED_OFF = unseen('Snapshots are turned off (workspaceSnapshots).', '快照已关闭（workspaceSnapshots）。')
const NO_GIT = unseen('git is not installed.', '未安装 git。')
const TOO_LARGE = unseen(
  `The workspace has over ${FILES_MAX} files or 1 GiB that .gitignore doesn't exclude.`,
  `工作区中未被 .gitignore 排除的文件超过 ${FILES_MAX} 个或 1 GiB。`,
)

export function createSnapshots(dataRoot: string, enabled: boolean): Snapshots {
  const shadows = new Map<string, ShadowRepository>()
  const offBecause = new Map<string, Phrase>()
  const inTurn = createQueues()

  function using<Value>(workspace: string, task: (shadow: ShadowRepository) => Promise<Value>): Promise<Value> {
    const shadow = shadows.get(workspace) ?? new ShadowRepository(realFolder(dataRoot), workspace)
    shadows.set(workspace, shadow)
    return inTurn(workspace, () => task(shadow))
  }

  async function take(workspace: string, shadow: ShadowRepository): Promise<string | null> {
    if (!enabled || offBecause.has(workspace) || !existsSync(workspace)) return null
    try {
      const tree = await shadow.take()
      if (tree === null) offBecause.set(workspace, TOO_LARGE)
      else await shadow.pruneIfDue()
      return tree
    } catch (error) {
      if (!existsSync(workspace)) return null
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
      offBecause.set(workspace, NO_GIT)
      return null
    }
  }

  return {
    take: (workspace) => using(workspace, (shadow) => take(workspace, shadow)),
    blindSpot(workspace) {
      if (!enabled) return TURNED_OFF
      const nested = shadows.get(workspace)?.nested.slice(0, 5).join(', ')
      const inNested = nested
        ? say(
            `Changes that commands make inside other repositories are not seen: ${nested}`,
            `无法看到命令在其他仓库内所做的改动：${nested}`,
          )
        : null
      return offBecause.get(workspace) ?? inNested
    },
    diff: (workspace, before, after) =>
      using(workspace, async (shadow) => describe(shadow, await shadow.differences(before, after))),
    restore: (workspace, from, to, mode) =>
      using(workspace, async (shadow) => {
        const now = await take(workspace, shadow)
        if (now === null)
          throw refused(
            "The workspace is gone or has no snapshots now, so the run can't be undone.",
            '工作区已不存在或当前没有快照，无法撤销这次运行。',
          )
        return restore(shadow, workspace, { from, to, now }, mode)
      }),
  }
}

async function describe(shadow: ShadowRepository, differences: Difference[]): Promise<FileChange[]> {
  const blobs = differences
    .slice(0, PREVIEWS_MAX)
    .flatMap(({ before, after }) => [before?.blob ?? [], after?.blob ?? []].flat())
  const contents = await shadow.read(blobs, MIB)
  const textOf = (entry: Entry | null): string | null => {
    if (!entry) return ''
    const bytes = contents.get(entry.blob)
    return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null
  }
  return differences.map(({ path, before, after }) => ({
    path,
    change: before ? (after ? 'changed' : 'deleted') : 'added',
    before: textOf(before),
    after: textOf(after),
  }))
}

/** Each file is replaced in one step, and one that is already as wanted counts as restored: so it can be run again. */
async function restore(
  shadow: ShadowRepository,
  workspace: string,
  { from, to, now }: Record<'from' | 'to' | 'now', string>,
  mode: 'preview' | 'apply',
): Promise<UndoReport> {
  const pathsBetween = async (a: string, b: string): Promise<Set<string>> =>
    new Set((await shadow.differences(a, b)).map(({ path }) => path))
  const [wanted, editedSince, notYetRestored] = await Promise.all([
    shadow.differences(from, to),
    pathsBetween(from, now),
    pathsBetween(to, now),
  ]).catch(() => {
    throw refused("This run's snapshots have been pruned, so it can't be undone.", '这次运行的快照已被清理，无法撤销。')
  })
  const report: UndoReport = { restored: [], left: [] }
  // Deletions go first: a folder may have to make way for a file.
  for (const difference of wanted.toSorted((a, b) => Number(a.after !== null) - Number(b.after !== null))) {
    const { path } = difference
    const done =
      !notYetRestored.has(path) ||
      (!editedSince.has(path) && (mode === 'preview' || (await put(shadow, workspace, difference))))
    report[done ? 'restored' : 'left'].push(path)
  }
  return report
}

/** False if something that snapshots don't see is in the way. */
async function put(shadow: ShadowRepository, workspace: string, { path, before, after }: Difference): Promise<boolean> {
  const file = join(workspace, path)
  if ((await confine(workspace, dirname(path)).catch(() => null)) !== dirname(file)) return false
  if (!after) {
    await rm(file, { force: true })
    let folder = dirname(file)
    while (
      folder !== workspace &&
      (await rmdir(folder).then(
        () => true,
        () => false,
      ))
    )
      folder = dirname(folder)
    return true
  }
  const present = await lstat(file).catch(() => null)
  const content = (await shadow.read([after.blob])).get(after.blob)
  if (
    (present && !before) ||
    !content ||
    !(await mkdir(dirname(file), { recursive: true }).then(
      () => true,
      () => false,
    ))
  )
    return false
  if (after.mode === LINK_MODE || present?.isSymbolicLink()) await rm(file, { force: true })
  if (after.mode === LINK_MODE) await symlink(content.toString(), file)
  else {
    await writeFileAtomic(file, content)
    const { mode } = await lstat(file)
    await chmod(file, after.mode === '100755' ? mode | ((mode & 0o444) >> 2) : mode & ~0o111)
  }
  return true
}
