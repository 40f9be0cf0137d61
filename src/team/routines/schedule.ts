import { Cron } from 'croner'
import { invalid } from '../../contract/errors.ts'
import { isSingleRun, type Schedule } from '../../contract/oversight.ts'
import { readSchedule, readTimeZone } from './typed-schedule.ts'

/** Up to `count` times after `from`: fewer if the schedule runs out, and none if it can't be read. */
export function nextRuns(schedule: Schedule, from: number, count: number): number[] {
  return timesOf(schedule, from, count) ?? []
}

/** A typed schedule as it is stored. One that is on must have a time left. */
export function checkedSchedule(typed: Schedule, now: number, isOn = true): Schedule {
  const timeZone = readTimeZone(typed.timeZone)
  const schedule = { cron: readSchedule(typed.cron, now, timeZone), timeZone }
  const times = timesOf(schedule, isOn ? now : 0, 1)
  const { cron } = typed
  if (times === null)
    throw invalid(
      `"${cron}" is not a schedule. Write one like 9:00, weekdays 9:00, every 15 minutes or 2030-01-05 9:00, or the five fields of cron.`,
      `无法理解计划“${cron}”。可以写 9:00、工作日 9:00、每 15 分钟、2030-01-05 9:00，或五段式 cron 表达式。`,
    )
  if (times.length > 0) return schedule
  throw isSingleRun(schedule)
    ? invalid(`"${cron}" has already passed.`, `“${cron}”已经过去了。`)
    : invalid(`The schedule "${cron}" never comes due.`, `计划“${cron}”永远不会触发。`)
}

function timesOf(schedule: Schedule, from: number, count: number): number[] | null {
  // Croner would leave any other date to `Date.parse`, which guesses its order and its zone.
  if (isSingleRun(schedule) && !/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(schedule.cron)) return null
  try {
    return new Cron(schedule.cron, { timezone: schedule.timeZone, mode: '5-part' })
      .nextRuns(isSingleRun(schedule) ? 1 : count, new Date(from))
      .map((time) => time.getTime())
  } catch {
    return null
  }
}
