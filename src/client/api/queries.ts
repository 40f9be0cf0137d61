// Server state. Nothing polls: an answer is read again when an event says that its topic has changed.
import {
  keepPreviousData,
  QueryClient,
  useMutation,
  useQuery,
  type Query,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query'
import { useEffect, useMemo } from 'react'
import type { ReadSpec } from '../../contract/action.ts'
import type { Agent } from '../../contract/agents.ts'
import type { Change } from '../../contract/events.ts'
import { actions, type ChangeName, type Input, type ReadName, type Value } from '../../contract/index.ts'
import type { Work } from '../../contract/work.ts'
import { call } from './call.ts'

/** Commits come in bursts. */
const REFRESH_GAP_MS = 50

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      retry: false,
      staleTime: Infinity,
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
      networkMode: 'always',
    },
    mutations: { networkMode: 'always' },
  },
})

/** `smooth` keeps the last answer on show while that for a new input loads. A null input reads nothing. */
export function useRead<Name extends ReadName>(
  action: Name,
  input: Input<Name> | null,
  manner?: 'smooth',
): UseQueryResult<Value<Name>> {
  return useQuery({
    queryKey: [action, input],
    queryFn: () => call(action, input as Input<Name>),
    enabled: input !== null,
    placeholderData: manner ? keepPreviousData : undefined,
    // No event says when such an answer is out of date.
    ...(actions[action].watches.length === 0 && { gcTime: 0 }),
  })
}

/** For an answer that changes outside Cohort, where no event tells of it: it is read again when the human comes back. */
export function useFreshOnFocus<Data>(query: UseQueryResult<Data>): UseQueryResult<Data> {
  const { refetch, isEnabled } = query
  useEffect(() => {
    const again = (): void => void (isEnabled && refetch())
    window.addEventListener('focus', again)
    return () => window.removeEventListener('focus', again)
  }, [refetch, isEnabled])
  return query
}

export function useChange<Name extends ChangeName>(
  action: Name,
  onDone?: (value: Value<Name>) => void,
): UseMutationResult<Value<Name>, Error, Input<Name>> {
  return useTask((input: Input<Name>) => call(action, input), onDone)
}

/** Any piece of work that a control starts, with whether it is under way and why it failed. */
export function useTask<Given, Result>(
  task: (given: Given) => Promise<Result>,
  onDone?: (result: Result) => void,
): UseMutationResult<Result, Error, Given> {
  return useMutation({ mutationFn: task, onSuccess: (result) => onDone?.(result) })
}

/** Deleted agents too: old messages still show them. */
export function useAgents(): { all: Agent[]; byId: Map<string, Agent>; nameOf(agentId: string | null): string } {
  const { data } = useRead('agent.list', { includeDeleted: true })
  return useMemo(() => {
    const byId = new Map(data?.agents.map((agent) => [agent.id, agent]))
    return {
      all: data?.agents.filter(({ deleted }) => !deleted) ?? [],
      byId,
      nameOf: (agentId) => byId.get(agentId ?? '')?.name ?? '',
    }
  }, [data])
}

let pending: (Change | 'everything')[] = []
let refreshing = false

export async function refresh(changes: (Change | 'everything')[]): Promise<void> {
  pending.push(...changes)
  if (refreshing) return
  refreshing = true
  while (pending.length > 0) {
    const batch = pending
    pending = []
    const predicate = (query: Query): boolean => batch.some((change) => outdates(change, query))
    // A read that is under way may have begun before the change.
    await queryClient.refetchQueries({ predicate, fetchStatus: 'fetching' }, { cancelRefetch: false })
    await queryClient.invalidateQueries({ predicate })
    await new Promise((resolve) => setTimeout(resolve, REFRESH_GAP_MS))
  }
  refreshing = false
}

function outdates(change: Change | 'everything', { queryKey }: Query): boolean {
  const [action, input] = queryKey as [ReadName, { groupId?: string; workId?: string } | null]
  const { watches = [] } = actions[action] as Partial<ReadSpec>
  if (change === 'everything') return 'watches' in actions[action]
  if (!watches.includes(change.topic)) return false
  if (change.topic === 'settings') return true
  if (input?.workId && change.workId) return change.workId === input.workId
  // What happens around a work, such as a pause, shows on it only while some of it is open.
  const isOfWork = action === 'work.get' || action === 'work.changes'
  const work = isOfWork ? queryClient.getQueryData<Work>(['work.get', input]) : undefined
  if (
    change.topic !== 'progress' &&
    work &&
    ['completed', 'stopped'].includes(work.state) &&
    work.runs.every(({ endedAt }) => endedAt !== null)
  )
    return false
  const groupId = input?.groupId ?? work?.groupId
  return !change.groupId || !groupId || change.groupId === groupId
}
