import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { writeFiles } from './driver.ts'
import { IS_DSH_0_2 } from './template.ts'

/** Custom presets by id, each with the rows that it has beyond the file, shell and question tools. */
export type Presets = Record<string, object[]>

const TOOLS = ['tool-bash', 'tool-fs', 'tool-ask-user'].map((id) => ({ id, name: `@deepseek-ai/dsh-${id}` }))

/** 0.1 reads presets from folders in its home, and 0.2 from rows of its patch, which this returns. */
export async function declarePresets(home: string, presets: Presets): Promise<object[]> {
  const all = Object.entries(presets).map(([id, rows]) => ({ id, name: `Preset ${id}`, plugins: [...TOOLS, ...rows] }))
  if (IS_DSH_0_2)
    return all.map((config) => ({
      insert: [{ id: `preset-${config.id}`, name: '@deepseek-ai/dsh-agent-preset', config }],
    }))
  await rm(join(home, '.agent-presets'), { recursive: true, force: true })
  for (const { id, name, plugins } of all) {
    await writeFiles(home, {
      [`.agent-presets/${id}/agent.cordis.yml`]: JSON.stringify(plugins),
      [`.agent-presets/${id}/preset.yml`]: JSON.stringify({ name }),
    })
  }
  return []
}
