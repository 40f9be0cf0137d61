// Hosts under each of DSH's sandboxes for Linux, started by a person who has credentials lying around.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { afterAll, beforeAll, vi } from 'vitest'
import { useHost } from './suite.ts'

const PLANTED_VARIABLES = {
  DEEPSEEK_API_KEY: 'planted-model-key',
  DATABASE_URL: 'postgres://app:planted-password@db.invalid/app',
  GH_PAT: 'planted-pat',
  SMTP_PASS: 'planted-pass',
  NPM_TOKEN: 'planted-token',
  SSH_AUTH_SOCK: '/planted/agent.sock',
}

/** DSH's sandboxes treat `/tmp` specially, so `/var/tmp` stands in for a real home. Without `bwrap`, DSH takes Landlock. */
export function useSandboxedHost(under: '/tmp' | '/var/tmp', ...lacking: ('bwrap' | 'prlimit')[]) {
  const options = { env: {} }
  let person = ''
  beforeAll(() => {
    person = realpathSync(mkdtempSync(join(under, 'cohort-person-')))
    const bin = join(person, 'bin')
    mkdirSync(bin)
    for (const program of lacking) writeFileSync(join(bin, program), '#!/bin/sh\nexit 1\n', { mode: 0o755 })
    const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter)
    options.env = {
      ...PLANTED_VARIABLES,
      HOME: person,
      TMPDIR: undefined,
      XDG_CACHE_HOME: undefined,
      PATH,
      BUILD_FLAVOUR: 'plain',
    }
    // A test host makes its folder there.
    vi.stubEnv('TMPDIR', person)
  })
  afterAll(() => {
    vi.unstubAllEnvs()
    rmSync(person, { recursive: true, force: true })
  })
  return useHost(options)
}
