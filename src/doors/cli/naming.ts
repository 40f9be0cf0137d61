// Which group and which work the person means.
import { sep } from 'node:path'
import { CohortError, invalid } from '../../contract/errors.ts'
import type { Dispatch, Group, Wait } from '../../contract/groups.ts'
import type { Board } from '../../contract/home.ts'
import { standstillOf } from '../../contract/standstill.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { realFolder } from '../../paths/folders.ts'
import { headline } from '../../text/clip.ts'
import { note, styled } from './output.ts'
import type { Remote } from './remote.ts'
import type { Session } from './session.ts'

const NUMBER = /^(?:#|work )?(\d+)$/i
const WORK_ID = /^work-[\w-]+$/
const CANDIDATES_LISTED = 10

/** What a work's row needs beyond the work: what to type for it, and what holds it up. */
export interface RowContext {
  name: string
  standstill: Wait | null
}

export type NameOf = (agentId: string) => string

export async function namesOf(remote: Remote): Promise<NameOf> {
  const { agents } = await remote.call('agent.list', { includeDeleted: true })
  return (agentId) => agents.find(({ id }) => id === agentId)?.name ?? agentId
}

/** The group that was named, or else the current folder's, or else all. */
export async function groupsInView({ remote, group }: Session): Promise<Group[]> {
  if (group) return [await remote.group(group)]
  const groups = (await remote.call('group.list', {})).groups.filter(({ archived }) => !archived)
  const here = realFolder(process.cwd()) + sep
  const around = groups.filter(
    ({ mode, workspace }) => mode === 'command' && workspace && here.startsWith(realFolder(workspace) + sep),
  )
  const nearest = Math.max(...around.map(({ workspace }) => realFolder(workspace).length))
  return around.length > 0 ? around.filter(({ workspace }) => realFolder(workspace).length === nearest) : groups
}

/** The group that is to take a goal. With none named it is the current folder's, which is made if need be. */
export async function groupForGoals({ remote }: Session, typed: string | undefined): Promise<Group> {
  if (typed !== undefined) {
    const group = await remote.group(typed)
    if (group.mode === 'command') return group
    const advice = `Run "cohort mode ${group.id} command" first.`
    throw new CohortError('refused', `${group.title} is in open mode, and has no captain. ${advice}`)
  }
  const language = Intl.DateTimeFormat().resolvedOptions().locale.startsWith('zh') ? 'zh' : 'en'
  const { group, created } = await remote.call('project.open', { workspace: process.cwd(), language })
  if (!created) return group
  const { title, workspace, worktrees, checks, setup, memberIds } = group
  const facts = [
    ['Team', memberIds.map(await namesOf(remote)).join(', ')],
    ['Checks', checks.join(', ') || 'none found; give one with --check'],
    ...(setup ? [['Setup', setup]] : []),
    ['Files', worktrees ? 'in worktrees; yours stay as they are until you commit' : 'changed in this folder itself'],
  ]
  note(
    [styled('bold', `Made the group ${title}`), ` for ${workspace}`],
    ...facts.map(([name = '', fact = '']) => [styled('dim', `  ${name.padEnd(8)}`), fact]),
    '',
  )
  return group
}

export function namesWork(typed: string): boolean {
  return NUMBER.test(typed) || WORK_ID.test(typed)
}

export async function worksOf(remote: Remote, groups: Group[]): Promise<WorkSummary[]> {
  const lists = await Promise.all(groups.map(({ id }) => remote.call('work.list', { groupId: id })))
  return lists.flatMap(({ works }) => works)
}

/** With no name it is the only work that fits the first of `fits` that any does. */
export async function findWork(
  session: Session,
  typed: string | undefined,
  purpose: string,
  ...fits: ((work: WorkSummary) => boolean)[]
): Promise<WorkSummary> {
  if (typed !== undefined && WORK_ID.test(typed)) return session.remote.call('work.get', { workId: typed })
  const number = Number(NUMBER.exec(typed ?? '')?.[1])
  if (typed !== undefined && Number.isNaN(number))
    throw invalid(`"${headline(typed)}" names no work. Give its number or its id, as "cohort queue" lists them.`)
  const groups = await groupsInView(session)
  const works = await worksOf(session.remote, groups)
  const tests = typed === undefined ? fits : [(work: WorkSummary) => work.number === number]
  const [found, ...others] = tests.map((test) => works.filter(test)).find(({ length }) => length > 0) ?? []
  if (found && others.length === 0) return found
  if (!found) {
    const where = groups.length === 1 ? ` in ${groups[0]?.title}` : ''
    throw new CohortError('not-found', `There is no work ${typed === undefined ? purpose : number}${where}.`)
  }
  const lines = [found, ...others]
    .slice(0, CANDIDATES_LISTED)
    .map((work) => `  ${nameAmong(groups, work)}  ${headline(work.goal)}`)
  throw invalid([`That could be any of ${others.length + 1} works. Name one:`, ...lines].join('\n'))
}

/** What to type for a work, from this folder and with no option. */
export async function nameHere(session: Session, work: WorkSummary): Promise<string> {
  return nameAmong(await groupsInView({ ...session, group: undefined }), work)
}

export async function rowContexts(
  session: Session,
  works: WorkSummary[],
  { open }: Board,
): Promise<Map<string, RowContext>> {
  const groups = await groupsInView({ ...session, group: undefined })
  const stepsOf = ({ id, state }: WorkSummary): Dispatch[] =>
    (state === 'running' && open.find((work) => work.id === id)?.steps) || []
  return new Map(
    works.map((work) => [work.id, { name: nameAmong(groups, work), standstill: standstillOf(stepsOf(work)) }]),
  )
}

function nameAmong(groups: Group[], { id, groupId, number }: WorkSummary): string {
  return groups.length === 1 && groups[0]?.id === groupId ? String(number) : id
}
