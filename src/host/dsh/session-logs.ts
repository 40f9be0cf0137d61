// Sessions are backed up as DSH's own files, so that a newer DSH migrates them as it would its own.
// Both hosts keep a log in `<root>/<folder named after the cwd>/<id>/`, with a header that must agree with that place.
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, readFile, rm } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, sep } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { copyTree, copyWhole } from '../../backup/copy.ts'
import type { SessionLogs } from '../../backup/port.ts'
import { messageOf } from '../../contract/errors.ts'
import { joinLog, splitLog, type Header } from './log-file.ts'
import { serviceOf } from './probe.ts'
import type { Context } from './types.ts'

const LOG_FILE = /\.jsonl(?:\.zstd)?$/
const ATTACHMENT = /"attachmentId":"sha256:([0-9a-f]{64})"/g
/** Images, and on 0.2 files by content and by name. */
const ATTACHMENT_FOLDERS = ['objects', 'file-objects', 'files']

export function createSessionLogs(ctx: Context): SessionLogs {
  function folderOf(header: Header): string {
    const path = serviceOf(ctx, 'sessionPersistence').locate(header)?.path
    if (path === undefined) throw new Error("This DSH doesn't keep sessions in files of their own.")
    return dirname(path)
  }

  /** By the folder's name, wherever each is. */
  async function storedFolders(): Promise<Map<string, string>> {
    const root = dirname(dirname(folderOf({ id: 'any' })))
    const folders = new Map<string, string>()
    for (const project of await namesIn(root))
      for (const name of await namesIn(join(root, project))) folders.set(name, join(root, project, name))
    return folders
  }

  return {
    async save(sessionIds, folder) {
      await mkdir(folder)
      const live = sessionIds.flatMap((id) => serviceOf(ctx, 'agents').get(id)?.session ?? [])
      await Promise.all(live.map((session) => serviceOf(ctx, 'sessions').flush(session)))
      const stored = await storedFolders().catch(messageOf)
      if (typeof stored === 'string') return [`Session logs: ${stored}`]
      const attachments = ctx.get('attachments')?.root
      const leftOut: string[] = []
      const hashes = new Set<string>()
      for (const id of sessionIds) {
        const name = basename(folderOf({ id }))
        const source = stored.get(name)
        if (source === undefined) continue
        // A log only grows, and DSH drops a last record that is cut short.
        for (const file of await logsIn(source))
          leftOut.push(...(await copyTree(join(source, file), join(folder, 'sessions', name, file))))
        if (attachments === undefined || !existsSync(attachments)) continue
        try {
          for (const event of (await serviceOf(ctx, 'sessionQuery').readSession(id)).events)
            for (const [, hash = ''] of JSON.stringify(event).matchAll(ATTACHMENT)) hashes.add(hash)
        } catch (error) {
          leftOut.push(`The attachments of the session ${id}: ${messageOf(error)}`)
        }
      }
      for (const path of [...hashes].flatMap(attachmentPaths))
        leftOut.push(...(await copyTree(join(attachments ?? '', path), join(folder, 'attachments', path))))
      return leftOut
    },

    async restore(folder, aside, relocate) {
      // These services are optional, so they may load after Cohort.
      await ctx.get('loader')?.await()
      const attachments = ctx.get('attachments')?.root
      if (attachments !== undefined) await restoreAttachments(join(folder, 'attachments'), attachments)
      const names = await namesIn(join(folder, 'sessions'))
      if (names.length === 0) return
      const stored = await storedFolders()
      for (const name of names) {
        const source = join(folder, 'sessions', name)
        const logs = await Promise.all(
          (await logsIn(source)).map(async (file) => ({ file, ...splitLog(file, await readFile(join(source, file))) })),
        )
        const present = stored.get(name)
        if (present !== undefined) {
          await mkdir(aside, { recursive: true })
          await copyWhole(present, await mkdtemp(join(aside, `${name}-`)))
          await rm(present, { recursive: true })
        }
        for (const { file, header, events } of logs) {
          const cwd = header.cwd && relocate(header.cwd)
          // DSH refuses a header with another system's path.
          const moved = { ...header, cwd: cwd === undefined || isAbsolute(cwd) ? cwd : join(sep, cwd) }
          await mkdir(folderOf(moved), { recursive: true, mode: 0o700 })
          await writeFileAtomic(join(folderOf(moved), file), joinLog(file, moved, events), { mode: 0o600 })
        }
      }
    },
  }
}

function attachmentPaths(hash: string): string[] {
  return ATTACHMENT_FOLDERS.map((kind) => join(kind, hash.slice(0, 2), hash))
}

/** A name stands for its content, so one that is there already is right. */
async function restoreAttachments(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return
  for (const path of await readdir(from, { recursive: true, withFileTypes: true })) {
    const source = join(path.parentPath, path.name)
    const target = to + source.slice(from.length)
    if (!path.isFile() || existsSync(target)) continue
    await mkdir(dirname(target), { recursive: true, mode: 0o700 })
    await writeFileAtomic(target, await readFile(source), { mode: 0o600 })
  }
}

async function logsIn(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter((name) => LOG_FILE.test(name))
}

/** Of the folders in it. */
async function namesIn(folder: string): Promise<string[]> {
  const entries = existsSync(folder) ? await readdir(folder, { withFileTypes: true }) : []
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name)
}
