// What Cohort relies on in a host. Each real DSH and the simulated host have to pass it.
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, gate, silence } from './model.ts'
import { assign, bash, complete, plan, result, statesOf, write } from './suite.ts'

export function hostContract(getHost) {
  const promptOf = async (host) => (await host.until('inbox.list', {}, ({ needs }) => needs[0]?.prompt)).needs[0].prompt

  test('a turn runs under its persona and model, and reports its reply, its write and its usage', async () => {
    const host = await getHost()
    const { groupId, workspace } = await host.team({
      dev: { role: 'A {{role}}.', model: { provider: 'deepseek-official', model: 'deepseek-v4-pro' } },
    })
    host.model.script({ dev: [write('a.txt', 'a'), 'Written.'] })
    expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed'])
    expect(host.model.requests[0]).toMatchObject({
      system: expect.stringContaining('A {{role}}.'),
      body: { model: 'deepseek-v4-pro' },
    })
    expect(await host.texts(groupId)).toEqual(['go', 'Written.'])
    expect(await readFile(join(workspace, 'a.txt'), 'utf8')).toBe('a')
    expect((await host.call('group.artifacts', { groupId })).artifacts).toMatchObject([
      { path: 'a.txt', origin: 'tool' },
    ])
    expect(await host.call('group.usage', { groupId })).toMatchObject({
      inputTokens: 200,
      cachedInputTokens: 80,
      outputTokens: 20,
      coverage: 'complete',
    })
  })

  test('a tool that is not allowed is neither shown nor run, also after a restart', async () => {
    const host = await getHost()
    const { groupId, workspace } = await host.team({ dev: { permission: 'read-only' } })
    await host.say(groupId, 'one')
    await host.restart('SIGKILL')
    host.model.script({ dev: [write('a.txt', 'a')] })
    await host.say(groupId, 'two')
    expect(host.model.requests[1].tools).toEqual(expect.not.arrayContaining(['write']))
    expect(host.model.requests[1].text).toMatch(/> one[^]*> two/)
    expect(existsSync(join(workspace, 'a.txt'))).toBe(false)
  })

  test('each way for a turn to end is told apart', async () => {
    const host = await getHost()
    const { groupId } = await host.team(['dev'])
    host.model.script({ dev: [{ error: [400, 'A bad request'] }, { text: 'Part', finish: 'length' }, silence] })
    await host.say(groupId, 'one')
    await host.say(groupId, 'two')
    await host.call('group.send', { groupId, text: 'three' })
    const { closed } = await host.model.asked('dev', 3)
    await host.call('group.stop', { groupId })
    expect(await closed).toBe(true)
    expect((await host.rest(groupId)).dispatches).toMatchObject([
      { state: 'failed', reason: { en: expect.stringContaining('A bad request') } },
      { state: 'output-limit' },
      { state: 'cancelled' },
    ])
  })

  test('a tool can end a turn, and a check gives its exit status and output', async () => {
    const host = await getHost()
    const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
    host.model.script({
      lead: [plan(assign('a', 'dev', { check: 'test -f ok || { echo no""pe; exit 3; }' })), complete()],
      dev: [result(), bash('touch ok'), result()],
    })
    expect((await host.say(groupId, 'go')).work.state).toBe('completed')
    expect(host.model.requests).toHaveLength(5)
    expect(host.model.of('dev')[1].latest).toMatch(/exit status 3\):\n> nope/)
  })

  test('steering joins the running turn at its next step', async () => {
    const host = await getHost()
    const { groupId } = await host.team(['dev'])
    const first = gate('First.')
    host.model.script({ dev: [first, 'Second.'] })
    await host.call('group.send', { groupId, text: 'one' })
    await host.model.asked('dev')
    await host.call('group.send', { groupId, text: 'two' })
    await host.call('dispatch.sendNow', { dispatchId: (await host.call('group.status', { groupId })).dispatches[1].id })
    first.open()
    expect(statesOf(await host.rest(groupId))).toEqual(['completed', 'completed'])
    expect(await host.texts(groupId)).toEqual(['one', 'two', 'First.', 'Second.'])
  })

  test('an approval shows its command, and its answer reaches the call', async () => {
    const host = await getHost()
    const { groupId, workspace } = await host.team(['dev'])
    for (const allow of [false, true]) {
      host.model.script({
        dev: [bash('touch made', { sandbox_permissions: 'danger-full-access', justification: 'Needed.' })],
      })
      await host.call('group.send', { groupId, text: 'go' })
      const { id: promptId, command } = await promptOf(host)
      await host.call('prompt.answer', { promptId, answer: { allow } })
      await host.rest(groupId)
      expect([command, existsSync(join(workspace, 'made'))]).toEqual(['touch made', allow])
    }
  })

  test('a question is put to the human, and a child session runs apart from its caller', async () => {
    const host = await getHost()
    const { groupId } = await host.team({ boss: { delegation: true }, dev: {} })
    host.model.script({ boss: [call('delegate_agent', { preset: '#dev', task: 'The task.' })], dev: ['The answer.'] })
    await host.call('group.send', { groupId, text: 'a secret' })
    const {
      id: promptId,
      questions: [{ id, options }],
    } = await promptOf(host)
    await host.call('prompt.answer', { promptId, answer: { answers: [{ id, selected: [options[0].label] }] } })
    await host.rest(groupId)
    expect(host.model.of('dev')[0].text).not.toContain('a secret')
    expect(host.model.of('boss')[1].latest).toBe('The answer.')
  })

  test('a new session can start with the history of another', async () => {
    const host = await getHost()
    const { groupId, ids } = await host.team(['dev'])
    host.model.script({ dev: ['An early answer.'] })
    await host.say(groupId, 'one')
    await host.call('agent.update', { agentId: ids.dev, role: 'A new role.' })
    await host.say(groupId, 'two')
    const [first, second] = host.model.requests
    expect(second.sessionId).not.toBe(first.sessionId)
    expect(second.text).toMatch(/A new role\.[^]*An early answer\./)
  })

  test('after a kill, the log holds the call that had started, and nothing runs until Resume', async () => {
    const host = await getHost()
    const { groupId, workspace } = await host.team(['dev'])
    host.model.script({ dev: [bash('touch started; exec sleep 3')] })
    await host.call('group.send', { groupId, text: 'one' })
    await host.call('group.send', { groupId, text: 'two' })
    await expect.poll(() => existsSync(join(workspace, 'started')), { timeout: 60_000 }).toBe(true)
    await host.restart('SIGKILL')
    expect((await host.rest(groupId)).dispatches).toMatchObject([
      { state: 'interrupted', unknownCalls: [expect.stringContaining('touch started')] },
      { state: 'queued' },
    ])
    expect(host.model.requests).toHaveLength(1)
    await host.call('group.resume', { groupId })
    expect(statesOf(await host.rest(groupId))).toEqual(['interrupted', 'completed', 'completed'])
  })
}
