// Workspaces in memory, behind the ports for snapshots and worktrees. Each method is first given the process's host.
import { mkdirSync } from 'node:fs'
import { previewOf } from '../../src/text/preview.ts'

export function createFiles({ withSnapshots, conflicts }) {
  const folders = new Map()
  const filesIn = (folder) => folders.get(folder) ?? folders.set(folder, {}).get(folder)
  const differing = (a, b) => Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path])

  /** Each run's files at its first watch and at its end. */
  const runs = new Map()
  const take = async (host, folder) => {
    await host.pause()
    if (!withSnapshots) throw new Error('git is not installed.')
    return { ...filesIn(folder) }
  }

  const snapshots = {
    prepare: take,
    async watch(host, { id, workspace }) {
      const before = await take(host, workspace)
      if (!runs.has(id)) runs.set(id, { before })
      return () => host.pause()
    },
    async finish(host, { id, workspace }) {
      const now = await take(host, workspace)
      const run = runs.get(id) ?? { before: now }
      const { before, after } = Object.assign(run, { after: run.after ?? now })
      const files = differing(before, after).map((path) => ({
        path,
        change: 'changed',
        byCommand: true,
        preview: previewOf(path, before[path] ?? '', after[path] ?? ''),
      }))
      return { files, undoable: files.length > 0, skipped: [] }
    },
    async fingerprint(host, folder, parts) {
      const files = await take(host, folder)
      return { tree: JSON.stringify(files), parts: parts.map((paths) => JSON.stringify(files, paths)) }
    },
    isIgnored: async () => false,
    async restore(host, { id, workspace: folder }, direction) {
      const { before, after } = runs.get(id)
      const [expected, wanted] = direction === 'undo' ? [after, before] : [before, after]
      const now = filesIn(folder)
      const report = { restored: [], deleted: [], left: [], lost: [], stuck: [], unsure: [], notes: [] }
      for (const path of differing(expected, wanted)) {
        await host.pause()
        host.world.onUndo?.(folder)
        if (now[path] === expected[path]) now[path] = wanted[path]
        report[now[path] === wanted[path] ? 'restored' : 'left'].push(path)
      }
      return report
    },
  }

  const worktrees = {
    isRepository: () => true,
    open: (host, { path }) => host.pause().then(() => void mkdirSync(path, { recursive: true })),
    catchUp: (host) => host.pause().then(() => (conflicts() ? ['shared.txt'] : [])),
    publish: (host, { path }) => host.pause().then(() => host.world.onPublish?.(path)),
    unrecorded: (host) => host.pause().then(() => []),
    removeIfMerged: (host) => host.pause().then(() => []),
    apply: (host) => host.pause().then(() => []),
  }

  return { filesIn, snapshots, worktrees }
}
