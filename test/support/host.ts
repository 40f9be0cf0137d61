// A real `dsh web` with the packed package, in a home of its own and with a scripted model.
import { cp, mkdtemp, realpath, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { ResultPromise } from 'execa'
import writeFileAtomic from 'write-file-atomic'
import { spawnWeb, type Installation } from '../../scripts/dsh.ts'
import type { StoredFile } from '../../src/contract/fields.ts'
import type { CallAction } from '../../src/contract/index.ts'
import { logIn } from '../../src/doors/cli/login.ts'
import { Remote } from '../../src/doors/cli/remote.ts'
import { Driver, writeFiles } from './driver.ts'
import { DshApi } from './dsh-api.ts'
import { serveModel } from './model-server.ts'
import { declarePresets, type Presets } from './presets.ts'
import { writeSettings, type Settings } from './settings.ts'
import { IS_DSH_0_2, TEMPLATE_HOME, TEST_DSH } from './template.ts'

export interface HostOptions {
  /** The `cohort` row's configuration. */
  config?: object
  /** More rows for the home's patch. */
  patch?: object[]
  /** The source text of more plugins, by id. */
  plugins?: Record<string, string>
  settings?: Settings
  presets?: Presets
  /** Starts without Cohort installed. */
  bare?: boolean
  /** Runs the pinned DSH, whichever is under test. */
  pinned?: boolean
  flags?: string[]
  env?: NodeJS.ProcessEnv
}

export class TestHost extends Driver {
  url = ''
  /** The address that DSH printed, with a token where it has a login. */
  entryUrl = ''
  cookie = ''
  /** What DSH has printed. */
  log = ''
  options: HostOptions = {}
  /** When the latest text was typed into a session. */
  typedAt = 0
  private modelServer: { url: string; close(): void } | undefined
  private child: ResultPromise | undefined
  private remote = new Remote({})
  private following: Promise<void> | undefined

  get home(): string {
    return join(this.root, 'home')
  }
  get dataRoot(): string {
    return join(this.home, 'profiles', 'web', 'cohort')
  }
  get cli(): string {
    return join(this.home, 'profiles', 'web', 'node_modules', 'dsh-cohort', 'lib', 'cli.js')
  }
  get modelUrl(): string | undefined {
    return this.modelServer?.url
  }
  private get isDsh02(): boolean {
    return IS_DSH_0_2 && !this.options.pinned
  }
  private get api(): DshApi {
    return new DshApi(this.url, this.cookie, this.isDsh02)
  }
  get pid(): number {
    return this.child?.pid ?? 0
  }
  get installation(): Installation {
    const env = {
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'test',
      DEEPSEEK_BASE_URL: this.modelUrl,
      DSH_AGENTS_HOME: join(this.root, 'agents'),
    }
    // Over SSH, DSH browses folders in the page and opens no dialog on the desktop.
    return {
      home: this.home,
      dsh: this.options.pinned ? undefined : TEST_DSH,
      env: { ...env, SSH_TTY: 'test', ...this.options.env },
    }
  }

  /** Options that need the model's address are given as a function of it. */
  async launch(given: HostOptions | ((modelUrl: string) => HostOptions) = {}): Promise<this> {
    this.root = await realpath(await mkdtemp(join(tmpdir(), 'cohort-')))
    this.modelServer = await serveModel(this.model)
    const options = typeof given === 'function' ? given(this.modelServer.url) : given
    if (!options.bare) await cp(TEMPLATE_HOME, this.home, { recursive: true, verbatimSymlinks: true })
    this.options = options
    await writeSettings(this.home, this.isDsh02, options.settings)
    await this.configure(options)
    await this.start()
    return this
  }

  /** A running DSH applies this by itself. */
  async configure(options: HostOptions): Promise<void> {
    const {
      config,
      patch = [],
      plugins = {},
      presets = {},
    } = (this.options = { ...this.options, config: undefined, patch: undefined, plugins: undefined, ...options })
    for (const [id, source] of Object.entries(plugins)) await writeFiles(this.root, { [`${id}.mjs`]: source })
    const rows = [
      { id: 'web-search-deepseek', disabled: true },
      ...(config ? [{ id: 'cohort', config }] : []),
      ...(await declarePresets(this.home, presets)),
      ...Object.keys(plugins).map((id) => ({ insert: [{ id, name: join(this.root, `${id}.mjs`) }] })),
      ...patch,
    ]
    // DSH may read the file in mid-write, and then miss the rest.
    await writeFileAtomic(join(this.home, 'cordis.patch.yml'), JSON.stringify(rows))
  }

  async start(): Promise<void> {
    const port = this.url ? new URL(this.url).port : '0'
    const child = (this.child = spawnWeb(
      this.installation,
      this.options.flags ?? ['--port', port, '--no-open'],
      'pipe',
    ))
    this.log = ''
    this.entryUrl = await new Promise((resolve, reject) => {
      const read = (data: Buffer): void => {
        const found = /(http:\/\/127\.0\.0\.1:\d+\S*)\s/.exec((this.log += data.toString()))
        if (found?.[1]) resolve(found[1])
      }
      child.stdout?.on('data', read)
      child.stderr?.on('data', read)
      void child.then(() => reject(new Error(`DSH exited:\n${this.log}`)))
    })
    const entry = new URL(this.entryUrl)
    const token = entry.searchParams.get('token')
    this.url = entry.origin
    this.remote = new Remote({ url: this.entryUrl, dataRoot: this.dataRoot })
    this.cookie = token ? await logIn(entry.origin, token) : ''
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.child?.kill(signal)
    await this.child
    await this.following
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.stop(signal)
    await this.start()
  }

  async close(): Promise<void> {
    await this.stop()
    this.modelServer?.close()
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 })
  }

  readonly call: CallAction = (action, input, requestId) => this.remote.call(action, input, requestId)

  /** One of Cohort's routes, whatever it answers. */
  fetch(route: string, init?: RequestInit): Promise<Response> {
    return fetch(`${this.url}/api/cohort/${route}`, { ...init, headers: { cookie: this.cookie } })
  }

  dsh<Answer = { sessionId: string }>(method: string, request: object = {}): Promise<Answer> {
    return this.api.call(method, request)
  }

  /** Types into a session, as DSH's own composer does. */
  type(sessionId: string, text: string): Promise<void> {
    this.typedAt = performance.now()
    return this.api.prompt(sessionId, text)
  }

  /** Runs one of DSH's slash commands in a session, as its composer and its pickers do. */
  command(sessionId: string, line: string): Promise<unknown> {
    return this.api.command(sessionId, line)
  }

  /** Types into a session and waits for that turn's end. Gives the session's log. */
  async ask(sessionId: string, text: string): Promise<string> {
    await this.api.turn(sessionId, () => this.type(sessionId, text))
    return this.transcript(sessionId)
  }

  /** A session's log, as DSH's page gets it. A child is reached through its parent. */
  async transcript(sessionId: string, parentId?: string): Promise<string> {
    return JSON.stringify(await this.api.log(sessionId, parentId))
  }

  async upload(name: string, body: BodyInit): Promise<StoredFile> {
    const response = await this.remote.fetch(`upload?${new URLSearchParams({ name })}`, { method: 'POST', body })
    return ((await response.json()) as { value: StoredFile }).value
  }

  protected override listen(): void {
    this.following ??= this.follow().finally(() => (this.following = undefined))
  }

  private async follow(): Promise<void> {
    try {
      for await (const frame of await this.remote.frames(new AbortController().signal)) {
        if (frame.type !== 'live') this.changed()
      }
    } catch {
      // The stream ends with the host.
    }
  }
}
