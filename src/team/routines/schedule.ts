import { Cron } from 'croner'
import { invalid, messageOf } from '../../contract/errors.ts'

interface Schedule {
  cron: string
  timeZone: string
}

/** The next `count` times after `from`. A bad schedule or time zone is refused by name. */
export function nextRuns({ cron, timeZone }: Schedule, from: number, count: number): number[] {
  try {
    new Date(from).toLocaleString('en', { timeZone })
  } catch {
    throw invalid(
      `"${timeZone}" is not a time zone. Use a name such as Asia/Shanghai.`,
      `“${timeZone}”不是有效的时区，请使用 Asia/Shanghai 这样的名称。`,
    )
  }
  let times: Date[]
  try {
    times = new Cron(cron, { timezone: timeZone, mode: '5-part' }).nextRuns(count, new Date(from))
  } catch (error) {
    throw invalid(
      `"${cron}" is not a cron schedule: ${messageOf(error)}`,
      `“${cron}”不是有效的 cron 表达式：${messageOf(error)}`,
    )
  }
  if (times.length === 0) throw invalid(`The schedule "${cron}" never comes due.`, `计划“${cron}”永远不会触发。`)
  return times.map((time) => time.getTime())
}
