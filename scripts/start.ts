// `npm start`: DSH with Cohort in it, in a home of its own. That is the pinned DSH unless COHORT_DSH names another.
import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { install, isDsh02, pack, personsEnvironment, spawnWeb, versionOf } from './dsh.ts'

const { COHORT_HOME, COHORT_DSH } = process.env
const home = resolve(COHORT_HOME || join(homedir(), '.cohort'))
// DSH runs in its home, where a relative path would mean something else.
const dsh = COHORT_DSH && (basename(COHORT_DSH) === COHORT_DSH ? COHORT_DSH : resolve(COHORT_DSH))
const installation = { home, dsh }
const versionFile = join(home, 'dsh-version')

function fail(message: string): never {
  console.error(message)
  process.exit(1)
}

function checkedVersion(): string {
  try {
    return versionOf(installation)
  } catch (error) {
    return fail(`Can't run ${dsh ? `COHORT_DSH (${dsh})` : 'DSH'}. ${(error as Error).message}`)
  }
}

const version = checkedVersion()
const previous = existsSync(versionFile) ? await readFile(versionFile, 'utf8') : version
if (isDsh02(previous) && !isDsh02(version)) {
  fail(
    `${home} was last opened by DSH ${previous}, whose chats DSH ${version} can't read. ` +
      'Name that DSH in COHORT_DSH, or another home in COHORT_HOME.',
  )
}

console.log(`Building Cohort and installing it for DSH ${version} in ${home}`)
const tarball = join(home, 'dsh-cohort.tgz')
await mkdir(home, { recursive: true })
await pack(tarball)
await install(installation, tarball)
await writeFile(versionFile, version)

const web = spawnWeb({ ...installation, env: personsEnvironment(process.env) }, process.argv.slice(2), 'inherit')
// Ctrl-C reaches DSH by itself, and a second signal would cut its shutdown short.
process.on('SIGINT', () => {}).on('SIGTERM', () => web.kill())
process.exitCode = (await web).exitCode ?? 1
