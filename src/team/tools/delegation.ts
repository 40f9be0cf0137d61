import * as z from 'zod'
import { filledText, path } from '../../contract/fields.ts'
import { delegate, listTargets } from '../delegation/delegate.ts'
import { defineTool } from './define.ts'

export const presetsTool = defineTool({
  name: 'list_agent_presets',
  description: 'List the presets and agents that delegate_agent can use.',
  input: z.object({}),
  run: async ({ team }) => JSON.stringify(await listTargets(team)),
})

export const delegateTool = defineTool({
  name: 'delegate_agent',
  description:
    'Have another preset or agent do a task, and wait for its final text. The human must approve first. preset is an id from list_agent_presets. The target sees only task, so make it complete. cwd defaults to yours.',
  input: z.object({ preset: filledText, task: filledText, cwd: path.optional() }),
  run: ({ team, sessionId, signal }, input) => delegate(team, sessionId, input, signal),
})
