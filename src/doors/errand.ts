// A host that `cohort` starts for one command is on an errand. Its standard input is a pipe from that command.
export const ERRAND_VARIABLE = 'COHORT_ERRAND'

/** Null on any other host. Otherwise the works that may run, which are none so far. */
export function takeErrand(): Set<string> | null {
  if (!process.env[ERRAND_VARIABLE]) return null
  // A DSH that a member's command starts is on no errand.
  delete process.env[ERRAND_VARIABLE]
  // The pipe closes however the command ends, even if it is killed. Windows can't send the signal, so it is emitted.
  process.stdin.once('close', () => process.emit('SIGTERM', 'SIGTERM')).resume()
  return new Set()
}
