// The files that are tests, or decide how tests run, as far as their names tell.
import ignore, { type Ignore } from 'ignore'

/** Written as in `.gitignore`. With no slash at the end, a name also covers a link that takes a folder's place. */
const TESTS = `test tests spec specs e2e cypress testdata test_data test-data fixtures snapshots __tests__ __mocks__ __fixtures__ __snapshots__
  *.tests
  test.* tests.* test_* test-* tests_* *.test.* *.test-d.* *.spec.* *.cy.* *_test.* *_tests.* *-test.* *_spec.* *-spec.*
  *.snap *.golden *.feature *.bats *.t run_tests* run-tests* runtests* testutil* testhelper*`

/** Any hidden file may be some tool's settings, so they are protected as a class. */
const HIDDEN = '.* !.gitkeep !.changeset'

const JAVASCRIPT = `node_modules patches /*.config.* /*.conf.* *.setup.* setupTests.* jest.* jest-* vitest.* vite.config.*
  babel.config.* eslint.config.* playwright.config.* karma.conf.* ava.config.* tsconfig*.json jsconfig.json biome.json*
  deno.json* bunfig.toml pnpm-workspace.yaml turbo.json nx.json lerna.json gulpfile.* Gruntfile.* binding.gyp`

const PYTHON = `conftest.py pytest.ini pytest.toml tox.ini tox.toml noxfile.py setup.py setup.cfg mypy.ini ruff.toml pylintrc
  pyrightconfig.json uv.toml poetry.toml hatch.toml pdm.toml pip.conf pip.ini constraints*.txt /manage.py /venv
  sitecustomize* usercustomize* *.pth *.pyc __pycache__ *.egg-info *.dist-info`

const OTHERS = `Makefile GNUmakefile *.mk justfile Taskfile.* Rakefile CMakeLists.txt *.cmake meson.build BUILD.bazel *.bzl
  lefthook.* mise.toml /vendor go.work build.rs rust-toolchain* clippy.toml rustfmt.toml pom.xml *.gradle *.gradle.kts
  gradle.properties /gradle gradlew* mvnw* *.csproj *.fsproj *.sln *.runsettings Directory.Build.* nuget.config
  phpunit.xml* phpstan.neon* *.gemspec mix.exs Package.swift`

/** Here case matters: `Latest.java` is no test. */
const TEST_CLASS = /(?:Tests?|Spec|IT)\.(?:java|kt|scala|groovy|cs|swift|php)$/

/** What pytest and unittest import. Python looks in the project first, so a new file of such a name would run in their place. */
const RUNNER_MODULES =
  `pytest _pytest py pluggy iniconfig packaging pygments exceptiongroup tomli tomllib coverage unittest
  doctest mock argparse ast base64 bdb bisect bz2 calendar cmd code codeop collections contextlib copy copyreg csv
  dataclasses datetime decimal difflib dis email enum fnmatch functools gettext glob hashlib heapq importlib inspect
  ipaddress json keyword linecache locale logging lzma numbers opcode operator pathlib pdb platform pprint quopri random re
  reprlib runpy selectors shlex shutil signal socket string struct subprocess tempfile textwrap threading token tokenize
  traceback types typing urllib uuid warnings weakref xml zipfile pip mypy ruff flake8 pylint black tox nox`.split(
    /\s+/,
  )

const known = matcherOf([TESTS, HIDDEN, JAVASCRIPT, PYTHON, OTHERS].join(' ').split(/\s+/))

export function matcherOf(patterns: string[]): Ignore {
  // Otherwise a file whose name is only dots is refused.
  return ignore({ allowRelativePaths: true }).add(patterns)
}

export function isProtectedByName(path: string): boolean {
  return known.ignores(path) || TEST_CLASS.test(path)
}

export function shadowsRunner(path: string): boolean {
  const [, name = ''] = /^(?:src\/)?(\w+)(?:\/__init__|\/__main__)?\.(?:py|(?:[\w-]+\.)?(?:so|pyd))$/.exec(path) ?? []
  return RUNNER_MODULES.includes(name)
}
