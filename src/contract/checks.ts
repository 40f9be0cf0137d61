// Commands that Cohort runs itself.
export interface CheckRun {
  /** Null when the command was killed or could not start. */
  exitCode: number | null
  /** The start and the end of each stream. */
  output: string
  /** It was still running at `checkTimeoutMs`, and was ended. */
  hung?: true
  /** Set when `output` leaves something out. `check.output` gives all of it. */
  logId?: string
}

export interface NamedRun extends CheckRun {
  command: string
}

/** What ran in one fresh copy. No check runs after a `setup` that failed. */
export interface CopyChecks {
  setup: NamedRun | null
  checks: NamedRun[]
}
