import { expect, test } from 'vitest'
import { isProtectedByName } from './patterns.ts'
import { filesRunBy } from './scripts.ts'

const FILES = {
  'package.json': JSON.stringify({
    scripts: {
      pretest: 'node a.js',
      test: 'run-s "unit:*"',
      'unit:b': 'tsx b.ts',
      start: 'node c.js',
      loop: 'npm run loop',
    },
    exports: { require: './c.js' },
  }),
  'web/package.json': JSON.stringify({ scripts: { test: 'sh ./d.sh' } }),
}
const CANDIDATES = ['a.js', 'b.ts', 'c.js', 'd.sh', 'web/d.sh']

async function found(command, files = FILES) {
  const paths = await filesRunBy([command], Object.keys(files), async (path) => files[path] ?? null)
  return CANDIDATES.filter((path) => paths.has(path))
}

test.for([
  ['npm test', ['a.js', 'b.ts']],
  ['npm run loop', []],
  ['cd web && npm t', ['web/d.sh']],
  ['sh d.sh 2>&1 | tail -20', ['d.sh']],
  ['CI=1 ./d.sh c.js', ['d.sh']],
  ['npx tsx --import ./a b.ts c.js', ['a.js', 'b.ts']],
  ['node c.js & node a.js', ['a.js']],
  ['node c.js | grep -q hello', []],
  ['node --check c.js; eslint c.js; test -f c.js', []],
  ['echo ${ | node a.js', []],
])('%s runs %j', async ([command, paths]) => {
  expect(await found(command)).toEqual(paths)
})

test("a runner's setup files are found, and the code that it covers is not", async () => {
  const settings = "export default { test: { setupFiles: ['./a.js'], coverage: { include: ['c.js'] } } }"
  const manifest = JSON.stringify({ jest: { globalSetup: '<rootDir>/b.ts' } })
  expect(await found('true', { 'vitest.config.ts': settings, 'package.json': manifest })).toEqual(['a.js', 'b.ts'])
})

test('names tell tests and settings from code', () => {
  const guarded = `src/a.spec.ts pkg/a_test.go src/__snapshots__/a.snap src/FooTest.java .husky/pre-commit .eslintrc.json
    packages/a/vitest.config.ts tsconfig.build.json lib/conftest.py x.dist-info/entry_points.txt .cargo/config.toml`
  const code =
    'src/contest.js src/Latest.java src/app.config.ts src/testimony.py a/__init__.py README.md .changeset/a.md'
  expect(guarded.split(/\s+/).filter((path) => !isProtectedByName(path))).toEqual([])
  expect(code.split(' ').filter(isProtectedByName)).toEqual([])
})
