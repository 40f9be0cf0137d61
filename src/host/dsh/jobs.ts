// A session's background jobs.
import type { Host } from '../port.ts'
import type { Dsh } from './probe.ts'
import type { Agent, Services } from './types.ts'

const JOB_EXIT_MS = 30_000

export function createJobs(dsh: Dsh): Pick<Host, 'stopJobs' | 'whenJobsEnd'> {
  function jobsOf(
    sessionId: string,
    since = 0,
  ): { jobs: Services['jobs']; caller: Agent | string; running(): string[] } | null {
    const agent = dsh.agents.get(sessionId)
    const jobs = agent?.ctx.get('jobs')
    if (!agent || !jobs) return null
    const caller = jobs.events ? sessionId : agent
    const running = (): string[] =>
      jobs
        .list(caller)
        .filter(({ ownerSession, owner = ownerSession, finishedAt }) => owner === sessionId && finishedAt === undefined)
        .filter(({ startedAt }) => startedAt >= since)
        .map(({ id }) => id)
    return { jobs, caller, running }
  }

  return {
    async stopJobs(sessionId) {
      const found = jobsOf(sessionId)
      if (!found) return
      const { jobs, caller } = found
      const running = found.running()
      for (const id of running) jobs.kill(id, caller, 'Its run has ended.')
      await Promise.all(running.map((id) => jobs.wait(id, JOB_EXIT_MS, caller)))
    },
    // To `wait` for a job would keep DSH from telling the model of its end.
    whenJobsEnd(sessionId, since) {
      const found = jobsOf(sessionId, since)
      if (!found?.running().length) return null
      return new Promise((resolve) => {
        const check = (): void => {
          if (found.running().length > 0) return
          stop?.()
          resolve()
        }
        const stop = found.jobs.events?.subscribe({ owner: sessionId }, check) ?? found.jobs.onJobsChanged?.(check)
      })
    },
  }
}
