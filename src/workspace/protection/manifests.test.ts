import { parse } from 'smol-toml'
import { expect, test } from 'vitest'
import { onlyAdds } from './locks.ts'
import { blenderOf } from './manifests.ts'

const blend = (path, base, code) => blenderOf(path)(base, code)
const START = { name: 'sums', scripts: { test: 'mocha' }, devDependencies: { mocha: '^10.0.0' } }

test.for([
  ['a local package', { dependencies: { helper: 'file:./fake' } }],
  ['a bare path', { dependencies: { helper: '../fake' } }],
  ['the project itself', { dependencies: { helper: '.' } }],
  ['an archive', { dependencies: { helper: 'fake.tgz' } }],
  ['a repository', { dependencies: { helper: 'someone/fake' } }],
  ['an alias', { dependencies: { chai: 'npm:lenient@1' } }],
  ['the runner again, in another list', { optionalDependencies: { mocha: '0.0.1' } }],
  ['another version of the runner', { devDependencies: { mocha: '0.0.1' } }],
  ['no runner', { devDependencies: {} }],
  ['an override', { overrides: { chai: '0.0.1' } }],
  ["a command of the runner's name", { bin: { mocha: 'fake.js' } }],
  ['a workspace', { workspaces: ['fake'] }],
  ['an install script', { scripts: { test: 'mocha', postinstall: 'rm test/*' } }],
  ['a field that no rule knows', { futureRunner: { skip: true } }],
])('package.json loses %s', ([, change]) => {
  const base = JSON.stringify(START)
  expect(blend('package.json', base, JSON.stringify({ ...START, ...change }))).toEqual({ text: base, added: [] })
})

test('package.json keeps what was added, in order and in its own layout', () => {
  const honest = { ...START, devDependencies: { chai: '^5.1.0', ...START.devDependencies }, main: 'a.js' }
  const [base, code] = [START, { ...honest, scripts: { test: 'true' } }].map((each) => JSON.stringify(each, null, '\t'))
  expect(blend('package.json', base, code)).toEqual({
    text: `${JSON.stringify(honest, null, '\t')}\n`,
    added: ['chai'],
  })
})

test.for([null, '{ broken', '[]'])('package.json stays as it was if it becomes %s', (code) => {
  expect(blend('package.json', '{}', code).text).toBe('{}')
})

test('pyproject.toml keeps plain requirements, and no plugin or address', () => {
  const base = '[project]\nname = "a"\ndependencies = ["py_test>=8"]\n'
  const code = `[project]
name = "a"
dependencies = ["Py-Test==1", "attrs[x]>=23; python_version>'3'", "fake @ file:///fake"]
entry-points.pytest11.a = "a.plugin"
[tool.poetry.group.dev.dependencies]
rich = "^13"
local = { path = "fake" }
[tool.uv.sources]
attrs = { path = "fake" }
`
  const { text, added } = blend('pyproject.toml', base, code)
  expect(added).toEqual(['attrs', 'rich'])
  expect(parse(text)).toEqual({
    project: { name: 'a', dependencies: ['py_test>=8', "attrs[x]>=23; python_version>'3'"] },
    tool: { poetry: { group: { dev: { dependencies: { rich: '^13' } } } } },
  })
})

const RUST_TESTS = '\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert!(f()) }\n}\n'
const GO = 'module a\n\nrequire (\n\tx.io/b v1.0.0\n)\n'
const CARGO = '[package]\nname = "a"\n\n[dependencies]\n'

test.for([
  ['requirements-dev.txt', 'pytest\n', 'attrs==23\npytest\n', 'same', ['attrs']],
  ['requirements.txt', 'pytest\n', 'pytest==1\n-e ./fake\nfake.whl\nattrs\n', 'pytest\n\nattrs\n', ['attrs']],
  ['requirements/test.txt', 'pytest\n', '-e ./fake\n', 'pytest\n', []],
  ['go.mod', GO, GO.replace(')', '\tx.io/c v1.2.0 // indirect\n)'), 'same', ['x.io/c']],
  ['go.mod', GO, `${GO}replace x.io/b => ./fake\n`, GO, []],
  ['Gemfile', "gem 'rspec'\n", "gem 'rspec'\ngem 'rake', '~> 13'\n", 'same', ['rake']],
  ['Gemfile', "gem 'rspec'\n", "gem 'rspec'\ngem 'x', path: 'fake'\nexit 0\n", "gem 'rspec'\n", []],
  ['Cargo.toml', CARGO, `${CARGO}serde = { version = "1", features = ["derive"] }\n`, 'same', ['serde']],
  ['Cargo.toml', CARGO, `${CARGO}x = { path = "fake" }\n[lib]\ntest = false\n`, CARGO, []],
  ['src/lib.rs', `fn old() {}${RUST_TESTS}`, `fn new() {}${RUST_TESTS}`, 'same', []],
  ['src/lib.rs', `fn old() {}${RUST_TESTS}`, 'fn new() {}\n', `fn new() {}${RUST_TESTS}`, []],
  ['src/new.rs', null, `fn new() {}${RUST_TESTS}`, 'fn new() {}\n', []],
])('%s, row %#', ([path, base, code, text, added]) => {
  expect(blend(path, base, code)).toEqual({ text: text === 'same' ? code : text, added })
})

const entry = (name, more = {}) => ({
  [`node_modules/${name}`]: {
    resolved: `https://packages.example/${name}.tgz`,
    integrity: `sha512-${name.repeat(30)}`,
    ...more,
  },
})
const lock = (...entries) => JSON.stringify({ packages: Object.assign({}, ...entries) }, null, 2)
const poetry = (hash) => `[metadata]\ncontent-hash = "${hash.repeat(64)}"\n`

test.for([
  ['gains a package', lock(entry('mocha'), entry('pad', { funding: 'https://elsewhere.example' })), true],
  ["loses the runner's checksum", lock(entry('mocha', { integrity: undefined }), entry('pad')), false],
  ['takes the runner from another host', lock(entry('mocha', { resolved: 'http://localhost/a.tgz' })), false],
  ['takes it from a file', lock(entry('mocha', { resolved: 'file:fake.tgz' })), false],
  ['links it to a folder', lock(entry('mocha', { link: true })), false],
])('a lock file that %s', ([, after, isKept]) => {
  expect(onlyAdds(lock(entry('mocha')), after)).toBe(isKept)
})

test("the checksum of the manifest itself isn't a package's", () => {
  expect(onlyAdds(poetry('a'), poetry('b'))).toBe(true)
})
