// What is known to stand between a finished work and its commit, without asking git.
import type { CommitFailure, Hindrance } from '../../contract/changes.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { headline, listed } from '../../text/clip.ts'
import type { Team } from '../dispatch/team.ts'
import { standingOf, standings } from './standings.ts'
import { works, type WorkRow } from './store.ts'

const FILES_NAMED = 3

export function hindranceOf(team: Team, work: WorkRow): Hindrance | null {
  // It builds on its predecessor, and so may well conflict with a branch that lacks that.
  const first = uncommittedPredecessor(team, work)
  if (first) return { kind: 'predecessor', text: commitFirst(first), canReopen: false }
  const failure = presentFailure(team, work)
  if (!failure) return null
  const canReopen = failure.kind !== 'conflict' || work.repository !== null
  return { kind: failure.kind, text: summarise(failure, canReopen), canReopen }
}

function presentFailure(team: Team, work: WorkRow): CommitFailure | null {
  const known = standings.find(team, work.id)
  if (known?.round !== work.round) return null
  const { conflicts: files = [], head } = known.changed ?? {}
  if (files.length > 0) return { kind: 'conflict', files }
  const { failure } = work.landing
  return failure && failure.kind !== 'conflict' && failure.head === head ? failure : null
}

/** One that changed nothing stands for its own predecessor. */
export function uncommittedPredecessor(team: Team, { after }: WorkRow): WorkRow | null {
  const predecessor = works.find(team, after)
  if (!predecessor) return null
  const { changed, applied, discarded } = standingOf(team, predecessor)
  if (changed === null) return uncommittedPredecessor(team, predecessor)
  return applied || discarded ? null : predecessor
}

export function commitFirst({ number }: WorkRow): Phrase {
  return say(`It comes after work ${number}. Commit that one first.`, `它接续于事项 ${number}。请先提交该事项。`)
}

function summarise(failure: CommitFailure, canReopen: boolean): Phrase {
  switch (failure.kind) {
    case 'conflict': {
      const files = listed(failure.files, FILES_NAMED)
      return canReopen
        ? say(`It conflicts with your branch in ${files}.`, `它与你的分支冲突：${files}。`)
        : say(
            `It overlaps your own changes in ${files}. Commit yours first, or both by hand.`,
            `它与你自己的改动重叠：${files}。请先提交你的改动，或手动一并提交。`,
          )
    }
    case 'checks': {
      const command = headline(failure.command)
      return failure.failsWithoutWork
        ? say(
            `Your branch fails a check, with or without this work: ${command}`,
            `无论有没有此事项，你的分支都通不过检查：${command}`,
          )
        : say(`On top of your branch, a check failed: ${command}`, `在你的分支之上，检查未通过：${command}`)
    }
    case 'hook':
      return say('Your git hook refused the last try to commit it.', '上次提交被你的 git 钩子拒绝。')
  }
}
