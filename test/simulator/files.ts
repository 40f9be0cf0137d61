// Workspaces in memory, behind the ports for snapshots and worktrees. Each method is first given the process's host.
import { mkdirSync } from 'node:fs'

export function createFiles({ withSnapshots, conflicts }) {
  const folders = new Map()
  const filesIn = (folder) => folders.get(folder) ?? folders.set(folder, {}).get(folder)
  const differing = (a, b) => Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path])

  const snapshots = {
    take: (host, folder) => host.pause().then(() => (withSnapshots ? JSON.stringify(filesIn(folder)) : null)),
    blindSpot: () => null,
    async diff(_host, _folder, from, to) {
      const [before, after] = [JSON.parse(from), JSON.parse(to)]
      return differing(before, after).map((path) => ({
        path,
        change: 'changed',
        before: before[path] ?? '',
        after: after[path] ?? '',
      }))
    },
    async restore(host, folder, from, to) {
      const [expected, wanted, now] = [JSON.parse(from), JSON.parse(to), filesIn(folder)]
      const report = { restored: [], left: [] }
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
