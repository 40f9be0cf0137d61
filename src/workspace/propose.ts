// The commands that a project's own files suggest for checking it, and for installing what that needs.
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'

export interface Commands {
  checks: string[]
  setup: string[]
}

interface Folder {
  /** Of the entries at its top. */
  names: string[]
  /** Empty if there is no such file. */
  read(name: string): Promise<string>
  isWindows: boolean
}

const NOTHING: Commands = { checks: [], setup: [] }
const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' }
const CHECKING_SCRIPTS = ['test', 'lint', 'typecheck', 'type-check', 'check-types']
/** npm's stand-in for tests, and scripts that never end or that rewrite the files. */
const NO_CHECK = /no test specified|--watch(?:All)?(?![\w=])|--fix\b|--write\b/
const TEST_EXTRAS = ['test', 'tests', 'testing', 'dev']

const packageFile = z.object({
  scripts: z.record(z.string(), z.string()).catch({}),
  packageManager: z.string().catch(''),
})

export async function proposeCommands(root: string, platform = process.platform): Promise<Commands> {
  const folder: Folder = {
    names: await readdir(root),
    read: (name) => readFile(join(root, name), 'utf8').catch(() => ''),
    isWindows: platform === 'win32',
  }
  const found = await Promise.all([forJavaScript, forPython, forOthers].map((propose) => propose(folder)))
  const checks = found.flatMap((each) => each.checks)
  return { checks: checks.length > 0 ? checks : await ownRunner(folder), setup: found.flatMap((each) => each.setup) }
}

async function forJavaScript({ names, read, isWindows }: Folder): Promise<Commands> {
  const text = await read('package.json')
  const parsed = await Promise.try(() => packageFile.parse(JSON.parse(text.trimStart()))).catch(() => null)
  if (!parsed) return NOTHING
  const { scripts, packageManager } = parsed
  const byLock = Object.entries(LOCK_FILES).find(([file]) => names.includes(file))?.[1]
  const manager = /^(?:npm|pnpm|yarn|bun)\b/.exec(packageManager)?.[0] ?? byLock ?? 'npm'
  const inTest = ['pretest', 'test', 'posttest'].flatMap((name) => scripts[name]?.split(/\s+/) ?? [])
  const checks = CHECKING_SCRIPTS.flatMap((name) => {
    const script = scripts[name]
    if (script === undefined || NO_CHECK.test(script) || (name !== 'test' && inTest.includes(name))) return []
    // `bun test` is Bun's own runner, and not the script.
    const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`
    return script.includes('react-scripts test') ? `${isWindows ? "$env:CI = 'true';" : 'CI=true'} ${command}` : command
  })
  const needsPackages = /"(?:dependencies|devDependencies|workspaces)"/.test(text) || byLock !== undefined
  return { checks, setup: needsPackages ? [`${manager} install`] : [] }
}

async function forPython({ names, read, isWindows }: Folder): Promise<Commands> {
  const requirements = names.filter((name) =>
    /^(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?))?\.txt$/.test(name),
  )
  const project = await read('pyproject.toml')
  const isPackage = names.includes('setup.py') || /^\[(?:build-system|project)\]/m.test(project)
  const hasLooseTests = names.some((name) => /^test.*\.py$|_test\.py$/.test(name))
  if (!isPackage && requirements.length === 0 && !hasLooseTests) return NOTHING
  const hasTests = hasLooseTests || names.some((name) => /^(?:tests?|testing|pytest\.ini|conftest\.py)$/.test(name))
  const pytest = (runner: string): string[] => (hasTests || project.includes('pytest') ? [`${runner} pytest`] : [])
  const [extra, group] = ['project.optional-dependencies', 'dependency-groups'].map((table) => {
    const body = project.split(/^(?=\[)/m).find((part) => part.startsWith(`[${table}]`)) ?? ''
    return TEST_EXTRAS.find((name) => new RegExp(`^"?${name}"?\\s*=`, 'm').test(body))
  })

  if (names.includes('uv.lock')) {
    const more = [extra && ` --extra ${extra}`, group && group !== 'dev' && ` --group ${group}`].filter(Boolean)
    return { checks: pytest('uv run'), setup: [`uv sync${more.join('')}`] }
  }
  if (names.includes('poetry.lock')) return { checks: pytest('poetry run'), setup: ['poetry install'] }
  const python = isWindows ? String.raw`.venv\Scripts\python` : '.venv/bin/python'
  const wanted = [
    isPackage && (extra ? `-e ".[${extra}]"` : '-e .'),
    group && `--group ${group}`,
    ...requirements.map((name) => `-r ${name}`),
    'pytest',
  ]
  const setup = [
    `${isWindows ? 'py' : 'python3'} -m venv .venv`,
    // `--group` came with pip 25.1.
    ...(group ? [`${python} -m pip install -q -U pip`] : []),
    `${python} -m pip install -q ${wanted.filter(Boolean).join(' ')}`,
  ]
  return { checks: pytest(`${python} -m`), setup }
}

/** These fetch what they need by themselves. */
async function forOthers({ names, isWindows }: Folder): Promise<Commands> {
  const byFile = {
    'Cargo.toml': ['cargo test'],
    'go.mod': ['go vet ./...', 'go test ./...'],
    gradlew: [`${isWindows ? '.\\' : './'}gradlew test`],
    'pom.xml': ['mvn -q test'],
  }
  return { checks: Object.entries(byFile).flatMap(([file, checks]) => (names.includes(file) ? checks : [])), setup: [] }
}

async function ownRunner({ names, read }: Folder): Promise<string[]> {
  const makefile = await read('Makefile')
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(makefile))
  if (target) return [`make ${target}`]
  const script = names.find((name) => /^(?:run[-_]?)?tests?\.sh$/.test(name))
  return script ? [`bash ${script}`] : []
}
