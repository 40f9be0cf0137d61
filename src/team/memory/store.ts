import type { Agent } from '../../contract/agents.ts'
import { refused } from '../../contract/errors.ts'
import type { Memory } from '../../contract/knowledge.ts'
import { listAgents } from '../agents/store.ts'
import { realFolder } from '../../paths/folders.ts'
import { digestOf } from '../../store/receipts.ts'
import { Table } from '../../store/table.ts'
import { indexText, matchQuery, searchTerms } from '../../text/full-text.ts'
import type { Context } from '../base/context.ts'
import { groups } from '../groups/store.ts'
import { oneLine } from '../prompts/quote.ts'
import type { Session } from '../sessions/store.ts'

export const memories = new Table<Memory>({ name: 'memories', noun: 'memory', topic: 'memory', flags: ['confirmed'] })

/** What reaches a model unasked, per turn. */
const RECALL_CHARACTERS_MAX = 2400
/** More than fit in those characters, unless they average under ten each. */
const RECALL_COUNT_MAX = 240
/** The share of words that two memories have in common when one may be meant to replace the other. */
const SIMILAR = 0.4

export function scopeOf(agent: Agent, cwd = agent.workspace): string {
  if (agent.memory === 'off') throw refused(`Memory is turned off for ${agent.name}.`, `${agent.name} 的记忆已关闭。`)
  return agent.memory === 'private' ? privateScope(agent) : workspaceScope(cwd)
}

function privateScope({ id }: Agent): string {
  return `agent:${id}`
}

function workspaceScope(folder: string): string {
  return `workspace:${realFolder(folder)}`
}

/** An agent's memories follow it to another mode or workspace. Where others share them, a copy stays behind. */
export function carryMemories(team: Context, before: Agent, agent: Agent): void {
  const isSame = before.workspace === agent.workspace || agent.memory === 'private'
  if (isSame && (before.memory === agent.memory || agent.memory === 'off')) return
  const [home, formerHome] = [workspaceScope(agent.workspace), workspaceScope(before.workspace)]
  const scope = agent.memory === 'private' ? privateScope(agent) : home
  // What it learnt in a group's workspace belongs to that project for as long as it shares by workspace.
  const follows = (from: string): boolean =>
    agent.memory === 'private' || from === formerHome || (agent.memory === 'workspace' && from === privateScope(agent))
  const shared = scopesSharedByOthers(team, agent.id)
  for (const memory of memories.where(team, 'agentId = ? AND scope <> ? ORDER BY number', agent.id, scope)) {
    if (!follows(memory.scope)) continue
    const { id, agentId, text, confirmed, sessionId } = memory
    const stays = confirmed && shared.has(memory.scope)
    if (stays || memories.first(team, 'scope = ? AND text = ?', scope, text)) {
      inheritWordings(team, storeMemory(team, { agentId, text, confirmed, sessionId, scope }).id, id)
      if (!stays) forgetMemory(team, id)
    } else memories.update(team, id, { scope })
  }
}

function scopesSharedByOthers(team: Context, agentId: string): Set<string> {
  const others = listAgents(team).filter(({ id, memory }) => id !== agentId && memory === 'workspace')
  const theirGroups = groups
    .where(team, 'true')
    .filter(({ settings }) => others.some(({ id }) => settings.memberIds.includes(id)))
  const folders = [...others, ...theirGroups.map(({ settings }) => settings)].map(({ workspace }) => workspace)
  return new Set(folders.filter(Boolean).map(workspaceScope))
}

/** The workspace whose memory a session shares. A worktree stands for its repository. */
export function memoryFolder(team: Context, { kind, groupId, profile }: Session): string {
  return (kind === 'worker' && groups.find(team, groupId)?.settings.workspace) || profile.cwd
}

export function storeMemory(team: Context, wanted: Omit<Memory, 'id' | 'createdAt'>): Memory {
  const twin = memories.first(team, 'scope = ? AND text = ?', wanted.scope, wanted.text)
  if (twin) return wanted.confirmed ? memories.update(team, twin.id, { confirmed: true }) : twin
  const memory = memories.insert(team, { id: team.newId('memory'), ...wanted, createdAt: team.clock.now() })
  index(team, memory)
  return memory
}

export function confirmMemory(team: Context, id: string, text?: string, replacedId?: string): void {
  inheritWordings(team, id, id)
  if (replacedId && replacedId !== id) {
    inheritWordings(team, id, replacedId)
    forgetMemory(team, replacedId)
  }
  index(team, memories.update(team, id, { confirmed: true, text }))
}

/** An earlier wording is kept as a digest alone: enough to tell which memory a copy in a session's history stands for. */
export function wordingDigest(text: string): string {
  return digestOf(oneLine(text))
}

function inheritWordings(team: Context, heirId: string, fromId: string): void {
  team.db.run(
    'INSERT OR IGNORE INTO formerWordings SELECT ?1, ?2 UNION SELECT digest, ?2 FROM formerWordings WHERE memoryId = ?3',
    wordingDigest(memories.get(team, fromId).text),
    memories.get(team, heirId).id,
    fromId,
  )
}

export function forgetMemory(team: Context, id: string): void {
  team.db.run(
    'DELETE FROM memories_text WHERE rowid = (SELECT number FROM memories WHERE id = ?)',
    memories.get(team, id).id,
  )
  memories.remove(team, 'id = ?', id)
}

/** Confirmed memories of one scope, best match first. */
export function searchMemories(team: Context, scope: string, query: string, limit: number): Memory[] {
  const match = matchQuery(query, 'any')
  if (match === null) return []
  const hits = team.db.all<{ id: string }>(
    `SELECT id FROM memories_text(?) AS hit JOIN memories ON number = hit.rowid WHERE scope = ? AND confirmed ORDER BY rank LIMIT ?`,
    match,
    scope,
    limit,
  )
  return hits.map(({ id }) => memories.get(team, id))
}

/** The best matches, then the newest: a standing preference rarely shares a word with the request that it bears on. */
export function recall(team: Context, agent: Agent, cwd: string, topic: string): Memory[] {
  if (agent.memory === 'off') return []
  const scope = scopeOf(agent, cwd)
  const newest = memories.where(team, 'scope = ? AND confirmed ORDER BY number DESC LIMIT ?', scope, RECALL_COUNT_MAX)
  if (newest.length === 0) return []
  const candidates = new Map(
    [...searchMemories(team, scope, topic.slice(-600), 12), ...newest].map((memory) => [memory.id, memory]),
  )
  let room = RECALL_CHARACTERS_MAX
  return [...candidates.values()].filter(({ text }) => text.length <= room && (room -= text.length) >= 0)
}

export function similarMemory(team: Context, proposal: Memory): Memory | null {
  const terms = new Set(searchTerms(proposal.text))
  const isClose = ({ text }: Memory): boolean => {
    const others = new Set(searchTerms(text))
    return terms.intersection(others).size / terms.union(others).size >= SIMILAR
  }
  return searchMemories(team, proposal.scope, proposal.text, 5).find(isClose) ?? null
}

function index(team: Context, { id, text }: Memory): void {
  team.db.run(
    'INSERT OR REPLACE INTO memories_text (rowid, words) SELECT number, ? FROM memories WHERE id = ?',
    indexText(text),
    id,
  )
}
