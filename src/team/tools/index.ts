import type { HostTool } from '../../host/port.ts'
import type { Team } from '../dispatch/team.ts'
import type { CohortTool } from '../sessions/store.ts'
import { captainTool, workerTool } from './command.ts'
import { controlTool } from './control.ts'
import { toHostTool, type Tool } from './define.ts'
import { delegateTool, presetsTool } from './delegation.ts'
import { historyTool, messageTool, progressTool } from './group.ts'
import { helperTool, knowledgeTool, memoryTool, notesTool, repairTool } from './own.ts'
import { recordTool } from './record.ts'

export const TOOLS: Record<CohortTool, Tool> = {
  message: messageTool,
  history: historyTool,
  progress: progressTool,
  record: recordTool,
  captain: captainTool,
  worker: workerTool,
  notes: notesTool,
  knowledge: knowledgeTool,
  memory: memoryTool,
  helper: helperTool,
  repair: repairTool,
  control: controlTool,
  presets: presetsTool,
  delegate: delegateTool,
}

export function cohortTools(team: Team, names: CohortTool[]): HostTool[] {
  return names.map((name) => toHostTool(team, TOOLS[name]))
}
