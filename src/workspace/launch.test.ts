import { expect, test } from 'vitest'
import { launch } from './launch.ts'

const node = (code, options = {}, signal = undefined) => launch(process.execPath, ['-e', code], options, signal)
const FOR_EVER = 'setInterval(() => {}, 1000)'

test('a program gets its input and environment as they are, and its bytes and status come back', async () => {
  const echo = 'process.stdin.pipe(process.stdout); console.error(process.env.WORD); process.exitCode = 3'
  const { code, stdout, remarks } = await node(echo, { input: Buffer.from([0, 255, 10]), env: { WORD: '$词' } })
  expect([code, [...stdout], remarks]).toEqual([3, [0, 255, 10], '$词'])
})

test('a signal or a time limit ends that program and no other', async () => {
  const stop = new AbortController()
  const endings = Promise.all([node(FOR_EVER, {}, stop.signal), node(FOR_EVER, { timeout: 1 }), node('')])
  stop.abort()
  expect(await endings).toMatchObject([{ code: 'ABORT_ERR' }, { code: null, timedOut: true }, { code: 0 }])
})

test("one that can't be started says why", async () => {
  expect(await launch('no-such-program', [], {})).toMatchObject({ code: 'ENOENT' })
  await expect(launch('git', ['\0'], {})).rejects.toThrow('null bytes')
})
