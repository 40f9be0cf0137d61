// Stands in DSH's way from a command to a process: first its sandbox, then its start. DSH has no hook for either.
import { AsyncLocalStorage } from 'node:async_hooks'
import { randomUUID } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { isInside } from '../../../workspace/closed-folders.ts'
import type { Bounds, Check, Hooks } from '../../port.ts'
import { textOf } from '../log.ts'
import { override } from '../override.ts'
import { HOST_IS_THE_HUMANS, refuseCommandsCalls, spellsOutHost } from './callers.ts'
import { cacheVariables, makeCache, withoutCredentials } from './environment.ts'
import { hideRepository } from './host-git.ts'
import { BY_LIMIT, findMarking, newMark, startReaper } from './processes.ts'
import { sandboxOf, tighten } from './sandboxes.ts'
import type { Confined, ConfiningContext, Policy, Process, Sandbox, SpawnSpec, Subprocess } from './types.ts'
import { profileMarks, viewOf } from './view.ts'

/** A connection may still wait to be accepted when the command that made it has ended. */
const LINGER_MS = 1000
const SHELL_RESET = /The persistent \w+ shell was reset/

interface Launch {
  /** The session's id, or one that stands for the check. */
  sessionId: string
  env: NodeJS.ProcessEnv
  /** Tells the rules, the first time. */
  onCalledHost(): void
}

interface Command extends Launch {
  /** Kills whatever is left of it. Never rejects. */
  end(): Promise<void>
}

export class Commands {
  readonly marking = findMarking()
  private readonly ctx: ConfiningContext
  private readonly report: (error: unknown) => void
  /** By the command line that the sandbox gave, which DSH passes on as it is. */
  private readonly launches = new WeakMap<string[], Launch>()
  private readonly byMark = new Map<string, Command>()
  /** Sessions whose persistent shell was ended with its run. */
  private readonly closedShells = new Set<string>()
  /** The check that is being started. */
  private readonly checking = new AsyncLocalStorage<Check & { id: string }>()

  constructor(ctx: ConfiningContext, report: (error: unknown) => void) {
    this.ctx = ctx
    this.report = report
  }

  connect(hooks: Hooks): void {
    const { ctx, report } = this
    ctx.inject(['sandbox', 'subprocess'], (scope) => {
      const [sandbox, subprocess] = [scope.get('sandbox') as Sandbox, scope.get('subprocess') as Subprocess]
      scope.effect(() =>
        override(sandbox, 'confine', (proceed, argv, policy) => {
          const finish = (confined: Confined): Confined => this.confine(hooks, confined, argv, policy)
          const confined = proceed()
          return confined instanceof Promise ? confined.then(finish) : finish(confined)
        }),
      )
      scope.effect(() =>
        override(subprocess, 'spawn', (spawn, spec) => this.start(hideRepository(ctx, hooks, spec), spawn)),
      )
      scope.effect(() => override(subprocess, 'spawnTerminal', (spawn, spec) => this.start(spec, spawn)))
    })
    // DSH finds such a shell gone only at the next call, and answers with that instead of running the command.
    ctx.on('tools/execute', async ({ name, agent }, next) => {
      const wasClosed = /^(?:bash|pwsh)$/.test(name) && this.closedShells.delete(agent?.id ?? '')
      const result = await next()
      return wasClosed && SHELL_RESET.test(textOf(result.content)) ? next() : result
    })
    if (this.marking === BY_LIMIT)
      ctx.effect(() => refuseCommandsCalls({ port: () => ctx.get('webServer')?.port, commands: this.byMark, report }))
    ctx.effect(() => () => Promise.all(Array.from(this.byMark.values(), ({ end }) => end())))
  }

  /** Runs `work`, and then ends what is left of the commands that the session had before it. */
  async endAfter(sessionId: string, work: () => Promise<void>): Promise<void> {
    const commands = this.of(sessionId)
    await work().finally(() => Promise.all(commands.map(({ end }) => end())))
  }

  /** Nothing that a check started is left when this settles. */
  asCheck<Result>(check: Check, run: () => Promise<Result>): Promise<Result> {
    const id = randomUUID()
    return this.checking.run({ ...check, id }, run).finally(() => Promise.all(this.of(id).map(({ end }) => end())))
  }

  private of(sessionId: string): Command[] {
    return [...this.byMark.values()].filter((command) => command.sessionId === sessionId)
  }

  private confine(hooks: Hooks, confined: Confined, command: string[], policy: Policy): Confined {
    const check = policy.sessionId === undefined ? this.checking.getStore() : undefined
    const sessionId = policy.sessionId ?? check?.id
    const bounds = check?.bounds ?? (sessionId === undefined ? null : hooks.boundsOf(sessionId))
    if (sessionId === undefined || !bounds) return confined
    let hasCalled = false
    const onCalledHost = (): void => {
      if (hasCalled) return
      hasCalled = true
      if (check) check.onCalledHost()
      else hooks.onEvent(sessionId, { type: 'called-host' })
    }
    const hostPort = this.ctx.get('webServer')?.port
    if (this.marking !== BY_LIMIT && spellsOutHost(command.join(' '), hostPort)) {
      onCalledHost()
      throw new Error(HOST_IS_THE_HUMANS)
    }
    const runner = confined.argv.slice(0, -command.length - 1)
    // A persistent shell may start before the first skill is copied there.
    mkdirSync(bounds.caches.skills, { recursive: true })
    const { closed, readable } = viewOf(this.ctx, sessionId, bounds)
    const cache = policy.mode === 'read-only' ? null : cacheFor(runner, bounds, check !== undefined)
    const workspace = closed.openable([policy.workspaceRoot])
    const argv = [
      ...tighten(runner, {
        closed: closed.roots,
        hidden: profileMarks(),
        readable: [...readable, ...workspace],
        writable: cache ? [...workspace, ...closed.openable([cache])] : [],
        hostPort,
      }),
      '--',
      ...command,
    ]
    const losesTmp = sandboxOf(runner) === 'Landlock' && closed.roots.some((root) => isInside('/tmp', root))
    const env = {
      ...(cache && cacheVariables(cache, policy.workspaceRoot, closed.around(policy.workspaceRoot) !== undefined)),
      ...(cache && losesTmp && { TMPDIR: join(cache, 'tmp') }),
      ...withoutCredentials(process.env, bounds.passEnv),
    }
    this.launches.set(argv, { sessionId, env, onCalledHost })
    return { ...confined, argv }
  }

  private start<Started extends Process | Promise<Process>>(
    spec: SpawnSpec,
    spawn: (spec: SpawnSpec) => Started,
  ): Started {
    const launch = this.launches.get(spec.argv)
    if (!launch) return spawn(spec)
    const { marking, report } = this
    const mark = newMark()
    const ready = withEnvironment(spec, launch.env)
    const started = spawn(marking?.apply(ready, mark) ?? ready)
    const reap = marking && startReaper(marking, mark)
    const child = Promise.resolve<Process>(started)
    let hasExited = false
    // A failure to start is DSH's to tell.
    const exited = child
      .then(({ done }) => done)
      .catch(() => {})
      .then(() => void (hasExited = true))
    const finish = async (): Promise<void> => {
      if (spec.rows && !hasExited) this.closedShells.add(launch.sessionId)
      await reap?.().catch(report)
      await child.then((handle) => handle.terminate()).catch(() => {})
      await exited
      setTimeout(() => this.byMark.delete(mark), LINGER_MS).unref()
    }
    let ending: Promise<void> | undefined
    const end = (): Promise<void> => (ending ??= finish())
    this.byMark.set(mark, { ...launch, end })
    void exited.then(end)
    return started
  }
}

function withEnvironment(spec: SpawnSpec, changes: NodeJS.ProcessEnv): SpawnSpec {
  const env = { ...changes, ...spec.env }
  if (!spec.rows || process.platform === 'win32') return { ...spec, env }
  // A terminal on 0.1 gives a removed variable the value "undefined".
  const removed = Object.keys(env).filter((name) => env[name] === undefined)
  return { ...spec, env, argv: ['env', ...removed.flatMap((name) => ['-u', name]), ...spec.argv] }
}

function cacheFor(runner: string[], { caches }: Bounds, isCheck: boolean): string {
  // That sandbox can open only one folder besides the workspace: the session's own temporary one.
  if (sandboxOf(runner) === 'Windows ACL')
    return join(runner[runner.indexOf('--temp') + 1] ?? '', isCheck ? 'check-cache' : 'cache')
  const cache = isCheck ? caches.checks : caches.commands
  makeCache(cache)
  return cache
}
