import { writeFiles } from './driver.ts'
import { IS_DSH_0_2 } from './template.ts'

/** DSH's settings, by the id of the plugin that they belong to. */
export type Settings = Record<string, object>

const FILE = IS_DSH_0_2 ? 'profiles/web/cordis.patch.yml' : 'settings.yaml'

const MODELS = [
  { id: 'deepseek-v4-flash' },
  { id: 'deepseek-v4-pro', inputModalities: ['text', 'image'] },
  { id: 'tiny', contextWindow: 24_000 },
]

const DEFAULTS: Settings = {
  'agent-default-model': { provider: 'deepseek-official', model: 'deepseek-v4-flash' },
  'llm-deepseek': { models: MODELS, retryPolicy: { mode: 'normal', backoff: { initialDelayMs: 1, maxDelayMs: 5 } } },
  // The welcome dialog has been read.
  ...(IS_DSH_0_2
    ? { 'ui-settings-general': { welcomeNoticeVersion: '2026-09-28.1' } }
    : { 'ui-onboarding': { welcomeNoticeVersion: '2026-08-13.1' } }),
}

/** 0.1 keeps them in a file of their own, and 0.2 as rows of the profile's patch. JSON is YAML. */
export async function writeSettings(home: string, own: Settings = {}): Promise<void> {
  const settings = { ...DEFAULTS, ...own }
  const rows = Object.entries(settings).map(([id, config]) => ({ id, config }))
  await writeFiles(home, { [FILE]: JSON.stringify(IS_DSH_0_2 ? rows : settings) })
}
