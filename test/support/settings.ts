import { join } from 'node:path'
import { writeFiles } from './driver.ts'

/** DSH's settings, by the id of the plugin that they belong to. */
export type Settings = Record<string, object>

const MODELS = [
  { id: 'deepseek-v4-flash' },
  { id: 'deepseek-v4-pro', inputModalities: ['text', 'image'] },
  { id: 'tiny', contextWindow: 24_000 },
]

const DEFAULTS: Settings = {
  'agent-default-model': { provider: 'deepseek-official', model: 'deepseek-v4-flash' },
  'llm-deepseek': { models: MODELS, retryPolicy: { mode: 'normal', backoff: { initialDelayMs: 1, maxDelayMs: 5 } } },
}

/** 0.1 keeps them in a file of their own, and 0.2 as rows of the profile's patch. JSON is YAML. */
export async function writeSettings(home: string, isDsh02: boolean, own: Settings = {}): Promise<void> {
  // The welcome dialog has been read.
  const welcome = { welcomeNoticeVersion: isDsh02 ? '2026-09-28.1' : '2026-08-13.1' }
  const settings = { ...DEFAULTS, [isDsh02 ? 'ui-settings-general' : 'ui-onboarding']: welcome, ...own }
  // 0.2 makes a first workspace, by default among the real user's documents.
  const documents = { 'workspace-controller': { documentsDirectory: join(home, '..', 'Documents') } }
  const rows = Object.entries({ ...documents, ...settings }).map(([id, config]) => ({ id, config }))
  await writeFiles(
    home,
    isDsh02 ? { 'profiles/web/cordis.patch.yml': JSON.stringify(rows) } : { 'settings.yaml': JSON.stringify(settings) },
  )
}
