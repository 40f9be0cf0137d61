import { relative, sep } from 'node:path'
import { invalid } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { chosenFolder, realFolder, requireFolder } from '../../paths/folders.ts'
import { ClosedFolders } from '../../workspace/closed-folders.ts'
import type { Context } from '../base/context.ts'

/** The folders under `dataRoot` that Cohort makes for agents to work in. */
const MADE_FOR_WORK = /^(?:agents\/[^/]+\/workspace|(?:worktrees|copies)\/[^/]+)(?:\/|$)/

/** Closed to agents' tools and commands. */
export function closedFolders({ host, config }: Context): string[] {
  return [host.home, config.dataRoot]
}

export function chosenWorkspace(team: Context, typed: string): string {
  const path = chosenFolder(typed)
  requireWorkspace(team, path)
  return path
}

/** Also checked whenever one is used: it may have been stored earlier, or a link may lead elsewhere by now. */
export function requireWorkspace(team: Context, path: string): void {
  requireFolder(path)
  const problem = workspaceProblem(team, path)
  if (problem) throw invalid(problem.en, problem.zh)
}

export function workspaceProblem(team: Context, path: string): Phrase | null {
  const closed = new ClosedFolders(closedFolders(team))
  const located = closed.locate(path)
  const held = closed.under(located)
  if (held) {
    return say(
      `${path} can't be a workspace: it contains ${held}, where DSH or Cohort keeps keys, settings and conversations. Choose a project's own folder.`,
      `${path} 不能用作工作区：它包含 ${held}，DSH 或 Cohort 在那里保存密钥、设置和对话。请选择项目自己的文件夹。`,
    )
  }
  const holder = closed.around(located)
  if (holder && !MADE_FOR_WORK.test(relative(realFolder(team.config.dataRoot), located).replaceAll(sep, '/'))) {
    return say(
      `${path} can't be a workspace: it is inside ${holder}, where DSH or Cohort keeps keys, settings and conversations. Choose a folder outside it.`,
      `${path} 不能用作工作区：它位于 ${holder} 之内，DSH 或 Cohort 在那里保存密钥、设置和对话。请选择其外的文件夹。`,
    )
  }
  return null
}
