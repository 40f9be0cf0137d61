import { chmod, readFile, rm } from 'node:fs/promises'
import { delimiter, dirname, join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { install, isDsh02, personsEnvironment, ROOT } from '../../scripts/dsh.ts'
import { writeFiles } from '../support/driver.ts'
import { temporaryFolder } from '../support/in-process.ts'
import { DSH_VERSION, TARBALL, TEST_DSH } from '../support/template.ts'

async function newHome() {
  const folder = await temporaryFolder()
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  return join(folder, '张 三 & co')
}

const start = (env) =>
  execa(process.execPath, [join(ROOT, 'scripts/start.ts'), '--port', '0', '--no-open'], {
    env: { DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_API_KEY: 'test', DEEPSEEK_BASE_URL: 'http://127.0.0.1:1', ...env },
    reject: false,
  })

test('the package installs into a home with spaces, also where a shell splits the arguments as on Windows', async () => {
  const home = await newHome()
  const bin = join(dirname(home), 'bin')
  await writeFiles(bin, { pnpm: `#!/bin/sh\nexec "${join(ROOT, 'node_modules/.bin/pnpm')}" $*\n` })
  await chmod(join(bin, 'pnpm'), 0o755)
  await install({ home, dsh: TEST_DSH, env: { PATH: bin + delimiter + process.env.PATH } }, TARBALL)
  expect(JSON.parse(await readFile(join(home, 'profiles/web/package.json'), 'utf8')).dsh.profile.bundles).toContain(
    'dsh-cohort',
  )
})

test('npm start names a DSH that it cannot run, and keeps 0.1 out of a home that 0.2 has opened', async () => {
  const home = await newHome()
  expect(await start({ COHORT_HOME: home, COHORT_DSH: 'no-such-dsh' })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Can't run COHORT_DSH (no-such-dsh)"),
  })
  await writeFiles(home, { 'dsh-version': '0.2.1-rc.2' })
  expect(await start({ COHORT_HOME: home, COHORT_DSH: '' })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('last opened by DSH 0.2.1-rc.2'),
  })
})

test("agents get the person's tools from npm start, not those that npm gives its script", async () => {
  const project = await newHome()
  await writeFiles(project, {
    'package.json': JSON.stringify({ scripts: { start: 'node -p "JSON.stringify(process.env)"' } }),
  })
  const { PATH, ...own } = personsEnvironment(process.env)
  const { stdout } = await execa('npm', ['start', '--silent'], { cwd: project, env: { ...own, PATH, KEPT: 'yes' } })
  const inScript = JSON.parse(stdout)
  expect(inScript).toMatchObject({ npm_config_local_prefix: project, PATH: expect.stringContaining(project) })

  const inDsh = { ...inScript, ...personsEnvironment(inScript) }
  expect(inDsh.KEPT).toBe('yes')
  expect(inDsh.PATH.startsWith(PATH)).toBe(true)
  expect(Object.entries(inDsh).filter(([name, value]) => name !== 'PWD' && value?.includes(project))).toEqual([])
})

test('every 0.1 is told from 0.2', () => {
  expect(['0.1.0-rc.8', '0.1.1-rc.2', '0.2.1-rc.2', '0.2.10'].map(isDsh02)).toEqual([false, false, true, true])
  expect(DSH_VERSION).toMatch(/^0\.\d+\.\d+/)
})
