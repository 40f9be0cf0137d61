import type { ReactNode } from 'react'
import type { AssignmentState, Evidence, Work } from '../../contract/work.ts'
import { t } from '../language.ts'
import { StateTag, Tag } from '../ui/basics.tsx'
import { dispatchLabel, type Label } from '../words.ts'

export type ShownAssignment = Work['assignments'][number]

export function assignmentLabel({ id, state, held, handedIn, result }: ShownAssignment, work: Work): Label {
  const run = work.runs.findLast(({ assignmentId, endedAt }) => assignmentId === id && endedAt === null)
  if (handedIn) return ['info', t('Handed in, still running', '已提交，仍在运行')]
  if (run?.wait?.for === 'provider') return ['warn', t('Waiting for the provider', '等待服务商')]
  if (run?.state === 'queued') return dispatchLabel('queued')
  if (work.state === 'stopped' && !['done', 'undone', 'dropped'].includes(state))
    return ['plain', t('Stopped', '已停止')]
  if (held && !run) return ['warn', t('Held', '已搁置')]
  const labels: Record<AssignmentState, Label> = {
    draft: ['plain', t('Draft', '草稿')],
    pending: [
      'plain',
      !result
        ? t('Not started', '未开始')
        : work.state === 'completed'
          ? t('Outdated', '已过时')
          : t('To be redone', '待重做'),
    ],
    running: dispatchLabel('running'),
    checking: ['info', t('Being checked', '检查中')],
    reviewing: ['info', t('In review', '审查中')],
    merging: ['info', t('Merging', '合并中')],
    done: ['good', t('Done', '已完成')],
    'needs-decision': ['warn', t('With the captain', '待队长决定')],
    'needs-human': ['bad', t('Needs you', '需要你决定')],
    undone: ['warn', t('Undone', '已撤销')],
    dropped: ['plain', t('Dropped', '已取消')],
  }
  return labels[run?.kind === 'check' ? 'checking' : state]
}

export function EvidenceTags({
  assignment: { evidence, checkRun, review },
  work,
}: {
  assignment: ShownAssignment
  work: Work
}): ReactNode {
  // The verdict speaks only for files, so a result in words stays a claim.
  const isVerified = work.verdict === 'verified' && evidence.includes('changed-files')
  const proof = (name: string, outdated?: boolean): Label =>
    outdated ? ['warn', name + t(' (outdated)', '（已过时）')] : ['good', name]
  const labels: Record<Evidence, Label> = {
    claimed: isVerified ? ['good', t('In the verified result', '已随结果验证')] : ['plain', t('Claimed', '自述')],
    'changed-files': ['info', t('Changed files', '有文件改动')],
    reviewed: proof(t('Reviewed', '已审查'), review?.outdated),
    'check-passed': proof(t('Check passed', '检查通过'), checkRun?.outdated),
    accepted: proof(t('Accepted', '已验收')),
  }
  return (
    <>
      {evidence.map((kind) => (
        <StateTag key={kind} label={labels[kind]} />
      ))}
      {checkRun && checkRun.exitCode !== 0 && <Tag tone="bad">{t('Check failed', '检查未通过')}</Tag>}
      {review?.verdict === 'reject' && <Tag tone="bad">{t('Rejected', '审查未通过')}</Tag>}
    </>
  )
}
