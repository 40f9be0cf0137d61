// What a session is shown and may call: its persona, tools, guard and skills.
import type { Attachment, HostTool } from '../port.ts'
import { toBlocks } from './messages.ts'
import { serviceOf, type Dsh } from './probe.ts'
import { attachSkills } from './skills.ts'
import type { Agent, Dispose, Named, Section } from './types.ts'

const CODE_TOOL = 'run_code'

/** Prompt sections that aren't named after the tool they describe. */
const TOOL_OF_SECTION = new Map([
  ['tool:goal', 'create_goal'],
  ['tool:jobs', 'job_output'],
  ['mcp-resource-servers', 'read_mcp_resource'],
  ['ui:deliverable-file-references', 'present'],
])

/** These describe DSH's own source and web page, which are no business of a team's agent. */
const HOST_SECTIONS = new Set(['harness:source', 'app:web-surface'])

/** DSH's section is empty until the human types `/plan`, and then speaks of a tool that is off by default. */
const PLAN_WITHOUT_TOOL =
  'You have no exit_plan_mode here. Give the plan as your reply; the human leaves plan mode with /plan off.'

/** DSH describes `read` as for text files only. See confine/documents.ts. */
const READS_DOCUMENTS = 'It also gives the text of .pdf, .docx, .xlsx and .pptx files.'

function described<Tool extends Named & { description?: string }>(tool: Tool): Tool {
  return tool.name === 'read' ? { ...tool, description: `${tool.description} ${READS_DOCUMENTS}` } : tool
}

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

  const isShown = ({ name }: Named): boolean => own.has(name) || attachment.shows(name)
  const hidden = new Set(tools.schemas(agent).flatMap((tool) => (isShown(tool) ? [] : tool.name)))
  // A preset that offers its tools only through code has to offer them directly to an agent that may run none.
  if (hidden.has(CODE_TOOL) && tools.presentAs) keep(tools.presentAs('native'))
  const deny = [...hidden.difference(unrestrictable(agent))].filter((name) => name !== CODE_TOOL)
  if (deny.length > 0) keep(tools.restrict({ deny }))
  addTools(dsh, agent, attachment.tools, keep)

  const { persona } = attachment
  if (persona !== null) {
    const prompt = serviceOf(agent.ctx, 'systemPrompt')
    // A variable's value is not scanned for `{{…}}`; a section's text is.
    keep(prompt.variable('cohort_persona', () => persona))
    // Taking the name of the preset's persona replaces it, also where that is the whole prompt.
    const name = prompt.getSectionOrder ? 'deployment:persona-prefix' : 'deployment:persona'
    keep(prompt.section({ name, order: 0, text: '{{cohort_persona}}' }))
  }

  const narrowSkills = attachSkills(agent, attachment, keep, dsh.report)
  const isWanted = ({ name }: Named): boolean => {
    if (name.startsWith('mcp:')) return attachment.shows(`mcp__${name.slice(4)}__`)
    return !HOST_SECTIONS.has(name) && !hidden.has(TOOL_OF_SECTION.get(name) ?? name.match(/^tool:([^:]*)/)?.[1] ?? '')
  }
  const fitted = (section: Section): Section =>
    section.name === 'plan:policy' && section.text && hidden.has('exit_plan_mode')
      ? { ...section, text: `${section.text}\n\n${PLAN_WITHOUT_TOOL}` }
      : section
  keep(
    agent.ctx.on(
      'system-prompt/assemble',
      async (_assembly, _context, next) => {
        await narrowSkills()
        const assembly = await next()
        // These also have what couldn't be restricted, or was registered later.
        for (const tool of assembly.tools ?? []) if (!isShown(tool)) hidden.add(tool.name)
        return {
          ...assembly,
          sections: assembly.sections.filter(isWanted).map(fitted),
          contexts: assembly.contexts.filter(isWanted),
          ...(assembly.tools && { tools: assembly.tools.filter(isShown).map(described) }),
        }
      },
      { prepend: true },
    ),
  )
}

/** DSH throws if asked to restrict a tool that a plugin gave to the agent itself. Those stay when all are restricted. */
function unrestrictable(agent: Agent): Set<string> {
  const tools = serviceOf(agent.ctx, 'tools')
  const lift = tools.restrict({ allow: [] })
  const left = tools.schemas(agent)
  lift()
  return new Set(left.map(({ name }) => name))
}
