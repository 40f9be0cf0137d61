import type { FileDiff } from '../../contract/changes.ts'
import type { Git } from '../repository.ts'
import { shown } from '../snapshots/entries.ts'

const DIFF = ['diff-tree', '-r', '--find-renames', '--ignore-submodules=none']
const CHANGES: Record<string, FileDiff['change']> = { A: 'added', D: 'deleted', R: 'renamed' }

export async function diffOf(run: Git, before: string, after: string): Promise<FileDiff[]> {
  const { bytes } = await run([...DIFF, '-z', '--raw', '--numstat', before, after])
  const fields = bytes.toString('latin1').split('\0').map(shown).values()
  const next = (): string => fields.next().value ?? ''
  // First comes a row for each file, and then, in the same order, its counts.
  const files: Pick<FileDiff, 'path' | 'change' | 'from'>[] = []
  let field = next()
  for (; field.startsWith(':'); field = next()) {
    const change = CHANGES[field.split(' ')[4]?.[0] ?? ''] ?? 'changed'
    const from = change === 'renamed' ? next() : null
    files.push({ path: next(), change, from })
  }
  return files.map((file) => {
    const [added, removed] = field.split('\t')
    for (let count = file.from === null ? 1 : 3; count > 0; count--) field = next()
    return { ...file, added: Number(added) || 0, removed: Number(removed) || 0, binary: added === '-' }
  })
}

export async function patchesOf(run: Git, before: string, after: string): Promise<{ path: string; text: string }[]> {
  const [files, { text }] = await Promise.all([diffOf(run, before, after), run([...DIFF, '--patch', before, after])])
  const parts = `\n${text}`.split('\ndiff --git ').slice(1)
  // A file that became a link has two parts under one heading.
  const ofFiles = [...Map.groupBy(parts, (part) => part.split('\n', 1)[0]).values()]
  return files.map(({ path }, index) => ({ path, text: (ofFiles[index] ?? []).map(withoutNames).join('\n') }))
}

export async function wholePatchOf(run: Git, before: string, after: string): Promise<Buffer> {
  return (await run([...DIFF, '--patch', '--binary', before, after])).bytes
}

/** Keeps what a header says of modes, renames and binary content. */
function withoutNames(part: string): string {
  const hunks = part.indexOf('\n@@ ')
  const header = part
    .slice(0, hunks < 0 ? undefined : hunks)
    .split('\n')
    .slice(1)
  const said = header.filter((line) => !/^(?:index|---|\+\+\+|similarity) /.test(line))
  return [...said, ...(hunks < 0 ? [] : [part.slice(hunks + 1)])].join('\n')
}
