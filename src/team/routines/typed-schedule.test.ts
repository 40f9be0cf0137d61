import { expect, test } from 'vitest'
import { checkedSchedule } from './schedule.ts'

const read = (cron, timeZone = 'UTC') => checkedSchedule({ cron, timeZone }, Date.parse('2026-06-01'))

test.for([
  ['9:00', '0 9 * * *'],
  ['０９：３０', '30 9 * * *'],
  ['09:00:00', '0 9 * * *'],
  ['9:30 PM', '30 21 * * *'],
  ['12am', '0 0 * * *'],
  ['every day at 9:00', '0 9 * * *'],
  ['9am on weekdays', '0 9 * * 1-5'],
  ['Mondays and Fri 17:00', '0 17 * * 1,5'],
  ['每天早上9点', '0 9 * * *'],
  ['工作日 下午3点半', '30 15 * * 1-5'],
  ['每周一、三 9:00', '0 9 * * 1,3'],
  ['每周日9点15分', '15 9 * * 0'],
  ['Mon-Fri 9am', '0 9 * * 1-5'],
  ['Friday to Monday at noon', '0 12 * * 5,6,0,1'],
  ['周一到周五 9:00', '0 9 * * 1-5'],
  ['每周一三五 18:00', '0 18 * * 1,3,5'],
  ['工作日早上九点半', '30 9 * * 1-5'],
  ['每周二十点', '0 10 * * 2'],
  ['每天二十一点零五分', '5 21 * * *'],
  ['下午两点四十', '40 14 * * *'],
  ['9am and 5pm', '0 9,17 * * *'],
  ['工作日 9:30、18:30', '30 9,18 * * 1-5'],
  ['每月1号 9点', '0 9 1 * *'],
  ['每月十五号下午三点', '0 15 15 * *'],
  ['first of the month 9:00', '0 9 1 * *'],
  ['9:00 on the 15th of every month', '0 9 15 * *'],
  ['tomorrow at 9am', '2026-06-02T09:00:00'],
  ['5pm today', '2026-06-01T17:00:00'],
  ['明天下午3点', '2026-06-02T15:00:00'],
  ['每两小时', '0 */2 * * *'],
  ['hourly', '0 */1 * * *'],
  ['every 15 minutes', '*/15 * * * *'],
  ['每小时', '0 */1 * * *'],
  ['０　９  ＊ ＊ １，５', '0 9 * * 1,5'],
  ['@daily', '@daily'],
  ['2027-01-05 09:00:00', '2027-01-05T09:00:00'],
  ['2027/1/5 9:00', '2027-01-05T09:00:00'],
  ['2027年1月5日下午3点', '2027-01-05T15:00:00'],
  ['2027-01-05T09:00:00Z', '2027-01-05T09:00:00Z'],
])('%j is %j', ([typed, cron]) => {
  expect(read(typed).cron).toBe(cron)
})

test.for([
  ...[
    '9',
    '25:00',
    '9:60',
    '13pm',
    'tomorrow',
    '9:00 and 17:30',
    '9:00-17:00',
    '9:00 to 17:00',
    '下午3点和5点',
    '每月1号 周一 9:00',
    'weekdays-fri 9:00',
    '晚上12点',
    'Jan 5 2027 9:00',
    '2027-01-05',
  ].map((typed) => [typed, 'is not a schedule. Write one like 9:00']),
  ['every 90 minutes', 'has to divide the hour or the day'],
  ['2027-02-30 9:00', 'There is no day 2027-02-30'],
  ['2020-01-05 9:00', 'has already passed'],
])('%j is refused', ([typed, message]) => {
  expect(() => read(typed)).toThrow(message)
})

test("tomorrow is that of the routine's zone", () => {
  expect(read('tomorrow 9:00', 'America/New_York').cron).toBe('2026-06-01T09:00:00')
})

test.for([
  ['Asia/Shanghai ', 'Asia/Shanghai'],
  ['america / new york', 'America/New_York'],
  ['Asia/Kolkata', 'Asia/Kolkata'],
  ['utc', 'UTC'],
])('the zone %j is %j', ([typed, zone]) => {
  expect(read('9:00', typed).timeZone).toBe(zone)
})

test.for(['CST', 'bst', 'IST', 'EST'])('the zone %s is refused', (zone) => {
  expect(() => read('9:00', zone)).toThrow('more than one time zone')
})
