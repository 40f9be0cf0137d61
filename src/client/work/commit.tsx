// Commit and Discard, for wherever a work is shown.
import type { ReactNode } from 'react'
import { isReviewable, type CommitFailure, type CommitPreview } from '../../contract/changes.ts'
import type { Work, WorkSummary } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useRead, useTask } from '../api/queries.ts'
import { LineCounts } from '../changes/marks.tsx'
import { counted, inLanguage, t } from '../language.ts'
import { Button, Problem, Tag } from '../ui/basics.tsx'
import { Check, Field, TextArea, TextInput, useDraft, useKeptDraft } from '../ui/form.tsx'
import { confirmFirst, Dialog, showDialog, toast } from '../ui/overlays.tsx'
import { HindranceTag, reopenLabel } from './hindrance.tsx'

const FILES_SHOWN = 200

export function canCommit(work: WorkSummary): boolean {
  return isReviewable(work) && work.changed !== null
}

export function askToCommit(work: WorkSummary): void {
  showDialog(<CommitDialog work={work} />)
}

export function askToDiscard({ id: workId, branch, applied }: Pick<Work, 'id' | 'branch' | 'applied'>): void {
  const text =
    branch === null
      ? t(
          'The work is stopped and no longer listed for review. Its changes stay in your folder; undo its runs to take them back.',
          '事项将停止，且不再列为待审阅。它的改动仍留在你的文件夹中，撤销其运行即可还原。',
        )
      : applied
        ? t(
            "The work's worktrees and branches are removed. Your commit stays.",
            '将移除此事项的工作树和分支。你的提交不受影响。',
          )
        : t(
            "The work is stopped, and its worktrees and branches are removed with all that they hold. This can't be undone.",
            '事项将停止，其工作树和分支连同其中的全部内容都将被移除。此操作无法撤销。',
          )
  confirmFirst({
    title: t('Discard this work?', '丢弃此事项？'),
    text,
    action: t('Discard', '丢弃'),
    run: () => call('work.discard', { workId }),
  })
}

export async function copyDescription(workId: string): Promise<void> {
  await navigator.clipboard.writeText(inLanguage((await call('work.description', { workId })).body))
  toast(t('The description is copied.', '说明已复制。'))
}

export function ChangeStanding({ work }: { work: WorkSummary }): ReactNode {
  const { applied, discarded, readyToReview, hindrance } = work
  return (
    <>
      {applied && <Tag tone="good">{t('Committed', '已提交')}</Tag>}
      {discarded && !applied && <Tag>{t('Discarded', '已丢弃')}</Tag>}
      {hindrance ? (
        <HindranceTag kind={hindrance.kind} />
      ) : (
        readyToReview && <Tag tone="info">{t('Ready to review', '待审阅')}</Tag>
      )}
    </>
  )
}

function CommitDialog({ work }: { work: WorkSummary }): ReactNode {
  const { id: workId, state, revision } = work
  const query = useRead('work.previewCommit', { workId })
  const preview = query.data
  const text = useKeptDraft(`commit.${workId}`, { message: preview?.message ?? '' })
  const { value, bind } = useDraft({ isNew: false, branch: '', trustGitChanges: false })
  const { isNew, branch, trustGitChanges } = value
  const { message } = text.value
  const commit = useTask(async () => {
    const order = {
      message,
      trustGitChanges,
      ...(isNew && { branch }),
      ...(state === 'awaiting-acceptance' && { revision }),
    }
    const done = await call('work.apply', { workId, ...order }).catch(async (error: unknown) => {
      // What the team can mend is shown with the way to send it to them.
      if (!(await query.refetch()).data?.failure) throw error
      throw new Error(t('Nothing was committed.', '没有提交任何内容。'))
    })
    text.reset()
    const short = done.commit?.slice(0, 10) ?? ''
    toast(t(`Committed as ${short}`, `已提交为 ${short}`))
  })
  const isTrusted = trustGitChanges || preview?.gitChanges.length === 0
  return (
    <Dialog
      title={t('Commit this work', '提交此事项')}
      action={
        commit.isPending
          ? t('Committing…', '正在提交…')
          : state === 'awaiting-acceptance'
            ? t('Accept and commit', '验收并提交')
            : t('Commit', '提交')
      }
      ready={preview?.obstacle === null && isTrusted && message.trim() !== '' && (!isNew || branch.trim() !== '')}
      run={() => commit.mutateAsync(undefined)}
    >
      <Problem error={query.error} />
      {query.isPending && <p className="co-muted">{t('Looking at your repository…', '正在查看你的仓库…')}</p>}
      {preview && (
        <>
          <Destination preview={preview} branch={isNew ? branch.trim() : ''} />
          {preview.obstacle && (
            <p className="co-banner" data-tone="warn" role="alert">
              {inLanguage(preview.obstacle)}
            </p>
          )}
          {preview.failure && !commit.isPending && <Failure workId={workId} failure={preview.failure} />}
          {preview.obstacle === null && (
            <>
              <Field label={t('Message', '提交说明')}>
                <TextArea rows={4} {...text.bind('message')} />
              </Field>
              <Check {...bind('isNew')}>{t('On a new branch, and switch to it', '提交到新分支，并切换过去')}</Check>
              {isNew && (
                <Field label={t('Branch', '分支名')}>
                  <TextInput spellCheck={false} {...bind('branch')} />
                </Field>
              )}
              <BeforeCommit preview={preview} />
              {preview.gitChanges.length > 0 && (
                <Check {...bind('trustGitChanges')}>{t('I have looked at them', '我已查看过')}</Check>
              )}
            </>
          )}
        </>
      )}
    </Dialog>
  )
}

function Destination({ preview, branch }: { preview: CommitPreview; branch: string }): ReactNode {
  const { repository, files } = preview
  if (files.length === 0) return null
  return (
    <div className="co-stack co-tight">
      <p className="co-text">
        {counted(files.length, 'file', '个文件')} → <b>{branch || preview.branch}</b>{' '}
        <span className="co-muted">{repository}</span>
      </p>
      <ul className="co-code" tabIndex={0} aria-label={t('Files in the commit', '提交中的文件')}>
        {files.slice(0, FILES_SHOWN).map((file) => (
          <li key={file.path} className="co-line co-nowrap">
            <span className="co-grow">
              {file.from !== null && `${file.from} → `}
              {file.change === 'deleted' ? <del>{file.path}</del> : file.path}
            </span>
            {file.binary ? <span className="co-muted">{t('binary', '二进制')}</span> : <LineCounts {...file} />}
          </li>
        ))}
        {files.length > FILES_SHOWN && (
          <li className="co-muted">
            {t(`and ${files.length - FILES_SHOWN} more`, `另有 ${files.length - FILES_SHOWN} 个`)}
          </li>
        )}
      </ul>
    </div>
  )
}

function BeforeCommit({ preview: { checks, gitChanges } }: { preview: CommitPreview }): ReactNode {
  return (
    <>
      <p className="co-muted">
        {checks.length > 0 &&
          t(
            `These are not the very files that were verified, so the checks run on them first: ${checks.join(', ')}. `,
            `待提交的文件与验证过的不完全相同，将先运行检查：${checks.join('、')}。`,
          )}
        {t('Your own changes stay as they are, and nothing is pushed.', '你自己的改动保持原样，也不会推送任何内容。')}
      </p>
      {gitChanges.length > 0 && (
        <p className="co-banner" data-tone="warn">
          {t(
            `The work changed these, and a commit runs them with your rights: ${gitChanges.join(', ')}`,
            `此事项改动了以下文件，提交时它们会以你的权限运行：${gitChanges.join('、')}`,
          )}
        </p>
      )}
    </>
  )
}

function Failure({ workId, failure }: { workId: string; failure: CommitFailure }): ReactNode {
  const reopen = useTask(
    () => call('work.reopen', { workId }),
    () => showDialog(null),
  )
  return (
    <div className="co-stack co-tight">
      {failure.kind !== 'conflict' && (
        <>
          <p className="co-text">{causeOf(failure)}</p>
          <pre className="co-code" tabIndex={0}>
            {failure.output}
          </pre>
        </>
      )}
      <div>
        <Button disabled={reopen.isPending} onClick={() => reopen.mutate(undefined)}>
          {reopenLabel(failure.kind)}
        </Button>
      </div>
      <Problem error={reopen.error} />
    </div>
  )
}

function causeOf(failure: Exclude<CommitFailure, { kind: 'conflict' }>): string {
  if (failure.kind === 'hook') return t('Your git hook refused the commit:', '你的 git 钩子拒绝了这次提交：')
  const { command, failsWithoutWork } = failure
  return failsWithoutWork
    ? t(`Your branch fails ${command}, with or without this work:`, `无论有没有此事项，你的分支都通不过 ${command}：`)
    : t(`On top of your branch, ${command} fails:`, `在你的分支之上，${command} 未通过：`)
}
