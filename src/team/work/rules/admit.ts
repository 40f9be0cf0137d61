import { isClosed, type Work } from './work.ts'

/** The works of a group, oldest first, that may be open now. One that is open stays so, and the queue fills the rest. */
export function admit<Each extends Pick<Work, 'status'>>(
  works: readonly Each[],
  { parallelWorks }: { parallelWorks: number },
): Each[] {
  const open = works.filter((work) => work.status !== 'queued' && !isClosed(work))
  const queued = works.filter(({ status }) => status === 'queued')
  return [...open, ...queued.slice(0, Math.max(0, parallelWorks - open.length))]
}
