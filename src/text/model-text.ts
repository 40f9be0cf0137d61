// What a model's text says, apart from what was meant for its provider to parse.
import { splitAtCode } from './markdown.ts'

const TOOL_NAME = String.raw`(?:cohort_\w+|mcp__[\w-]+|read|write|edit|bash|pwsh|grep|glob|run_code|delegate_agent)`

/** How a call begins in each family's chat template. A tag that is merely named in a sentence has nothing behind it. */
const WRITTEN_CALL = new RegExp(
  [
    // DeepSeek, and templates that use the same elements bare
    String.raw`<(?:[|｜]{1,2}DSML[|｜]{1,2} ?)?(?:(?:function_|tool_)?calls>\s*(?:<|$)|invoke name=)`,
    // Earlier DeepSeek, Kimi, Llama, gpt-oss
    String.raw`<[|｜](?:tool[▁_]calls?[▁_]\w{0,20}|python_tag)[|｜]>(?:\s*[<{[]|\w)`,
    String.raw`<\|channel\|>\w+ to=functions\.`,
    // Qwen, Hermes, GLM, MiniMax
    String.raw`<(?:\w+:)?(?:tool_call|tool_use|function_call)>\s*(?:[<{[]|$|[\w-]+\s*<)`,
    String.raw`<function=[\w-]+>`,
    // Mistral
    String.raw`\[TOOL_CALLS\]\s*(?:\[|[\w-]+[[{])`,
    // No template at all: on a line of its own, the JSON of a call, or a tool's name before its arguments
    String.raw`(?<=^|\n)\[?\{\s*"(?:name|tool)":\s*"${TOOL_NAME}",\s*"(?:arguments|parameters|input)":`,
    String.raw`(?<=^|\n)(?:functions\.)?cohort_\w+ ?\(?\s*\{`,
  ].join('|'),
)

/** A server with no parser for a model's reasoning leaves it at the head of the text. */
const REASONING = /^\s*<think(?:ing)?>.*?(?:<\/think(?:ing)?>|$)/s
const VISIBLE = /[^\s\p{Cf}]/u

export interface ModelText {
  /** What it says to its reader. What follows a written call is left out, since that is an invented result. */
  words: string
  /** It has a tool call written as text, which is not one that it quotes or shows as code. */
  hasWrittenCall: boolean
}

export function readModelText(raw: string): ModelText {
  const text = raw.replace(REASONING, '')
  const start = firstWrittenCall(text)
  const words = text.slice(0, start).trim()
  return { words: VISIBLE.test(words) ? words : '', hasWrittenCall: start !== undefined }
}

function firstWrittenCall(text: string): number | undefined {
  if (!WRITTEN_CALL.test(text)) return undefined
  const prose = splitAtCode(text).map((piece) => (piece.code ? blank(piece.text) : piece.text))
  return WRITTEN_CALL.exec(prose.join('').replace(/^ *>.*/gm, blank))?.index
}

/** Keeps the places of all that follows. */
function blank(text: string): string {
  return text.replace(/./g, '.')
}
