// What a session is shown and may call: its persona, tools, guard and skills.
import type { Attachment, HostTool } from '../port.ts'
import { toBlocks } from './messages.ts'
import { serviceOf, type Dsh } from './probe.ts'
import { attachSkills } from './skills.ts'
import type { Agent, Dispose } from './types.ts'

const CODE_TOOL = 'run_code'

/** Prompt sections that aren't named after the tool they describe. */
const TOOL_OF_SECTION = new Map([
  ['tool:goal', 'create_goal'],
  ['tool:jobs', 'job_output'],
  ['plan:policy', 'exit_plan_mode'],
])

/** These describe DSH's own source and web page, which are no business of a team's agent. */
const HOST_SECTIONS = new Set(['harness:source', 'app:web-surface'])

export function addTools(dsh: Dsh, agent: Agent, tools: HostTool[], keep: (dispose: Dispose) => void): void {
  for (const { execute, ...tool } of tools) {
    keep(
      serviceOf(agent.ctx, 'tools').register({
        ...tool,
        output: { schema: { type: 'array' }, render: (_, blocks) => blocks },
        async execute(input, execution) {
          const { text, image, endsTurn } = await execute(agent.id, input, execution.signal)
          if (endsTurn) execution.concludeTurn()
          return toBlocks(dsh.ctx, text, image && [image])
        },
      }),
    )
  }
}

export function equip(dsh: Dsh, agent: Agent, attachment: Attachment, keep: (dispose: Dispose) => void): void {
  const tools = serviceOf(agent.ctx, 'tools')
  const own = new Set(attachment.tools.map(({ name }) => name))
  keep(tools.guard(({ name }) => (own.has(name) ? undefined : attachment.refusal(name))))

  const hidden = new Set<string>()
  const hideUnwanted = (): void => {
    const unwanted = tools
      .schemas(agent)
      .map(({ name }) => name)
      .filter((name) => !own.has(name) && !hidden.has(name) && !attachment.shows(name))
    for (const name of unwanted) hidden.add(name)
    // A preset that offers its tools only through code has to offer them directly to an agent that may run none.
    if (unwanted.includes(CODE_TOOL) && tools.presentAs) keep(tools.presentAs('native'))
    const deny = unwanted.filter((name) => name !== CODE_TOOL)
    if (deny.length > 0) keep(tools.restrict({ deny }))
  }
  hideUnwanted()
  addTools(dsh, agent, attachment.tools, keep)

  const { persona } = attachment
  if (persona !== null) {
    const prompt = serviceOf(agent.ctx, 'systemPrompt')
    // A variable's value is not scanned for `{{…}}`; a section's text is.
    keep(prompt.variable('cohort_persona', () => persona))
    keep(
      prompt.section({
        ...(agent.model ? { name: 'cohort:persona', order: 10 } : { name: 'deployment:persona', order: 0 }),
        text: '{{cohort_persona}}',
      }),
    )
  }

  const narrowSkills = attachSkills(agent, attachment, keep, dsh.report)
  const isWanted = ({ name }: { name: string }): boolean =>
    !HOST_SECTIONS.has(name) &&
    !hidden.has(TOOL_OF_SECTION.get(name) ?? (name.startsWith('tool:') ? name.slice(5) : ''))
  keep(
    agent.ctx.on(
      'system-prompt/assemble',
      async (_assembly, _context, next) => {
        await narrowSkills()
        const assembly = await next()
        return { ...assembly, sections: assembly.sections.filter(isWanted) }
      },
      { prepend: true },
    ),
  )
}
