import { Graph as Layout, layout } from '@dagrejs/dagre'
import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { t } from '../language.ts'
import { Avatar } from '../ui/avatar.tsx'
import { StateTag } from '../ui/basics.tsx'
import { assignmentLabel } from './labels.tsx'

const NODE = { width: 176, height: 66 }

/** The assignments from left to right, each after those that it waits for. */
export function Graph({ group, work }: { group: Group; work: Work }): ReactNode {
  const { assignments } = work
  const edges = assignments.flatMap(({ id, after }) =>
    assignments.filter(({ key }) => after.includes(key)).map((earlier) => [earlier.id, id] as const),
  )
  const graph = new Layout().setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 44, marginx: 16, marginy: 16 })
  for (const { id } of assignments) graph.setNode(id, { ...NODE })
  for (const [from, to] of edges) graph.setEdge(from, to, {})
  layout(graph)
  const { width, height } = graph.graph() as typeof NODE
  const centre = (id: string): { x: number; y: number } => graph.node(id) as { x: number; y: number }

  function arrow(from: string, to: string): string {
    const [a, b] = [centre(from), centre(to)]
    const [left, right] = [a.x + NODE.width / 2, b.x - NODE.width / 2 - 2]
    return `M${left} ${a.y}C${left + 24} ${a.y} ${right - 24} ${b.y} ${right} ${b.y}m-6-4 6 4-6 4`
  }

  return (
    <div className="co-graph" role="group" aria-label={t('Dependencies', '依赖关系')}>
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden>
          {edges.map(([from, to]) => (
            <path key={from + to} d={arrow(from, to)} />
          ))}
        </svg>
        {assignments.map((assignment) => {
          const { id, key, ownerId } = assignment
          const label = assignmentLabel(assignment, work)
          return (
            <button
              key={id}
              type="button"
              className="co-node"
              data-tone={label[0]}
              style={{ ...NODE, left: centre(id).x - NODE.width / 2, top: centre(id).y - NODE.height / 2 }}
              onClick={() => reveal(id)}
            >
              <span className="co-who">
                <Avatar agentId={ownerId} group={group} />
                <b className="co-clip">{key}</b>
              </span>
              <StateTag label={label} />
            </button>
          )
        })}
      </div>
    </div>
  )
}

function reveal(assignmentId: string): void {
  const card = document.getElementById(assignmentId)
  card?.setAttribute('open', '')
  card?.querySelector('summary')?.focus()
  card?.scrollIntoView({ block: 'nearest' })
}
