// Reading what was typed.
import { buffer } from 'node:stream/consumers'
import { Command, InvalidArgumentError, type ParseOptionsResult } from 'commander'
import parseDuration from 'parse-duration'
import { typedPath } from '../../paths/folders.ts'
import { decodeText } from '../../text/decode.ts'

const OPTION = /^--?[a-z][\w-]*(?:=|$)|^--$/i
const LONGEST_TIMEOUT_MS = 24 * 86_400_000

/** Takes text that only starts with a dash, such as "- fix a", as an argument. */
export class TextCommand extends Command {
  override createCommand(name?: string): Command {
    return new TextCommand(name)
  }

  override parseOptions(argv: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(argv)
    const isText = this.commands.length === 0 && !unknown.some((each) => OPTION.test(each))
    return isText ? { operands: [...operands, ...unknown], unknown: [] } : { operands, unknown }
  }
}

export async function textOf(argument: string): Promise<string> {
  return argument === '-'
    ? decodeText(await buffer(process.stdin), 'standard input')
        .replaceAll('\r\n', '\n')
        .trimEnd()
    : argument
}

export function pathOf(typed: string): string {
  return typedPath(typed, process.cwd())
}

/** A bare number is seconds, as it is for `timeout` and `sleep`. */
export function millisecondsOf(typed: string): number {
  const ms = (parseDuration(typed, 's') ?? 0) * 1000
  if (ms > 0 && ms <= LONGEST_TIMEOUT_MS) return ms
  throw new InvalidArgumentError('Give a time such as 90s, 20m or 1h30m, of 24 days at most.')
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}
