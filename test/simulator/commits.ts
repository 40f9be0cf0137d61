// The person's checkout, behind the port for commits. Each method is first given the process's host.

export function createCommits(conflicts) {
  /** By the changes that each commit holds. */
  const made = new Map()
  const keyOf = ({ folder, branch, start, result }) => JSON.stringify([folder, branch, start.tree, result.tree])
  return {
    preview: async () => null,
    async commit(host, changes, { check }, signal) {
      await host.pause()
      if (conflicts()) return { failure: { kind: 'conflict', files: ['shared.txt'] } }
      const failure = await check(changes)
      if (failure) return { failure }
      signal.throwIfAborted()
      // Unlike git, it would commit the same changes again, so that the rules have to prevent that by themselves.
      host.world.landings?.onCommitMade(changes, made.has(keyOf(changes)))
      const commit = `commit-${made.size}`
      made.set(keyOf(changes), commit)
      await host.pause()
      return { commit, files: ['changed.txt'] }
    },
    stateOf: async () => String(made.size),
    find: async (host, changes) => ({
      commit: made.get(keyOf(changes)) ?? null,
      conflicts: [],
      head: String(made.size),
    }),
    holds: async () => true,
    moveOntoHead: (host) => host.pause().then(() => (conflicts() ? ['shared.txt'] : [])),
    discard: (host, repository, branch) => host.pause().then(() => host.world.landings?.onDiscard(branch)),
    glance: async () => ({ entries: [], git: null }),
  }
}
