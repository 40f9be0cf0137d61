import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { pick } from './pick.ts'

const claimOf = (id, agentId, groupId, workspace = null) => ({
  id,
  agentId,
  exclusive: [agentId],
  slot: true,
  group: { id: groupId, concurrency: groupId === 'narrow' ? 1 : null },
  workspace,
})
const claims = fc
  .array(
    fc.tuple(
      fc.constantFrom('a', 'b', 'c', 'd', 'e'),
      fc.constantFrom('narrow', 'wide', 'other'),
      fc.constantFrom(null, '/x', '/x/y', '/xy'),
    ),
    { maxLength: 12 },
  )
  .map((rows) => rows.map((row, index) => claimOf(`claim-${index}`, ...row)))

function isLegal(running, slots) {
  const folders = running.flatMap(({ workspace }) => workspace?.replace('/x/y', '/x') ?? [])
  const isUnique = (list) => new Set(list).size === list.length
  return (
    running.length <= slots &&
    isUnique(folders) &&
    isUnique(running.map(({ agentId }) => agentId)) &&
    running.filter(({ group }) => group.id === 'narrow').length <= 1
  )
}

test('what starts keeps every limit, nothing more could start, and all the rest has a reason', async () => {
  await fc.assert(
    fc.property(claims, claims, fc.integer({ min: 1, max: 4 }), (earlier, waiting, slots) => {
      const holding = pick(earlier, [], slots, []).start.map((claim) => ({ ...claim, id: `held-${claim.id}` }))
      const { start, waits } = pick(waiting, holding, slots, [])
      const rest = waiting.filter((claim) => !start.includes(claim))
      expect(isLegal([...holding, ...start], slots)).toBe(true)
      expect(rest.filter((claim) => isLegal([...holding, ...start, claim], slots))).toEqual([])
      expect([...waits.keys()].toSorted()).toEqual(rest.map(({ id }) => id).toSorted())
    }),
  )
})

test('groups take turns, however much one of them has queued', () => {
  const waiting = [claimOf('1', 'a', 'wide'), claimOf('2', 'b', 'wide'), claimOf('3', 'c', 'other')]
  expect(pick(waiting, [], 2, []).start.map(({ id }) => id)).toEqual(['1', '3'])
  expect(pick(waiting, [], 1, ['other', 'wide']).start.map(({ id }) => id)).toEqual(['3'])
})
