// The `cohort` command. An older Node would fail on the program's imports before any of it could say why.
import { versions } from 'node:process'

const PROGRAM = './cli-program.js'

const [major = 0, minor = 0] = versions.node.split('.').map(Number)
if (major > 22 || (major === 22 && minor >= 19)) await import(PROGRAM)
else {
  console.error(
    `cohort: This needs Node 22.19 or newer, and runs on ${versions.node}. In Cohort's folder, "npm run cohort" brings its own.`,
  )
  process.exitCode = 1
}
