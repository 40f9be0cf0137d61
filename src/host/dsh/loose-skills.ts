// DSH passes over a skill that has no name, a name in Chinese, or a colon in its description. People have many such.
import { readdir, readFile, stat } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { MIB } from '../../contract/fields.ts'
import { decodeText } from '../../text/decode.ts'
import { readSkillFile } from '../../text/skill-file.ts'
import type { Skill } from './types.ts'

export interface Candidate extends Skill {
  locator: { directory: string; isLoose?: boolean }
}

export interface FolderProvider {
  name: string
  list(options: object): Promise<Candidate[] | { candidates: Candidate[] }>
  get(candidate: Candidate, options: object): Promise<Skill | undefined>
}

/** What DSH gives the skills of a custom folder. */
const ORIGIN = { source: 'custom', rank: 300 }

export function withLooseSkills(strict: FolderProvider, folders: string[]): FolderProvider {
  async function load(directory: string): Promise<(Candidate & { content: string }) | undefined> {
    const path = join(directory, 'SKILL.md')
    try {
      const found = await stat(path)
      if (!found.isFile() || found.size > MIB) return undefined
      const skill = readSkillFile(decodeText(await readFile(path), path), basename(directory))
      const place = {
        provider: strict.name,
        path,
        locator: { directory, isLoose: true },
        resourceBase: { kind: 'directory', path: directory },
      }
      return skill ? { ...skill, ...ORIGIN, ...place } : undefined
    } catch {
      return undefined
    }
  }

  return {
    name: strict.name,
    async list(options) {
      const found = await strict.list(options)
      const taken = candidatesOf(found)
      const others = (await Promise.all(folders.map(entriesOf)))
        .flat()
        .filter((directory) => !taken.some(({ locator }) => locator.directory === directory))
      const loose = (await Promise.all(others.map(load))).filter((skill) => skill !== undefined)
      const candidates = [...taken, ...loose.filter(({ name }) => !taken.some((skill) => skill.name === name))]
      return Array.isArray(found) ? candidates : { ...found, candidates }
    },
    get: (candidate, options) =>
      candidate.locator.isLoose ? load(candidate.locator.directory) : strict.get(candidate, options),
  }
}

export function candidatesOf(found: Awaited<ReturnType<FolderProvider['list']>>): Candidate[] {
  return Array.isArray(found) ? found : found.candidates
}

async function entriesOf(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => resolve(folder, name))
}
