/** Gives a stored path's place on this machine. */
export type Relocate = (path: string) => string

/** What DSH keeps of Cohort's sessions in its own home: their logs, and the attachments that those refer to. */
export interface SessionLogs {
  /** Gives what it had to leave out, each with the reason. */
  save(sessionIds: string[], folder: string): Promise<string[]>
  /** Puts back what `save` wrote. A log that DSH already has moves to `aside`. If cut off, it can be run again. */
  restore(folder: string, aside: string, relocate: Relocate): Promise<void>
}

export interface Backups {
  create(destination: string): Promise<{ path: string; leftOut: string[] }>
  /** A restore runs while DSH is stopped, so it leaves DSH's part for the next start. */
  finishRestore(): Promise<void>
}
