import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../../scripts/dsh.ts'
import { referencePages } from '../../scripts/reference.ts'
import { configSchema } from '../../src/contract/config.ts'

test('the generated pages are current (npm run reference)', () => {
  for (const [path, text] of Object.entries(referencePages())) expect(readFileSync(path, 'utf8')).toBe(text)
})

test('every setting is documented with its default', () => {
  const page = readFileSync(join(ROOT, 'docs/configuration.md'), 'utf8')
  for (const [name, value] of Object.entries(configSchema.parse({})))
    expect(page).toMatch(new RegExp(`\`${name}\` +\\| \`${value}\``))
})

const read = (path) => readFileSync(join(ROOT, path), 'utf8')

/** As GitHub makes them. */
const anchorsOf = (page) =>
  Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )

test('every relative link leads to a file, and to its heading', () => {
  const links = globSync(['*.md', 'docs/**/*.md'], { cwd: ROOT }).flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  )
  expect(links.length).toBeGreaterThan(20)
  expect(
    links.filter(
      ({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
    ),
  ).toEqual([])
})
