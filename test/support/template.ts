// The packed package, installed once into a DSH home that every test host copies.
import { execFileSync } from 'node:child_process'
import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { managePlugin, pack, ROOT } from '../../scripts/dsh.ts'

const CACHE = join(ROOT, '.cache')
export const TARBALL = join(CACHE, 'dsh-cohort.tgz')
export const TEMPLATE_HOME = join(CACHE, 'home')
export const TEST_DSH = process.env.COHORT_TEST_DSH || undefined
/** Cohort itself looks for features. A test has to write DSH's files before there is a DSH to ask. */
export const IS_DSH_0_2 =
  TEST_DSH !== undefined && !execFileSync(TEST_DSH, ['--version'], { encoding: 'utf8' }).includes('0.1.0-')

export async function setup(): Promise<void> {
  await rm(TEMPLATE_HOME, { recursive: true, force: true })
  await mkdir(TEMPLATE_HOME, { recursive: true })
  await pack(TARBALL)
  await managePlugin({ home: TEMPLATE_HOME, dsh: TEST_DSH }, 'add', TARBALL)
}
