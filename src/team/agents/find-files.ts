// Where a folder keeps its agent files and skills.
import { existsSync } from 'node:fs'
import { readdir, readFile, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { invalid } from '../../contract/errors.ts'
import { MIB } from '../../contract/fields.ts'
import { AGENT_FILE, AGENT_FILES_MAX } from '../../contract/imports.ts'
import { decodeText } from '../../text/decode.ts'
import { readSkillFile } from '../../text/skill-file.ts'

const FOLDERS_MAX = 2000
/** These hold Markdown with front matter too, but no agents. */
const NOT_AGENTS = /^(?:\..*|node_modules|skills|commands)$/

/** The folder's `.claude/<part>`, relative to it, if there is one. */
export function claudeFolder(folder: string, part: 'agents' | 'skills'): string | undefined {
  const path = basename(folder) === '.claude' ? part : `.claude/${part}`
  return existsSync(join(folder, path)) ? path : undefined
}

/** The Markdown files under `start`, relative to `folder`. Links to folders below it aren't followed. */
export async function markdownFiles(folder: string, start: string): Promise<string[]> {
  const files: string[] = []
  const folders = [start]
  for (const current of folders) {
    for (const entry of await readdir(join(folder, current), { withFileTypes: true })) {
      const path = current ? `${current}/${entry.name}` : entry.name
      if (entry.isDirectory()) folders.push(...(NOT_AGENTS.test(entry.name) ? [] : [path]))
      else if (AGENT_FILE.test(entry.name) && !entry.name.startsWith('.')) files.push(path)
    }
    if (files.length > AGENT_FILES_MAX || folders.length > FOLDERS_MAX)
      throw invalid(
        `${folder} has over ${AGENT_FILES_MAX} Markdown files or ${FOLDERS_MAX} folders. Choose the folder that holds the agents.`,
        `${folder} 中的 Markdown 文件超过 ${AGENT_FILES_MAX} 个，或文件夹超过 ${FOLDERS_MAX} 个。请直接选择存放 Agent 的文件夹。`,
      )
  }
  return files.toSorted()
}

export async function readMarkdown(folder: string, file: string): Promise<string> {
  const path = join(folder, file)
  const found = await stat(path)
  if (!found.isFile() || found.size > MIB)
    throw invalid(`${file} is not a file of at most 1 MiB.`, `${file} 不是 1 MiB 以内的文件。`)
  return decodeText(await readFile(path), file)
}

/** By the names of their folders. `skip` is told of each that can't be used. */
export async function skillNames(folder: string, skip: (error: unknown) => void): Promise<string[]> {
  const names: string[] = []
  for (const name of (await readdir(folder)).toSorted()) {
    const file = `${name}/SKILL.md`
    if (!existsSync(join(folder, file))) continue
    try {
      if (readSkillFile(await readMarkdown(folder, file), name)) names.push(name)
      else skip(invalid(`${file} has no description in its front matter.`, `${file} 的开头没有写明 description。`))
    } catch (error) {
      skip(error)
    }
  }
  return names
}
