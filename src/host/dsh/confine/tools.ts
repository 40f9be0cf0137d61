// The tools that run in DSH's own process, where no sandbox holds them: those that take a path or an address.
import { lookup } from 'node:dns/promises'
import { BlockList } from 'node:net'
import { networkInterfaces } from 'node:os'
import { isAbsolute, resolve, sep } from 'node:path'
import { isInside } from '../../../workspace/closed-folders.ts'
import type { Bounds, Hooks } from '../../port.ts'
import { override } from '../override.ts'
import type { Agent } from '../types.ts'
import { HOST_IS_THE_HUMANS } from './callers.ts'
import type { ConfiningContext, Files, ToolCall } from './types.ts'
import { viewOf, type View } from './view.ts'

/** Arguments are known by their names, so that a tool that DSH adds later is covered too. */
const PATH_ARGUMENT = /(?:^|_)(?:paths?|files?|filename|dir|directory|folder|root)$|[a-z]Paths?$/
const START_FOLDER_ARGUMENT = /^(?:cwd|cd|workdir)$/
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm
const WRITING_TOOL = /write|edit|patch/
/** Read by DSH's process, these are its own environment and open files. */
const HOST_PROCESS = ['/proc', '/dev/fd']

interface NamedPath {
  path: string
  /** A tool only starts there, and doesn't look at what is below. */
  isStart: boolean
}

export function guardTools(ctx: ConfiningContext, hooks: Hooks): void {
  /** Cohort's tools keep their own limits. Full access and MCP servers are the human's choice. */
  function boundsFor(name: string, { id, session }: Agent): Bounds | null {
    if (/^(?:cohort_|mcp__)/.test(name)) return null
    return ctx.get('sandboxPolicy')?.resolve({ session }).mode === 'danger-full-access' ? null : hooks.boundsOf(id)
  }

  function pathRefusal({ name, arguments: input, agent }: ToolCall): string | undefined {
    const paths = pathsIn(name, input)
    const bounds = agent && paths.length > 0 && boundsFor(name, agent)
    if (!bounds) return undefined
    const view = viewOf(ctx, agent.id, bounds)
    const folder = agent.session.header.cwd ?? ''
    const writes = WRITING_TOOL.test(name) && (input as { command?: string }).command !== 'view'
    return paths.map((named) => refusalOf(view, folder, named, writes)).find(Boolean)
  }

  /** DSH reads some files of a workspace unasked, such as AGENTS.md, and a member can make one a link. */
  function linkRefusal(path: string): string | undefined {
    const refusals = (ctx.get('agents')?.list() ?? []).flatMap((agent) => {
      const { cwd } = agent.session.header
      const bounds = cwd && isInside(cwd, path) && boundsFor('read', agent)
      return bounds ? [refusalOf(viewOf(ctx, agent.id, bounds), cwd, { path, isStart: true }, false)] : []
    })
    return refusals.every(Boolean) ? refusals[0] : undefined
  }

  ctx.inject(
    ['fs'],
    (scope) =>
      void scope.effect(() =>
        override(scope.get('fs') as Files, 'resolve', async (proceed) => {
          const target = await proceed()
          const refusal = target.targetKey !== target.displayPath && linkRefusal(target.displayPath)
          if (refusal) throw new Error(refusal)
          return target
        }),
      ),
  )
  ctx.effect(() => ctx.get('tools')?.guard(pathRefusal) ?? (() => {}))
  ctx.on(
    'tools/pre-execute',
    async ({ name, arguments: input, agent }, next) => {
      const url = URL.parse(String((input as { url?: unknown } | null)?.url))
      if (!agent || !url || !boundsFor(name, agent) || !(await isHost(url, ctx.get('webServer')?.port))) return next()
      hooks.onEvent(agent.id, { type: 'called-host' })
      return { kind: 'deny', reason: HOST_IS_THE_HUMANS }
    },
    { prepend: true },
  )
}

export function pathsIn(tool: string, value: unknown, key = ''): NamedPath[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(tool, item, key))
  if (typeof value === 'object') return Object.entries(value ?? {}).flatMap(([name, item]) => pathsIn(tool, item, name))
  if (typeof value !== 'string') return []
  const isStart = START_FOLDER_ARGUMENT.test(key)
  if (isStart || PATH_ARGUMENT.test(key)) return [{ path: value, isStart }]
  return tool.includes('patch')
    ? Array.from(value.matchAll(PATCHED_FILE), ([, path = '']) => ({ path: path.trim(), isStart }))
    : []
}

function refusalOf(
  { closed, own, readable }: View,
  folder: string,
  { path, isStart }: NamedPath,
  writes: boolean,
): string | undefined {
  // Some tools take `link/..` for the link's folder, and some for its target's.
  for (const spelling of [resolve(folder, path), isAbsolute(path) ? path : folder + sep + path]) {
    const located = closed.locate(spelling)
    if ((writes ? own : readable).some((open) => isInside(open, located)) && closed.around(located)) continue
    if (closed.around(located) || HOST_PROCESS.some((root) => isInside(root, located)))
      return `"${path}" is closed to agents: it is DSH's or Cohort's own data. Use your workspace, skills and attachments.`
    if (!isStart && closed.under(located))
      return `"${path}" contains DSH's or Cohort's own data, which is closed to agents. Name a folder further down.`
  }
  return undefined
}

async function isHost({ protocol, hostname, port }: URL, hostPort: number | undefined): Promise<boolean> {
  if (Number(port || (protocol === 'https:' ? 443 : 80)) !== hostPort) return false
  const here = new BlockList()
  here.addSubnet('127.0.0.0', 8)
  here.addAddress('0.0.0.0')
  here.addSubnet('::', 127, 'ipv6')
  for (const { address, family } of Object.values(networkInterfaces()).flatMap((list) => list ?? []))
    here.addAddress(address, family === 'IPv6' ? 'ipv6' : 'ipv4')
  const found = await lookup(hostname.replaceAll(/[[\]]/g, ''), { all: true }).catch(() => [])
  return found.some(({ address, family }) => here.check(address, family === 6 ? 'ipv6' : 'ipv4'))
}
