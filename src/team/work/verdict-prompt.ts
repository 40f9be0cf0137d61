// What a captain is told when the result fails the project's checks.
import { failuresOf } from '../../contract/proof.ts'
import { clip, clipStart } from '../../text/clip.ts'
import { quote } from '../prompts/quote.ts'
import { readProof } from './rules/verdict.ts'
import type { Work } from './rules/work.ts'

export function describeFailedProof({ proof }: Work, room: number): string {
  if (!proof?.result || readProof(proof) !== 'failed') return ''
  const { result, startCode } = proof
  const failures = failuresOf(result)
  const share = Math.floor(room / (2 * failures.length))
  const runs = failures.map(({ command, exitCode, output }) => {
    const before = startCode?.checks.find((run) => run.command === command)
    const history = before
      ? ` On the code as it was at the start, it ${before.exitCode === 0 ? 'passes' : 'fails too'}.`
      : ''
    const text = output.trim() || '(no output)'
    const shown = text.length <= 2 * share ? text : `${clip(text, share)}\n${clipStart(text, share)}`
    return `${JSON.stringify(clip(command, 300))} ended with exit status ${exitCode ?? 'none'}.${history}\n${quote(shown)}`
  })
  return [
    "When you last completed, the result failed the project's checks. They ran on a fresh copy, which lacks the ignored files and installed packages that members added.",
    ...runs,
  ].join('\n')
}
