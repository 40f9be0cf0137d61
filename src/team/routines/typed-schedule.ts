// Schedules and time zones as people type them.
import { invalid } from '../../contract/errors.ts'

const TIME = String.raw`(?<half>凌晨|早上|上午|中午|下午|晚上)? ?(?<hour>\d\d?)(?:[:.点时](?:(?<minute>\d\d?)分?|(?<thirty>半))?(?::(?<second>\d\d))?)? ?(?<meridiem>am|pm)?`
const DATED = new RegExp(
  String.raw`^(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)(?:[日号] ?|t| at |,? )${TIME}$`,
)
const TIMES = new RegExp(String.raw`${TIME}(?!\d)`, 'g')
const MONTHLY =
  /每个?月 ?\d\d? ?[日号]|(?:\bthe )?\b(?:first|\d\d?(?:st|nd|rd|th)) (?:day )?of (?:the|each|every) month\b|\b(?:monthly|every month) on the (?:first|\d\d?(?:st|nd|rd|th))\b/
const NEAR_DAY =
  /^(?:(?<today>today|今天)|tomorrow|明天) ?(?:at )?(?<time>.+)$|^(?:at )?(?<before>.+) (?:(?<alsoToday>today)|tomorrow)$/
const DIGITS = '零一二三四五六七八九'
const NUMERAL = '[二三四五]?十[一二三四五六七八九]?|零?[一二两三四五六七八九]|零'
/** What follows 周 or 星期 is a day, so 周二十点 is Tuesday at ten. */
const NUMERALS = new RegExp(`(?<!周|星期)(?:${NUMERAL})(?=[点分号]|个?小时)|(?<=点)(?:${NUMERAL})$`, 'g')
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
export function readSchedule(typed: string, now: number, timeZone: string): string {
  const tidy = typed.normalize('NFKC').replaceAll('、', ',').replace(/\s+/g, ' ').replace(/ ?: ?/g, ':').trim()
  const plain = tidy
    .toLowerCase()
    .replace(NUMERALS, (numeral) => String(valueOf(numeral)))
    .replace(/\b(?:12 )?noon\b/g, '12pm')
    .replace(/^hourly$/, 'every hour')
  const words = withDate(plain, now, timeZone)
  return once(DATED.exec(words)?.groups) ?? interval(INTERVAL.exec(words)?.groups) ?? repeated(words) ?? tidy
}

function valueOf(numeral: string): number {
  const digit = (text = ''): number => DIGITS.indexOf(text.slice(-1).replace('两', '二'))
  const [tens, ones] = numeral.split('十')
  return ones === undefined ? digit(tens) : (digit(tens) || 1) * 10 + digit(ones)
}

/** Puts a date for "today" or "tomorrow", which are those of the routine's zone. */
function withDate(words: string, now: number, timeZone: string): string {
  const near = NEAR_DAY.exec(words)?.groups
  if (!near) return words
  // Swedish dates are written as in ISO 8601.
  const day = new Date(new Date(now).toLocaleDateString('sv', { timeZone }))
  if (!(near.today ?? near.alsoToday)) day.setUTCDate(day.getUTCDate() + 1)
  return `${day.toISOString().slice(0, 10)} ${near.time ?? near.before}`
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
  if (!parts) return null
  const count = Number(parts.count || 1)
  if ((parts.minutes ? 60 : 24) % count !== 0)
    throw invalid(
      'An interval has to divide the hour or the day, such as every 20 minutes, every 2 hours or every 8 hours.',
      '间隔需要能整除一小时或一天，例如每 20 分钟、每 2 小时或每 8 小时。',
    )
  return parts.minutes ? `*/${count} * * * *` : `0 */${count} * * *`
}

function repeated(words: string): string | null {
  const monthly = MONTHLY.exec(words)
  const rest = words.replace(MONTHLY, ' ')
  // A number alone could be an hour or a count.
  const times = [...rest.matchAll(TIMES)].map(({ 0: typed, groups = {} }) =>
    /\d[:.点时]|\d ?[ap]m/.test(typed) ? timeOf(groups) : null,
  )
  const minute = times[0]?.[1]
  // One line of cron has the same minute in each of its hours.
  if (minute === undefined || times.some((time) => time?.[1] !== minute || time[2] !== 0)) return null
  if (times.length > 1 && leavesHalfOpen(rest)) return null
  const days = weekdaysOf(rest.replace(TIMES, ' '))
  if (!days || (monthly && days.length > 0)) return null
  const date = monthly ? Number(/\d+/.exec(monthly[0])?.[0] ?? 1) : '*'
  return `${minute} ${times.map((time) => time?.[0]).join()} ${date} * ${days.join() || '*'}`
}

/** In "3:00 and 5pm" or "下午3点和5点", the half of the day may be meant for both times. */
function leavesHalfOpen(words: string): boolean {
  return new Set(words.matchAll(TIMES).map(({ groups }) => !(groups?.half ?? groups?.meridiem))).size > 1
}

function weekdaysOf(words: string): string[] | null {
  const named = words
    .replace(FILLERS, ' ')
    .replace(/ *(?:\bto\b|\bthrough\b|[-–~到至]) */g, '-')
    .replace(/(?<=[一二三四五六日])(?=[一二三四五六日周星])/g, ' ')
  const days = named.split(' ').filter(Boolean).map(daysOf)
  return days.every((day) => day !== undefined) ? days : null
}

/** A day, or a range such as `mon-fri`, as cron has it. */
function daysOf(word: string): string | undefined {
  const ends = word.split('-').map((end) => DAYS.find(([pattern]) => pattern.test(end))?.[1])
  if (ends.length === 1) return ends[0]
  const [first = NaN, last = NaN] = ends.map(Number)
  if (ends.length > 2 || Number.isNaN(first + last)) return undefined
  if (first < last) return `${first}-${last}`
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7).join()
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
