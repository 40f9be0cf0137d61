import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { writeFiles } from '../../test/support/driver.ts'
import { commitAll, git } from '../../test/support/git.ts'
import { namesNoProgram } from './own-settings.ts'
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

const FILTER = '[FiLtEr "x"]\nclean = touch ran'
const LINKED = '.git/worktrees/linked'

test.for<[string, string, Record<string, string>, string?]>([
  ['its configuration', '', { '.git/config': FILTER }],
  ['an included file', '', { '.git/config': '[include]\npath = more', '.git/more': FILTER }],
  ['the repository around a folder', 'sub', { '.git/config': FILTER }],
  ['the repository around a damaged one', 'sub', { '.git/config': FILTER, 'sub/.git/config': '' }],
  ['the repository of a linked worktree', 'linked', { '.git/config': FILTER }],
  ['the repository of a given git directory', 'linked', { '.git/config': FILTER }, LINKED],
  [
    "a worktree's own configuration",
    'linked',
    {
      '.git/config': '[core]\nrepositoryFormatVersion = 1\n[extensions]\nworktreeConfig',
      [`${LINKED}/config.worktree`]: FILTER,
    },
    LINKED,
  ],
  [
    'another common directory',
    'linked',
    {
      [`${LINKED}/commondir`]: '../../other\n',
      '.git/other/config': FILTER,
      '.git/other/objects/x': '',
      '.git/other/refs/x/.y': '',
    },
    LINKED,
  ],
])('a filter is not run when %s names it', async ([, folder, files, gitDir]) => {
  const root = mkdtempSync(join(tmpdir(), 'cohort-git-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  await writeFiles(root, { '.gitattributes': '* filter=x', 'sub/file': 'text' })
  git(commitAll(root), 'worktree', 'add', '--quiet', 'linked')
  expect([namesNoProgram(join(root, 'sub'), undefined), namesNoProgram(root, join(root, LINKED))]).toEqual([true, true])

  await writeFiles(root, files)
  const run = await gitIn(join(root, folder), gitDir ? { GIT_DIR: join(root, gitDir) } : {})
  const hash = ['hash-object', '--stdin', '--path=file']
  const hasRun = (): boolean => ['ran', 'linked/ran'].some((path) => existsSync(join(root, path)))
  await run(hash)
  expect(hasRun()).toBe(false)
  git(join(root, folder), ...hash)
  expect(hasRun()).toBe(true)
})
