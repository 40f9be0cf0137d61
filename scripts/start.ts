// `npm start`: the pinned DSH with Cohort in it, in a home of its own.
import { once } from 'node:events'
import { mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { managePlugin, pack, spawnWeb } from './dsh.ts'

const home = resolve(process.env.COHORT_HOME || join(homedir(), '.cohort'))
const tarball = join(home, 'dsh-cohort.tgz')
console.log(`Building Cohort and installing it in ${home}`)
await mkdir(home, { recursive: true })
await pack(tarball)
await managePlugin({ home }, 'add', tarball)

const web = spawnWeb({ home }, process.argv.slice(2), 'inherit')
// Ctrl-C reaches DSH by itself, and a second signal would cut its shutdown short.
process.on('SIGINT', () => {}).on('SIGTERM', () => web.kill())
const [status] = (await once(web, 'exit')) as [number | null]
process.exitCode = status ?? 1
