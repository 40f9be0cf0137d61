// The host port on DSH. One adapter serves 0.1 and 0.2; where they differ it looks at what is there.
import { randomUUID } from 'node:crypto'
import { CONSENT_PREFIX } from '../../contract/groups.ts'
import { refused } from '../../contract/errors.ts'
import type { Host } from '../port.ts'
import { createCatalog } from './catalog.ts'
import { createChecks } from './checks.ts'
import { Connection } from './connection.ts'
import { createJobs } from './jobs.ts'
import { createLifecycle } from './lifecycle.ts'
import { cohortMessage, humanMessage, toBlocks } from './messages.ts'
import { addressOf } from './mount.ts'
import { createPermissions } from './permissions.ts'
import { essentialsOf, probe, serviceOf } from './probe.ts'
import { Prompts } from './prompts.ts'
import { createReferences } from './references.ts'
import type { Agent, Context } from './types.ts'

const COMMAND_MS = 600_000

export function createDshHost(ctx: Context, report: (error: unknown) => void): Omit<Host, 'home' | 'sandbox'> {
  const dsh = essentialsOf(ctx, report)
  let connection: Connection | undefined
  let prompts: Prompts | undefined

  function live(sessionId: string): Agent {
    const agent = dsh.agents.get(sessionId)
    if (!agent) throw refused(`The session ${sessionId} has been closed.`)
    return agent
  }

  return {
    ...createCatalog(dsh),
    ...createLifecycle(dsh, async (sessionId) => connection?.showModel(sessionId)),
    ...createPermissions(dsh),
    features: () => probe(ctx),
    pageUrl: () => (ctx.get('webServer') ? addressOf(ctx).url : null),
    connect(hooks) {
      connection = new Connection(dsh, hooks)
      prompts = new Prompts(dsh, connection)
    },
    async deliver(sessionId, { id, text, images, humanWords }, how, signal) {
      const message = cohortMessage(await toBlocks(ctx, text, images), id)
      if (signal.aborted) return
      const agent = live(sessionId)
      if (humanWords) agent.inject(humanMessage(humanWords, id))
      if (how === 'steer') agent.steer(message)
      else agent.followup(message)
    },
    async cancel(sessionId) {
      const agent = dsh.agents.get(sessionId)
      agent?.cancel({ kind: 'user' })
      await agent?.whenIdle()
      if (agent?.status !== 'running') connection?.noteIdle(sessionId)
    },
    ...createJobs(dsh),
    ...createChecks(ctx, dsh),
    async runSlashCommand(sessionId, line) {
      const result = (
        await serviceOf(ctx, 'commands').execute(live(sessionId), line, [], AbortSignal.timeout(COMMAND_MS))
      )?.result
      if (!result) return null
      if (result.kind === 'error') throw refused(result.text ?? `${line} failed.`)
      return result.text ?? ''
    },
    ...createReferences(ctx, live),
    answer: async (promptId, answer) => prompts?.answer(promptId, answer),
    async ask(sessionId, question, signal) {
      const { consent: _consent, ...plain } = question
      const asked = { ...plain, id: `${CONSENT_PREFIX}${randomUUID()}` }
      prompts?.own.set(asked.id, { ...question, id: asked.id })
      try {
        const { answers } = await serviceOf(ctx, 'userQuestions').ask({
          agent: live(sessionId),
          signal,
          questions: [asked],
        })
        return answers.flatMap(({ selected }) => selected)
      } catch (error) {
        // Closing the card picks nothing.
        if ((error as { code?: string }).code === 'ASK_CANCELLED') return []
        throw error
      } finally {
        prompts?.own.delete(asked.id)
      }
    },
  }
}
