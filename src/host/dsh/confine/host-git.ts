// DSH 0.2 runs git in a session's folder, outside any sandbox, for its card of changed files. git runs what the
// repository's configuration names, and a member can write that.
import { randomUUID } from 'node:crypto'
import { join, parse } from 'node:path'
import { followLinks } from '../../../workspace/closed-folders.ts'
import type { Hooks } from '../../port.ts'
import type { ConfiningContext, SpawnSpec } from './types.ts'

/** Asked for the repository of a folder that a member works in, git finds none. The card then lists what the file tools changed. */
export function hideRepository(ctx: ConfiningContext, hooks: Hooks, spec: SpawnSpec): SpawnSpec {
  const [program = '', verb] = spec.argv
  if (parse(program).name !== 'git' || verb !== 'rev-parse') return spec
  const isMembers = ctx
    .get('agents')
    ?.list()
    .some(({ id, session }) => followLinks(session.header.cwd ?? '') === followLinks(spec.cwd) && hooks.boundsOf(id))
  return isMembers ? { ...spec, env: { ...spec.env, GIT_DIR: join(spec.cwd, randomUUID()) } } : spec
}
