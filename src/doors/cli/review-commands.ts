// What becomes of a work's changes.
import type { Command } from 'commander'
import { isReviewable, type Comment } from '../../contract/changes.ts'
import { invalid, refused } from '../../contract/errors.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { repeatable, textOf } from './arguments.ts'
import { askLine } from './ask.ts'
import { EXIT } from './exit.ts'
import { followWork, type Following } from './follow.ts'
import { findWork, namesWork } from './naming.ts'
import { note, print, remark } from './output.ts'
import { commitWork, showDiff, type CommitOptions } from './review.ts'
import { withHost, type Session } from './session.ts'
import { withFollowing, workCommand } from './work-commands.ts'
import { hasEnded, titleOf } from './work-lines.ts'

const YES = ['-y, --yes', "don't ask first"] as const
const ON_A_LINE = /^(.+?)(?::(\d+))?[:：]\s*(\S.*)$/s

type Commenting = Following & { on?: string[]; rebase?: boolean }

export function addReviewCommands(program: Command): void {
  workCommand(program, 'diff [work]', "print a work's changes, as a patch that git apply takes")
    .option('--stat', 'only list the files')
    .action((typed: string | undefined, { stat }: { stat?: boolean }, command: Command) =>
      withHost(command.optsWithGlobals(), async (session) => {
        const work = await findWork(session, typed, 'with changes to review', isReviewable, isUnderWay)
        await showDiff(session, work.id, stat ? 'summary' : undefined)
      }),
    )

  withFollowing(workCommand(program, 'comment [work] [text]', 'send a work back with comments, and follow it'))
    .option('--on <path:line: text>', 'a comment on a line, or with no line on a file (repeatable)', repeatable)
    .option('--rebase', 'move it onto your branch as that is now, and have the team mend what stopped the commit')
    .action(async (first: string | undefined, second: string | undefined, options: Commenting, command: Command) => {
      const isNamed = second !== undefined || namesWork(first ?? '')
      const [typed, argument] = isNamed ? [first, second] : [undefined, first]
      const text = argument === undefined ? undefined : await textOf(argument)
      const comments = (options.on ?? []).map(commentOf)
      const hasWords = text !== undefined || comments.length > 0
      if (!hasWords && !options.rebase) return command.error('error: give a text, --on or --rebase')
      await withHost(command.optsWithGlobals(), async (session) => {
        const { remote } = session
        const work = await findWork(session, typed, 'to comment on', isReviewable, isUnderWay)
        const { id: workId, groupId } = work
        const [latest] = (await remote.call('group.messages', { groupId, workId, limit: 1 })).messages
        await remote.call('work.attend', { workId })
        if (options.rebase) await remote.call('work.reopen', { workId })
        if (hasWords) await remote.call('work.requestChanges', { workId, text, comments })
        return followWork(session, work, { ...options, after: latest?.id })
      })
    })

  workCommand(program, 'commit [work]', "commit a work's changes in your name")
    .option('-m, --message <text>', "in place of the captain's draft")
    .option('-b, --branch <name>', 'commit on a new branch')
    .option('--trust-git-changes', "go ahead although the work changed git's hooks or settings")
    .option(...YES)
    .action(
      (
        typed: string | undefined,
        { yes, message, branch, trustGitChanges }: CommitOptions & { yes?: boolean },
        command: Command,
      ) =>
        withHost(command.optsWithGlobals(), async (session) => {
          const work = await findWork(session, typed, 'to commit', isReviewable)
          const asks = session.isInteractive && !yes
          // To commit a work is to accept it, which a script must not do to one that it didn't name.
          if (work.state === 'awaiting-acceptance' && !asks && !yes && typed === undefined)
            throw refused(
              `Work ${work.number} awaits your acceptance. ${work.verdictNote?.en ?? ''} Name it to commit it.`,
            )
          const isInDoubt = work.verdict !== 'verified' || work.caveat !== null
          if (asks) note(titleOf(work), ...(work.verdictNote ? [work.verdictNote.en] : []), '')
          else if (isInDoubt && work.verdictNote && !session.json) note([remark(work.verdictNote)])
          const confirm = asks ? () => agrees(session, 'Commit?') : undefined
          const made = await commitWork(session, work, { message, branch, trustGitChanges }, confirm)
          if (!made) return EXIT.failed
          print(session.json, { commit: made.commit, files: made.files }, () => made.lines)
        }),
    )

  workCommand(program, 'discard [work]', 'stop a work, and remove its worktrees and branches')
    .option(...YES)
    .action((typed: string | undefined, { yes }: { yes?: boolean }, command: Command) =>
      withHost(command.optsWithGlobals(), async (session) => {
        const { remote, json } = session
        const work = await findWork(session, typed, 'to discard', (each) => isReviewable(each) || !hasEnded(each))
        const { id: workId, number } = work
        if (session.isInteractive && !yes) {
          note(titleOf(work))
          if (!(await agrees(session, "Discard it? This can't be undone."))) return EXIT.failed
        }
        // Stopped first, so that only its removal runs on a host that was started for this.
        await remote.call('work.stop', { workId })
        await remote.call('work.attend', { workId })
        await remote.call('work.discard', { workId })
        const after = await remote.call('work.get', { workId })
        const stay = after.branch === null && work.changed ? " Its changes are still in the group's folder." : ''
        print(json, { work: after }, () => [`Discarded work ${number}.${stay}`])
      }),
    )
}

function isUnderWay(work: WorkSummary): boolean {
  return !hasEnded(work) && work.startedAt !== null
}

async function agrees({ interrupted }: Session, question: string): Promise<boolean> {
  return /^y(?:es)?$/i.test(await askLine(`${question} [y/N]`, interrupted))
}

function commentOf(typed: string): Comment {
  const [, path, line, text] = ON_A_LINE.exec(typed) ?? []
  if (!path || !text || (!line && /^\d+:?$/.test(text)))
    throw invalid(`--on "${typed}" needs a place and a text, such as "src/add.js:12: use a constant".`)
  return { path: path.replaceAll('\\', '/').replace(/^\.\//, ''), line: line ? Number(line) : undefined, text }
}
