// Lets DSH's own `read` give a document's text. The tool still resolves the path, is guarded, numbers lines and pages.
import { AsyncLocalStorage } from 'node:async_hooks'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { isBinaryDocument } from '../../../contract/formats.ts'
import type { Hooks } from '../../port.ts'
import { override } from '../override.ts'
import type { ConfiningContext, Files, ToolCall } from './types.ts'

export function readDocuments(ctx: ConfiningContext, hooks: Hooks): void {
  const isOurs = ({ agent }: ToolCall): boolean => agent !== undefined && hooks.boundsOf(agent.id) !== null
  // Whatever else asks DSH for a file's text may mean to write it back.
  const isReading = new AsyncLocalStorage<boolean>()
  ctx.on('tools/execute', (call, next) => (call.name === 'read' && isOurs(call) ? isReading.run(true, next) : next()))

  function textOf({ targetKey }: { targetKey: string }, signal?: AbortSignal): Promise<string> | undefined {
    if (!isReading.getStore() || !isBinaryDocument(targetKey)) return undefined
    return new Promise((answer, fail) => {
      const stop = (): void => fail(signal?.reason)
      signal?.addEventListener('abort', stop)
      void hooks
        .readDocument(targetKey)
        .then(answer, fail)
        .finally(() => signal?.removeEventListener('abort', stop))
    })
  }

  ctx.inject(['fs'], (scope) => {
    const files = scope.get('fs') as Files
    scope.effect(() => override(files, 'readText', (proceed, target, signal) => textOf(target, signal) ?? proceed()))
    scope.effect(() =>
      override(
        files,
        'streamText',
        (proceed, target, signal) => textOf(target, signal)?.then((text) => [text]) ?? proceed(),
      ),
    )
  })

  /** DSH lets a session overwrite a file that it has read. */
  function writeRefusal(call: ToolCall): string | undefined {
    const path = (call.arguments as { file_path?: unknown } | null)?.file_path
    if (call.name !== 'write' || typeof path !== 'string' || !isBinaryDocument(path) || !isOurs(call)) return undefined
    if (!existsSync(resolve(call.agent?.session.header.cwd ?? '', path))) return undefined
    return `"${path}" is not a text file, and writing text over it would destroy it. Write a new file, such as Markdown.`
  }
  ctx.effect(() => ctx.get('tools')?.guard(writeRefusal) ?? (() => {}))
}
