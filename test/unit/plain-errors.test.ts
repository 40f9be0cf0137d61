import { join } from 'node:path'
import { expect, test } from 'vitest'
import * as z from 'zod'
import { phraseOf } from '../../src/contract/errors.ts'
import { actions } from '../../src/contract/index.ts'
import { simulatedHost } from '../support/simulated.ts'

const JARGON = new RegExp(
  [
    ...Object.keys(actions).map((name) => name.replace('.', '\\.')),
    /\b(?:E[A-Z]{4,}|[a-z]+(?:Ids?|[A-Z][a-z]+)|undefined|null|NaN|string|array|boolean|object|regex|pattern \/)\b/
      .source,
    'Invalid |Too (?:big|small)|Unrecognized|expected |received |constraint|[<>]=',
  ].join('|'),
)
const BAD = [undefined, null, '', ' ', 'x'.repeat(300_000), 'a\0b', 'nowhere', -1, 0.5, 1e15, true, [], [''], [7], {}]

/** The least that a JSON Schema accepts. */
function sample(schema) {
  const { type, properties, required = [], items, minItems = 0, minimum = 1, anyOf = schema.oneOf } = schema
  if (anyOf) return sample(anyOf[0])
  if (type === 'object') return Object.fromEntries(required.map((key) => [key, sample(properties[key])]))
  if (type === 'array') return Array.from({ length: minItems }, () => sample(items))
  return schema.const ?? schema.enum?.[0] ?? { string: 'nowhere', boolean: true }[type] ?? Math.max(1, minimum)
}

test('whatever is wrong with any field of any action, a page gets plain words in both languages', async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['dev', 'qa'])
  const real = { groupId, agentId: ids.dev, memberIds: [ids.dev] }
  const unfit = new Set()
  let refusals = 0
  for (const [name, { input, callers }] of Object.entries(actions)) {
    if (!callers.includes('human')) continue
    const schema = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' })
    const good = Object.fromEntries(Object.entries(sample(schema)).map(([key, value]) => [key, real[key] ?? value]))
    for (const field of Object.keys(schema.properties ?? {}))
      for (const value of BAD) {
        const given = { ...good, [field]: value }
        // What is well formed is only sent for a record that isn't there, so that nothing is carried out.
        if (input.safeParse(given).success && !(value === 'nowhere' && field.endsWith('Id'))) continue
        const error = await host.call(name, given).then(
          () => null,
          (refusal) => refusal,
        )
        if (!error) continue
        refusals++
        const { en, zh } = phraseOf(error)
        if (JARGON.test(en) || JARGON.test(zh) || !/\p{sc=Han}/u.test(zh) || /[a-z]+ [a-z]+ [a-z]+/.test(zh))
          unfit.add(`${name} ${field}: ${en} ${zh}`.slice(0, 300))
      }
  }
  expect([...unfit]).toEqual([])
  expect(refusals).toBeGreaterThan(2000)
})

test('a program is told the key of a field, and a person its label', async () => {
  const host = await simulatedHost()
  const error = await host.call('group.create', { memberIds: [], replyAllowance: 1e5 }).catch((refusal) => refusal)
  expect(error.message).toContain('replyAllowance: must be at most 10,000')
  expect(phraseOf(error).en).toContain('The allowance of automatic replies must be at most 10,000.')
  expect(phraseOf(error).zh).toContain('自动回复额度不能超过 10,000。')
})

test.for([
  ["EACCES: permission denied, mkdir '/srv/it's'", `"/srv/it's" can't be used: Cohort is not allowed to use it.`],
  ["EROFS: read-only file system, rename '/a' -> '/b'", `"/a" can't be used: the disk is read-only.`],
  ['EIO: i/o error, write', "That failed: the disk couldn't be read or written."],
  ["ESTALE: stale file handle, open '/a'", `"/a" can't be used: the system refused it.`],
  ['Command failed with ENOENT: git status\nspawn git ENOENT', `"git" can't be used: it doesn't exist.`],
  ['connect ECONNREFUSED 127.0.0.1:9', `"127.0.0.1:9" can't be used: it can't be reached.`],
  ['attempt to write a readonly database', "Cohort's data can't be used: the disk is read-only."],
])('%j reads %j', ([message, en]) => {
  expect(phraseOf(new Error(message))).toEqual({ en, zh: expect.stringMatching(/\p{sc=Han}/u) })
})

test('an action that the system refuses says why', async () => {
  const host = await simulatedHost()
  const folder = await host.folder({ 'a.txt': '' })
  const refusal = (name) => host.agent('dev', { workspace: `“${join(folder, name)}” ` }).catch(phraseOf)
  expect((await refusal('a.txt')).en).toContain('is a file, not a folder')
  expect((await refusal('x'.repeat(300))).zh).toContain('名称过长')
})
