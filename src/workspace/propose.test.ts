import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { writeFiles } from '../../test/support/driver.ts'
import { proposeCommands } from './propose.ts'

const npm = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, devDependencies: {}, ...more }) })
const VENV = 'python3 -m venv .venv'
const PIP = '.venv/bin/python -m pip install -q'
const PYTEST = '.venv/bin/python -m pytest'

test.for([
  ['nothing known', { 'notes.md': '' }, [], []],
  ['a broken package.json', { 'package.json': '{' }, [], []],
  ['npm', npm({ test: 'jest', lint: 'eslint .', build: 'tsc' }), ['npm test', 'npm run lint'], ['npm install']],
  ['a test that lints too', npm({ pretest: 'npm run lint', test: 'tape', lint: 'xo' }), ['npm test'], ['npm install']],
  ["npm's stand-in", { 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\""}}' }, [], []],
  ['scripts that watch or rewrite', npm({ test: 'jest --watch', lint: 'eslint --fix .' }), [], ['npm install']],
  ['Create React App', npm({ test: 'react-scripts test' }), ['CI=true npm test'], ['npm install']],
  ['pnpm', { ...npm({ test: 'vitest' }), 'pnpm-lock.yaml': '' }, ['pnpm test'], ['pnpm install']],
  ['Yarn', npm({ typecheck: 'tsc' }, { packageManager: 'yarn@4.1.0' }), ['yarn run typecheck'], ['yarn install']],
  ['Bun', { ...npm({ test: 'vitest' }), 'bun.lock': '' }, ['bun run test'], ['bun install']],
  [
    'a Python package',
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ntests = []\n', 'tests/a.py': '' },
    [PYTEST],
    [VENV, `${PIP} -e ".[tests]" pytest`],
  ],
  [
    'Python scripts',
    { 'requirements.txt': '', 'test_a.py': '' },
    [PYTEST],
    [VENV, `${PIP} -r requirements.txt pytest`],
  ],
  ['Python with no tests', { 'setup.py': '' }, [], [VENV, `${PIP} -e . pytest`]],
  [
    'uv',
    { 'pyproject.toml': '[project]\n[dependency-groups]\ntest = ["pytest"]\n', 'uv.lock': '' },
    ['uv run pytest'],
    ['uv sync --group test'],
  ],
  [
    'Poetry',
    { 'pyproject.toml': '[build-system]\n', 'poetry.lock': '', 'tests/a.py': '' },
    ['poetry run pytest'],
    ['poetry install'],
  ],
  ['Cargo', { 'Cargo.toml': '', Makefile: 'test:\n' }, ['cargo test'], []],
  ['Go', { 'go.mod': '' }, ['go vet ./...', 'go test ./...'], []],
  ['make', { Makefile: 'test := 1\ncheck: all\n' }, ['make check'], []],
  ['a script', { 'run_tests.sh': '' }, ['bash run_tests.sh'], []],
])('proposes for %s', async ([, files, checks, setup]) => {
  const folder = await mkdtemp(join(tmpdir(), 'cohort-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  await writeFiles(folder, files)
  expect(await proposeCommands(folder, 'linux')).toEqual({ checks, setup })
})
