// A work's changes: reading them and committing them.
import { CohortError, refused } from '../../contract/errors.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { nameHere } from './naming.ts'
import { note, print, showProgress, spelledOut, styled, type Line, type Style } from './output.ts'
import type { Session } from './session.ts'
import { fileTable, rebaseStep, sizeOf } from './work-lines.ts'

export interface CommitOptions {
  message?: string
  branch?: string
  trustGitChanges?: boolean
}

interface Made {
  commit: string | null
  files: string[]
  lines: Line[]
}

/** In a pipe or a file, the patch is all that is written, byte for byte. */
export async function showDiff({ remote, json }: Session, workId: string, only?: 'summary'): Promise<void> {
  const changes = await remote.call('work.changes', { workId })
  const { files, gap } = changes
  const patch = Buffer.from(only ? '' : (await remote.call('work.patch', { workId })).base64, 'base64')
  if (json) return print(true, { ...changes, ...(!only && { patch: patch.toString() }) }, () => [])
  if (gap) note([styled('yellow', gap.en)])
  if (files.length === 0) return note('The work has changed nothing.')
  if (!only && !process.stdout.isTTY) return void process.stdout.write(patch)
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0)
  const size = sizeOf({ files: files.length, added: total('added'), removed: total('removed') })
  print(false, null, () => [...colouredLines(patch.toString()), ...fileTable(files), ['  ', ...size]])
}

function colouredLines(patch: string): Line[] {
  const readable = patch.replace(/^GIT binary patch\n(?:(?!diff --git ).*\n)*/gm, 'A binary file\n')
  let isInHunk = false
  return (readable ? readable.split(/\r?\n/) : []).map((line) => {
    if (line.startsWith('diff --git ') || line.startsWith('@@')) isInHunk = line.startsWith('@@')
    const styles: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' }
    const style = isInHunk ? styles[line.charAt(0)] : line.startsWith('diff') ? 'bold' : 'dim'
    return style ? [styled(style, spelledOut(line))] : spelledOut(line)
  })
}

/** `confirm` is asked once the person has seen what will land where. */
export async function commitWork(
  session: Session,
  work: WorkSummary,
  options: CommitOptions,
  confirm?: () => Promise<boolean>,
): Promise<Made | null> {
  try {
    return await previewAndCommit(session, work, options, confirm)
  } catch (error) {
    if (!(error instanceof CohortError) || error.code !== 'refused') throw error
    const { hindrance } = await session.remote.call('work.get', { workId: work.id })
    if (!hindrance?.canReopen) throw error
    const [command, does] = rebaseStep(await nameHere(session, work))
    throw refused(`${error.message.trimEnd()}\nRun "cohort ${command}" to ${does}.`)
  }
}

async function previewAndCommit(
  { remote }: Session,
  { id: workId, revision }: WorkSummary,
  options: CommitOptions,
  confirm?: () => Promise<boolean>,
): Promise<Made | null> {
  const preview = await remote.call('work.previewCommit', { workId })
  // A new branch gets past some obstacles, and the host refuses the others.
  if (preview.obstacle && !options.branch) throw refused(preview.obstacle.en)
  const [branch, message] = [options.branch ?? preview.branch, options.message ?? preview.message]
  if (confirm) {
    note(`To commit on ${branch} in ${preview.repository}:`, '', `  ${message.replaceAll('\n', '\n  ')}`, '')
    note(...fileTable(preview.files), '')
    if (!(await confirm())) return null
  }
  showProgress(
    preview.checks.length > 0 ? `Running ${preview.checks.join(', ')} on top of your branch…` : 'Committing…',
  )
  await remote.call('work.attend', { workId })
  const { commit, files } = await remote.call('work.apply', { workId, revision, ...options })
  const lines = [
    [styled('green', 'Committed'), ` ${commit?.slice(0, 10) ?? 'already'} on ${branch}: ${headline(message, 72)}`],
  ]
  return { commit, files, lines }
}
