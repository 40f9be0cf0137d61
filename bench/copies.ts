import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createCopies } from '../src/workspace/copies.ts'
import { removeWhole } from '../src/workspace/whole-folders.ts'
import { writeFiles } from '../test/support/driver.ts'
import { commitAll } from '../test/support/git.ts'
import { compare, ratio, timed, type Row } from './measure.ts'

export async function* copies(): AsyncIterable<Row> {
  const root = await mkdtemp(join(tmpdir(), 'cohort-'))
  const repository = join(root, 'project')
  await writeFiles(repository, { '.gitignore': 'node_modules\n', 'package.json': '{}', ...filesIn('src', 300) })
  commitAll(repository)
  await writeFiles(repository, filesIn('node_modules', 30_000))
  const port = createCopies(join(root, 'data'), console.error)
  await port.takeCarried('work', repository, null)

  const plain = (path: string): Promise<number> => timed(() => execFileSync('cp', ['-a', repository, path]))
  const fresh = (path: string): Promise<number> =>
    timed(async () => {
      await port.checkOut({ repository, tree: 'HEAD^{tree}' }, path)
      await port.carryInto('work', path, new AbortController().signal)
    })
  const againstPlain = (way: typeof fresh): Promise<[number, number]> =>
    compare(3, [way, plain], (measure) => measure(join(root, randomUUID())))
  try {
    yield ratio('A fresh copy with 30,000 carried files, against `cp -a`', await againstPlain(fresh), 1.5)
    yield ratio(
      'The same, prepared while a model was thinking',
      await againstPlain((path) => port.prepareSpare('work').then(() => fresh(path))),
      0.5,
    )
  } finally {
    await removeWhole(root)
  }
}

function filesIn(folder: string, count: number): Record<string, string> {
  const text = 'module.exports = {}\n'.repeat(100)
  return Object.fromEntries(
    Array.from({ length: count }, (_, file) => [`${folder}/${Math.floor(file / 10)}/${file}.js`, text]),
  )
}
