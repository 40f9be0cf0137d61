// From a folder to a running goal, on one page.
import { FolderPen, GitBranch, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Proposal } from '../../contract/project.ts'
import { startersAmong, type StarterKind } from '../../contract/starter-teams.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead, useTask } from '../api/queries.ts'
import { ChecksField, NO_PROJECT, OtherProjectFields, Trial, useProposal, type Project } from '../group/project.tsx'
import { FolderOffer, useOffer, type OfferChoice } from '../import/offer.tsx'
import { errorText, inLanguage, language, t } from '../language.ts'
import { go, openWork } from '../navigation.ts'
import { Button, Problem } from '../ui/basics.tsx'
import { Check, FolderInput, Form, useKeptDraft } from '../ui/form.tsx'
import { toast } from '../ui/overlays.tsx'
import { goalGroupId, GoalInput, NoModel, typedGoal } from './goal-box.tsx'
import { TeamChoice } from './team-choice.tsx'

interface Choices extends Project {
  workspace: string
  /** Null until the human picks one. */
  kind: StarterKind | null
  unattended: boolean
}

const FIRST_CHOICES: Choices = { ...NO_PROJECT, workspace: '', kind: null, unattended: true }

export function FirstRun(): ReactNode {
  const draft = useKeptDraft('start', FIRST_CHOICES)
  const { value, bind } = draft
  const goal = typedGoal.useValue().trim()
  const { proposal, error } = useProposal(draft)
  const offer = useOffer(proposal ? value.workspace : '')
  const known = useRead('catalog.get', {}).data?.folders
  const kind = value.kind ?? proposal?.kind ?? 'code'
  const starters = startersAmong(useAgents().all, kind).map((agent) => agent?.id)
  const memberIds = starters.every((id) => id !== undefined) ? starters : []
  const starting = useTask(() => start({ ...value, kind }, offer, goal), draft.reset)
  // What the folder proposes and offers is on show before it can be agreed to.
  const isSeen = proposal !== undefined && (offer.found !== undefined || offer.error !== null)
  const isReady = (value.workspace.trim() === '' || isSeen) && !starting.isPending
  return (
    <div className="co-first-run">
      <Step title={t('Choose a folder', '选择文件夹')}>
        <FolderInput
          aria-label={t('Folder', '文件夹')}
          placeholder={t('A repository, documents, or none', '代码仓库或资料文件夹，可不选')}
          known={known}
          {...bind('workspace')}
        />
        <div role="status">
          {proposal ? (
            <Arrangement proposal={proposal} worktrees={value.worktrees} />
          ) : (
            <p className="co-muted">
              {error
                ? errorText(error)
                : t('With none, each agent works in a folder of its own.', '不选时，各 Agent 在自己的文件夹中工作。')}
            </p>
          )}
        </div>
      </Step>
      <Step title={t('Confirm the checks', '确认检查')}>
        {proposal ? (
          <>
            <ChecksField draft={draft} />
            <Trial key={value.workspace} settings={{ ...value, memberIds }} />
            <details>
              <summary className="co-summary co-muted">
                {t('More settings', '更多设置')}
                {value.setup && (
                  <span className="co-grow co-clip">
                    · {t('Setup: ', '安装命令：')}
                    <code>{value.setup}</code>
                  </span>
                )}
              </summary>
              <div className="co-stack">
                <OtherProjectFields draft={draft} proposal={proposal} />
              </div>
            </details>
          </>
        ) : (
          <p className="co-muted">
            {t(
              'For a folder, Cohort proposes the commands that a result has to pass, such as its tests.',
              '选好文件夹后，Cohort 会建议结果必须通过的命令，例如项目的测试。',
            )}
          </p>
        )}
      </Step>
      <Step title={t('Meet the team', '认识团队')}>
        <TeamChoice {...bind('kind')} value={kind} />
        <FolderOffer offer={offer} />
      </Step>
      <Step title={t('Give it a goal', '给出目标')}>
        <Form onSubmit={() => isReady && starting.mutate(undefined)}>
          <GoalInput
            rows={3}
            placeholder={
              kind === 'code'
                ? t('Such as: Round prices to the cent, and add a test', '例如：把价格四舍五入到分，并补上测试')
                : t('Such as: Compare the three offers in a table', '例如：用表格对比这三份报价')
            }
          />
          <Check {...bind('unattended')}>
            <span>
              {t('Carry on unattended', '无人值守')}
              <span className="co-block co-muted">
                {t(
                  'After DSH restarts, the team goes on without you. A command that may already have taken effect still waits for you.',
                  'DSH 重启后，团队会自动继续。可能已经生效的命令仍会等你核实。',
                )}
              </span>
            </span>
          </Check>
          <NoModel agentIds={starters} />
          <Problem error={starting.error} />
          <div>
            <Button large primary={goal !== ''} icon={goal ? Play : undefined} type="submit" disabled={!isReady}>
              {goal ? t('Start', '开始') : t('Create the team, with no goal yet', '先创建团队，稍后再给目标')}
            </Button>
          </div>
        </Form>
      </Step>
    </div>
  )
}

async function start(choices: Choices & { kind: StarterKind }, offer: OfferChoice, goal: string): Promise<void> {
  const { workspace, kind, unattended, ...project } = choices
  const settings = { ...(workspace.trim() && project), unattended }
  const { group } = await call('project.open', { workspace, kind, language: language(), settings })
  const groupId = group.id
  goalGroupId.set(groupId)
  try {
    const { lowered = [], flagged = [] } = (await offer.accept(groupId)) ?? {}
    if (lowered.length + flagged.length > 0) toast([...flagged, ...lowered].map(inLanguage).join(' '))
    if (!goal) return go({ name: 'home' })
    openWork({ ...(await call('work.create', { groupId, goal })), groupId })
    typedGoal.clear()
  } catch (error) {
    // The group is made, so this form has done its part. Home has the goal, ready to send.
    go({ name: 'home' })
    toast(errorText(error))
  }
}

function Step({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="co-step" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  )
}

function Arrangement({ proposal: { obstacle }, worktrees }: { proposal: Proposal; worktrees: boolean }): ReactNode {
  const Icon = worktrees ? GitBranch : FolderPen
  return (
    <p className="co-arrangement co-muted">
      <Icon size={14} aria-hidden />
      {worktrees
        ? t(
            'A git repository. The team works in worktrees, and your files stay as they are until you commit.',
            '这是一个 git 仓库。团队在独立工作树中工作，提交之前你的文件保持原样。',
          )
        : t('The team edits this folder itself. ', '团队将直接修改此文件夹。') + (obstacle ? inLanguage(obstacle) : '')}
    </p>
  )
}
