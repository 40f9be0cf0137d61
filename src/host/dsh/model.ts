// Which model a session's requests go to. The rules decide; DSH's picker shows their choice and reports the human's.
import { AsyncLocalStorage } from 'node:async_hooks'
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { ModelRef } from '../../contract/fields.ts'
import type { RequestPlan } from '../port.ts'
import { override } from './override.ts'
import { serviceOf, type Dsh } from './probe.ts'
import type { Agent, ModelInfo, RequestConfig } from './types.ts'

/** What DSH's generic provider asks of a model that it knows nothing about. */
const UNKNOWN_MODEL_OUTPUT_TOKENS = 32_768

interface Rules {
  isManaged(sessionId: string): boolean
  plan(sessionId: string): RequestPlan
  onPicked(sessionId: string, model: ModelRef): void
}

export class Models {
  private readonly dsh: Dsh
  private readonly rules: Rules
  /** What each session's picker is known to show. */
  private readonly shown = new WeakMap<Agent, ModelRef>()
  /** Set while DSH handles a selection. */
  private readonly selecting = new AsyncLocalStorage<{ sessionId: string; byHuman: boolean }>()
  private readonly catalogues = new Map<string, Promise<{ id: string; maxTokens?: number }[]>>()

  constructor(dsh: Dsh, rules: Rules) {
    this.dsh = dsh
    this.rules = rules
    const { ctx } = dsh
    // DSH saves every selection as the default of all new sessions, and so of every agent that follows the default.
    ctx.effect(() =>
      override(dsh.agentDefaultModel, 'saveSelection', async (save, model) => {
        const selection = this.selecting.getStore()
        if (!selection || !rules.isManaged(selection.sessionId)) await save()
        else if (selection.byHuman) rules.onPicked(selection.sessionId, model)
      }),
    )
    ctx.inject(['apiProxy'], (scope) =>
      scope.effect(() =>
        override(serviceOf(scope, 'apiProxy').sessions, 'selectModel', (select, { payload }) =>
          this.notingPick(payload.sessionId, select),
        ),
      ),
    )
    ctx.inject(['sessionController'], (scope) =>
      scope.effect(() =>
        override(serviceOf(scope, 'sessionController'), 'selectModel', (select, { sessionId }) =>
          this.notingPick(sessionId, select),
        ),
      ),
    )
  }

  /** The request that the rules want, in place of the one that DSH proposes. */
  async configure(agent: Agent, proposed: RequestConfig): Promise<RequestConfig> {
    const { model, maxOutputTokens } = this.rules.plan(agent.id)
    const { provider, model: name, reasoningEffort, maxTokens: _, ...controls } = proposed
    // With `agent.model`, a step's model is fixed before this point.
    const wanted = agent.model ? { provider, model: name, reasoningEffort } : model
    const info = await this.dsh.llm.resolveModelInfo(wanted.provider, wanted.model)
    const route = agent.model ? wanted : this.withEffort(wanted, info)
    if (!isDeepStrictEqual(route, this.shown.get(agent))) this.shown.delete(agent)
    const limit = info.defaultMaxTokens ?? (await this.catalogueLimit(route))
    // The provider keeps to a limit that it doesn't reveal as long as none is asked for.
    if (limit === undefined && maxOutputTokens >= UNKNOWN_MODEL_OUTPUT_TOKENS) return { ...controls, ...route }
    return { ...controls, ...route, maxTokens: Math.min(maxOutputTokens, limit ?? Infinity) }
  }

  /** Sets DSH's picker to the session's model. One that DSH refuses is left for the request to report. */
  async show(agent: Agent): Promise<void> {
    const { ctx, llm } = this.dsh
    const { model } = this.rules.plan(agent.id)
    const info = await llm.resolveModelInfo(model.provider, model.model).catch(() => null)
    const route = info && this.withEffort(model, info)
    if (!route || isDeepStrictEqual(route, this.shown.get(agent))) return
    this.shown.set(agent, route)
    if (agent.model) return agent.model.select(route)
    // A child has no picker, and asking about a session that has been closed would revive it.
    if (agent.session.header.origin === 'subagent' || this.dsh.agents.get(agent.id) !== agent) return
    const payload = { sessionId: agent.id, ...route }
    const select = (): Promise<unknown> | undefined =>
      ctx.get('sessionController')?.selectModel(payload) ??
      ctx.get('apiProxy')?.sessions.selectModel({ rpcId: randomUUID(), payload })
    await this.selecting.run({ sessionId: agent.id, byHuman: false }, select)?.catch(() => {})
  }

  private notingPick<Answer>(sessionId: string, select: () => Answer): Answer {
    return this.selecting.run(this.selecting.getStore() ?? { sessionId, byHuman: true }, select)
  }

  /** Without an effort of its own a model has DSH's. One that it doesn't offer leaves it at its default. */
  private withEffort({ provider, model, reasoningEffort }: ModelRef, { reasoning }: ModelInfo): ModelRef {
    const effort = reasoningEffort ?? this.dsh.agentDefaultModel.currentSelection().reasoningEffort
    return { provider, model, ...(reasoning?.efforts.some(({ id }) => id === effort) && { reasoningEffort: effort }) }
  }

  /** DSH reveals a catalogue model's output limit only in its list for the settings page, which needs no network. */
  private async catalogueLimit({ provider, model }: ModelRef): Promise<number | undefined> {
    const { llm } = this.dsh
    const settingsNs = llm.listConfigurableProviders?.().find((entry) => entry.provider === provider)?.settingsNs
    if (!settingsNs) return undefined
    const catalogue = this.catalogues.get(provider) ?? llm.discoverModels(settingsNs, { provider }).catch(() => [])
    this.catalogues.set(provider, catalogue)
    return (await catalogue).find(({ id }) => id === model)?.maxTokens
  }
}
