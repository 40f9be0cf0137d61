// `npm run reference`: writes the pages of docs/ that follow from the schemas. A test fails when they are out of date.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Command } from 'commander'
import { z } from 'zod'
import type { ActionSpec } from '../src/contract/action.ts'
import { ERROR_STATUS } from '../src/contract/errors.ts'
import { actions } from '../src/contract/index.ts'
import { createProgram } from '../src/doors/cli/program.ts'
import type { JsonSchema } from '../src/team/tools/forgive.ts'
import { TOOLS } from '../src/team/tools/index.ts'
import { ROOT } from './dsh.ts'

const GENERATED = '<!-- Written by `npm run reference`. Change the schemas, not this page. -->'
const CALLERS = { human: 'human', plugin: 'plugin', channel: 'channel', relay: 'model', member: "an agent's tool" }

function typeOf(schema: JsonSchema): string {
  const { type, properties, items, anyOf } = schema as JsonSchema & { anyOf?: JsonSchema[] }
  if (schema.enum) return schema.enum.length > 12 ? 'name' : schema.enum.map((value) => `'${value}'`).join(' | ')
  if (anyOf) return anyOf.map(typeOf).join(' | ')
  if (items) return `${typeOf(items)}[]`
  return properties ? `{ ${fieldsOf(schema).join(', ')} }` : String(type)
}

function fieldsOf({ properties = {}, required = [] }: JsonSchema): string[] {
  return Object.entries(properties).map(
    ([name, field]) => `${name}${required.includes(name) ? '' : '?'}: ${typeOf(field)}`,
  )
}

function actionsPage(): string[] {
  const rows = Object.entries<ActionSpec>(actions).map(([name, spec]) => {
    const fields = fieldsOf(z.toJSONSchema(spec.input, { io: 'input' }) as JsonSchema).map(
      (field) => `\`${field.replaceAll('|', '\\|')}\``,
    )
    return `| \`${name}\` | ${spec.summary} | ${fields.join(', ')} | ${spec.callers.map((caller) => CALLERS[caller]).join(', ')} |`
  })
  return [
    '# Actions',
    'Every door calls these. [API](../api.md) says how, and the types of their answers are in `src/contract/`.',
    ['| Action | What it does | Input | Callers |', '| --- | --- | --- | --- |', ...rows].join('\n'),
    '## Error codes',
    [
      '| Code | HTTP status |',
      '| --- | --- |',
      ...Object.entries(ERROR_STATUS).map(([code, status]) => `| \`${code}\` | ${status} |`),
    ].join('\n'),
  ]
}

function toolsPage(): string[] {
  return [
    '# Tools',
    'What models are shown, word for word. [Architecture](../architecture.md#what-models-see) says which session gets which.',
    ...Object.entries(TOOLS).flatMap(([role, { name, description, parameters }]) => [
      `## \`${name}\`${name === 'cohort_command' ? ` (${role})` : ''}`,
      `\`\`\`text\n${description}\n\`\`\``,
      fieldsOf(parameters)
        .map((field) => `- \`${field}\``)
        .join('\n') || 'It takes no arguments.',
    ]),
  ]
}

function cliPage(): string[] {
  const program = createProgram()
  const withOptions = program.commands.filter(({ options }) => options.length > 0)
  return [
    '# The `cohort` command',
    '[The command line](../command-line.md) is its manual.',
    helpOf(program),
    ...withOptions.flatMap((command) => [`## \`cohort ${command.name()}\``, helpOf(command)]),
  ]
}

function helpOf(command: Command): string {
  let help = ''
  command
    .configureOutput({ writeOut: (text) => (help += text), getOutHelpWidth: () => 110, getOutHasColors: () => false })
    .outputHelp()
  return `\`\`\`text\n${help}\`\`\``
}

export function referencePages(): Record<string, string> {
  const pages = { actions: actionsPage(), tools: toolsPage(), cli: cliPage() }
  return Object.fromEntries(
    Object.entries(pages).map(([name, blocks]) => [
      join(ROOT, 'docs/reference', `${name}.md`),
      `${[GENERATED, ...blocks].join('\n\n')}\n`,
    ]),
  )
}

if (import.meta.main) for (const [path, text] of Object.entries(referencePages())) await writeFile(path, text)
