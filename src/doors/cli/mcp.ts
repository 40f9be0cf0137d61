import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import * as z from 'zod'
import type { ActionSpec } from '../../contract/action.ts'
import { actions, type ActionName, type Input } from '../../contract/index.ts'
import type { Remote } from './remote.ts'

const readOn = z.string().optional().describe('To read on where an answer was cut: the place that the cut names.')

/** Offers each action that a relaying model may call as a tool. The host holds it to that, whatever is offered here. */
export async function serveMcp(remote: Remote, version: string): Promise<void> {
  const server = new McpServer(
    { name: 'cohort', version },
    {
      instructions:
        "Cohort is the human's team of agents. Hand a goal to a group with group_send, and read how it stands with group_status.",
    },
  )
  for (const [name, spec] of Object.entries<ActionSpec>(actions)) {
    if (!spec.callers.includes('relay')) continue
    const config = {
      description: spec.summary,
      inputSchema: 'watches' in spec ? (spec.input as z.ZodObject).safeExtend({ readOn }) : spec.input,
      annotations: { readOnlyHint: 'watches' in spec },
    }
    server.registerTool(name.replace('.', '_'), config, async (input) => ({
      content: [
        { type: 'text', text: JSON.stringify(await remote.call(name as ActionName, input as Input<ActionName>)) },
      ],
    }))
  }
  await server.connect(new StdioServerTransport())
}
