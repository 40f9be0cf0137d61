// The tools for what is an agent's own: its notes, knowledge, memory and helper.
import * as z from 'zod'
import { refused } from '../../contract/errors.ts'
import { filledText, path, query, text } from '../../contract/fields.ts'
import { memoryText } from '../../contract/knowledge.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { runChild } from '../delegation/child.ts'
import { callingAgent } from '../dispatch/caller.ts'
import { withWarning } from '../files/documents.ts'
import { sourcesOf } from '../files/libraries.ts'
import { deleteNote, listNotes, readNote, writeNote } from '../memory/notes.ts'
import { memoryFolder, scopeOf, searchMemories } from '../memory/store.ts'
import { listMemories, MEMORY_TOOL } from '../prompts/memories.ts'
import { quote } from '../prompts/quote.ts'
import { profileFor } from '../sessions/profile.ts'
import { planRequest } from '../turns/gate.ts'
import { repairWorkspace } from '../turns/repair.ts'
import { defineTool, required } from './define.ts'

const PAGE_CHARACTERS = 24_000

function pageOf(whole: string, offset: number): string {
  const end = offset + PAGE_CHARACTERS
  const page = whole.slice(offset, end).toWellFormed()
  return whole.length > end ? `${page}… [cut: ${whole.length - end} more characters; go on with offset ${end}]` : page
}

export const notesTool = defineTool({
  name: 'cohort_notes',
  description: 'Your own text notes, kept across all your sessions. Not for deliverables.',
  input: z.object({
    op: z.enum(['list', 'read', 'write', 'delete']),
    path: path.optional(),
    text: text.optional(),
    offset: z.int().min(0).default(0),
  }),
  async run(call, input) {
    const { agent } = callingAgent(call)
    if (input.op === 'list') return pageOf((await listNotes(agent)).join('\n'), input.offset) || 'You have no notes.'
    const name = required(input.path, 'path')
    if (input.op === 'read') return pageOf(await readNote(agent, name), input.offset)
    if (input.op === 'write') await writeNote(agent, name, required(input.text, 'text'))
    else await deleteNote(agent, name)
    call.team.db.changed('notes')
    return 'Done.'
  },
})

export const knowledgeTool = defineTool({
  name: 'cohort_knowledge',
  description:
    'The documents that the human has given you. search {query}: ranked full text. read {path, page?}: a path as list or search gave it. list {page?}.',
  input: z.object({
    op: z.enum(['list', 'search', 'read']),
    query: query.optional(),
    path: path.optional(),
    page: z.int().min(1).default(1),
  }),
  async run(call, input) {
    const { team } = call
    const { agent, session } = callingAgent(call)
    const sources = sourcesOf(team, agent)
    if (sources.length === 0) throw refused('No knowledge is bound to you now.')
    if (input.op === 'list') {
      const { paths, pages } = await team.knowledge.list(sources, input.page)
      return [...paths, pages > 1 ? `[page ${input.page} of ${pages}]` : ''].join('\n').trim() || 'There are no files.'
    }
    if (input.op === 'search') {
      const { hits, more, skipped } = await team.knowledge.search(sources, required(input.query, 'query'))
      return paragraphs([
        ...hits.map(
          (hit) =>
            `${hit.path} (${hit.place}; read page ${hit.page}; sha256 ${hit.hash.slice(0, 12)})\n${quote(hit.excerpt)}`,
        ),
        hits.length === 0 && 'Nothing found.',
        more && '[Cut short: there are more hits. Use more specific words.]',
        skipped.length > 0 && `Skipped, wholly or in part:\n${skipped.map((line) => `- ${line}`).join('\n')}`,
      ])
    }
    const page = await team.knowledge.read(sources, required(input.path, 'path'), input.page)
    if ('text' in page) {
      const about = [
        `read page ${input.page} of ${page.pages}`,
        page.from && `begins with ${page.from}`,
        `sha256 ${page.hash.slice(0, 12)}`,
      ]
      return `[${about.filter(Boolean).join('; ')}]\n${withWarning(page)}`
    }
    const { images } = await team.host.modelInfo(planRequest(team, session.id).model)
    if (!images) throw refused(`"${input.path}" is an image, and your model can't take images.`)
    return { text: `The image ${input.path}:`, image: page.image }
  },
})

export const memoryTool = defineTool({
  name: MEMORY_TOOL,
  description:
    'Long-term memory. propose {text}: one lasting fact or preference; it counts once the human confirms it. search {query}.',
  input: z.object({ op: z.enum(['propose', 'search']), text: memoryText.optional(), query: query.optional() }),
  async run(call, input) {
    const { team, act } = call
    const { agent, session } = callingAgent(call)
    const scope = scopeOf(agent, memoryFolder(team, session))
    if (input.op === 'search') {
      return listMemories(searchMemories(team, scope, required(input.query, 'query'), 10)) || 'Nothing found.'
    }
    await act('member.proposeMemory', { text: required(input.text, 'text') })
    return 'Proposed. It is not remembered until the human confirms it.'
  },
})

export const helperTool = defineTool({
  name: 'cohort_helper',
  description:
    'Have a read-only helper look something up in files or on the web, and wait for its answer. It sees only the task.',
  input: z.object({ task: filledText }),
  run(call, { task }) {
    const { team, sessionId, signal } = call
    const { agent, session } = callingAgent(call)
    const { persona } = profileFor(team, agent, 'helper', session.profile.cwd)
    const profile = { ...session.profile, persona, readOnly: true, cohortTools: [] }
    return runChild(team, { kind: 'helper', parentId: sessionId, agentId: agent.id, profile, task }, signal)
  },
})

export const repairTool = defineTool({
  name: 'cohort_repair_workspace',
  description:
    'Ask Cohort to repair the workspace\'s Windows permissions after pwsh failed with "SetNamedSecurityInfoW failed (Win32 5)".',
  input: z.object({}),
  async run(call) {
    const { team, sessionId, signal } = call
    const turn = team.turns.get(sessionId)
    if (!turn) throw refused('No turn is running.')
    return (await repairWorkspace(team, callingAgent(call).session, turn, signal)).text
  },
})
