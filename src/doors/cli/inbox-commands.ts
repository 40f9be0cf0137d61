// What needs the human, and the reply.
import type { Command } from 'commander'
import { CohortError, invalid } from '../../contract/errors.ts'
import type { Need } from '../../contract/groups.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { textOf } from './arguments.ts'
import { askInPlace, canReplyTo, needWithReplies, reply } from './ask.ts'
import { EXIT } from './exit.ts'
import { followWork, needsOfWork } from './follow.ts'
import { findWork, groupsInView, nameHere, namesOf, namesWork, rowContexts } from './naming.ts'
import { choicesOf, fittedBy, nameOfNeed } from './needs.ts'
import { note, print, styled, type Line } from './output.ts'
import { withHost, type Session } from './session.ts'
import { workCommand } from './work-commands.ts'
import { titleOf, workTable } from './work-lines.ts'

/** So that a mistyped or outdated name is never sent as an answer. */
const NEED_ID = /^(?:[a-z]+:)?[a-z]+-[0-9a-f]{12}\b\S*$/

export function addInboxCommands(program: Command): void {
  program
    .command('inbox')
    .description('list what needs you, and what is ready to review')
    .option('-g, --group <group>', 'of one group alone')
    .action((_options, command: Command) => withHost(command.optsWithGlobals(), showInbox))

  workCommand(
    program,
    'answer [work] [reply...]',
    'reply to a question, an approval or whatever else needs you',
  ).action(async (first: string | undefined, rest: string[], _options, command: Command) => {
    const words = await Promise.all((first === undefined ? [] : [first, ...rest]).map(textOf))
    await withHost(command.optsWithGlobals(), (session) => answer(session, words))
  })
}

async function showInbox(session: Session): Promise<void> {
  const { remote, json } = session
  const groupId = session.group && (await remote.group(session.group)).id
  const [inbox, { works: toReview }, { groups }, board, nameOf] = await Promise.all([
    remote.call('inbox.list', {}),
    remote.call('work.toReview', { groupId }),
    remote.call('group.list', {}),
    remote.call('work.board', {}),
    namesOf(remote),
  ])
  const needs = inbox.needs.filter((need) => !groupId || need.groupId === groupId)
  if (json) return print(true, { needs: needs.map(withReplies), toReview }, () => [])
  const groupTitle = (id: string | null): string => groups.find((group) => group.id === id)?.title ?? ''
  const blocks: Line[][] = []
  for (const need of needs) {
    const work = [...board.open, ...board.queued].find(({ id }) => id === need.workId)
    const isItsOnly = work && needs.filter(({ workId }) => workId === work.id).length === 1
    const title = groupTitle(need.groupId)
    const head = work ? [[...titleOf(work), styled('dim', `  ${title}`)]] : title ? [[styled('bold', title)]] : []
    blocks.push([
      ...head,
      ...needWithReplies(need, isItsOnly ? await nameHere(session, work) : nameOfNeed(need), nameOf, work?.hindrance),
    ])
  }
  const contexts = await rowContexts(session, toReview, board)
  for (const [id, works] of Map.groupBy(toReview, (work) => work.groupId))
    blocks.push([
      [styled('bold', 'Ready to review'), styled('dim', `  ${groupTitle(id)}`)],
      ...workTable(works.toReversed(), contexts),
    ])
  print(false, null, () =>
    blocks.length > 0 ? blocks.flatMap((block) => ['', ...block]).slice(1) : ['Nothing needs you.'],
  )
}

function withReplies(need: Need): Need & { replies: string[] } {
  return { ...need, replies: choicesOf(need).map(({ word }) => word) }
}

async function answer(session: Session, words: string[]): Promise<number> {
  const { remote, json } = session
  const { needs, said } = await findNeeds(session, words)
  const [need, ...others] = needs
  if (!need) throw new CohortError('not-found', 'Nothing there waits for a reply. See "cohort inbox".')
  const nameOf = await namesOf(remote)
  if (said.length === 0 && !session.isInteractive) throw invalid('Give a reply. "cohort inbox" shows those that fit.')
  if (said.length > 0 && others.length > 0) {
    const lines = needs.map((each) => `  ${nameOfNeed(each)}  ${headline(each.text.en)}`)
    throw invalid([`That could answer any of ${needs.length}. Name one:`, ...lines].join('\n'))
  }
  let exit: number = EXIT.done
  for (const each of needs) {
    const work: WorkSummary | null = each.workId ? await remote.call('work.get', { workId: each.workId }) : null
    const place = work && { groupId: work.groupId, workId: work.id }
    const [latest] = place ? (await remote.call('group.messages', { ...place, limit: 1 })).messages : []
    // Following an earlier one may have settled it.
    if (each !== need && !(await remote.call('inbox.list', {})).needs.some(({ id }) => id === each.id)) continue
    if (said.length > 0) await reply(session, each, said)
    else {
      if (work) note(titleOf(work))
      if (!(await askInPlace(session, each, nameOf, session.interrupted))) continue
    }
    // The work can only go on while its host is there.
    if (work && session.host === 'own') exit = await followWork(session, work, { after: latest?.id })
    else print(json, { answered: each.id }, () => [work ? `Answered, for work ${work.number}.` : 'Answered.'])
  }
  return exit
}

/** The first word may name a work or a need. Without that, all that is in view is meant. */
async function findNeeds(session: Session, words: string[]): Promise<{ needs: Need[]; said: string[] }> {
  const { remote } = session
  const [first = '', ...rest] = words
  if (namesWork(first)) {
    const work = await findWork(session, first, '')
    const own = needsOfWork(work, await remote.call('group.status', { groupId: work.groupId }))
    return { needs: fittedBy(own, rest), said: rest }
  }
  const { needs } = await remote.call('inbox.list', {})
  // Several groups may wait for one provider, and one try serves them all.
  const named = needs.filter((need) => need.id === first || (rest.length > 0 && nameOfNeed(need) === first)).slice(0, 1)
  if (named.length > 0 || NEED_ID.test(first)) return { needs: named, said: rest }
  const inView = new Set((await groupsInView(session)).map(({ id }) => id))
  const isMeant = ({ groupId }: Need): boolean => (groupId === null ? words.length === 0 : inView.has(groupId))
  return { needs: needs.filter((need) => isMeant(need) && canReplyTo(need)), said: words }
}
