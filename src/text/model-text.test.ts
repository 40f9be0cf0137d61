import { expect, test } from 'vitest'
import { readModelText } from './model-text.ts'

const WRITTEN = [
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">\n<｜DSML｜parameter name="file_path">a</｜DSML｜parameter>',
  '<｜｜DSML｜｜tool_calls>\n<｜｜DSML｜｜invoke name="read">',
  '<|DSML|invoke name="read">',
  '<｜DSML｜function_calls>',
  '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{"file_path":"a"}',
  '<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0',
  '<|python_tag|>{"name":"read"}',
  '<|channel|>commentary to=functions.read',
  '<tool_call>\n{"name": "read", "arguments": {}}\n</tool_call>',
  '<tool_call>read\n<arg_key>file_path</arg_key>',
  '<minimax:tool_call>\n<invoke name="read">',
  '<function=read>{"file_path":"a"}</function>',
  '[TOOL_CALLS][{"name":"read"}]',
  '{\n  "name": "bash",\n  "arguments": {"command": "ls"}\n}',
  'cohort_command({"ops":[{"op":"result"}]})',
]

test.for(WRITTEN)('%j is a call, unless it is shown as code or quoted', (markup) => {
  expect(readModelText(markup)).toEqual({ words: '', hasWrittenCall: true })
  expect(readModelText(`Run \`ls\`.\n\n${markup}`)).toEqual({ words: 'Run `ls`.', hasWrittenCall: true })
  for (const words of [
    `Like so:\n\`\`\`\n${markup}\n\`\`\``,
    `Like \`${markup.replaceAll('\n', '')}\`.`,
    markup.replace(/^/gm, '> '),
  ])
    expect(readModelText(words)).toEqual({ words, hasWrittenCall: false })
})

test.for([
  'Qwen wraps a call in <tool_call> tags, and Mistral puts [TOOL_CALLS] first.',
  'DeepSeek 用 <｜DSML｜function_calls> 标记调用。',
  '{"name": "Ada", "parameters": {}}',
  'cohort_command is how I hand in.',
  'The tag <think> is theirs.',
])('%j is a reply', (words) => {
  expect(readModelText(words)).toEqual({ words, hasWrittenCall: false })
})

test.for([
  [' \n\u3000\u200b', ''],
  ['<think>Hm.</think>\n', ''],
  ['<think>Hm, <function=read>', ''],
  ['<think>Hm.</think>\n\nYes.', 'Yes.'],
])('%j says %j', ([raw = '', words]) => {
  expect(readModelText(raw)).toEqual({ words, hasWrittenCall: false })
})
