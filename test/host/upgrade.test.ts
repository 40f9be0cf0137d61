import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { install } from '../../scripts/dsh.ts'
import { commitAll, git } from '../support/git.ts'
import { call } from '../support/model.ts'
import { HAS_RELEASE, packRelease } from '../support/released.ts'
import { assign, complete, ownHost, plan, result, statesOf, write } from '../support/suite.ts'
import { TARBALL } from '../support/template.ts'

test.runIf(HAS_RELEASE)(
  'a home that the first release made on the pinned DSH opens here with its agents, groups and chats',
  { timeout: 300_000 },
  async () => {
    const host = await ownHost({ bare: true, pinned: true })
    const { model } = host
    await host.stop()
    await install(host.installation, await packRelease(host.root))
    await host.start()

    const talk = await host.team({ lead: { helper: true }, 小明: { preset: 'code' } })
    const job = await host.team(['captain', 'dev'], { mode: 'command' })
    const chat = await host.call('chat.create', { agentId: talk.ids.lead })
    const memory = await host.call('memory.add', { agentId: talk.ids.lead, text: 'The port is 7001.' })
    model.script({
      lead: [call('cohort_helper', { task: 'Look.' }), 'An early answer.', 'A later answer.', 'In the group.'],
      小明: ['早先的回答。'],
      captain: [plan(assign('a', 'dev', { check: 'test -f a.txt' })), complete()],
      dev: [write('a.txt', 'a'), result()],
    })
    await host.ask(chat.sessionId, 'An early question')
    await host.call('agent.update', { agentId: talk.ids.lead, role: 'A new role.' })
    await host.ask((await host.call('chat.open', { chatId: chat.id })).sessionId, 'A later question')
    await host.say(talk.groupId, `#all 你们好${'。'.repeat(9000)}`)
    await host.call('group.command', { groupId: talk.groupId, text: '/compact #lead' })
    await host.say(job.groupId, 'Write a.txt')
    const repository = commitAll(await host.folder({ base: '' }))
    const isolated = await host.team(['chief', 'ada'], { mode: 'command', workspace: repository, worktrees: true })
    const finish = async (file) => {
      model.script({ chief: [plan(assign(file, 'ada')), complete()], ada: [write(file, file), result()] })
      return { workId: (await host.say(isolated.groupId, `Write ${file}`)).work.id }
    }
    const applied = await finish('applied')
    await host.call('work.apply', applied)
    const waiting = await finish('waiting')
    const stored = async () => ({
      ...(await host.call('agent.list', {})),
      ...(await host.call('chat.list', {})),
      groups: (await host.call('group.list', {})).groups.map(({ id, title, memberIds }) => ({ id, title, memberIds })),
      texts: [await host.texts(talk.groupId), await host.texts(job.groupId)],
      work: (await host.call('group.status', { groupId: job.groupId })).work.state,
    })
    const before = await stored()

    const [caller, helper] = model.requests.map(({ sessionId }) => sessionId)
    expect(model.of('lead')[2].text).toContain('7001')

    await host.stop()
    host.options.pinned = false
    await install(host.installation, TARBALL)
    await host.start()
    model.reset()
    expect(await stored()).toMatchObject({ ...before, work: 'completed' })
    for (const { id: agentId, reasoningEffort } of (await host.call('agent.list', {})).agents) {
      expect(reasoningEffort).toBeNull()
      expect(await host.call('agent.problems', { agentId })).toEqual({ problems: [] })
    }

    expect(await host.call('work.get', applied)).toMatchObject({ applied: true, changed: { files: 1 } })
    expect((await host.call('work.apply', waiting)).files).toEqual(['waiting'])
    expect(git(repository, 'log', '-1', '--format=%an: %s')).toBe('Pat Person: The goal.')
    const { id: sharedId } = (await host.call('group.status', { groupId: job.groupId })).work
    expect((await host.call('work.changes', { workId: sharedId })).files).toMatchObject([{ path: 'a.txt', added: 1 }])

    await host.call('memory.forget', { memoryId: memory.id })
    const { sessionId } = await host.call('chat.open', { chatId: chat.id })
    expect(await host.ask(sessionId, 'And now?')).toMatch(/An early answer\..*A later answer\..*And now\?/)
    expect(model.requests[0].text).toMatch(/A new role\.[^]*An early answer\.[^]*A later answer\./)
    expect(model.requests[0].text).not.toContain('7001')
    expect(await host.transcript(helper, caller)).toContain('Look.')
    expect(statesOf(await host.say(talk.groupId, '#all again'))).toEqual(Array(4).fill('completed'))
    expect(model.of('小明')[0].text).toContain('早先的回答。')

    model.script({ captain: [plan(assign('b', 'dev')), complete()], dev: [write('b.txt', 'b'), result()] })
    expect((await host.say(job.groupId, 'Write b.txt')).work.state).toBe('completed')
    expect(await readFile(join(job.workspace, 'b.txt'), 'utf8')).toBe('b')
    await host.restart()
    expect(await host.ask(sessionId, 'Still there?')).toMatch(/And now\?.*Still there\?/)
    expect(host.log).not.toContain('cohort:')
  },
)
