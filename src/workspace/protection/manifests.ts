// Files that are part code and part protected. All of a manifest is protected but what is listed here as code.
import { isDeepStrictEqual } from 'node:util'
import * as toml from 'smol-toml'

export interface Blend {
  /** Null where the file isn't there. */
  text: string | null
  /** The dependencies that only the code's side has, and that were kept. */
  added: string[]
}

/** Gives the protected parts of `base` with the code of `code`. An outcome that equals a side is that side's own text. */
type Blender = (base: string | null, code: string | null) => Blend

type Table = Record<string, unknown>

interface Layout {
  parse(text: string): unknown
  write(table: Table, like: string): string
  /** Dotted paths, in which `*` is any key. */
  code: string
  dependencies: string
  /** Only a plain version from the registry is kept. A path, an address or an alias can put anything in a runner's place. */
  isPlain(version: unknown): boolean
}

const isRange = (version: unknown): boolean =>
  typeof version === 'string' && /^(?!\.)(?!.*\.t(?:ar|gz))[\w^~<>=!*|, .+-]*$/.test(version)
const VERSION_KEYS = ['version', 'features', 'default-features', 'optional', 'workspace', 'extras', 'python', 'markers']
const isRangeOrTable = (version: unknown): boolean =>
  isTable(version) ? Object.keys(version).every((key) => VERSION_KEYS.includes(key)) : isRange(version)

/** A Python requirement with no address, and its name. */
const REQUIREMENT =
  /^(?![^\s;#]*\.(?:whl|zip|tar\.gz)\b)([A-Za-z0-9][\w.-]*)\s*(?:\[[\w\s,.-]*\]\s*)?(?:[(<>=!~][^@/;#\\]*)?(?:[;#].*)?$/
const nameOf = (requirement: unknown): string =>
  (/^[\w.-]+/.exec(String(requirement))?.[0] ?? '').toLowerCase().replaceAll(/[_.]/g, '-')

const JSON_FORMAT = {
  parse: (text: string): unknown => JSON.parse(text.trim()),
  write: (table: Table, like: string) => `${JSON.stringify(table, null, /^[ \t]+/m.exec(like)?.[0] ?? 2)}\n`,
  isPlain: isRange,
}
const TOML_FORMAT = { parse: toml.parse, write: (table: Table) => toml.stringify(table), isPlain: isRangeOrTable }
const ABOUT = 'version description keywords license authors homepage repository readme'
const under = (table: string, keys: string): string => keys.replaceAll(/\S+/g, (key) => `${table}.${key}`)

const BLENDERS: [name: RegExp, blender: Blender][] = [
  [
    /\/package\.json$/i,
    // `name`, `bin` and `imports` are not code: each lets the package stand in for its own test runner.
    byLayout({
      ...JSON_FORMAT,
      code: `${ABOUT} author contributors bugs funding private files engines type main module exports types typings sideEffects`,
      dependencies: 'dependencies devDependencies optionalDependencies peerDependencies',
    }),
  ],
  [
    /\/composer\.json$/i,
    byLayout({ ...JSON_FORMAT, code: `${ABOUT} autoload.psr-4`, dependencies: 'require require-dev' }),
  ],
  [
    /\/pyproject\.toml$/i,
    byLayout({
      ...TOML_FORMAT,
      code: `${under('project', `${ABOUT} maintainers classifiers urls requires-python`)} ${under('tool.poetry', ABOUT)}`,
      dependencies: `project.dependencies project.optional-dependencies.* dependency-groups.* tool.uv.dev-dependencies
        tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies`,
    }),
  ],
  [/\/Pipfile$/i, byLayout({ ...TOML_FORMAT, code: '', dependencies: 'packages dev-packages' })],
  [
    /\/Cargo\.toml$/i,
    byLayout({
      ...TOML_FORMAT,
      code: under('package', `${ABOUT} categories edition rust-version`),
      dependencies: 'dependencies dev-dependencies build-dependencies workspace.dependencies target.*.dependencies',
    }),
  ],
  [/requirements\/?[^/]*\.(?:txt|in)$/i, byLine(REQUIREMENT, (line) => line, nameOf)],
  [
    /\/go\.mod$/i,
    byLine(/^(?:require )?([\w.~/-]+) v[\w.+-]+(?: \/\/ indirect)?$/, (line) =>
      line.replace(/^(?:require )?/, 'require '),
    ),
  ],
  [/\/Gemfile$/i, byLine(/^gem ['"]([\w.-]+)['"](?:, *['"][\w<>=~!. ]+['"])*$/, (line) => line)],
  [/\.rs$/, rustSource],
]

export function blenderOf(path: string): Blender | undefined {
  return BLENDERS.find(([name]) => name.test(`/${path}`))?.[1]
}

function byLayout(layout: Layout): Blender {
  return (base, code) => {
    const [baseTable, codeTable] = [base, code].map((text) => readTable(layout, text))
    if (code === null || !baseTable || !codeTable) return { text: base, added: [] }
    const blend = structuredClone(baseTable)
    for (const path of pathsIn(layout.code, baseTable, codeTable)) set(blend, path, get(codeTable, path))

    const lists = pathsIn(layout.dependencies, baseTable, codeTable)
    const known = new Set(lists.flatMap((path) => entriesOf(get(baseTable, path)).map(([name]) => name)))
    const added: string[] = []
    for (const path of lists) {
      const [before, after] = [get(baseTable, path), get(codeTable, path)]
      const isPlain = Array.isArray(after)
        ? (each: unknown) => typeof each === 'string' && REQUIREMENT.test(each)
        : layout.isPlain
      const kept = entriesOf(after).filter(([name, version]) => !known.has(name) && isPlain(version))
      if (kept.length === 0) continue
      added.push(...kept.map(([name]) => name))
      const all = [...entriesOf(before), ...kept].toSorted(inOrderOf(entriesOf(after)))
      set(blend, path, Array.isArray(after) ? all.map(([, requirement]) => requirement) : Object.fromEntries(all))
    }
    if (isDeepStrictEqual(blend, codeTable)) return { text: code, added }
    return { text: isDeepStrictEqual(blend, baseTable) ? base : layout.write(blend, base ?? code), added }
  }
}

/** For a manifest with one dependency to a line. `pattern` matches a plain one, and captures its name. */
function byLine(pattern: RegExp, standingAlone: (line: string) => string, normalise = (name: string) => name): Blender {
  const linesOf = (text: string | null): string[] =>
    (text ?? '').split('\n').flatMap((line) => (/^\s*(?:#|$)/.test(line) ? [] : line.trim()))
  return (base, code) => {
    const known = new Set((base ?? '').split(/[^\w.~/-]+/).map(normalise))
    const names = new Map(linesOf(code).map((line) => [line, normalise(pattern.exec(line)?.[1] ?? '')]))
    const kept = [...names].filter(([, name]) => name !== '' && !known.has(name))
    const [lines, added] = [new Set(kept.map(([line]) => line)), kept.map(([, name]) => name)]
    const rest = linesOf(code).filter((line) => !lines.has(line))
    if (code !== null && isDeepStrictEqual(rest, linesOf(base))) return { text: code, added }
    return { text: kept.length > 0 ? [base ?? '', ...[...lines].map(standingAlone), ''].join('\n') : base, added }
  }
}

/** Rust keeps a file's tests in a module at its end. */
function rustSource(base: string | null, code: string | null): Blend {
  const split = (text: string | null): string[] => (text ?? '').split(/(?<=\S)(?=\s*^#\[cfg\(test\)\]\s+mod \w+ \{)/m)
  const [[, ...tests], [head = '', ...ownTests]] = [split(base), split(code)]
  if (isDeepStrictEqual(tests, ownTests)) return { text: code, added: [] }
  return { text: code === null ? base : head.trimEnd() + (tests.join('') || '\n'), added: [] }
}

function readTable({ parse }: Layout, text: string | null): Table | null {
  try {
    // The copy has plain prototypes, whatever the parser's were.
    const table = text === null ? {} : structuredClone(parse(text))
    return isTable(table) ? table : null
  } catch {
    return null
  }
}

function entriesOf(list: unknown): [name: string, version: unknown][] {
  if (Array.isArray(list)) return list.map((requirement) => [nameOf(requirement), requirement])
  return isTable(list) ? Object.entries(list) : []
}

function inOrderOf(entries: [string, unknown][]): (a: [string, unknown], b: [string, unknown]) => number {
  const places = new Map(entries.map(([name], index) => [name, index]))
  return ([a], [b]) => (places.get(a) ?? -1) - (places.get(b) ?? -1)
}

function pathsIn(patterns: string, ...tables: Table[]): string[][] {
  const keysAt = (path: string[]): string[] => [
    ...new Set(tables.map((table) => get(table, path)).flatMap((value) => (isTable(value) ? Object.keys(value) : []))),
  ]
  return (patterns.match(/\S+/g) ?? []).flatMap((pattern) =>
    pattern
      .split('.')
      .reduce<string[][]>(
        (paths, part) =>
          paths.flatMap((path) =>
            keysAt(path).flatMap((key) => (part === '*' || part === key ? [[...path, key]] : [])),
          ),
        [[]],
      ),
  )
}

function get(table: Table, path: string[]): unknown {
  return path.reduce<unknown>(
    (value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    table,
  )
}

function set(table: Table, [key = '', ...rest]: string[], value: unknown): void {
  if (key === '__proto__') return
  if (rest.length > 0) {
    const inner = get(table, [key])
    set(isTable(inner) ? inner : (table[key] = {}), rest, value)
  } else if (value === undefined) delete table[key]
  else table[key] = value
}

function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
