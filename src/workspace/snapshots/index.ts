import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { refused } from '../../contract/errors.ts'
import type { UndoReport } from '../../contract/undo.ts'
import { realFolder } from '../../paths/folders.ts'
import { createQueues } from '../git.ts'
import { describeFiles, isUndoable, sortChanges, toEdits } from './changes.ts'
import { childOf } from './entries.ts'
import { planHead, type HeadPlan } from './heads.ts'
import { Ledger } from './ledger.ts'
import type { Tools } from './look.ts'
import type { Snapshots, StoredRun } from './port.ts'
import { FolderReader } from './reader.ts'
import { differencesOfTrees, pruneDirectories } from './released.ts'
import { Repositories } from './repositories.ts'
import { restore, type Restoring } from './restore.ts'
import { SnapshotStore, type HeadMove } from './store.ts'
import { afterSwitchBack, keepCarried } from './switched.ts'

/** After this long without use, memory and threads are given back. */
const IDLE_MS = 120_000
const LEDGERS_IN_MEMORY = 8
const PRUNE_EVERY_MS = 86_400_000

/** `readerScript` is `reader-worker.ts`, or what it was built into. */
export function createSnapshots(
  dataRoot: string,
  readerScript: URL,
  report: (error: unknown) => void,
): Snapshots & { close(): Promise<void> } {
  const folder = join(dataRoot, 'snapshots')
  const reader = new FolderReader(readerScript)
  const repositories = new Repositories(folder)
  /** The last used comes last. */
  const ledgers = new Map<string, Ledger>()
  const inTurn = createQueues()
  let store: SnapshotStore | undefined
  let busy = 0
  let idle: NodeJS.Timeout | undefined
  let pruning = { at: 0, done: Promise.resolve() }

  async function using<Value>(
    workspace: string,
    task: (ledger: Ledger, tools: Tools) => Promise<Value>,
  ): Promise<Value> {
    clearTimeout(idle)
    busy++
    try {
      return await inTurn(workspace, () => {
        const tools = { store: (store ??= open()), reader, repositories, dataRoot: realFolder(dataRoot) }
        const ledger = ledgers.get(workspace) ?? new Ledger(tools, workspace)
        ledgers.delete(workspace)
        ledgers.set(workspace, ledger)
        for (const old of [...ledgers.keys()].slice(0, -LEDGERS_IN_MEMORY)) ledgers.delete(old)
        pruneIfDue(tools.store)
        return task(ledger, tools)
      })
    } catch (error) {
      requireWorkspace(workspace)
      throw isMissingGit(error) ? refused('git is not installed.', '未安装 git。') : error
    } finally {
      if (--busy === 0) idle = setTimeout(() => void rest().catch(report), IDLE_MS).unref()
    }
  }

  function open(): SnapshotStore {
    try {
      return new SnapshotStore(folder)
    } catch (error) {
      const { message } = error as Error
      throw refused(
        `The snapshots in ${folder} can't be opened (${message}). Move that folder away to start anew.`,
        `无法打开 ${folder} 中的快照（${message}）。移走该文件夹即可重新开始。`,
      )
    }
  }

  function pruneIfDue(opened: SnapshotStore): void {
    const at = Date.now()
    if (at - pruning.at < PRUNE_EVERY_MS) return
    const done = opened.prune(at).then(() => pruneDirectories(folder, at))
    pruning = { at, done: done.catch(report) }
  }

  /** Undefined for a run that isn't kept. One of format version 1 is first taken into the store. */
  async function movesOf(
    opened: SnapshotStore,
    { id, workspace, createdAt, trees }: StoredRun,
  ): Promise<HeadMove[] | undefined> {
    const released = trees && !opened.movesOf(id) && (await differencesOfTrees(opened, folder, workspace, trees))
    if (released) {
      opened.transact(() => {
        opened.addRun(id, createdAt)
        opened.credit(id, released, 'command')
      })
    }
    return opened.movesOf(id)
  }

  function rest(): Promise<void> {
    ledgers.clear()
    return reader.close()
  }

  return {
    prepare: (workspace) => using(workspace, (ledger) => ledger.prepare()),
    async watch({ id: runId, workspace }, scope) {
      const watchId = await using(workspace, (ledger) => ledger.startWatch(runId, scope))
      return () => using(workspace, (ledger) => ledger.endWatches(({ id }) => id === watchId))
    },
    finish: ({ id, workspace }) =>
      using(workspace, async (ledger, tools) => {
        await ledger.endWatches(({ runId }) => runId === id)
        const [changes, snapshot] = [tools.store.changesOf(id), await ledger.last()]
        await keepCarried(tools, workspace, id, changes, snapshot)
        const files = await describeFiles(tools.store, sortChanges(changes).ordinary, snapshot)
        return {
          files,
          undoable: isUndoable(sortChanges(changes.filter(({ unsure }) => !unsure))),
          skipped: ledger.skipped,
        }
      }),
    editsOf: (run) =>
      using(run.workspace, async (_ledger, tools) =>
        (await movesOf(tools.store, run)) ? toEdits(tools.store, tools.store.changesOf(run.id)) : null,
      ),
    fingerprint: (workspace, parts) => using(workspace, (ledger) => ledger.fingerprint(parts)),
    // Without git nothing is ignored. Any other failure keeps the file private.
    isIgnored: (workspace, file) =>
      repositories.isIgnored(workspace, file).catch((error: unknown) => !existsSync(file) || !isMissingGit(error)),
    restore: ({ id, workspace, createdAt, trees }, direction, mode) =>
      using(workspace, async (ledger, tools) => {
        const opened = tools.store
        requireWorkspace(workspace)
        const moves = await movesOf(opened, { id, workspace, createdAt, trees })
        if (!moves)
          throw refused(
            "This run's snapshots are no longer kept, so it can't be undone.",
            '这次运行的快照已不再保留，无法撤销。',
          )
        const how = { store: opened, workspace, direction, mode, runId: id, runCreatedAt: createdAt }
        return undoOrRedo(ledger, tools, how, moves)
      }),
    async close() {
      clearTimeout(idle)
      await Promise.all([rest(), pruning.done])
      store?.close()
    },
  }
}

/** Every repository is checked before any is touched. */
async function undoOrRedo(ledger: Ledger, tools: Tools, how: Restoring, moves: HeadMove[]): Promise<UndoReport> {
  const all = tools.store.changesOf(how.runId)
  const changes = all.filter(({ unsure }) => !unsure)
  const own = sortChanges(changes)
  const plans: HeadPlan[] = []
  // A repository that comes back whole brings its own HEAD.
  for (const move of moves.filter(({ root }) => !own.repositories.has(childOf(root, '.git')))) {
    const present = await ledger.present()
    const plan = await planHead(tools, how, move, changes, present)
    if (plan.switchedBack) own.ordinary = await afterSwitchBack(tools, how.workspace, move, own.ordinary, present)
    plans.push(plan)
  }
  if (how.mode === 'apply') for (const { apply } of plans) await apply?.()
  const report = await restore(how, own, sortChanges(all.filter(({ unsure }) => unsure)))
  return { ...report, notes: [...report.notes, ...plans.flatMap(({ notes }) => notes)] }
}

function requireWorkspace(workspace: string): void {
  if (!existsSync(workspace)) throw refused(`The folder ${workspace} is gone.`, `文件夹 ${workspace} 已不存在。`)
}

/** Only starting git fails with this code: a file that vanishes is no error here. */
function isMissingGit(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ENOENT'
}
