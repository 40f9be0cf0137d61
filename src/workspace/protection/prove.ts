// The three runs that a verdict rests on.
import type { CopyChecks } from '../../contract/checks.ts'
import { say } from '../../contract/phrase.ts'
import { NO_RUNS, passes, type Proof } from '../../contract/proof.ts'
import type { FileSet, FileSets, Sides } from '../file-sets/port.ts'
import { mixtures, type Guard } from './mixtures.ts'

const EDITS_KEPT = 200

/** `check` runs the project's checks on a fresh copy of a set. It is called once for sets that are the same. */
export async function prove(
  fileSets: FileSets,
  sides: Sides,
  guard: Guard,
  check: (files: FileSet) => Promise<CopyChecks>,
): Promise<Proof> {
  const { tree } = sides.result
  if (tree === sides.start.tree) return { ...NO_RUNS, tree, obstacle: { kind: 'no-change' } }
  const done = new Map<string, CopyChecks>()
  const once = async (files: FileSet): Promise<CopyChecks> => {
    const outcome = done.get(files.tree) ?? (await check(files))
    done.set(files.tree, outcome)
    return outcome
  }
  const { knownTests, startCode, protectedEdits, addedDependencies } = await mixtures(fileSets, sides, guard)
  const result = await once(sides.result)
  const proof = {
    ...NO_RUNS,
    tree,
    result,
    protectedEdits: protectedEdits.slice(0, EDITS_KEPT),
    protectedEditCount: protectedEdits.length,
    addedDependencies,
  }
  if (passes(result)) return { ...proof, knownTests: await once(knownTests), startCode: await once(startCode) }
  // Only the start itself tells whether a failure is old: a test that the work has added fails on the old code too.
  const start = await once(sides.start)
  if (isSetUp(result)) return { ...proof, startCode: start }
  // A setup that the work broke is the work's failure. One that never worked says nothing about it.
  if (isSetUp(start)) return proof
  const reason = say('The setup fails, also without this work.', '安装命令失败，即使没有此事项的改动也是如此。')
  return { ...proof, obstacle: { kind: 'no-copy', reason } }
}

function isSetUp({ setup }: CopyChecks): boolean {
  return setup === null || setup.exitCode === 0
}
