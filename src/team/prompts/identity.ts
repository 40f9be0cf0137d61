// Messages that tell a session who it is and who is with it. Each is sent when it changes, and again after a compaction.
import { statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Agent } from '../../contract/agents.ts'
import type { Group } from '../../contract/groups.ts'
import type { RoutineSettings } from '../../contract/oversight.ts'
import { clip, headline } from '../../text/clip.ts'
import type { Context } from '../base/context.ts'
import { preferencesOf } from '../base/preferences.ts'
import { groupOf, membersOf } from '../groups/store.ts'
import { isReadOnlyMember, permissionOf } from '../sessions/overrides.ts'
import type { Session, SessionKind } from '../sessions/store.ts'
import { oneLine, quote } from './quote.ts'

const GIT_ONLY_READS =
  "This folder's git data lies outside your sandbox. git status, diff, log, show and blame work; add, mv, rm, commit, stash, checkout and restore don't. Use plain mv and rm, leave changes uncommitted, and ask for no more access."

const HOW_TO_CITE =
  'Cite files by path, in backticks, so that the human can open them: `docs/a.md:10-24`, `a.pdf, page 3`, `a.pptx, slide 4`, `a.xlsx, sheet "S", row 17`.'

/** How what a read-only member has found reaches someone who can save it. */
const PASSING_ON: Partial<Record<SessionKind, string>> = {
  member: "You can't write files. Give what should be saved in full, for a member who can.",
  worker: "You can't write files. Hand in your findings in full: the assignments after yours get them.",
}

export function identityAndRoster(team: Context, session: Session, agent: Agent): string {
  const isConfinedWriter = !session.profile.readOnly && team.host.reachOf(permissionOf(team, session)) === 1
  const isGitClosed = isConfinedWriter && hasGitDataElsewhere(session.profile.cwd)
  return team.db.look(() => whoIsHere(team, session, agent)) + (isGitClosed ? `\n${GIT_ONLY_READS}` : '')
}

/** A linked worktree or a submodule has a file in place of `.git`, and a repository's sub-folder has nothing. */
function hasGitDataElsewhere(folder: string, isAbove = false): boolean {
  const found = statSync(join(folder, '.git'), { throwIfNoEntry: false })
  if (found) return isAbove || found.isFile()
  return dirname(folder) !== folder && hasGitDataElsewhere(dirname(folder), true)
}

function whoIsHere(team: Context, { groupId, kind, profile }: Session, agent: Agent): string {
  const { nickname } = preferencesOf(team)
  const identity = `You are ${oneLine(agent.name)} (#${agent.handle}).${nickname === 'human' ? '' : ` The human is called ${nickname}.`}`
  if (groupId === null || kind === 'delegate') return identity
  const group = groupOf(team, groupId)
  const roster = membersOf(team, group)
    .filter((member) => member.enabled)
    .map((member) => rosterLine(team, group, member, kind !== 'worker'))
  return [
    identity,
    group.name && `Group: ${oneLine(group.name)}`,
    group.purpose && `Purpose: ${clip(group.purpose, 2000)}`,
    `Members (all but the read-only can write files):\n${roster.join('\n')}`,
    kind !== 'control' && HOW_TO_CITE,
    profile.readOnly && PASSING_ON[kind],
    kind === 'member' &&
      (group.handoffs ? 'You may hand off to members with cohort_message.' : 'Hand-offs are off in this group.'),
    kind === 'captain' &&
      !group.workspace &&
      'Each member has a folder of its own: name files by absolute path when they pass between members.',
    kind === 'captain' &&
      group.worktrees &&
      "Each assignment runs in a git worktree of its own, so your folder doesn't show their results.",
  ]
    .filter(Boolean)
    .join('\n')
}

function rosterLine(team: Context, group: Group, member: Agent, withRole: boolean): string {
  const traits = [
    member.name.toLowerCase() !== member.handle.toLowerCase() && oneLine(member.name),
    member.id === group.leadId && (group.mode === 'command' ? 'captain' : 'lead'),
    isReadOnlyMember(team, group.id, member) && 'read-only',
  ].filter(Boolean)
  return `- #${member.handle}${traits.length > 0 ? ` (${traits.join(', ')})` : ''}${withRole ? `: ${headline(oneLine(member.role), 160)}` : ''}`
}

export function routineMessage({ name, text }: RoutineSettings): string {
  return `The human's routine "${oneLine(name)}" is due:\n${quote(text)}`
}
