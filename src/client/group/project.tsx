// The project's settings, for any form that has a workspace: proposed when one is chosen, and tried in a fresh copy.
import { Play } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import type { CopyChecks } from '../../contract/checks.ts'
import type { GroupSettings } from '../../contract/groups.ts'
import type { Proposal } from '../../contract/project.ts'
import { DEFAULT_PROJECT, type ProjectSettings } from '../../contract/proof.ts'
import { useChange, useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, Problem, StateTag } from '../ui/basics.tsx'
import { Check, Field, TextArea, type Draft } from '../ui/form.tsx'
import { CheckOutput, endOf } from '../work/check-output.tsx'

export type Project = ProjectSettings & Pick<GroupSettings, 'worktrees'>
type ProjectDraft = Pick<Draft<Project & Pick<GroupSettings, 'workspace'>>, 'value' | 'changes' | 'set' | 'bind'>
type Proposed = Proposal['settings']

export const NO_PROJECT: Project = { ...DEFAULT_PROJECT, worktrees: false }
const TYPING_PAUSE_MS = 400

/** A form that has no group yet gives no `groupId`. */
export function ProjectFields({
  draft,
  groupId,
}: {
  draft: ProjectDraft & { value: Pick<GroupSettings, 'memberIds'> }
  groupId?: string
}): ReactNode {
  const { value, set } = draft
  const { proposal } = useProposal(draft)
  const hasMore = proposal && proposal.settings.checks.length > 0 && !haveSameCommands(proposal.settings, value)
  return (
    <>
      <ChecksField draft={draft} />
      <OtherProjectFields draft={draft} proposal={proposal} />
      <Trial key={value.workspace} settings={{ ...value, groupId }}>
        {hasMore && (
          <Button onClick={() => set(commandsOf(proposal.settings, value))}>
            {t('Use the proposed settings', '使用建议的设置')}
          </Button>
        )}
      </Trial>
    </>
  )
}

export function ChecksField({ draft: { bind } }: { draft: ProjectDraft }): ReactNode {
  return (
    <Field
      label={t('Checks', '项目检查')}
      hint={t(
        'One command a line. A work is verified only if its result passes all of them in a fresh copy.',
        '每行一条命令。只有结果在全新副本中通过所有检查，事项才算已验证。',
      )}
    >
      <Lines placeholder={t('Such as npm test', '例如 npm test')} {...bind('checks')} />
    </Field>
  )
}

export function OtherProjectFields({
  draft,
  proposal,
}: {
  draft: ProjectDraft
  proposal: Proposal | undefined
}): ReactNode {
  const { value, set, bind } = draft
  const obstacle = proposal?.obstacle
  return (
    <>
      <Field
        label={t('Setup', '安装命令')}
        hint={t(
          "Installs dependencies in a copy, when yours can't be copied or no longer fit.",
          '当你的依赖无法复制或不再适用时，用它在副本中安装依赖。',
        )}
      >
        <TextArea rows={value.setup.length > 50 ? 3 : 1} spellCheck={false} {...bind('setup')} />
      </Field>
      <div className="co-stack co-tight">
        <Check {...bind('worktrees')} disabled={Boolean(obstacle) && !value.worktrees}>
          {t('Isolated git worktrees, so that writers work in parallel', '使用独立的 git 工作树，让成员并行写入')}
        </Check>
        {obstacle && <p className="co-muted">{t(obstacle.en, obstacle.zh)}</p>}
      </div>
      <Check {...bind('needsAcceptance')}>{t('Every work ends by asking me', '每个事项结束前都要我验收')}</Check>
      <details>
        <summary>{t('Carried and protected files', '随带文件与受保护文件')}</summary>
        <div className="co-stack">
          <Field
            label={t('Carried files', '随带文件')}
            hint={t(
              'Ignored paths that a fresh copy needs, one a line. Empty takes the dependency folders, .env files and what .worktreeinclude names.',
              '全新副本所需的被忽略路径，每行一个。留空则带上依赖文件夹、.env 文件以及 .worktreeinclude 所列的内容。',
            )}
          >
            <Lines
              placeholder={proposal?.carried.slice(0, 20).join(', ')}
              value={value.carry ?? []}
              onChange={(carry) => set({ carry: carry.length > 0 ? carry : null })}
            />
          </Field>
          <Field
            label={t('More protected files', '更多受保护文件')}
            hint={t(
              'Patterns as in .gitignore. Tests and the settings of their runners are protected already.',
              '写法同 .gitignore。测试及其运行器的配置已默认受保护。',
            )}
          >
            <Lines {...bind('protect')} />
          </Field>
        </div>
      </details>
    </>
  )
}

/** Choosing a workspace fills in its proposal, but never over commands that the human has typed. */
export function useProposal({ value, changes, set }: ProjectDraft): { proposal?: Proposal; error?: Error | null } {
  const [workspace, setWorkspace] = useState(value.workspace)
  useEffect(() => {
    const timer = setTimeout(() => setWorkspace(value.workspace), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [value.workspace])
  const { data, error } = useRead('project.propose', workspace.trim() ? { workspace } : null)
  const filled = useRef<{ workspace: string; settings: Proposed }>({ workspace: '', settings: NO_PROJECT })
  useEffect(() => {
    const earlier = filled.current
    if (!data || earlier.workspace === workspace || changes.workspace !== workspace) return
    filled.current = { workspace, settings: data.settings }
    set(haveSameCommands(earlier.settings, value) ? data.settings : { worktrees: data.settings.worktrees })
  })
  return workspace === value.workspace ? { proposal: data, error } : {}
}

function haveSameCommands(a: Proposed, b: Proposed): boolean {
  return a.setup === b.setup && a.checks.join('\n') === b.checks.join('\n')
}

function commandsOf({ checks, setup, protect }: Proposed, current: Project): Partial<Project> {
  return { checks, setup, protect: [...new Set([...current.protect, ...protect])] }
}

export function Trial({
  settings,
  children,
}: {
  settings: ProjectDraft['value'] & { memberIds: string[]; groupId?: string }
  children?: ReactNode
}): ReactNode {
  const { workspace, memberIds, groupId, worktrees, checks, carry, setup } = settings
  const input = { workspace, memberIds, groupId, worktrees, checks, carry, setup }
  const trying = useChange('project.try')
  const stopping = useChange('project.stopTrying')
  const isCurrent = JSON.stringify(trying.variables) === JSON.stringify(input)
  return (
    <div className="co-stack co-tight">
      <div className="co-line">
        {trying.isPending ? (
          <>
            <Button onClick={() => stopping.mutate({ workspace })}>{t('Stop', '停止')}</Button>
            <span className="co-muted" role="status">
              {t('Running in a fresh copy…', '正在全新副本中运行…')}
            </span>
          </>
        ) : (
          <Button
            icon={Play}
            disabled={!workspace || (checks.length === 0 && !setup)}
            onClick={() => trying.mutate(input)}
          >
            {t('Try it', '试运行')}
          </Button>
        )}
        {children}
      </div>
      <Problem error={trying.error} />
      {trying.data && !isCurrent && <p className="co-muted">{t('With earlier settings:', '此前设置的结果：')}</p>}
      {trying.data && <Outcome ran={trying.data} />}
    </div>
  )
}

function Outcome({ ran: { setup, checks } }: { ran: CopyChecks }): ReactNode {
  const runs = [setup ?? [], checks].flat()
  if (runs.length === 0) return <p className="co-muted">{t('The copy needed no setup.', '该副本无需安装。')}</p>
  return runs.map((run, index) => (
    <details key={index} open={run.exitCode !== 0}>
      <summary>
        <StateTag label={endOf(run)} /> {run === setup ? t('Setup', '安装命令') : <code>{run.command}</code>}
      </summary>
      <div className="co-stack co-tight">
        <CheckOutput run={run} />
      </div>
    </details>
  ))
}

/** Blank lines stay while they are typed, and are no part of the value. */
function Lines({
  value,
  onChange,
  ...rest
}: {
  value: string[]
  onChange(value: string[]): void
  placeholder?: string
}): ReactNode {
  const [typed, setTyped] = useState('')
  const text = linesOf(typed).join('\n') === value.join('\n') ? typed : value.join('\n')
  return (
    <TextArea
      {...rest}
      rows={Math.max(2, text.split('\n').length)}
      spellCheck={false}
      value={text}
      onChange={(next) => {
        setTyped(next)
        onChange(linesOf(next))
      }}
    />
  )
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || [])
}
