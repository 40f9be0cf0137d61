// The demo's night. Only the model is scripted: the repository, the checks and the verdicts are real.
import { setTimeout as pause } from 'node:timers/promises'
import type { TestHost } from '../../test/support/host.ts'
import type { Answer, ModelRequest } from '../../test/support/model.ts'
import { DemoModel } from './model.ts'
import type { Scenes, Translate } from './scenes.ts'
import { CHECK, makeShop } from './shop.ts'

export type Language = 'en' | 'zh'

/** DSH doesn't retry, so that the outage is Cohort's to ride out. */
export const DEMO_SETTINGS = {
  'llm-deepseek': {
    models: [{ id: 'deepseek-v4-flash', name: 'Scripted demo model' }],
    retryPolicy: { mode: 'normal', maxRetries: 0 },
  },
}

const CHARACTERS_PER_TOKEN = 4

export interface Shop {
  groupId: string
  workspace: string
  scenes: Scenes
}

export function translateTo(language: Language): Translate {
  return (en, zh) => (language === 'zh' ? zh : en)
}

/** Makes the repository and its team. `wordMs` is the time that each of the model's words takes to arrive. */
export async function openShop(host: TestHost, language: Language, wordMs = 0): Promise<Shop> {
  const model = new DemoModel(translateTo(language))
  host.model.otherwise = (request) => delivered(model.replyTo(request), request, wordMs)
  const workspace = await makeShop(await host.folder())
  const settings = { checks: [CHECK], worktrees: true, unattended: true }
  const { group } = await host.call('project.open', { workspace, language, settings })
  await host.call('group.update', { groupId: group.id, parallelWorks: 3 })
  return { groupId: group.id, workspace, scenes: model.scenes }
}

interface Outage {
  lastsMs?: number
  began?(): void
  ended?(): void
}

/** Queues five goals, and resolves once all that is left waits for the human. */
export async function playNight(host: TestHost, { groupId, scenes }: Shop, outage: Outage = {}): Promise<void> {
  failOnce(host, `Review the assignment "${scenes.csv.key}"`, outage)
  const goals = [scenes.rounding, scenes.csv, scenes.search, scenes.discounts].map(({ goal }) => goal)
  const { ids } = await host.call('work.create', { groupId, goals })
  await host.call('work.create', { groupId, goal: scenes.guide.goal, after: ids.at(-1) })
  await host.until('work.list', { groupId }, ({ works }) =>
    works.every(({ id, state }) => !ids.includes(id) || (state !== 'queued' && state !== 'running')),
  )
}

/** The provider goes down for everyone at the first request that holds `cue`. */
function failOnce(host: TestHost, cue: string, { lastsMs = 0, began, ended }: Outage): void {
  const healthy = host.model.otherwise
  const down: Answer = { error: [503, 'The service is overloaded.'] }
  host.model.otherwise = ({ latest }) => {
    if (!latest.includes(cue)) return healthy
    const endsAt = Date.now() + lastsMs
    host.model.otherwise = () => {
      if (Date.now() < endsAt) return down
      ended?.()
      return (host.model.otherwise = healthy)
    }
    began?.()
    return down
  }
}

function delivered(answer: Answer, { raw }: ModelRequest, wordMs: number): Answer {
  const tokens = (text: string): number => Math.ceil(text.length / CHARACTERS_PER_TOKEN)
  const usage = { input: tokens(raw), cached: 0, output: tokens(JSON.stringify(answer)) }
  return { ...answer, usage, text: typed(String(answer.text ?? ''), wordMs) }
}

async function* typed(text: string, wordMs: number): AsyncIterable<string> {
  await pause(20 * wordMs)
  for (const { segment } of new Intl.Segmenter('zh', { granularity: 'word' }).segment(text)) {
    await pause(wordMs)
    yield segment
  }
}
