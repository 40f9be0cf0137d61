// A shared folder's start and result: each file before the work's first edit of it, and after all of them.
import { createHash } from 'node:crypto'
import { constants, readFileSync, readlinkSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { MIB } from '../../contract/fields.ts'
import type { Git } from '../repository.ts'
import { createPacer, hasContent, isLink, onDisk, stampAt, toBytes } from '../snapshots/entries.ts'
import type { Edit, Version } from '../snapshots/port.ts'
import type { FolderEdits } from './port.ts'
import { EXECUTABLE_MODE, FILE_MODE, LINK_MODE, withScratch, writeBlob, type TreeChange } from './trees.ts'

const BATCH_BYTES = 32 * MIB
/** `git merge-file` exits with this for a binary file. */
const NOT_TEXT = 255

type Content = Pick<Version, 'mode' | 'read'>

/** An ignored file counts only if it wasn't at first, or isn't now. The contents of `stored` are in the repository already. */
export async function netChanges(
  run: Git,
  folders: FolderEdits[],
  visibleIn: (folder: string) => Promise<string[]>,
  stored: TreeChange[],
): Promise<TreeChange[]> {
  const blobs = new BlobWriter(run, new Set(stored.flatMap(({ before, after }) => [before?.id, after?.id])))
  const pace = createPacer()
  const changes: TreeChange[] = []
  for (const { folder, prefix, edits } of folders) {
    const visible = new Set(edits.some(isIgnored) ? await visibleIn(folder) : [])
    for (const [path, all] of Map.groupBy(edits, (edit) => edit.path)) {
      if (isIgnored(all[0]) && !visible.has(path)) continue
      const [first, ...later] = standing(all, folder, path)
      if (!first) continue
      const start = isIgnored(first) ? null : first.before
      let result: Content | null = first.after
      for (const edit of later) result = await replay(run, result, edit)
      changes.push({
        path: toBytes(prefix) + path,
        before: start && { mode: modeOf(start), id: await blobs.add(start.read()) },
        after: result && { mode: modeOf(result), id: await blobs.add(result.read()) },
      })
      await pace()
    }
  }
  await blobs.flush()
  return changes
}

function isIgnored(edit: Edit | undefined): boolean {
  return (edit?.before ?? edit?.after)?.ignored === true
}

/** Where the file is back at what it was before some edit, by an undo or by hand, that edit and the later ones are gone. */
function standing(edits: Edit[], folder: string, path: string): Edit[] {
  const stamp = stampAt(folder, path)
  const file = onDisk(folder, path)
  const isOnDisk = (version: Version | null): boolean => {
    if (!version || !stamp || !hasContent(stamp)) return !version && !(stamp && hasContent(stamp))
    if (version.size !== stamp.size || modeOf(version) !== modeOf(stamp)) return false
    try {
      return version.read().equals(isLink(stamp) ? readlinkSync(file, 'buffer') : readFileSync(file))
    } catch {
      return false
    }
  }
  const undone = edits.findLastIndex(({ before }) => isOnDisk(before))
  return undone < 0 || isOnDisk(edits.at(-1)?.after ?? null) ? edits : edits.slice(0, undone)
}

/** Someone else may have changed the file since the last edit. That stays out, unless this edit went over the same lines. */
async function replay(run: Git, result: Content | null, { before, after }: Edit): Promise<Content | null> {
  if (!result || !before || !after) return after
  const mode = before.mode === after.mode ? result.mode : after.mode
  const [ours, base] = [result.read(), before.read()]
  if (ours.equals(base)) return { ...after, mode }
  return withScratch(async (folder) => {
    const files = Object.entries({ ours, base, theirs: after.read() })
    for (const [name, content] of files) await writeFile(join(folder, name), content)
    const paths = files.map(([name]) => join(folder, name))
    const { status, bytes } = await run(['merge-file', '--stdout', '--theirs', ...paths], { accept: [NOT_TEXT] })
    return status === 0 && modeOf(after) !== LINK_MODE ? { mode, read: () => bytes } : after
  })
}

function modeOf({ mode }: Pick<Version, 'mode'>): string {
  if ((mode & constants.S_IFMT) === constants.S_IFLNK) return LINK_MODE
  return mode & 0o100 ? EXECUTABLE_MODE : FILE_MODE
}

/** Stores any number of contents with a few processes. */
class BlobWriter {
  private readonly run: Git
  private readonly known: Set<string | undefined>
  private waiting = new Map<string, Buffer>()
  private bytes = 0

  constructor(run: Git, known: Set<string | undefined>) {
    this.run = run
    this.known = known
  }

  async add(content: Buffer): Promise<string> {
    if (content.length > BATCH_BYTES) return writeBlob(this.run, content)
    const id = createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex')
    if (this.known.has(id)) return id
    this.waiting.set(id, content)
    if ((this.bytes += content.length) > BATCH_BYTES) await this.flush()
    return id
  }

  async flush(): Promise<void> {
    const { run, waiting } = this
    if (waiting.size === 0) return
    this.waiting = new Map()
    this.bytes = 0
    const { text } = await run(['cat-file', '--batch-check'], { input: [...waiting.keys()].join('\n') })
    const missing = [...text.matchAll(/^(\w+) missing$/gm)].flatMap(([, id = '']) => waiting.get(id) ?? [])
    const commands = missing.flatMap((content) => [Buffer.from(`blob\ndata ${content.length}\n`), content])
    if (commands.length > 0) await run(['fast-import', '--quiet'], { input: Buffer.concat(commands) })
  }
}
