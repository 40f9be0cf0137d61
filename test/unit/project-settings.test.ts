import { expect, test } from 'vitest'
import { command } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assign, complete, result } from '../support/suite.ts'

const PROJECT = { checks: ['true'], carry: ['data'], setup: 'true', protect: ['golden'], needsAcceptance: true }

test('a team file neither holds the settings nor sets them', async () => {
  const host = await simulatedHost()
  await host.team(['lead'], PROJECT)
  const file = JSON.parse((await host.call('team.export', {})).text)
  for (const [name, value] of Object.entries(PROJECT)) {
    expect(file.groups[0]).not.toHaveProperty(name)
    const text = JSON.stringify({ ...file, groups: [{ ...file.groups[0], [name]: value }] })
    await expect(host.call('team.import', { text })).rejects.toThrow(name)
  }
})

test("a work's own checks run after the project's, and for that work alone", async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', worktrees: true, checks: ['true'] })
  const notes = []
  for (const checks of [['echo own'], []]) {
    host.model.script({ lead: [command(assign('a', 'dev')), complete()], dev: [result()] })
    await host.call('work.create', { groupId, goal: 'The goal.', checks })
    notes.push((await host.rest(groupId)).work.verdictNote.en.split('.')[0])
  }
  expect(notes).toEqual(['Passed: true, echo own', 'Passed: true'])
})
