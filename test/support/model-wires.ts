// The two protocols in which DSH asks a model: chat completions (DeepSeek on 0.1) and Messages (DeepSeek on 0.2).
import { USAGE, type Answer } from './model.ts'

export interface Wire {
  /** The request as a chat completion, which is the shape that tests read. */
  read(body: string): string
  /** The server-sent events of an answer. One that is cut stops short of its end. */
  events(answer: Answer): AsyncIterable<string>
}

interface Block {
  type: string
  id?: string
  name?: string
  input?: unknown
  text?: string
  source?: { media_type: string; data: string }
  content?: string | Block[]
}

interface MessagesRequest {
  system?: string | Block[]
  messages: { role: string; content: string | Block[] }[]
  tools?: object[]
}

let callCount = 0

const piecesOf = ({ text = '' }: Answer): AsyncIterable<string> | string[] => (typeof text === 'string' ? [text] : text)
const callsOf = ({ calls = [] }: Answer): { id: string; name: string; json: string }[] =>
  calls.map(([name, input]) => ({
    id: `call_${++callCount}`,
    name,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }))

const chunk = (value: object): string => `data: ${JSON.stringify(value)}\n\n`
const delta = (content: object): string => chunk({ choices: [{ index: 0, delta: content }] })

export const CHAT_COMPLETIONS: Wire = {
  read: (body) => body,
  async *events(answer) {
    const { thinking, finish, calls = [], usage = USAGE } = answer
    if (thinking) yield delta({ reasoning_content: thinking })
    for await (const content of piecesOf(answer)) yield delta({ content })
    for (const [index, { id, name, json }] of callsOf(answer).entries())
      yield delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: json } }] })
    if (finish === 'cut') return
    yield chunk({
      choices: [{ index: 0, delta: {}, finish_reason: finish ?? (calls.length > 0 ? 'tool_calls' : 'stop') }],
      usage: usage
        ? { prompt_tokens: usage.input, prompt_cache_hit_tokens: usage.cached, completion_tokens: usage.output }
        : undefined,
    })
    yield 'data: [DONE]\n\n'
  },
}

const event = (type: string, fields: object = {}): string => `event: ${type}\n${chunk({ type, ...fields })}`

export const MESSAGES: Wire = {
  read(body) {
    const { system = '', messages, tools, ...rest } = JSON.parse(body) as MessagesRequest
    return JSON.stringify({
      // DSH adds its log and its plugins' names for DeepSeek's service. No model reads them.
      ...Object.fromEntries(Object.entries(rest).filter(([key]) => !key.startsWith('dsh_'))),
      messages: [{ role: 'system', content: asChatContent(system) }, ...messages.flatMap(asChatMessages)],
      tools: tools?.map((tool) => ({ function: tool })),
    })
  },
  async *events(answer) {
    const { text, thinking, finish, calls = [], usage = USAGE } = answer
    let index = -1
    const start = (block: object): string => event('content_block_start', { index: ++index, content_block: block })
    const add = (piece: object): string => event('content_block_delta', { index, delta: piece })
    const stop = (): string => event('content_block_stop', { index })

    yield event('message_start', { message: { id: 'scripted', role: 'assistant', usage: {} } })
    if (thinking) yield start({ type: 'thinking', thinking: '' }) + add({ type: 'thinking_delta', thinking }) + stop()
    if (text) {
      yield start({ type: 'text', text: '' })
      for await (const piece of piecesOf(answer)) yield add({ type: 'text_delta', text: piece })
      yield stop()
    }
    for (const { id, name, json } of callsOf(answer))
      yield (
        start({ type: 'tool_use', id, name, input: {} }) +
        add({ type: 'input_json_delta', partial_json: json }) +
        stop()
      )
    if (finish === 'cut') return
    yield event('message_delta', {
      delta: { stop_reason: finish ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: usage
        ? {
            input_tokens: usage.input - usage.cached,
            cache_read_input_tokens: usage.cached,
            output_tokens: usage.output,
          }
        : {},
    })
    yield event('message_stop')
  },
}

function asChatMessages({ role, content }: MessagesRequest['messages'][number]): object[] {
  if (typeof content === 'string') return [{ role, content }]
  if (role !== 'assistant')
    return content.map((block) =>
      block.type === 'tool_result'
        ? { role: 'tool', content: asChatContent(block.content) }
        : { role, content: asChatContent([block]) },
    )
  const calls = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } }))
  return [{ role, content: asChatContent(content.filter(({ type }) => type === 'text')), tool_calls: calls }]
}

function asChatContent(content: string | Block[] = ''): string | object[] {
  if (typeof content === 'string') return content
  if (content.every(({ type }) => type === 'text')) return content.map(({ text }) => text).join('')
  return content.map(({ source, ...block }) =>
    source ? { type: 'image_url', image_url: { url: `data:${source.media_type};base64,${source.data}` } } : block,
  )
}
