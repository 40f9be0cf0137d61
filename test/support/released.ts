// The package as it was released, built from the repository's history.
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { execa, execaSync } from 'execa'
import { pack, ROOT } from '../../scripts/dsh.ts'

const RELEASE = 'bae31ac'

/** False in a shallow clone. */
export const HAS_RELEASE = !execaSync('git', ['cat-file', '-e', RELEASE], { cwd: ROOT, reject: false }).failed

/** Gives the tarball. */
export async function packRelease(folder: string): Promise<string> {
  const source = join(folder, 'release')
  await mkdir(source)
  await execa('git', ['archive', RELEASE], { cwd: ROOT }).pipe('tar', ['-x'], { cwd: source })
  await execa('pnpm', ['install', '--frozen-lockfile', '--prefer-offline'], {
    cwd: source,
    preferLocal: true,
    localDir: ROOT,
  })
  await pack(`${source}.tgz`, source)
  return `${source}.tgz`
}
