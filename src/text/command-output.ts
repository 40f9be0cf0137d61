// What a command printed, of which the first failure matters most.
import { clipMiddle } from './clip.ts'

/** How test runners and compilers start the line of a failure. A test that passes may have any words in its name. */
const FAILURE =
  /^[ \t]*(?:not ok\b(?!.*# TODO)|(?:--- )?FAIL(?:ED)?\b|[✖✗✕×] |AssertionError\b|Traceback \(|error(?:\[\w+\])?: )/m
/** Room for the mark of one more cut. */
const MARK_LENGTH = 40

/** Where the line of the first failure starts, or -1. */
export function firstFailureIn(output: string): number {
  return output.search(FAILURE)
}

/** The start, the first failure and the end. Some runners report a failure only in passing, among all that passes. */
export function clipOutput(output: string, length: number): string {
  if (output.length <= length) return output
  const [failure, startLength] = [firstFailureIn(output), Math.floor(length / 8)]
  const isAtAnEnd = failure <= startLength + MARK_LENGTH || output.length - failure <= length / 2
  if (isAtAnEnd || startLength < MARK_LENGTH) return clipMiddle(output, length)
  const before = clipMiddle(output.slice(0, failure), startLength)
  return before + clipMiddle(output.slice(failure), length - startLength - MARK_LENGTH)
}
