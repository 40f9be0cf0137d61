// Schedules and time zones as people type them.
import { invalid } from '../../contract/errors.ts'

const TIME = String.raw`(?<half>凌晨|早上|上午|中午|下午|晚上)? ?(?<hour>\d\d?)(?:[:.点时](?:(?<minute>\d\d?)分?|(?<thirty>半))?(?::(?<second>\d\d))?)? ?(?<meridiem>am|pm)?`
const DATED = new RegExp(
  String.raw`^(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)(?:[日号] ?|t| at |,? )${TIME}$`,
)
const REPEATED = new RegExp(String.raw`^(?<days>\D*?)${TIME}(?<moreDays> \D+)?$`)
const INTERVAL = /^(?:every|每隔?) ?(?<count>\d*) ?个?(?:(?<minutes>min(?:ute)?s?|分钟)|hours?|小时)$/
const FILLERS = /\b(?:every|each|at|on|and)\b|[每,和的]/g
const DAYS: [words: RegExp, field: string][] = [
  [/^(?:daily|day|everyday|天|日)$/, '*'],
  [/^(?:weekdays?|个?工作日)$/, '1-5'],
  [/^(?:weekends?|周末)$/, '0,6'],
  ...[
    'sun(?:day)?',
    'mon(?:day)?',
    'tue(?:sday)?',
    'wed(?:nesday)?',
    'thu(?:rsday)?',
    'fri(?:day)?',
    'sat(?:urday)?',
  ].map((name, day): [RegExp, string] => [
    new RegExp(`^(?:${name}s?|(?:周|星期)?[${day === 0 ? '日天' : '一二三四五六'[day - 1]}])$`),
    String(day),
  ]),
]

type Parts = Record<string, string | undefined>

/** A cron line, or the local date and time of a single run. What isn't recognised is passed on as cron, for that to refuse. */
export function readSchedule(typed: string): string {
  const tidy = typed.normalize('NFKC').replaceAll('、', ',').replace(/\s+/g, ' ').replace(/ ?: ?/g, ':').trim()
  const words = tidy.toLowerCase()
  return once(DATED.exec(words)?.groups) ?? interval(INTERVAL.exec(words)?.groups) ?? repeated(words) ?? tidy
}

function once(parts: Parts | undefined): string | null {
  const time = parts && timeOf(parts)
  if (!time) return null
  const [month, day, hour, minute, second] = [parts.month, parts.day, ...time].map((part) =>
    String(part).padStart(2, '0'),
  )
  const local = `${parts.year}-${month}-${day}T${hour}:${minute}:${second}`
  // A date would carry 30 February over into March.
  if (new Date(`${local}Z`).toJSON()?.startsWith(local)) return local
  throw invalid(`There is no day ${local.slice(0, 10)}.`, `没有 ${local.slice(0, 10)} 这一天。`)
}

/** Only an interval that divides the hour or the day stays even in cron. */
function interval(parts: Parts | undefined): string | null {
  const count = Number(parts?.count || 1)
  if (!parts || (parts.minutes ? 60 : 24) % count !== 0) return null
  return parts.minutes ? `*/${count} * * * *` : `0 */${count} * * *`
}

function repeated(words: string): string | null {
  const parts = REPEATED.exec(words)?.groups
  // A number alone could be an hour or a count.
  const time = parts && /\d[:.点时]|\d ?[ap]m/.test(words) && timeOf(parts)
  if (!time || time[2] !== 0) return null
  const named = `${parts.days} ${parts.moreDays ?? ''}`.replace(FILLERS, ' ').split(' ').filter(Boolean)
  const days = named.map((word) => DAYS.find(([pattern]) => pattern.test(word))?.[1])
  return days.includes(undefined) ? null : `${time[1]} ${time[0]} * * ${days.join() || '*'}`
}

function timeOf({ hour, minute, thirty, second, half = '', meridiem }: Parts): [number, number, number] | null {
  const typed = Number(hour)
  if (meridiem && typed > 12) return null
  // "晚上12点" is a time of the next day, and 1 at night is no afternoon.
  if (half === '晚上' && (typed === 12 || typed < 5)) return null
  const isLate = meridiem === 'pm' || half === '下午' || half === '晚上' || (half === '中午' && typed < 3)
  const isEarly = meridiem === 'am' || half === '凌晨'
  const hours = isLate && typed < 12 ? typed + 12 : isEarly && typed === 12 ? 0 : typed
  const time: [number, number, number] = [hours, thirty ? 30 : Number(minute ?? 0), Number(second ?? 0)]
  return time[0] < 24 && time[1] < 60 && time[2] < 60 ? time : null
}

/** `Intl` takes an abbreviation for one of the zones that share it: CST for Chicago, BST for Bangladesh. */
const ABBREVIATION = /^(?!GMT$|UCT$)[A-Z]{2,3}T$/i

export function readTimeZone(typed: string): string {
  const timeZone = typed
    .normalize('NFKC')
    .trim()
    .replace(/ *\/ */g, '/')
    .replace(/ +/g, '_')
  if (ABBREVIATION.test(timeZone))
    throw invalid(
      `"${timeZone}" can mean more than one time zone. Choose a region and city, such as Asia/Shanghai.`,
      `“${timeZone}”可能指多个时区。请选择地区和城市，例如 Asia/Shanghai。`,
    )
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone
    // It may answer with a former name, such as Calcutta for Kolkata.
    return known.toLowerCase() === timeZone.toLowerCase() ? known : timeZone
  } catch {
    throw invalid(
      `"${timeZone}" is not a time zone. Choose a region and city, such as Asia/Shanghai.`,
      `“${timeZone}”不是有效的时区。请选择地区和城市，例如 Asia/Shanghai。`,
    )
  }
}
