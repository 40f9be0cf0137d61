import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { confine } from './confine.ts'

const base = await realpath(await mkdtemp(path.join(tmpdir(), 'cohort-confine-')))
const root = path.join(base, 'root')
await mkdir(path.join(root, 'inner'), { recursive: true })
await mkdir(path.join(base, 'root-sibling'))
await symlink(path.join(base, 'root-sibling'), path.join(root, 'out'), 'junction')
await symlink(path.join(base, 'missing'), path.join(root, 'dangling'), 'junction')
await symlink(path.join(root, 'inner'), path.join(root, 'alias'), 'junction')
afterAll(() => rm(base, { recursive: true }))

test.each([
  '../x',
  'inner/../../x',
  String.raw`inner\..\..\x`,
  path.join(base, 'x'),
  String.raw`C:\x`,
  'C:x',
  'out/x',
  'out',
  'new/./../out/x',
  'dangling',
  'a\0b',
])('refuses %j', async (relativePath) => {
  await expect(confine(root, relativePath)).rejects.toThrow('leads outside')
})

test.each([
  ['', ''],
  ['./a.md', 'a.md'],
  ['..notes', '..notes'],
  [String.raw`new\测试 目录\t.md`, 'new/测试 目录/t.md'],
  ['alias/a.md', 'inner/a.md'],
])('resolves %j', async (relativePath, expected) => {
  expect(await confine(root, relativePath)).toBe(path.join(root, expected))
})
