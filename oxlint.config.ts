import { readdirSync } from 'node:fs'
import { join, posix } from 'node:path'
import { defineConfig, type OxlintOverride } from 'oxlint'

/** The server's folders under `src`, lowest first. Each may import only those before it, types included. */
const LAYERS = [
  ['contract', 'text', 'paths', 'store/versions', 'store', 'host'],
  [
    'workspace',
    'workspace/snapshots',
    'workspace/file-sets',
    'workspace/commits',
    'workspace/protection',
    'documents',
    'knowledge',
    'backup',
  ],
  ['team/base', 'team/files', 'team/agents', 'team/groups', 'team/sessions', 'team/usage'],
  ['team/prompts', 'team/memory', 'team/progress'],
  ['team/dispatch', 'team/turns'],
  ['team/work/rules', 'team/work', 'team/discussion', 'team/chats', 'team/routines', 'team/delegation'],
  ['team/notifiers', 'team/actions', 'team/tools', 'team'],
  ['doors', 'doors/http', 'doors/cli'],
  ['host/dsh', 'host/dsh/confine', '.'],
].flat()

/** These may import only the folders named, and not everything before them. */
const ONLY: Record<string, string[]> = {
  contract: [],
  'team/work/rules': ['contract', 'text', 'paths'],
  'host/dsh': ['contract', 'text', 'paths', 'host', 'backup', 'doors', 'doors/http'],
}

const unplaced = readdirSync(join(import.meta.dirname, 'src'), { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map(({ parentPath }) => parentPath.slice(import.meta.dirname.length + '/src/'.length).replaceAll('\\', '/') || '.')
  .find((folder) => !LAYERS.includes(folder) && !folder.startsWith('client'))
if (unplaced) throw new Error(`Give src/${unplaced} its place in LAYERS, in oxlint.config.ts.`)

function forbid(files: string, ...patterns: { group: string[]; message: string }[]): OxlintOverride {
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } }
}

function layerRule(folder: string, index: number): OxlintOverride {
  const allowed = [folder, ...(ONLY[folder] ?? LAYERS.slice(0, index))]
  const group = LAYERS.filter((other) => !allowed.includes(other)).map((other) => {
    const path = posix.relative(folder, other)
    return `${path.startsWith('..') ? '' : './'}${path}/*.ts`
  })
  return forbid(
    posix.join('src', folder, '*.ts'),
    {
      group: [...group, '**/client/**'],
      message: `src/${folder} may not import this. See LAYERS in oxlint.config.ts.`,
    },
    { group: [folder === 'contract' ? 'node:*' : '@deepseek-ai/*'], message: 'It is not there at run time.' },
  )
}

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'react', 'vitest'],
  categories: { correctness: 'error' },
  rules: {
    'typescript/no-explicit-any': 'error',
    'react/rules-of-hooks': 'error',
    'react/exhaustive-deps': 'error',
    eqeqeq: 'error',
    'vitest/require-mock-type-parameters': 'off',
    'react/incompatible-library': 'off',
  },
  overrides: [
    { files: ['test/**', '**/*.test.ts'], rules: { 'react/rules-of-hooks': 'off' } },
    {
      files: ['src/**', 'scripts/**', 'bench/**'],
      rules: {
        'typescript/explicit-function-return-type': ['error', { allowExpressions: true }],
        'typescript/no-non-null-assertion': 'error',
      },
    },
    ...LAYERS.map(layerRule),
    forbid('src/client/**', {
      group: ['**/team/**', '**/store/**', '**/doors/**', '**/host/dsh/**', 'node:*'],
      message: 'The browser shares only the contract and text helpers with the server.',
    }),
    {
      files: ['src/**/*.test.ts'],
      rules: { 'typescript/explicit-function-return-type': 'off', 'no-restricted-imports': 'off' },
    },
  ],
})
