import { basename, delimiter } from 'node:path'

/** What `npm run` sets for its script. Left in place, an agent's npm would take Cohort for its project. */
const SET_BY_NPM =
  /^(?:INIT_CWD|NODE|npm_(?:package_.*|lifecycle_.*|command|(?:node_)?execpath|config_(?:(?:local_|global_)?prefix|user_agent|npm_version|node_gyp|loglevel)))$/

/** To be laid over `env`, so that agents run the person's Node and tools and not those of Cohort's checkout. */
export function undoNpmRun(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const folders = (env.PATH ?? '').split(delimiter)
  return {
    ...Object.fromEntries(Object.keys(env).flatMap((name) => (SET_BY_NPM.test(name) ? [[name, undefined]] : []))),
    // npm puts its own folders first, and this one last among them.
    PATH: folders.slice(folders.findLastIndex((folder) => basename(folder) === 'node-gyp-bin') + 1).join(delimiter),
  }
}

/** Whether this is `npm run cohort` in a checkout. */
export function isNpmRun(): boolean {
  return process.env.npm_package_name === 'dsh-cohort' && process.env.npm_lifecycle_event === 'cohort'
}
