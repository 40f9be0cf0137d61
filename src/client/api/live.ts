import { create } from 'zustand'
import type { LiveRun } from '../../contract/events.ts'
import { say } from '../../contract/phrase.ts'

/** What running members have written so far, by dispatch. A nonzero `offset` marks text whose start is missing. */
export const useLive = create<Record<string, LiveRun>>(() => ({}))

/** False if a part was missed, and the whole has to be read. */
export function applyDelta(run: LiveRun): boolean {
  const known = useLive.getState()[run.dispatchId]
  const fits = run.offset === 0 || (known?.offset === 0 && run.offset <= known.text.length)
  const text = fits ? (known?.text ?? '').slice(0, run.offset) + run.text : (known?.text ?? '')
  useLive.setState({ [run.dispatchId]: { ...run, text, offset: fits ? 0 : 1 } })
  return fits
}

/** Takes a group's runs as read in full. Deltas that came meanwhile are newer, and stay. */
export function adoptRuns(groupId: string, runs: LiveRun[], endedIds: string[]): void {
  const kept = Object.values(useLive.getState()).filter(
    (run) => run.groupId !== groupId || (run.offset === 0 && !endedIds.includes(run.dispatchId)),
  )
  useLive.setState(Object.fromEntries([...runs, ...kept].map((run) => [run.dispatchId, run])), true)
}

/** Nothing more is known of them, whatever they were last seen doing. */
export function loseRuns(): void {
  const trouble = say('No word from DSH', '与 DSH 的连接已断开')
  useLive.setState(Object.fromEntries(Object.entries(useLive.getState()).map(([id, run]) => [id, { ...run, trouble }])))
}

export function forgetRuns(): void {
  useLive.setState({}, true)
}
