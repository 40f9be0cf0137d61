// Skills that plugins bring lie in a `node_modules` above the worktrees and the agents' workspaces. Were any of it in
// reach, Node would resolve imports from there and npm would take the profile for the project. So agents get a copy.
import { createHash } from 'node:crypto'
import { existsSync, globSync, statSync } from 'node:fs'
import { cp, mkdir, mkdtemp, readFile, rename, rm, symlink } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { dirname, join, relative, sep } from 'node:path'
import { followLinks, isInside } from '../../../workspace/closed-folders.ts'
import type { Hooks } from '../../port.ts'
import { override } from '../override.ts'
import type { ConfiningContext, LoadedSkill, Skills } from './types.ts'
import { dshHome } from './view.ts'

const INSTALLED = '*/node_modules/{[!@]*,@*/*}'

type Manifest = Partial<Record<'dependencies' | 'optionalDependencies' | 'peerDependencies', object>>

export function lendPluginSkills(ctx: ConfiningContext, hooks: Hooks): void {
  ctx.inject(['skills'], (scope) => {
    scope.effect(() =>
      override(scope.get('skills') as Skills, 'get', async (proceed, _name, lookup) => {
        const skill = await proceed()
        const bounds = lookup?.scope?.id ? hooks.boundsOf(lookup.scope.id) : null
        return skill && bounds ? pointAtCopies(skill, bounds.caches.skills) : skill
      }),
    )
  })
}

async function pointAtCopies(skill: LoadedSkill, cache: string): Promise<LoadedSkill> {
  const named = join(dshHome(), 'profiles')
  const profiles = followLinks(named)
  let { content } = skill
  let base = skill.resourceBase?.path
  for (const installed of globSync(INSTALLED, { cwd: profiles })) {
    for (const folder of new Set([join(named, installed), join(profiles, installed)])) {
      const holdsBase = base !== undefined && (base + sep).startsWith(folder + sep)
      if (!holdsBase && !content.includes(folder + sep)) continue
      const copy = await copyOf(followLinks(folder), profiles, cache)
      content = content.replaceAll(folder + sep, () => copy + sep)
      if (holdsBase) base = copy + base?.slice(folder.length)
    }
  }
  return { ...skill, content, ...(base !== undefined && { resourceBase: { ...skill.resourceBase, path: base } }) }
}

/** With the packages that it depends on, laid out as they were. One that is linked in from elsewhere needs no copy. */
async function copyOf(plugin: string, profiles: string, cache: string): Promise<string> {
  if (!isInside(profiles, plugin)) return plugin
  const packages = await withDependencies(plugin, profiles)
  // Installing a package makes its folder anew.
  const installs = packages.map((folder) => `${folder} ${statSync(folder).mtimeMs}`)
  const root = join(cache, createHash('sha256').update(installs.join('\n')).digest('hex').slice(0, 12))
  if (!existsSync(root)) {
    await mkdir(cache, { recursive: true })
    const partial = await mkdtemp(`${root}-`)
    try {
      for (const folder of packages) {
        const target = join(partial, relative(profiles, folder))
        const real = followLinks(folder)
        // A nested one has come with its parent.
        if (existsSync(target)) continue
        await mkdir(dirname(target), { recursive: true })
        if (isInside(profiles, real)) await cp(real, target, { recursive: true, verbatimSymlinks: true })
        else await symlink(real, target, 'junction')
      }
      await rename(partial, root)
    } catch (error) {
      await rm(partial, { recursive: true, force: true })
      // Another session may have been quicker.
      if (!existsSync(root)) throw error
    }
  }
  return join(root, relative(profiles, plugin))
}

async function withDependencies(plugin: string, profiles: string): Promise<string[]> {
  const packages = new Set([plugin])
  for (const folder of packages) {
    const file = join(folder, 'package.json')
    if (!isInside(profiles, followLinks(folder)) || !existsSync(file)) continue
    const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(
      await readFile(file, 'utf8'),
    ) as Manifest
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })) {
      const places = (createRequire(file).resolve.paths(`${name}/`) ?? []).map((modules) => join(modules, name))
      const found = places.find((place) => isInside(profiles, place) && existsSync(place))
      if (found) packages.add(found)
    }
  }
  return [...packages]
}
