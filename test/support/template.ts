// The packed package, installed once into a DSH home that every test host copies.
import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { install, isDsh02, pack, ROOT, versionOf } from '../../scripts/dsh.ts'

const CACHE = join(ROOT, '.cache')
export const TARBALL = join(CACHE, 'dsh-cohort.tgz')
export const TEST_DSH = process.env.COHORT_TEST_DSH || undefined

// Asking takes a second, so the workers get the answer from the process that starts them.
export const DSH_VERSION = (process.env.COHORT_TEST_DSH_VERSION ||= versionOf({ home: CACHE, dsh: TEST_DSH }))
/** Cohort itself looks for features. A test has to write DSH's files before there is a DSH to ask. */
export const IS_DSH_0_2 = isDsh02(DSH_VERSION)
export const TEMPLATE_HOME = join(CACHE, `home-${DSH_VERSION}`)

export async function setup(): Promise<void> {
  await rm(TEMPLATE_HOME, { recursive: true, force: true })
  await mkdir(TEMPLATE_HOME, { recursive: true })
  await pack(TARBALL)
  await install({ home: TEMPLATE_HOME, dsh: TEST_DSH }, TARBALL)
}
