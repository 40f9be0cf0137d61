// DSH shows a child session only if the child's log describes it and, on 0.2, its parent's log lists it.
import type { Dsh } from './probe.ts'
import type { Agent, Context } from './types.ts'

/** Named through a variable, so that the host's own copy is loaded at run time. */
const SUBAGENT_PACKAGE = '@deepseek-ai/dsh-subagent'
const MODE = 'one-shot'

/** The description has to be part of the child's first turn. */
export async function describeAsChild(agentCtx: Context, child: Agent, label: string): Promise<void> {
  const { SUBAGENT_DESCRIPTOR_VERSION: version } = (await import(SUBAGENT_PACKAGE)) as Record<string, number>
  const stop = agentCtx.on('agent/pre-step', (_step, next) => {
    stop()
    child.session.append('subagent/descriptor', { version, mode: MODE, provider: 'cohort', label })
    return next()
  })
}

export function listUnderParent({ ctx, agents }: Dsh, { session: { header } }: Agent, label: string): void {
  const parent = agents.get(header.parentSession ?? '')?.session
  // An event that this DSH doesn't know would make the parent's log unreadable.
  if (!parent || !ctx.get('sessionProjections')?.stateOf?.(parent, 'subagentCatalog')) return
  parent.append('subagent/catalog', {
    version: 0,
    childId: header.id,
    childCreatedAt: header.createdAt,
    mode: MODE,
    label,
  })
}
