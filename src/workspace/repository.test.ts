import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { writeFiles } from '../../test/support/driver.ts'
import { git } from '../../test/support/git.ts'
import { gitIn } from './repository.ts'

test("a required filter fails until the user's own configuration defines it, and then that one runs", async () => {
  const root = mkdtempSync(join(tmpdir(), 'cohort-git-'))
  vi.stubEnv('XDG_CONFIG_HOME', join(root, 'user'))
  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(root, { recursive: true })
  })
  await writeFiles(root, { '.gitattributes': 'secret filter=crypt', secret: 'plain' })
  git(root, 'init', '--quiet')
  git(root, 'config', 'filter.crypt.clean', 'echo planted')
  git(root, 'config', 'filter.crypt.required', 'true')
  await expect((await gitIn(root))(['add', 'secret'])).rejects.toThrow("clean filter 'crypt' failed")

  await writeFiles(root, { 'user/git/config': '[filter "crypt"]\nclean = tr a-z A-Z' })
  const run = await gitIn(root)
  await run(['add', 'secret'])
  expect((await run(['cat-file', 'blob', ':secret'])).text).toBe('PLAIN')
})
