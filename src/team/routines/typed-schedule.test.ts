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
    'tomorrow 9:00',
    '晚上12点',
    'every 7 minutes',
    'Jan 5 2027 9:00',
    '2027-01-05',
  ].map((typed) => [typed, 'is not a schedule. Write one like 9:00']),
  ['2027-02-30 9:00', 'There is no day 2027-02-30'],
  ['2020-01-05 9:00', 'has already passed'],
])('%j is refused', ([typed, message]) => {
  expect(() => read(typed)).toThrow(message)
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
