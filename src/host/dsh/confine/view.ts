// What one session sees of the closed folders: its bounds, plus what DSH itself keeps for it in its home.
import { globSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { ClosedFolders, followLinks } from '../../../workspace/closed-folders.ts'
import type { Bounds } from '../../port.ts'
import type { ConfiningContext } from './types.ts'

/** Skills, and the interpreters that they use. None of it is private, or above a workspace. */
const SHARED_IN_HOME = ['skills', '.agent-presets/*/skills', 'dsh-runtimes']

/** What makes a profile a project to the tools that look for one above a workspace. */
const PROFILE_MARKS = 'profiles/{,*/}{node_modules,package.json,pnpm-workspace.yaml}'

export interface View {
  closed: ClosedFolders
  /** These are real paths. */
  own: string[]
  /** Includes `own`. */
  readable: string[]
}

/** By DSH's own rule. */
export function dshHome(): string {
  const named = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : '~/.dsh'
  return resolve(named.replace(/^~(?=$|[\\/])/, homedir))
}

export function viewOf(ctx: ConfiningContext, sessionId: string, bounds: Bounds): View {
  const closed = new ClosedFolders(bounds.closed)
  const own = closed.openable(bounds.own)
  const shared = globSync(SHARED_IN_HOME, { cwd: dshHome() }).map((path) => join(dshHome(), path))
  const lent = closed.openable([
    ...bounds.readable,
    bounds.caches.skills,
    ...shared,
    ...nativeAttachments(ctx, sessionId),
  ])
  return { closed, own, readable: [...new Set([...own, ...lent])] }
}

export function profileMarks(): string[] {
  const home = followLinks(dshHome())
  return globSync(PROFILE_MARKS, { cwd: home }).map((path) => join(home, path))
}

/** What the human attached in DSH's own composer. */
function nativeAttachments(ctx: ConfiningContext, sessionId: string): string[] {
  const store = ctx.get('attachments')
  if (!store?.fileHostPath) return []
  return (ctx.get('agents')?.get(sessionId)?.session.deriveMessages() ?? [])
    .flatMap(({ content }) => content)
    .flatMap(({ type, attachment }) =>
      attachment ? (store[type === 'file' ? 'fileHostPath' : 'imageHostPath']?.(attachment) ?? []) : [],
    )
}
