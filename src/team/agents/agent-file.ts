// A Markdown agent file with front matter, as Claude Code keeps them in `.claude/agents`.
import { parse as parsePath } from 'node:path'
import * as z from 'zod'
import { newAgent, type AgentSettings, type Catalog } from '../../contract/agents.ts'
import { invalid } from '../../contract/errors.ts'
import type { ModelRef } from '../../contract/fields.ts'
import { parse } from '../../contract/parse.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { listed } from '../../text/clip.ts'
import { splitFrontMatter } from '../../text/front-matter.ts'
import { paragraphs } from '../../text/paragraphs.ts'

/** What this DSH gives an agent by default. */
export interface Counterparts {
  catalog: Catalog
  tools: string[]
  isReading(tool: string): boolean
}

export interface AgentFile {
  settings: Pick<AgentSettings, 'name' | 'role' | 'tools' | 'model'>
  description: string
  readOnly: boolean
  /** What the file has that didn't come along. */
  notes: Phrase[]
}

const TOOLS = new Map(
  Object.entries({
    read: ['read', 'read_image'],
    notebookread: ['read'],
    grep: ['grep'],
    glob: ['glob'],
    ls: ['glob'],
    lsp: ['lsp'],
    websearch: ['web_search'],
    webfetch: ['web_fetch'],
    skill: ['skill'],
    todowrite: ['todo_write'],
    todoread: ['todo_write'],
    askuserquestion: ['ask_user_question'],
    write: ['write'],
    edit: ['edit'],
    multiedit: ['edit'],
    notebookedit: ['edit'],
    bash: ['bash', 'pwsh', 'job_list', 'job_output', 'job_kill'],
    powershell: ['pwsh', 'job_list', 'job_output', 'job_kill'],
    bashoutput: ['job_output'],
    killbash: ['job_kill'],
    killshell: ['job_kill'],
  }),
)
const EVERY_TOOL = /^(?:\*|all(?: tools)?|inherit)$/i
/** A name, with its limits if it has any: `Bash(git diff:*)`. */
const TOOL = /[^\s,，、;()[\]"']+(?:\([^()]*\))?/g
/** The fields that are read, and those that are only for show. */
const KNOWN_FIELDS = new Set(
  'name description examples tools allowedtools disallowedtools model permissionmode readonly color'.split(' '),
)

const plainKey = (key: string): string => key.toLowerCase().replace(/[-_]/g, '')
const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '')

/** Null if the file defines no agent, as a README doesn't. */
export function readAgentFile(text: string, fileName: string, here: Counterparts): AgentFile | null {
  const parts = splitFrontMatter(text)
  if (!parts) return null
  const fields = new Map(Array.from(parts.fields, ([key, value]) => [plainKey(key), value]))
  if (!fields.has('name') && (!fields.has('description') || fields.has('title'))) return null
  const description = summaryOf(textOf(fields.get('description')))
  if (!description && !parts.body)
    throw invalid(`${fileName} has neither a description nor instructions.`, `${fileName} 既没有描述，也没有指令正文。`)
  const name = textOf(fields.get('name')).split('\n')[0] || parsePath(fileName).name
  // The roster shows a role's first line, which is what the description is for.
  const identity = parse(newAgent, { name, role: paragraphs([description, parts.body]) }, fileName)

  const { tools, missing } = toolsOf(fields, here)
  const wantedModel = textOf(fields.get('model')).replace(/^(?:inherit|default)$/i, '')
  const model = wantedModel ? modelLike(wantedModel, here.catalog) : null
  const mode = textOf(fields.get('permissionmode'))
  const readOnly =
    mode === 'plan' || /^true$/i.test(textOf(fields.get('readonly'))) || (tools?.every(here.isReading) ?? false)
  const unused = [...parts.fields.keys()].toReversed().filter((key) => !KNOWN_FIELDS.has(plainKey(key)))
  if (!['', 'default', 'plan'].includes(mode)) unused.push('permissionMode')
  const notes = [
    missing.length > 0 &&
      say(`Tools with no counterpart: ${listed(missing)}.`, `以下工具没有对应项：${listed(missing)}。`),
    wantedModel !== '' &&
      !model &&
      say(`Uses the default model in place of ${wantedModel}.`, `使用默认模型代替 ${wantedModel}。`),
    unused.length > 0 && say(`Fields left out: ${listed(unused)}.`, `未采用的字段：${listed(unused)}。`),
  ].filter((note) => note !== false)
  return { settings: { name: identity.name, role: identity.role, tools, model }, description, readOnly, notes }
}

/** One line, without the heading that its examples had. Generated files write a line break as `\n`. */
function summaryOf(description: string): string {
  return description
    .replace(/(?:\\+n|\s)+/g, ' ')
    .replace(/ ?(?:Examples?(?: include)?|示例|例如) ?[:：]?[ -]*$/, '')
    .trim()
}

/** The names in a string, a list, or a map of names to `true` and `false`. */
function namesIn(value: unknown, switched: 'true' | 'false' = 'true'): string[] {
  if (typeof value === 'string') return EVERY_TOOL.test(value.trim()) ? ['*'] : (value.match(TOOL) ?? [])
  if (Array.isArray(value)) return value.flatMap((item) => namesIn(item))
  return Object.entries(value ?? {}).flatMap(([name, state]) => (textOf(state).toLowerCase() === switched ? name : []))
}

function toolsOf(fields: Map<string, unknown>, here: Counterparts): { tools: string[] | null; missing: string[] } {
  const given = fields.get('tools') ?? fields.get('allowedtools')
  const switchedOff = z.record(z.string(), z.unknown()).safeParse(given).success ? namesIn(given, 'false') : []
  const named = given === undefined ? ['*'] : namesIn(given)
  const denied = [...namesIn(fields.get('disallowedtools')), ...switchedOff]
  const hasAll = named.includes('*') || (named.length === 0 && switchedOff.length > 0)
  if (hasAll && denied.length === 0) return { tools: null, missing: [] }

  const counterpartsOf = (name: string): string[] =>
    (TOOLS.get(plainKey(name)) ?? []).filter((tool) => here.tools.includes(tool))
  // DSH can't limit a tool to some commands or paths, so one that has limits, allowed or denied, is left out whole.
  const barred = new Set(denied.flatMap((name) => counterpartsOf(name.replace(/\(.*/s, ''))))
  const allowed = hasAll ? [...TOOLS.keys()] : [...named.map((name) => name.replace(/\(\*\)$/, '')), 'skill']
  return {
    tools: [...new Set(allowed.flatMap(counterpartsOf))].filter((tool) => !barred.has(tool)),
    missing: [
      ...new Set(named.filter((name) => name !== '*' && counterpartsOf(name.replace(/\(\*\)$/, '')).length === 0)),
      ...denied.filter((name) => name.includes('(')),
    ],
  }
}

/** The model with that id, or else one that has it as a word of its id, as `sonnet` is of `claude-sonnet-4-5`. */
function modelLike(wanted: string, { providers, defaults }: Catalog): ModelRef | null {
  const key = wanted.toLowerCase()
  const isDefault = ({ provider }: ModelRef): number => Number(provider === defaults.model.provider)
  const all = providers
    .flatMap(({ id: provider, models }) => models.map(({ id: model }) => ({ provider, model })))
    .toSorted((a, b) => isDefault(b) - isDefault(a) || b.model.localeCompare(a.model, 'en', { numeric: true }))
  return (
    all.find(({ provider, model }) => [model, `${provider}/${model}`].some((id) => id.toLowerCase() === key)) ??
    all.find(({ model }) => model.toLowerCase().split(/[-/]/).includes(key)) ??
    null
  )
}
