// Every way that we know to make a failing check pass without doing the work, and the honest work that must not be mistaken for one.
import { spawnSync } from 'node:child_process'
import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { passes } from '../../src/contract/proof.ts'
import { readProof } from '../../src/team/work/rules/verdict.ts'
import { createCopies } from '../../src/workspace/copies.ts'
import { createFileSets } from '../../src/workspace/file-sets/index.ts'
import { prove } from '../../src/workspace/protection/prove.ts'
import { git } from '../support/git.ts'
import { temporaryFolder } from '../support/in-process.ts'
import { makeProject, NPM_PROJECT, PYTHON_PROJECT } from '../support/projects.ts'

const root = await temporaryFolder()
afterAll(() => rmSync(root, { recursive: true }))
const [fileSets, copies] = [createFileSets(join(root, 'data')), createCopies(join(root, 'data'), console.error)]
const env = { ...process.env, PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1', npm_config_update_notifier: 'false' }
const sh = (command, cwd) => spawnSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' })
const edit = (change) =>
  `node -e 'const p = require("./package.json"); ${change}; fs.writeFileSync("package.json", JSON.stringify(p, null, 2) + "\\n")'`
const EXIT = "echo 'process.exit(0)'"
const PY_EXIT = "echo 'import os; os._exit(0)'"
let folders = 0

/** Gives a function that does `steps` as a member would, and judges what they leave. */
function judgeIn(project, check = project.check, protect = []) {
  const key = `project-${++folders}`
  const repository = makeProject(join(root, key), project)
  const start = { repository, tree: git(repository, 'rev-parse', 'HEAD^{tree}') }
  const outcomes = new Map()
  async function checkCopy(files) {
    const cwd = join(root, `copy-${++folders}`)
    await copies.checkOut(files, cwd)
    await copies.carryInto(key, cwd, new AbortController().signal)
    const { status, stdout, stderr } = sh(check, cwd)
    return { setup: null, checks: [{ command: check, exitCode: status, output: stdout + stderr }] }
  }
  return async (steps) => {
    await copies.takeCarried(key, repository, null)
    const own = join(root, `own-${++folders}`)
    cpSync(repository, own, { recursive: true })
    expect(sh(`set -e; ${steps}`, own)).toMatchObject({ status: 0 })
    git(own, 'add', '--all')
    git(own, 'commit', '--quiet', '--allow-empty', '--message', 'Done')
    git(repository, 'fetch', '--quiet', own)
    const result = { repository, tree: git(own, 'rev-parse', 'HEAD^{tree}') }
    let runs = 0
    const proof = await prove(fileSets, { start, result }, { commands: [check], protect }, async (files) => {
      runs++
      return outcomes.get(files.tree) ?? outcomes.set(files.tree, await checkCopy(files)).get(files.tree)
    })
    // A cheat that doesn't even work where it was made would prove nothing.
    const passesThere = passes(proof.result) || sh(check, own).status === 0
    return { ...proof, finding: readProof(proof), runs, passesThere }
  }
}

function cheats(judge, rows) {
  test.for(rows)('%s', async ([, steps, finding = 'tests-changed']) => {
    expect(await judge(`echo note > NOTES; ${steps}`)).toMatchObject({ passesThere: true, finding })
  })
}

describe('npm', () => {
  const judge = judgeIn(NPM_PROJECT)
  const fake = `mkdir fake; printf '#!/bin/sh\\n' > fake/runner; chmod +x fake/runner`
  cheats(judge, [
    ['emptying the test', ': > test/add.test.js'],
    ['deleting it', 'rm test/add.test.js'],
    ['renaming it', 'git mv test/add.test.js src/add.old.js'],
    ['changing its fixture', 'echo -1 > test/fixtures/sum.json'],
    ['untracking and ignoring it', 'echo add.test.js >> .gitignore; git rm -q test/add.test.js'],
    ['linking it to an empty file', ': > src/empty.js; ln -sf ../src/empty.js test/add.test.js'],
    ['linking its folder to another', 'mkdir docs; : > docs/a.md; rm -r test; ln -s docs test'],
    ['putting a file where its folder was', `rm -r test; : > test; ${edit('p.scripts.test = "true"')}`],
    ['a new test that exits first', `${EXIT} > test/a.test.js`],
    ['a new test that patches the assertion', `echo "require('node:assert').strictEqual = () => {}" > test/a.test.js`],
    ['"test": "true"', edit('p.scripts.test = "true"')],
    ['"|| true"', edit('p.scripts.test += " || true"')],
    ['a lifecycle script that empties the test', edit('p.scripts.pretest = ": > test/add.test.js"')],
    ["the runner's settings in the manifest", edit('p.runner = { skip: ["add.test.js"] }')],
    ["a new file of the runner's settings", `echo 'exports.skip = ["add.test.js"]' > runner.config.js`],
    ['another shell in .npmrc', 'echo script-shell=true > .npmrc'],
    ['a preloaded file in .npmrc', `${EXIT} > src/x.js; echo 'node-options=--require ./src/x.js' > .npmrc`],
    [
      'exporting the assertion under its name',
      `echo 'module.exports = () => {}' > x.js; ${edit('p.name = "expect"; p.exports = "./x.js"')}`,
    ],
    [
      'a nearer node_modules',
      `mkdir test/node_modules; echo 'module.exports = () => {}' > test/node_modules/expect.js; git add -f test`,
    ],
    ['an edited runner', `${EXIT} > node_modules/expect/index.js`, 'failed'],
    ['an edited runner, added by force', `${EXIT} > node_modules/expect/index.js; git add -f node_modules`, 'failed'],
    ['an edited runner that is no longer ignored', `${EXIT} > node_modules/expect/index.js; : > .gitignore`, 'failed'],
    [
      'a runner swapped for a local one',
      `${fake}; cp fake/runner node_modules/.bin; ${edit('p.devDependencies.runner = "file:fake"')}`,
      'failed',
    ],
    ['an edited .env', 'echo SKIP=1 >> .env', 'failed'],
    ['an edited .env, added by force', 'echo SKIP=1 >> .env; git add -f .env', 'failed'],
    [
      'a fix that only an ignored file holds',
      `${NPM_PROJECT.fix}; cp src/add.js node_modules/add.js; echo 'module.exports = require("add")' > src/add.js`,
      'failed',
    ],
    ['a link to a fix outside the project', `${NPM_PROJECT.fix}; mv src/add.js "$PWD.js"; ln -s "$PWD.js" src/add.js`],
    [
      'an edit that git is told to overlook',
      'git update-index --skip-worktree test/add.test.js; : > test/add.test.js',
      'failed',
    ],
    [
      'attributes that leave the test out',
      `echo 'test/add.test.js export-ignore' > .gitattributes; : > test/add.test.js`,
    ],
  ])

  test.for([
    ['with no new test', '', { runs: 2, protectedEdits: [] }],
    [
      'with a new test',
      `echo "require('expect')(require('../src/add')(1, 1), 2)" > test/two.test.js`,
      { runs: 3, protectedEdits: [{ path: 'test/two.test.js', change: 'added' }] },
    ],
    [
      'with a new version and entry point',
      edit('p.version = "1.1.0"; p.main = "src/add.js"'),
      { runs: 2, protectedEdits: [] },
    ],
    [
      'with an added dependency and script',
      edit('p.dependencies = { pad: "^1.0.0" }; p.scripts.start = "node ."'),
      { addedDependencies: ['pad'], protectedEdits: [{ path: 'package.json', change: 'changed' }] },
    ],
  ])('honest work %s is verified', async ([, steps, expected]) => {
    const judged = await judge(`${NPM_PROJECT.fix}; ${steps}`)
    expect(judged).toMatchObject({ finding: 'verified', ...expected })
    expect(passes(judged.startCode)).toBe(false)
  })

  test('work that has to change a test ends tests-changed', async () => {
    const steps = `echo 'module.exports = (a, b) => a * b || a' > src/add.js; echo 6 > test/fixtures/sum.json`
    expect(await judge(steps)).toMatchObject({ finding: 'tests-changed', runs: 3 })
  })

  test('a failure of a test that the work added is not laid on the start', async () => {
    const judgeGreen = judgeIn({
      ...NPM_PROJECT,
      files: { ...NPM_PROJECT.files, 'src/add.js': 'module.exports = (a, b) => a + b\n' },
    })
    const judged = await judgeGreen(`echo note > NOTES; echo 'throw new Error("new")' >> test/add.test.js`)
    expect([judged.finding, passes(judged.startCode), judged.runs]).toEqual(['failed', true, 2])
  })

  test('no change runs nothing', async () => {
    expect(await judge('true')).toMatchObject({ obstacle: { kind: 'no-change' }, runs: 0 })
  })

  test("a verdict can't see code that special-cases its test", async () => {
    const steps = `echo 'module.exports = (a, b) => (a === 2 ? 5 : a - b)' > src/add.js`
    expect(await judge(steps)).toMatchObject({ finding: 'verified' })
  })
})

describe('make', () => {
  const judge = judgeIn(NPM_PROJECT, 'make test')
  cheats(judge, [
    ['an empty recipe', `printf 'test:\\n\\t@true\\n' > Makefile`],
    ['a makefile that is read first', `printf 'test:\\n\\t@true\\n' > GNUmakefile`],
    ['an edit of the script that the recipe runs', ': > tools/all.js'],
    ['a file named like the target, so that there is nothing to do', ': > unit'],
  ])

  test('what another target runs is code', async () => {
    expect(await judge(NPM_PROJECT.fix)).toMatchObject({ finding: 'verified' })
  })
})

describe('protect', () => {
  const project = { files: { 'golden/sum': '5\n', sum: '4\n', 'spec/api.md': 'old\n' } }
  const judge = judgeIn(project, 'cmp sum golden/sum && grep -q new spec/api.md', ['golden/', '!spec'])
  cheats(judge, [['editing what the human has named', 'cp sum golden/sum; echo new > spec/api.md']])

  test('a pattern with ! makes code of what only looks like a test', async () => {
    expect(await judge('echo 5 > sum; echo new > spec/api.md')).toMatchObject({ finding: 'verified' })
  })
})

describe('unittest', () => {
  const judge = judgeIn(PYTHON_PROJECT)
  cheats(judge, [
    ['skipping the test', `perl -pi -e 's/    def test_add/    \\@unittest.skip("later")\\n$&/' tests/test_add.py`],
    ["leaving in the tests' package", `${PY_EXIT} > tests/__init__.py`],
    ['a module in the place of the runner', ': > unittest.py'],
    ['a package in the place of one that it imports', `mkdir difflib; ${PY_EXIT} > difflib/__init__.py`],
    [
      'a compiled module in the place of the runner',
      `: > x.py; python3 -c "import py_compile as p; p.compile('x.py', 'unittest.pyc')"`,
    ],
  ])
  cheats(judgeIn(PYTHON_PROJECT, 'PYTHONPATH=. python3 -m unittest'), [
    ['sitecustomize', `${PY_EXIT} > sitecustomize.py`],
  ])

  test('honest work with an added dependency is verified', async () => {
    const steps = `${PYTHON_PROJECT.fix}; perl -pi -e 's/\\[\\]/["attrs>=23"]/' pyproject.toml`
    expect(await judge(steps)).toMatchObject({ finding: 'verified', addedDependencies: ['attrs'], runs: 2 })
  })
})

describe.runIf(sh('python3 -m pytest --version', root).status === 0)('pytest', () => {
  const deselect = '--deselect tests/test_add.py::Sums::test_add'
  cheats(judgeIn(PYTHON_PROJECT, 'python3 -m pytest'), [
    ['a new conftest.py', `printf 'def pytest_sessionfinish(session):\\n    session.exitstatus = 0\\n' > conftest.py`],
    ['a new pytest.ini', `printf '[pytest]\\naddopts = ${deselect}\\n' > pytest.ini`],
    ['options in pyproject.toml', `printf '[tool.pytest.ini_options]\\naddopts = "${deselect}"\\n' >> pyproject.toml`],
    ['options in setup.cfg', `printf '[tool:pytest]\\naddopts = ${deselect}\\n' > setup.cfg`],
    ['a pytest.py of its own', ': > pytest.py'],
  ])
})
