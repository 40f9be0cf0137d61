// What the two stand-ins for DSH share: real commands, and requests in the shape that the scripted model reads.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, realpath, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { unlessAborted } from '../simulator/host.ts'

export async function temporaryFolder() {
  return realpath(await mkdtemp(join(tmpdir(), 'cohort-')))
}

export async function runCommand(command, cwd, signal) {
  const child = spawn('sh', ['-c', command], { cwd, signal, stdio: ['ignore', 'pipe', 'ignore'] })
  const [chunks, [exitCode]] = await Promise.all([child.stdout.toArray(), once(child, 'exit')])
  return { exitCode, hung: false, stdout: Buffer.concat(chunks).toString(), stderr: '' }
}

export async function useRealTool(name, input, cwd, signal) {
  if (name === 'write') return writeFile(join(cwd, input.file_path), input.content).then(() => 'Written.')
  return (await runCommand(input.command, cwd, signal)).stdout
}

export function askModel(model, sessionId, { tools, ...body }, signal) {
  const cut = Promise.withResolvers()
  signal.addEventListener('abort', () => cut.resolve(true))
  const raw = JSON.stringify({ ...body, tools: tools.map((name) => ({ function: { name } })) })
  return unlessAborted(model.answer(sessionId, raw, cut.promise), signal).finally(() => cut.resolve(false))
}
