import { statSync } from 'node:fs'
import type { Agent } from '../../contract/agents.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { Context } from '../base/context.ts'
import { agents } from './store.ts'

/** Why the agent can't run on its base preset, if it can't. Another preset is never substituted. */
export async function presetProblem(team: Context, { id, name, preset }: Agent): Promise<Phrase | null> {
  const fingerprint = await team.host.presetFingerprint(preset)
  if (fingerprint === agents.get(team, id).presetFingerprint) return null
  return fingerprint === null
    ? say(
        `The preset "${preset}" is gone. Choose another on the page of ${name}.`,
        `预设“${preset}”已不存在。请在 ${name} 的页面中另选一个。`,
      )
    : say(
        `The preset "${preset}" has changed. Review ${name} on its page and save it.`,
        `预设“${preset}”已更改。请在 ${name} 的页面中检查并保存。`,
      )
}

/** The models of an agent whose provider DSH doesn't have. */
export async function modelProblems(team: Context, { model, fallbackModel }: Partial<Agent>): Promise<Phrase[]> {
  const problems: Phrase[] = []
  for (const ref of [model, fallbackModel]) {
    if (!ref) continue
    const name = `${ref.provider}/${ref.model}`
    await team.host
      .modelInfo(ref)
      .catch(() =>
        problems.push(
          say(
            `This DSH doesn't have the model ${name}. Set it up in DSH, or choose another.`,
            `此 DSH 没有模型 ${name}。请在 DSH 中配置，或另选一个。`,
          ),
        ),
      )
  }
  return problems
}

export async function problemsOf(team: Context, agent: Agent): Promise<Phrase[]> {
  const blocking = await presetProblem(team, agent)
  if (blocking) return [blocking]
  const offered = new Set((await team.host.presetTools(agent.preset)).map((tool) => tool.name))
  const tools = (agent.tools ?? []).filter((tool) => !offered.has(tool))
  const folders = [agent.workspace, ...agent.knowledgeFolders, ...agent.skillFolders].filter(
    (folder) => !statSync(folder, { throwIfNoEntry: false }),
  )
  return [
    ...(await modelProblems(team, agent)),
    ...tools.map((tool) =>
      say(
        `The preset no longer has the tool ${tool}. The agent runs without it.`,
        `预设中已没有工具 ${tool}，Agent 将使用其余工具运行。`,
      ),
    ),
    ...folders.map((folder) => say(`The folder ${folder} doesn't exist.`, `文件夹 ${folder} 不存在。`)),
  ]
}
