import type { UseQueryResult } from '@tanstack/react-query'
import type { AgentSettings, Capabilities } from '../../contract/agents.ts'
import { useRead } from '../api/queries.ts'
import type { Draft } from '../ui/form.tsx'

/** What a session would find under the draft's settings. */
export function useCapabilities(draft: Draft<AgentSettings>): UseQueryResult<Capabilities> {
  const { preset, workspace, storage, skillFolders } = draft.value
  return useRead('agent.capabilities', { preset, workspace, storage, skillFolders }, 'smooth')
}
