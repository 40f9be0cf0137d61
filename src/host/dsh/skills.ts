import type { Attachment } from '../port.ts'
import { candidatesOf, withLooseSkills, type FolderProvider } from './loose-skills.ts'
import type { Agent, Context, Dispose, Skill, SkillControl } from './types.ts'

/** Named through a variable, so that the host's own copy is loaded at run time. */
const PROVIDER_PACKAGE = '@deepseek-ai/dsh-skill-filesystem'

async function providerFor(ctx: Context, folders: string[]): Promise<(control: SkillControl) => FolderProvider> {
  const { FileSystemSkillProvider } = (await import(PROVIDER_PACKAGE)) as {
    FileSystemSkillProvider: new (ctx: Context, control: SkillControl, config: object) => FolderProvider
  }
  const config = { providerName: 'cohort', includeDefaultRoots: false, customSkillDirs: folders, watch: false }
  return (control) => withLooseSkills(new FileSystemSkillProvider(ctx, control, config), folders)
}

export async function skillsInFolders(ctx: Context, folders: string[]): Promise<Skill[]> {
  const found = await (
    await providerFor(ctx, folders)
  )({ signal: new AbortController().signal, invalidate() {} }).list({})
  return candidatesOf(found)
}

/**
 * Adds the agent's skill folders. The result is called before each step: it has DSH notice skills that were added,
 * changed or removed since, and hides those that weren't chosen.
 */
export function attachSkills(
  agent: Agent,
  { skillFolders, skills: chosen }: Attachment,
  keep: (dispose: Dispose) => void,
  report: (error: unknown) => void,
): () => Promise<void> {
  const skills = agent.ctx.get('skills')
  if (!skills) return async () => {}
  let registration: SkillControl | undefined
  let listed: string | undefined
  const added = providerFor(agent.ctx, skillFolders)
    .then((create) => keep(skills.registerProvider((control) => create((registration = control)))))
    .catch(report)
  return async () => {
    await added
    // DSH keeps a provider's list until it is told otherwise, and a watcher for each session would cost more than this.
    // A folder that can't be read fails no turn: DSH skips the provider, and logs why.
    const found = await skillsInFolders(agent.ctx, skillFolders).then(JSON.stringify, () => undefined)
    if (found !== listed) registration?.invalidate()
    listed = found
    if (chosen === null) return
    for (const { name, invocation } of await skills.list({ cwd: agent.session.header.cwd, scope: agent })) {
      if (chosen.includes(name) || (!invocation.modelInvocable && !invocation.userInvocable)) continue
      // DSH has no allow-list, but the nearest scope wins a name.
      keep(
        skills.register({
          name,
          description: 'hidden',
          content: '',
          source: 'runtime',
          invocation: { modelInvocable: false, userInvocable: false },
        }),
      )
    }
  }
}
