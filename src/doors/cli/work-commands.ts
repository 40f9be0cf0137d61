// Giving goals, and following their works.
import { randomUUID } from 'node:crypto'
import type { Command } from 'commander'
import { CohortError, invalid, refused } from '../../contract/errors.ts'
import type { Group } from '../../contract/groups.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { millisecondsOf, repeatable, textOf } from './arguments.ts'
import { followWork, type Following } from './follow.ts'
import { readGoalFile } from './goal-file.ts'
import { findWork, groupForGoals, groupsInView, rowContexts, worksOf } from './naming.ts'
import { counted, note, print, styled } from './output.ts'
import { withHost, type Session } from './session.ts'
import { hasEnded, titleOf, workTable } from './work-lines.ts'

const SETTLED_LISTED = 5
const CHECK = [
  '--check <command>',
  "a command that the result must pass, beside the group's (repeatable)",
  repeatable,
] as const
const WORK_GROUP = ['-g, --group <group>', "the group, if it isn't the current folder's"] as const

/** Adds a command whose works are those of `--group`. */
export function workCommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option(...WORK_GROUP)
}

export function withFollowing(command: Command): Command {
  return command
    .option('--commit', 'commit the result if it gives status 0')
    .option('--timeout <time>', 'stop the work after that long, such as 20m', millisecondsOf)
}

export function addWorkCommands(program: Command): void {
  withFollowing(program.command('goal [group] [text]'))
    .usage('[options] [group] <text>')
    .description("give a goal to a group, or to the current folder's, and follow that work")
    .option(...CHECK)
    .action(
      async (
        first: string | undefined,
        second: string | undefined,
        options: Following & { check?: string[] },
        command: Command,
      ) => {
        const [group, text] = second === undefined ? [undefined, first] : [first, second]
        if (text === undefined) return command.error('error: give a goal, such as: cohort goal "Make the tests pass"')
        const goal = await textOf(text)
        await withHost(command.optsWithGlobals(), (session) => runGoal(session, group, goal, options))
      },
    )

  workCommand(program, 'queue [goals...]', 'add goals to the queue; with none, list the works')
    .option('-f, --file <file>', 'read goals from a file: one a line, or a list')
    .option(...CHECK)
    .option('--after <work>', "start from that work's result")
    .option('--chain', 'start each from the result of the one before')
    .option('--all', 'list earlier works too')
    .action(async (typed: string[], options: Queueing, command: Command) => {
      const { goals = [], leftOut = [] } = options.file === undefined ? {} : await readGoalFile(options.file)
      for (const line of leftOut) note([styled('dim', `Left out: ${headline(line)}`)])
      const all = [...(await Promise.all(typed.map(textOf))), ...goals]
      await withHost(command.optsWithGlobals(), (session) =>
        all.length > 0 ? addGoals(session, all, options) : listWorks(session, options.all),
      )
    })

  withFollowing(workCommand(program, 'watch [work]', 'follow a work until it ends or needs you')).action(
    (typed: string | undefined, options: Following, command: Command) =>
      withHost(command.optsWithGlobals(), async (session) => {
        const work = await findWork(
          session,
          typed,
          'to watch',
          ({ state }) => state === 'running',
          (each) => !hasEnded(each),
        )
        if (!session.json) note(titleOf(work))
        return followWork(session, work, options)
      }),
  )
}

async function runGoal(
  session: Session,
  typedGroup: string | undefined,
  goal: string,
  { check: checks, ...following }: Following & { check?: string[] },
): Promise<number> {
  const { remote, host } = session
  if (host === 'borrowed') {
    throw new CohortError(
      'unavailable',
      'The DSH that is running was started by another cohort command, and ends with it. Wait for that, or start DSH yourself.',
    )
  }
  if (typedGroup === undefined) await refuseGroupAsGoal(session, goal)
  const group = await groupForGoals(session, typedGroup)
  if (typedGroup === undefined) await requireModel(session, group)
  const { id } = await remote.call('work.create', { groupId: group.id, goal, checks }, randomUUID())
  return followWork(session, { id, groupId: group.id }, following)
}

/** `cohort goal "My team"` lacks its goal, and must not become one. */
async function refuseGroupAsGoal({ remote }: Session, goal: string): Promise<void> {
  const { groups } = await remote.call('group.list', {})
  if (groups.some(({ id, title }) => [id, title.toLowerCase()].includes(goal.toLowerCase())))
    throw invalid(`"${goal}" is a group, not a goal. Use: cohort goal <group> <text>, or cohort queue -g <group>.`)
}

async function requireModel({ remote }: Session, { leadId, overrides }: Group): Promise<void> {
  const [{ problem }, { agents }] = await Promise.all([remote.call('model.status', {}), remote.call('agent.list', {})])
  if (problem && !overrides[leadId]?.model && !agents.find(({ id }) => id === leadId)?.model)
    throw refused(`${problem.en} For DeepSeek, DEEPSEEK_API_KEY in DSH's environment serves too.`)
}

interface Queueing {
  file?: string
  check?: string[]
  after?: string
  chain?: boolean
  all?: boolean
}

async function addGoals(session: Session, goals: string[], { check: checks, after, chain }: Queueing): Promise<void> {
  const { remote, json, host } = session
  if (session.group === undefined) for (const goal of goals.slice(0, 1)) await refuseGroupAsGoal(session, goal)
  const group = await groupForGoals(session, session.group)
  const predecessor = after === undefined ? null : await findWork({ ...session, group: group.id }, after, '')
  const wanted = { groupId: group.id, goals, checks, after: predecessor?.id, chained: chain }
  const { ids } = await remote.call('work.create', wanted, randomUUID())
  const works = (await worksOf(remote, [group])).filter(({ id }) => ids.includes(id)).toReversed()
  print(json, { works }, () => [`Added ${counted(works.length, 'goal')} to ${group.title}.`, ...workTable(works)])
  if (host !== 'running') note('', `They start when you start DSH. To run one now: cohort watch ${works[0]?.number}`)
}

async function listWorks(session: Session, all: boolean | undefined): Promise<void> {
  const groups = await groupsInView(session)
  const [found, board] = await Promise.all([worksOf(session.remote, groups), session.remote.call('work.board', {})])
  const placeOf = ({ id }: WorkSummary): number => board.queued.findIndex((work) => work.id === id)
  const works = groups.flatMap(({ id }) => {
    const own = found.filter(({ groupId }) => groupId === id)
    const earlier = own.filter((work) => !all && hasEnded(work) && !work.readyToReview).slice(SETTLED_LISTED)
    // The queue comes last, in the order in which it starts.
    return own
      .filter((work) => !earlier.includes(work))
      .toSorted((a, b) => placeOf(a) - placeOf(b) || a.number - b.number)
  })
  const contexts = await rowContexts(session, works, board)
  print(session.json, { works }, () =>
    groups.flatMap(({ id, title, workspace }) => {
      const own = works.filter(({ groupId }) => groupId === id)
      return own.length > 0
        ? [[styled('bold', title), styled('dim', `  ${workspace}`)], ...workTable(own, contexts)]
        : []
    }),
  )
  if (works.length === 0 && !session.json) note('There is no work yet. Add one with: cohort queue "<goal>"')
}
