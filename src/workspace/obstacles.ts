// Why a folder can't have worktrees, found before anything is made in it.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { refused } from '../contract/errors.ts'
import { say, type Phrase } from '../contract/phrase.ts'
import { gitIn, resolves, type Git } from './repository.ts'

const FATAL = 128

export async function obstacleIn(folder: string): Promise<Phrase | null> {
  if (!existsSync(folder)) {
    return say(
      `The repository ${folder} is no longer there. If you have moved it, move it back to go on.`,
      `仓库 ${folder} 已不在原处。如果你移动了它，请移回后再继续。`,
    )
  }
  const run = await gitIn(folder).catch(() => null)
  const top = await run?.(['rev-parse', '--show-toplevel'], { accept: [FATAL] })
  if (!run || top?.status !== 0) {
    return say(
      `Worktrees need a git repository, and git finds none that it can use at ${folder}.`,
      `工作树需要 git 仓库，但 git 在 ${folder} 找不到可用的仓库。`,
    )
  }
  if (!existsSync(join(folder, '.git'))) {
    return say(
      `Worktrees need the top folder of the repository. Choose ${top.text}, or work here without them.`,
      `工作树需要仓库的根目录。请选择 ${top.text}，或在此处不使用工作树。`,
    )
  }
  if (!(await resolves(run, 'HEAD'))) {
    return say(
      `Worktrees start from a commit, and ${folder} has none yet. Make the first one, or work without them.`,
      `工作树需要从某个提交开始，而 ${folder} 还没有任何提交。请先提交一次，或不使用工作树。`,
    )
  }
  // git keeps branches as files, so that name can't also be a folder of them.
  if (await resolves(run, 'refs/heads/cohort')) {
    return say(
      'Cohort names its branches cohort/…, which git forbids beside your branch "cohort". Rename that with "git branch -m cohort <new name>", or work without worktrees.',
      'Cohort 的分支名为 cohort/…，而 git 不允许它们与你的“cohort”分支并存。请用“git branch -m cohort <新名称>”为其改名，或不使用工作树。',
    )
  }
  return (await missingFiles(run, folder)) ?? (await failingFilter(run))
}

/** Rethrows a failure of git's in plain words, if the repository has come to have an obstacle. */
export async function explainFailure(repository: string, error: unknown): Promise<never> {
  const obstacle = await obstacleIn(repository).catch(() => null)
  throw obstacle ? refused(obstacle.en, obstacle.zh) : error
}

async function missingFiles(run: Git, folder: string): Promise<Phrase | null> {
  const { text } = await run(['rev-list', '--objects', '--quiet', '--missing=print', 'HEAD^{tree}'])
  if (text === '') return null
  return say(
    `${folder} is a partial clone that lacks some files of its latest commit, and a worktree needs all of them. Fetch them with "git sparse-checkout disable", or work without worktrees.`,
    `${folder} 是部分克隆，缺少最新提交中的一些文件，而工作树需要全部文件。请用“git sparse-checkout disable”获取它们，或不使用工作树。`,
  )
}

/** Tries each required filter, both ways, on a file that it is for. */
async function failingFilter(run: Git): Promise<Phrase | null> {
  const required = ['config', '-z', '--type=bool', '--get-regexp', String.raw`^filter\..*\.required$`]
  for (const setting of (await run(required, { accept: [1] })).fields) {
    const name = /^filter\.([\w-]+)\.required\ntrue$/.exec(setting)?.[1]
    const [path] = name ? (await run(['ls-files', '-z', '--', `:(attr:filter=${name})`])).fields : []
    if (path === undefined) continue
    const tries = [
      ['hash-object', '--stdin', `--path=${path}`],
      ['cat-file', '--filters', `:0:${path}`],
    ]
    const ends = await Promise.all(tries.map((args) => run(args, { accept: [FATAL] })))
    if (ends.every(({ status }) => status === 0)) continue
    return say(
      `This repository needs the git filter "${name}" for files such as ${path}, and Cohort can't run it. Install it and define it in your global git configuration (for LFS, "git lfs install"), or work without worktrees.`,
      `此仓库的 ${path} 等文件需要 git 过滤器“${name}”，但 Cohort 无法运行它。请安装该过滤器并在全局 git 配置中定义（LFS 请运行“git lfs install”），或不使用工作树。`,
    )
  }
  return null
}
