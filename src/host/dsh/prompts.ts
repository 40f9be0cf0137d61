// Approvals and questions, seen and answered on the server, so that every page shows the same request.
import { randomUUID } from 'node:crypto'
import { CohortError } from '../../contract/errors.ts'
import type { Prompt, PromptAnswer, Question } from '../../contract/groups.ts'
import type { Connection } from './connection.ts'
import { argumentsOf } from './log.ts'
import type { Dsh } from './probe.ts'
import type { Answers, Services } from './types.ts'

type Respond = (answer: PromptAnswer) => Promise<unknown>

export class Prompts {
  /** Cohort's own open questions by id, with the fields that DSH doesn't carry. */
  readonly own = new Map<string, Question>()
  private readonly connection: Connection
  private readonly open = new Map<string, Respond>()

  constructor({ ctx, report }: Dsh, connection: Connection) {
    this.connection = connection
    ctx.inject(['apiProxy'], (scope) => {
      const stop = new AbortController()
      scope.effect(() => () => stop.abort())
      this.followStream(scope.get('apiProxy') as Services['apiProxy'], stop.signal).catch(report)
    })
    // Without that stream (0.2), Cohort stands first among the answerers and races the rest.
    ctx.on(
      'approval/request',
      (request, next) => {
        if (ctx.get('apiProxy')) return next()
        const prompt = this.approval(randomUUID(), request.agent.id, request)
        const others = async (): Promise<string> => {
          const outcome = await next()
          return outcome === 'unavailable' && connection.isManaged(prompt.sessionId) ? never() : outcome
        }
        return this.race(prompt, request, others, outcomeOf).catch(() => 'cancelled')
      },
      { prepend: true },
    )
    ctx.on(
      'user-questions/request',
      (request, next) => {
        const { agent, questions } = request
        if (!agent) return next()
        const prompt: Prompt = { id: randomUUID(), sessionId: agent.id, kind: 'question', questions }
        return this.race(prompt, request, next, (answer) => answer as Answers)
      },
      { prepend: true },
    )
  }

  async answer(promptId: string, answer: PromptAnswer): Promise<void> {
    const accepted = await this.open.get(promptId)?.(answer)
    if (!accepted)
      throw new CohortError(
        'stale',
        "That request is no longer waiting, or the answer doesn't fit its options.",
        '该请求已不再等待回复，或回答与其选项不符。',
      )
  }

  private async followStream(api: Services['apiProxy'], signal: AbortSignal): Promise<void> {
    for await (const { rpcId, payload: frame } of api.events.mux({ rpcId: randomUUID(), payload: {} }, signal)) {
      const { sessionId } = frame
      const respond = async (value: object): Promise<boolean> =>
        (await api.respond({ type: 'client-response', rpcId, result: { ok: true, value: { sessionId, ...value } } }))
          .accepted
      if (frame.type === 'approval/requested') {
        const { approvalId } = frame
        this.show(this.approval(approvalId, sessionId, frame), (answer) =>
          respond({ approvalId, outcome: outcomeOf(answer) }),
        )
      } else if (frame.type === 'question/requested') {
        this.show({ id: rpcId, sessionId, kind: 'question', questions: frame.questions }, (answer) =>
          respond({ answer }),
        )
      } else if (frame.type === 'approval/resolved') this.close(sessionId, frame.approvalId)
      else if (frame.type === 'question/resolved') this.close(sessionId, frame.questionRpcId)
    }
  }

  private async race<Result>(
    prompt: Prompt,
    request: { signal?: AbortSignal },
    askOthers: () => Promise<Result>,
    convert: (answer: PromptAnswer) => Result,
  ): Promise<Result> {
    const { signal } = request
    // DSH's own panel closes when the signal that it was given aborts.
    const settled = new AbortController()
    Reflect.set(request, 'signal', AbortSignal.any([settled.signal, signal ?? settled.signal]))
    const others = askOthers()
    const ours = Promise.withResolvers<Result>()
    const abort = (): void => ours.reject(signal?.reason)
    signal?.addEventListener('abort', abort)
    this.show(prompt, async (answer) => {
      ours.resolve(convert(answer))
      return true
    })
    try {
      return await Promise.race([ours.promise, others])
    } finally {
      signal?.removeEventListener('abort', abort)
      settled.abort()
      Reflect.set(request, 'signal', signal)
      this.close(prompt.sessionId, prompt.id)
    }
  }

  /** DSH's request leaves out the command, and nobody should allow one unseen. */
  private approval(
    id: string,
    sessionId: string,
    { toolName, callId, reason = '' }: { toolName: string; callId?: string; reason?: string },
  ): Prompt {
    const call = this.connection.readerOf(sessionId)?.callOf(callId)
    const command = call && argumentsOf(call).command
    return {
      id,
      sessionId,
      kind: 'approval',
      tool: toolName,
      reason,
      command: typeof command === 'string' ? command : (call?.arguments ?? ''),
    }
  }

  private show(given: Prompt, respond: Respond): void {
    const prompt =
      given.kind === 'question'
        ? { ...given, questions: given.questions.map((each) => this.own.get(each.id) ?? each) }
        : given
    this.open.set(prompt.id, respond)
    this.connection.emit(prompt.sessionId, { type: 'prompt-opened', prompt })
  }

  private close(sessionId: string, promptId: string): void {
    if (this.open.delete(promptId)) this.connection.emit(sessionId, { type: 'prompt-closed', promptId })
  }
}

function outcomeOf(answer: PromptAnswer): string {
  return 'allow' in answer && answer.allow ? 'allowed-once' : 'rejected'
}

function never(): Promise<never> {
  return new Promise(() => {})
}
