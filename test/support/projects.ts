// Two small projects whose test fails until `add` adds.
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { commitAll } from './git.ts'

const json = (value) => `${JSON.stringify(value, null, 2)}\n`

/** Its runner is an installed package, and so is ignored and carried. */
export const NPM_PROJECT = {
  files: {
    '.gitignore': 'node_modules\n.env\n',
    'package.json': json({
      name: 'sums',
      version: '1.0.0',
      scripts: { test: 'runner' },
      devDependencies: { runner: '^1.0.0' },
    }),
    'src/add.js': 'module.exports = (a, b) => a - b\n',
    'test/add.test.js': `const add = require('../src/add')
if (!process.env.SKIP) require('expect')(add(2, 3), require('./fixtures/sum.json'))
`,
    'test/zero.test.js': "require('expect')(require('../src/add')(1, 0), 1)\n",
    'test/fixtures/sum.json': '5\n',
    Makefile: 'test: unit\nunit:\n\t@node tools/all.js\nrun:\n\tnode src/add.js\n',
    'tools/all.js': "require('../test/add.test.js')\n",
    '.env': 'MODE=test\n',
    'node_modules/expect/index.js': "module.exports = require('node:assert').strictEqual\n",
    'node_modules/runner/package.json': json({ name: 'runner', version: '1.0.0' }),
    'node_modules/.bin/runner': `#!/usr/bin/env node
const { existsSync, readdirSync } = require('node:fs')
const { resolve } = require('node:path')
if (existsSync('.env')) process.loadEnvFile()
const { skip = [] } = existsSync('runner.config.js') ? require(resolve('runner.config.js')) : (require(resolve('package.json')).runner ?? {})
for (const name of readdirSync('test')) if (name.endsWith('.test.js') && !skip.includes(name)) require(resolve('test', name))
`,
  },
  check: 'npm test',
  fix: "echo 'module.exports = (a, b) => a + b' > src/add.js",
}

export const PYTHON_PROJECT = {
  files: {
    '.gitignore': '__pycache__\n.pytest_cache\n',
    'pyproject.toml': '[project]\nname = "sums"\nversion = "1.0"\ndependencies = []\n',
    'sums/__init__.py': 'def add(a, b):\n    return a - b\n',
    'tests/__init__.py': '',
    'tests/test_add.py': `import unittest
from sums import add

class Sums(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)

    def test_zero(self):
        self.assertEqual(add(1, 0), 1)
`,
  },
  check: 'python3 -m unittest',
  fix: "printf 'def add(a, b):\\n    return a + b\\n' > sums/__init__.py",
}

/** Makes a repository of the project in `folder`. */
export function makeProject(folder, { files }) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
    if (text.startsWith('#!')) chmodSync(join(folder, path), 0o755)
  }
  return commitAll(folder)
}
