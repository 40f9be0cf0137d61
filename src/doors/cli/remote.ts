// Finds the running host and talks to it.
import { existsSync, globSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { EventSourceParserStream } from 'eventsource-parser/stream'
import { CohortError, type Answer } from '../../contract/errors.ts'
import type { Frame } from '../../contract/events.ts'
import type { Group } from '../../contract/groups.ts'
import type { CallAction } from '../../contract/index.ts'
import { realFolder } from '../../paths/folders.ts'
import { ENDPOINT_FILE, type Address, type Endpoint } from '../endpoint.ts'
import { logIn } from './login.ts'

export interface Location {
  url?: string
  token?: string
  dataRoot?: string
}

const HOW_TO_START =
  'Start one with "dsh web" (or "npm start" in Cohort\'s folder), or name it with --url or --data-root.'

/** Where DSH may be at home, each folder once, however it was spelled. */
export function homes(): string[] {
  const named = [process.env.COHORT_HOME, process.env.DSH_HOME].flatMap((home) => (home ? [resolve(home)] : []))
  const all = named.length > 0 ? named : [join(homedir(), '.cohort'), join(homedir(), '.dsh')]
  return all.filter((home, index) => all.findIndex((other) => realFolder(other) === realFolder(home)) === index)
}

/** Where Cohort's data may be, most specific first. */
export function dataRoots({ dataRoot }: Location): string[] {
  if (dataRoot) return [dataRoot]
  return homes()
    .filter(existsSync)
    .flatMap((home) => globSync('profiles/*/cohort', { cwd: home }).map((folder) => join(home, folder)))
}

export function runningHosts(location: Location): Endpoint[] {
  return dataRoots(location)
    .map((root) => join(root, ENDPOINT_FILE))
    .filter(existsSync)
    .map((file) => JSON.parse(readFileSync(file, 'utf8')) as Endpoint)
    .filter(({ pid }) => isAlive(pid))
}

export class Remote {
  private readonly location: Location
  private readonly door: 'call' | 'mcp'
  /** By token, since a host that restarts under a long-lived client has a new one. */
  private readonly cookies = new Map<string, string>()

  constructor(location: Location, door: 'call' | 'mcp' = 'call') {
    this.location = location
    this.door = door
  }

  readonly call = (async (action, input, requestId) => {
    const response = await this.fetch(this.door, { method: 'POST', body: JSON.stringify({ action, input, requestId }) })
    return ((await response.json()) as { value: unknown }).value
  }) as CallAction

  async fetch(route: string, init?: RequestInit): Promise<Response> {
    const { url, token = '' } = this.address()
    const unreachable = (error: unknown): never => {
      throw error instanceof CohortError
        ? error
        : new CohortError('unavailable', `No DSH answers at ${url}. ${HOW_TO_START}`)
    }
    if (token && !this.cookies.has(token)) this.cookies.set(token, await logIn(url, token).catch(unreachable))
    // A host that has been busy for seconds drops an idle connection, even with a request waiting on it.
    const headers = { connection: 'close', 'content-type': 'application/json', cookie: this.cookies.get(token) ?? '' }
    const response = await fetch(new URL(`api/cohort/${route}`, url), { ...init, headers }).catch(unreachable)
    if (response.status === 401)
      throw new CohortError(
        'forbidden',
        'DSH wants a login. Name its data folder with --data-root, or pass the address that it printed with --url.',
      )
    if (response.ok && !response.headers.get('content-type')?.includes('html')) return response
    const answer = (await response.json().catch(() => null)) as Answer<unknown> | null
    if (answer?.ok === false) throw new CohortError(answer.error.code, answer.error.message)
    throw new CohortError(
      'unavailable',
      `${url} answered ${response.status}, but not as Cohort. Check that it is installed there.`,
    )
  }

  async frames(signal: AbortSignal): Promise<AsyncIterable<Frame>> {
    const { body } = await this.fetch('events', { signal })
    const parse = new TransformStream<{ data: string }, Frame>({
      transform: ({ data }, frames) => frames.enqueue(JSON.parse(data) as Frame),
    })
    return (body as NonNullable<typeof body>)
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .pipeThrough(parse)
  }

  /** By id or by name. */
  async group(typed: string): Promise<Group> {
    const { groups } = await this.call('group.list', {})
    const [found, ...others] = groups.filter(
      ({ id, title, archived }) => id === typed || (!archived && title.toLowerCase() === typed.toLowerCase()),
    )
    if (found && others.length === 0) return found
    const problem = found
      ? `Several groups are called "${typed}". Use an id`
      : `There is no group "${typed}". The groups are`
    throw new CohortError(
      'not-found',
      `${problem}: ${(found ? [found, ...others] : groups).map(({ id, title }) => `${id} (${title})`).join(', ') || 'none'}.`,
    )
  }

  private address(): Address {
    const running = runningHosts(this.location)
    const url = this.location.url ? parseUrl(this.location.url) : new URL(onlyOne(running).url)
    // A token that was found goes to its own host, and to no other.
    const found = running.find((each) => new URL(each.url).origin === url.origin)
    return {
      url: url.origin + url.pathname.replace(/\/?$/, '/'),
      token: this.location.token || url.searchParams.get('token') || found?.token,
    }
  }
}

function parseUrl(typed: string): URL {
  const url = URL.parse(typed)
  if (url?.protocol.startsWith('http')) return url
  throw new CohortError('invalid-input', `--url "${typed}" is not an address such as http://127.0.0.1:3080.`)
}

function onlyOne(running: Endpoint[]): Endpoint {
  const [only, ...others] = running
  if (!only) throw new CohortError('unavailable', `No DSH with Cohort is running. ${HOW_TO_START}`)
  if (others.length === 0) return only
  throw new CohortError(
    'invalid-input',
    `Several hosts are running. Choose one with --url: ${running.map(({ url }) => url).join(', ')}.`,
  )
}

/** A host that was killed leaves its file behind. */
function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}
