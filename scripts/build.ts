// Builds the package's bundles into lib/. Everything but DSH is bundled, so the package has no dependencies.
import { execFile } from 'node:child_process'
import { cp, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { build, transform, type BuildOptions, type Plugin } from 'esbuild'
import manifest from '../package.json' with { type: 'json' }

const ROOT = join(import.meta.dirname, '..')
const TSC = join(ROOT, 'node_modules/typescript/bin/tsc')

/** The modules that DSH's browser loader provides. */
const BROWSER_HOST_MODULES = [
  'react',
  'react/jsx-runtime',
  'react-dom',
  'react-dom/client',
  '@deepseek-ai/dsh-client-ui-primitives',
]

/** Bundled CommonJS libraries use `require` for Node's own modules, and `__filename`. An ES module has neither. */
const REQUIRE_SHIM =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);"

/** officeparser loads all that it can do. Cohort uses none of its writers, its OCR, or its readers of other formats. */
const OFFICE_READERS_ONLY: Plugin = {
  name: 'office-readers-only',
  setup({ onResolve, onLoad }) {
    const filter =
      /^(?:pdfjs-dist|tesseract\.js)|\/Office(?:Generator|Converter|Template)\.js$|\/(?:Csv|Epub|Latex|Markdown|OpenOffice|Pdf)Parser\.js$/
    onResolve({ filter }, ({ path, importer }) =>
      importer.includes('officeparser') ? { path, namespace: 'unused' } : null,
    )
    onLoad({ filter: /./, namespace: 'unused' }, () => ({
      contents: 'export const OfficeGenerator = {}, OfficeConverter = {}, OfficeTemplate = {}',
    }))
  },
}

const COMMON = { absWorkingDir: ROOT, bundle: true, charset: 'utf8', logLevel: 'warning' } satisfies BuildOptions

export async function buildPackage(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true })
  await Promise.all([
    buildForNode('src/index.ts', join(directory, 'index.js')),
    buildForNode('src/doors/cli/bin.ts', join(directory, 'cli.js'), '#!/usr/bin/env node\n'),
    buildForNode('src/doors/cli/main.ts', join(directory, 'cli-program.js')),
    buildForNode('src/knowledge/worker.ts', join(directory, 'knowledge-worker.js')),
    buildForNode('src/documents/worker.ts', join(directory, 'document-worker.js')),
    cp(fileURLToPath(new URL('cmaps', import.meta.resolve('pdfjs-dist/package.json'))), join(directory, 'cmaps'), {
      recursive: true,
    }),
    buildForNode('src/workspace/launch-worker.ts', join(directory, 'launch-worker.js')),
    buildForNode('src/workspace/snapshots/reader-worker.ts', join(directory, 'snapshot-worker.js')),
    buildForBrowser('src/client/index.tsx', join(directory, 'client.js'), wrapForLoader),
    buildForBrowser('src/client/changes/lazy/view.ts', join(directory, 'diff-view.js'), wrapForImport),
    build({
      ...COMMON,
      entryPoints: ['src/client/changes/lazy/worker.ts'],
      outfile: join(directory, 'diff-worker.js'),
      // Without this, a library takes a worker for a page and looks for its document.
      conditions: ['worker', 'module'],
      target: 'es2022',
      minify: true,
    }),
    promisify(execFile)(
      process.execPath,
      [TSC, '--project', 'tsconfig.types.json', '--outDir', join(directory, 'types')],
      { cwd: ROOT },
    ),
  ])
}

async function buildForNode(entry: string, outfile: string, shebang = ''): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: [entry],
    outfile,
    platform: 'node',
    format: 'esm',
    target: 'node22',
    minify: true,
    keepNames: true,
    external: ['@deepseek-ai/*'],
    plugins: [OFFICE_READERS_ONLY],
    define: { __filename: 'import.meta.filename' },
    banner: { js: shebang + REQUIRE_SHIM },
  })
}

async function buildForBrowser(
  entry: string,
  outfile: string,
  wrap: (script: string, styles: string) => string,
): Promise<void> {
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: [entry],
    outfile,
    write: false,
    platform: 'browser',
    format: 'cjs',
    target: 'es2022',
    jsx: 'automatic',
    external: BROWSER_HOST_MODULES,
    define: { 'process.env.NODE_ENV': '"production"' },
    loader: { '.svg': 'dataurl' },
    // Identifiers are shortened afterwards: doing it here would shorten class names too, and the page is shared.
    minifySyntax: true,
    minifyWhitespace: true,
  })
  const output = (extension: string): string => outputFiles.find((file) => file.path.endsWith(extension))?.text ?? ''
  const { code } = await transform(wrap(output('.js'), output('.css')), { minify: true, charset: 'utf8' })
  await writeFile(outfile, code)
}

/** The page imports this from a route of Cohort's, and hands it DSH's React. */
function wrapForImport(script: string): string {
  return `export default (require) => {
    const module = { exports: {} }
    ${script}
    return module.exports
  }`
}

/** DSH serves one script per plugin and no assets, so the styles travel inside it. */
function wrapForLoader(script: string, styles: string): string {
  const id = JSON.stringify(manifest.name)
  return `window.__ModuleLoader__.load({ id: ${id}, factory: (require) => {
    const module = { exports: {} }
    {
      const style = document.createElement('style')
      style.dataset.plugin = ${id}
      style.textContent = ${JSON.stringify(styles)}
      document.head.append(style)
    }
    ${script}
    return module.exports
  } })`
}

if (import.meta.main) await buildPackage(join(ROOT, 'lib'))
