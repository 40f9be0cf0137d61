import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises'
import { dirname, join, relative, sep } from 'node:path'
import filenamify from 'filenamify'
import writeFileAtomic from 'write-file-atomic'
import type { Agent } from '../../contract/agents.ts'
import { CohortError, invalid } from '../../contract/errors.ts'
import { MIB } from '../../contract/fields.ts'
import { confine } from '../../paths/confine.ts'
import { decodeText } from '../../text/decode.ts'

const NOTE_BYTES_MAX = MIB

export async function listNotes(agent: Agent): Promise<string[]> {
  const root = await notesFolder(agent)
  const entries = await readdir(root, { recursive: true, withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile())
  return files.map((entry) => relative(root, join(entry.parentPath, entry.name)).replaceAll(sep, '/')).toSorted()
}

export async function readNote(agent: Agent, path: string): Promise<string> {
  const { file, size } = await existingNote(agent, path)
  if (size > NOTE_BYTES_MAX)
    throw new CohortError('too-large', `"${path}" is over the limit of 1 MiB.`, `“${path}”超过 1 MiB 的上限。`)
  return decodeText(await readFile(file), path)
}

export async function writeNote(agent: Agent, path: string, text: string): Promise<void> {
  const file = await confine(await notesFolder(agent), path)
  if (
    path.split(/[\\/]/).some((name) => name !== '.' && (name === '' || filenamify(name, { maxLength: 255 }) !== name))
  ) {
    throw invalid(
      `"${path}" is not a legal file name on every system. Use a name such as plan.md.`,
      `“${path}”不是在所有系统上都合法的文件名。请使用类似 plan.md 的名称。`,
    )
  }
  await mkdir(dirname(file), { recursive: true })
  await writeFileAtomic(file, text)
}

export async function deleteNote(agent: Agent, path: string): Promise<void> {
  await rm((await existingNote(agent, path)).file)
}

async function existingNote(agent: Agent, path: string): Promise<{ file: string; size: number }> {
  const file = await confine(await notesFolder(agent), path)
  const stats = await stat(file).catch(() => null)
  if (!stats?.isFile()) throw new CohortError('not-found', `There is no note "${path}".`, `没有名为“${path}”的笔记。`)
  return { file, size: stats.size }
}

async function notesFolder({ storage }: Agent): Promise<string> {
  const folder = join(storage, 'storage')
  await mkdir(folder, { recursive: true })
  return folder
}
