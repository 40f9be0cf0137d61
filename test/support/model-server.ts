// The scripted model as an OpenAI-compatible server on loopback.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { USAGE, type ScriptedModel } from './model.ts'

let callCount = 0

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
  const { 'x-deepseek-harness-session-id': sessionId, 'x-deepseek-harness-compact': compact } = request.headers
  const closed = once(response, 'close').then(() => !response.writableEnded)
  const {
    text = '',
    thinking,
    calls = [],
    finish,
    usage = USAGE,
    error,
  } = await model.answer(String(sessionId), await readText(request), closed, Boolean(compact))
  if (error)
    return void response
      .writeHead(error[0], { 'retry-after': '0.001' })
      .end(JSON.stringify({ error: { message: error[1] } }))

  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const send = (chunk: object): Promise<unknown> =>
    new Promise((sent) => response.write(`data: ${JSON.stringify(chunk)}\n\n`, sent))
  const delta = (content: object): Promise<unknown> => send({ choices: [{ index: 0, delta: content }] })
  if (thinking) await delta({ reasoning_content: thinking })
  for await (const content of typeof text === 'string' ? [text] : text) await delta({ content })
  for (const [index, [name, input]] of calls.entries()) {
    const encoded = typeof input === 'string' ? input : JSON.stringify(input)
    await delta({
      tool_calls: [{ index, id: `call_${++callCount}`, type: 'function', function: { name, arguments: encoded } }],
    })
  }
  if (finish === 'cut') return void response.destroy()
  const counts = usage && {
    prompt_tokens: usage.input,
    prompt_cache_hit_tokens: usage.cached,
    completion_tokens: usage.output,
  }
  await send({
    choices: [{ index: 0, delta: {}, finish_reason: finish ?? (calls.length > 0 ? 'tool_calls' : 'stop') }],
    usage: counts ?? undefined,
  })
  response.end('data: [DONE]\n\n')
}
