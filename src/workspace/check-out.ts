// Writes a set of files out. Tests and build tools ask git about their project, so the copy is a repository, one that
// borrows the original's objects and can change nothing there.
import { existsSync } from 'node:fs'
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Source } from './copies-port.ts'
import { git } from './git.ts'
import { commitOf, gitIn, indexOf, resolves, type Git } from './repository.ts'

const WHOLE_INDEX = ['core.sparseCheckout', 'core.splitIndex', 'index.sparse'].flatMap((key) => ['-c', `${key}=false`])

export async function checkOut({ repository, tree: name }: Source, path: string): Promise<void> {
  const source = await gitIn(repository)
  const tree = (await source(['rev-parse', '--verify', name])).text
  const facts = ['--absolute-git-dir', '--path-format=absolute', '--git-common-dir', '--show-object-format']
  const [gitDir = '', commonDir = '', format = ''] = (await source(['rev-parse', ...facts])).text.split('\n')
  const own = join(path, '.git')
  await mkdir(path, { recursive: true })
  await git(['init', '--quiet', '--template=', `--object-format=${format}`], {
    cwd: path,
    env: { GIT_DEFAULT_REF_FORMAT: 'files' },
  })
  const alternates = join(own, 'objects', 'info', 'alternates')
  await writeFile(alternates, `${commonDir}/objects\n`)
  if (existsSync(join(commonDir, 'shallow'))) await copyFile(join(commonDir, 'shallow'), join(own, 'shallow'))
  // Many projects take their version from the latest tag.
  const tags = await source(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags'])
  await writeFile(join(own, 'packed-refs'), tags.bytes)

  // With the original's settings, which say how line endings and large files are written.
  const into = await gitIn(path, { GIT_DIR: gitDir, GIT_WORK_TREE: path, GIT_INDEX_FILE: join(own, 'index') })
  await into([...WHOLE_INDEX, 'read-tree', '--reset', '-u', tree])
  const copy = await gitIn(path)
  await writeFile(join(own, 'HEAD'), `${await headFor(source, copy, tree)}\n`)
  // Cohort's own store has no files checked out, and is closed to the commands that run here.
  if (!existsSync(join(repository, '.git'))) await copy(['repack', '-a', '-q', '--window=0']).then(() => rm(alternates))
  await fillSubmodules(copy, repository, path)
}

/** From the person's own checkouts of them, with no network. One that lacks the commit stays empty, as it is for them. */
export async function fillSubmodules(run: Git, repository: string, root: string): Promise<string[]> {
  const filled: string[] = []
  for (const { path, id } of (await indexOf(run, '--stage')).filter(({ isSubmodule }) => isSubmodule)) {
    const original = join(repository, path)
    if (!existsSync(join(original, '.git')) || !(await resolves(await gitIn(original), `${id}^{commit}`))) continue
    await checkOut({ repository: original, tree: id }, join(root, path))
    filled.push(path)
  }
  return filled
}

async function headFor(source: Git, copy: Git, tree: string): Promise<string> {
  if ((await source(['cat-file', '-t', tree])).text === 'commit') return tree
  const head = (await source(['rev-parse', '--quiet', '--verify', 'HEAD'], { accept: [1] })).text
  return commitOf(copy, tree, head ? [head] : [], 'The files to check')
}
