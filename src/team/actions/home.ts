import type { homeActions } from '../../contract/home.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { checkedOutBranch } from '../../workspace/whereabouts.ts'
import { modelProblems } from '../agents/review.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { boardOf, searchWorks } from '../work/board.ts'
import { prepareProject } from './open-project.ts'

export const homeHandlers: Pick<Handlers, keyof typeof homeActions> = {
  'project.open': { prepare: prepareProject },
  async 'group.branch'({ team }, { groupId }) {
    const { workspace } = groups.get(team, groupId).settings
    return { branch: workspace ? await checkedOutBranch(workspace) : null }
  },
  'model.status': async ({ team }) => ({ problem: await defaultModelProblem(team) }),
  'work.board': ({ team }) => boardOf(team),
  'work.search': ({ team }, { query }) => ({ works: searchWorks(team, query) }),
}

async function defaultModelProblem(team: Team): Promise<Phrase | null> {
  const model = team.host.defaultModel()
  if (!(await team.host.lacksKey(model.provider))) return (await modelProblems(team, { model }))[0] ?? null
  return say(
    `No model is set up: DSH has no API key for ${model.provider}. Add one in DSH's Settings, under Models.`,
    `还没有可用的模型：DSH 中没有 ${model.provider} 的 API 密钥。请在 DSH 的“设置”→“模型”中添加。`,
  )
}
