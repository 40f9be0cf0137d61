import { Folder, GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { useFreshOnFocus, useRead } from '../api/queries.ts'
import { t } from '../language.ts'

/** Where a group works. A path too long for its room loses its start. */
export function FolderAndBranch({ group: { id: groupId, workspace } }: { group: Group }): ReactNode {
  const branch = useFreshOnFocus(useRead('group.branch', workspace ? { groupId } : null)).data?.branch
  if (!workspace) return <span className="co-muted co-clip">{t('No shared folder', '没有共用文件夹')}</span>
  return (
    <span className="co-whereabouts co-muted">
      <Folder size={12} aria-hidden />
      <span className="co-clip" dir="rtl" title={workspace}>
        <bdi dir="ltr">{workspace}</bdi>
      </span>
      {branch && (
        <>
          <GitBranch size={12} aria-hidden />
          <span className="co-clip" title={branch}>
            {branch}
          </span>
        </>
      )}
    </span>
  )
}
