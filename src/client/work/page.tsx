import type { ReactNode } from 'react'
import { useRead } from '../api/queries.ts'
import { Loaded } from '../ui/basics.tsx'
import { WorkView } from './works.tsx'

export function WorkPage({ groupId, workId }: { groupId: string; workId: string }): ReactNode {
  const group = useRead('group.list', {}).data?.groups.find(({ id }) => id === groupId)
  return (
    <div className="co-scroll">
      <div className="co-page">
        <Loaded query={useRead('work.get', { workId })}>
          {(work) => group && <WorkView group={group} work={work} />}
        </Loaded>
      </div>
    </div>
  )
}
