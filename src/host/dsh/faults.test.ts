import { expect, test } from 'vitest'
import { faultOf } from './faults.ts'
import { wellFormed } from './well-formed.ts'

test.for([
  [
    { code: 'SERVER', status: 503, message: 'Busy' },
    { kind: 'down', status: 503, message: 'Busy' },
  ],
  [
    { code: 'SERVER', message: '502 Bad gateway' },
    { kind: 'down', status: 502, message: 'Bad gateway' },
  ],
  [
    { code: 'TRANSPORT', message: 'The request to http://user:pw@host failed' },
    { kind: 'down', status: null, message: '' },
  ],
  [
    { code: 'RATE_LIMIT', status: 429, message: '', providerRetryAfterMs: 15_000 },
    { kind: 'rate-limited', retryAfterMs: 15_000 },
  ],
  [{ code: 'STREAM_CLOSED', message: 'Ended early' }, { kind: 'cut' }],
  [
    { code: 'AUTH', status: 401, message: 'Wrong key sk-123' },
    { kind: 'bad-key', message: '' },
  ],
  [{ code: 'MISSING_CREDENTIAL', message: 'No key' }, { kind: 'bad-key' }],
  [
    { code: 'PI_AI_ERROR', message: '402 Payment required' },
    { kind: 'unpaid', status: 402 },
  ],
  [{ code: 'QUOTA', status: 429, message: 'insufficient_quota' }, { kind: 'unpaid' }],
  [{ code: 'HTTP_404', status: 404, message: 'No such model' }, { kind: 'rejected' }],
  [{ code: 'CONTEXT_WINDOW_EXCEEDED', status: 400, message: 'Too long' }, null],
  [{ code: 'UNSUPPORTED_CONTENT', message: 'No images' }, null],
])('%j is %j', ([failure, fault]) => {
  expect({ fault: faultOf('one', failure, false) }).toMatchObject({ fault })
})

test('half an emoji is replaced wherever it is, and all else stays the same object', () => {
  const whole = { text: '😀', arguments: '{"a": "\\ud83d\\ude00"}' }
  const mended = wellFormed({ system: 'a\ud83d', messages: [whole, { arguments: '{"a":"\\ud83d"}' }] })
  expect(mended).toEqual({ system: 'a\ufffd', messages: [whole, { arguments: '{"a":"\ufffd"}' }] })
  expect(mended.messages[0]).toBe(whole)
})
