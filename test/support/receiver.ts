// A stand-in on loopback for the service behind a notifier.
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** An answer is `[status, body, headers]`, or `[]` for none ever. Those in `answers` are given first. */
export async function useReceiver(usualAnswer = [204]) {
  const [requests, answers, arrivals] = [[], [], new EventEmitter()]
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) })
    const [status, body, headers] = answers.shift() ?? usualAnswer
    if (status) response.writeHead(status, headers).end(body)
    arrivals.emit('request')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    answers,
    /** Waits for the request with this number, counting from one. */
    async request(number) {
      while (requests.length < number) await once(arrivals, 'request')
      return requests[number - 1]
    },
  }
}
