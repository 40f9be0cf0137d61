// Folders in which a work has happened, on a real disk with real git and no host.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect } from 'vitest'
import { createFileSets } from '../../src/workspace/file-sets/index.ts'
import { createSnapshots } from '../../src/workspace/snapshots/index.ts'
import { writeFiles } from './driver.ts'

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cohort-')))
const READER = new URL('../../src/workspace/snapshots/reader-worker.ts', import.meta.url)
const snapshots = createSnapshots(join(root, 'data'), READER, (error) => expect.unreachable(String(error)))
export const sets = createFileSets(join(root, 'data'))
afterAll(async () => {
  await snapshots.close()
  fs.rmSync(root, { recursive: true })
})

export const sh = (cwd, command) => execFileSync('sh', ['-ec', command], { cwd, stdio: 'pipe' })
export const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('')
let ids = 0

export async function folderWith(files) {
  const folder = fs.mkdtempSync(join(root, 'folder-'))
  await writeFiles(folder, files)
  return folder
}

/** Each list is a run of commands. One that starts with `human:` happens while the model thinks. */
export async function worked(folder, ...runs) {
  const workId = `work-${++ids}`
  await sets.beginFolder(workId, folder)
  const edits = []
  for (const commands of runs) {
    const run = { id: `run-${++ids}`, workspace: folder, createdAt: Date.now(), trees: null }
    await snapshots.prepare(folder)
    for (const command of commands) {
      const end = command.startsWith('human:') ? null : await snapshots.watch(run, 'command')
      sh(folder, command.replace('human:', ''))
      await end?.()
    }
    await snapshots.finish(run)
    edits.push(...((await snapshots.editsOf(run)) ?? []))
  }
  const edited = await sets.ofEdits(workId, [{ folder, prefix: '', edits }])
  expect(await sets.lastOfEdits(workId)).toEqual(edited)
  return { edited, ...(await sets.withFolder(workId, folder, edited)) }
}
