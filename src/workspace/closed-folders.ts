// Where a path really leads, seen from the folders that are closed to agents.
import { realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { isInside } from '../paths/confine.ts'

export { isInside }

export class ClosedFolders {
  /** Real paths, none inside another. */
  readonly roots: string[]
  private readonly named: { given: string; real: string; identity: string | undefined }[]

  constructor(folders: string[]) {
    this.named = folders.map((given) => ({ given, real: followLinks(given), identity: identityOf(given) }))
    const reals = [...new Set(this.named.map(({ real }) => real))]
    this.roots = reals.filter((real) => !reals.some((other) => other !== real && isInside(other, real)))
  }

  /** With links followed, and a closed folder's other names (a bind mount, a share) replaced. It need not exist. */
  locate(path: string): string {
    const real = followLinks(path)
    for (let folder = real; folder !== dirname(folder); folder = dirname(folder)) {
      const identity = identityOf(folder)
      const same = identity && this.named.find((closed) => closed.identity === identity)
      if (same) return join(same.real, relative(folder, real))
    }
    return real
  }

  /** The closed folder that a located path is in. */
  around(located: string): string | undefined {
    return this.roots.find((root) => isInside(root, located))
  }

  /** A closed folder that a located path is or contains. */
  under(located: string): string | undefined {
    return this.named.find(({ real }) => isInside(located, real))?.real
  }

  /**
   * The real paths of those that can be opened to an agent. An agent may have put a link where its folder was, so a
   * link that leads to another place in a closed folder, or to the host's processes, opens nothing.
   */
  openable(paths: string[]): string[] {
    return [...new Set(paths)].flatMap((path) => {
      const located = this.locate(path)
      const isAsNamed = this.named.some(({ given, real }) =>
        [given, real].some((name) => isInside(name, path) && !relative(join(real, relative(name, path)), located)),
      )
      const isPublic = !this.around(located) && !isInside('/proc', located)
      return identityOf(located) && !this.under(located) && (isAsNamed || isPublic) ? [located] : []
    })
  }
}

export function followLinks(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return path === dirname(path) ? path : join(followLinks(dirname(path)), basename(path))
  }
}

function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true })
    // Some network drives number no file.
    return ino === 0n ? path : `${dev}:${ino}`
  } catch {
    return undefined
  }
}
