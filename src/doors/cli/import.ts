import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { invalid } from '../../contract/errors.ts'
import { BODY_BYTES_MAX } from '../../contract/fields.ts'
import type { Imported } from '../../contract/imports.ts'
import { listed } from '../../text/clip.ts'
import { decodeText } from '../../text/decode.ts'
import { print } from './output.ts'
import type { Remote } from './remote.ts'

/** Imports a team file, an agent file or a folder, and prints what came of it. */
export async function importPath(
  remote: Remote,
  path: string,
  { skills, json }: { skills?: boolean; json?: boolean },
): Promise<void> {
  const found = await stat(path)
  if (!found.isDirectory()) {
    if (found.size > BODY_BYTES_MAX) throw invalid(`"${path}" is over the limit of 4 MiB.`)
    const text = decodeText(await readFile(path), path)
    const imported = await remote.call('team.import', { text, fileName: basename(path) })
    return print(json, imported, () => linesOf(imported))
  }
  const source = { folder: path, anywhere: true }
  const offered = (await remote.call('folder.offer', source)).skills
  const imported = await remote.call('folder.import', { ...source, skills })
  const ofSkills = skills
    ? `They can use the skills ${listed(offered)}.`
    : `Run it again with --skills to let them use ${listed(offered)}.`
  print(json, imported, () => [...linesOf(imported), ...(offered.length > 0 ? [ofSkills] : [])])
}

function linesOf({ agents, groups, lowered, flagged, leftOut }: Imported): string[] {
  return [`Imported agents: ${agents}; groups: ${groups}.`, ...[...lowered, ...flagged, ...leftOut].map(({ en }) => en)]
}
