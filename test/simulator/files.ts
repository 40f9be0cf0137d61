// Workspaces in memory, behind the ports for snapshots and worktrees. Each method is first given the process's host.
import { mkdirSync } from 'node:fs'
import { overlaps } from '../../src/paths/folders.ts'
import { previewOf } from '../../src/text/preview.ts'
import { createCommits } from './commits.ts'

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
      // A folder inside another is kept by itself here, but on a disk they share files.
      const shared = [...folders].filter(([other, own]) => overlaps(folder, other) && Object.keys(own).length > 0)
      return { tree: JSON.stringify(shared), parts: parts.map((paths) => JSON.stringify(files, paths)) }
    },
    async editsOf(host, { id, workspace }) {
      if (!runs.has(id)) return null
      const { before, after = filesIn(workspace) } = runs.get(id)
      return differing(before, after).map((path) => ({ path, before: before[path], after: after[path] }))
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

  /** A set's tree is its files as JSON. Worktrees hold no files, so a branch's result counts its merges. */
  const setOf = (files) => ({
    repository: '',
    tree: JSON.stringify(
      Object.entries(files)
        .filter(([, text]) => text !== undefined)
        .toSorted(),
    ),
  })
  const filesOf = ({ tree }) => Object.fromEntries(JSON.parse(tree))
  const merges = new Map()
  const origins = new Map()
  const lastSides = new Map()
  const fileSets = {
    list: async (host, set) => Object.keys(filesOf(set)),
    read: async (host, set, path) => (path in filesOf(set) ? Buffer.from(filesOf(set)[path]) : null),
    async compare(host, a, b) {
      const [before, after] = [filesOf(a), filesOf(b)]
      return differing(before, after).map((path) => ({
        path,
        change: path in before ? (path in after ? 'changed' : 'deleted') : 'added',
        mode: path in after ? '100644' : null,
      }))
    },
    async diff(host, { start, result }) {
      const changes = await fileSets.compare(host, start, result)
      return changes.map(({ path, change }) => ({ path, change, from: null, added: 1, removed: 0, binary: false }))
    },
    patches: async (host, sides) => (await fileSets.diff(host, sides)).map(({ path }) => ({ path, text: '@@' })),
    ofWorktree: async () => null,
    async mix(host, base, other, takes, replaced) {
      const [ours, theirs] = [filesOf(base), filesOf(other)]
      const taken = differing(ours, theirs).filter(takes)
      return setOf({ ...ours, ...Object.fromEntries(taken.map((path) => [path, theirs[path]])), ...replaced })
    },
    beginBranch: async (host, repository, branch) => void merges.set(branch, merges.get(branch) ?? 0),
    async ofBranch(host, repository, branch) {
      const count = merges.get(branch)
      return count === undefined ? null : { start: setOf({}), result: setOf(count ? { 'merged.txt': `${count}` } : {}) }
    },
    async beginFolder(host, workId, folder, whole) {
      if (!origins.has(workId)) origins.set(workId, whole ? setOf(filesIn(folder)) : null)
    },
    originOf: async (host, workId) => origins.get(workId) ?? null,
    async ofEdits(host, workId, places) {
      const edits = places.flatMap((place) => place.edits)
      const start = setOf(Object.fromEntries(edits.toReversed().map(({ path, before }) => [path, before])))
      const result = setOf(Object.fromEntries(edits.map(({ path, after }) => [path, after])))
      return lastSides.set(workId, { start, result }).get(workId)
    },
    lastOfEdits: async (host, workId) => lastSides.get(workId) ?? null,
    async withFolder(host, workId, folder, edited) {
      const [start, result] = [filesOf(edited.start), filesOf(edited.result)]
      const rest = { ...filesIn(folder) }
      for (const path of differing(start, result)) delete rest[path]
      return { start: setOf({ ...rest, ...start }), result: setOf({ ...rest, ...result }) }
    },
  }

  const installed = new Set()
  const worktrees = {
    obstacleIn: async () => null,
    uncommittedIn: async () => [],
    isInstalled: async (host, { path }) => installed.has(path),
    async apart(host, { path }, errand, task) {
      const value = await task()
      if (errand === 'setup') installed.add(path)
      return value
    },
    open: (host, { path }, { begin }) => begin().then(() => void mkdirSync(path, { recursive: true })),
    catchUp: (host) => host.pause().then(() => ({ conflicts: conflicts() ? ['shared.txt'] : [], hasMerged: true })),
    async publish(host, { path, workBranch }) {
      await host.pause()
      merges.set(workBranch, (merges.get(workBranch) ?? 0) + 1)
      host.world.onPublish?.(path)
    },
    unmerged: async () => [],
    stillMarked: async () => [],
    unrecorded: (host) => host.pause().then(() => []),
    removeIfMerged: (host) => host.pause().then(() => []),
  }

  const copies = {
    takeCarried: (host) => host.pause(),
    async checkOut(host, set, path) {
      await host.pause()
      mkdirSync(path, { recursive: true })
      host.world.onCopy?.(path, { files: filesOf(set) })
    },
    async carryInto(host, key, path) {
      await host.pause()
      host.world.onCopy?.(path, { key: key.split('.')[0] })
      return { paths: [], isInstalled: true }
    },
    prepareSpare: async () => {},
    remove: async () => {},
    dropCarried: async () => {},
  }

  return { filesIn, merges, copies, snapshots, fileSets, worktrees, commits: createCommits(conflicts) }
}
