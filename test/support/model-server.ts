// The scripted model as a server on loopback.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { CHAT_COMPLETIONS, MESSAGES, type Wire } from './model-wires.ts'
import type { ScriptedModel } from './model.ts'

/** By the last word of the request's path. */
const WIRES: Record<string, Wire> = { completions: CHAT_COMPLETIONS, messages: MESSAGES }

export async function serveModel(model: ScriptedModel): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    serve(model, request, response).catch((error: unknown) => {
      if (!response.destroyed) console.error(error)
      response.destroy()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}

async function serve(model: ScriptedModel, request: IncomingMessage, response: ServerResponse): Promise<void> {
  // 0.2 offers images to a Files API first, and sends them inline if there is none.
  const wire = WIRES[request.url?.match(/\w+(?=\?|$)/)?.[0] ?? '']
  if (!wire) return void response.writeHead(404).end()
  const { 'x-deepseek-harness-session-id': sessionId, 'x-deepseek-harness-compact': compact } = request.headers
  const closed = once(response, 'close').then(() => !response.writableEnded)
  const sent = await readText(request)
  const answer = await model.answer(String(sessionId), wire.read(sent), closed, Boolean(compact), sent)
  const { error, finish } = answer
  if (error)
    return void response
      .writeHead(error[0], { 'retry-after': String(answer.retryAfter ?? 0.001) })
      .end(JSON.stringify({ error: { message: error[1] } }))

  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for await (const event of wire.events(answer)) await new Promise((written) => response.write(event, written))
  if (finish === 'cut') response.destroy()
  else response.end()
}
