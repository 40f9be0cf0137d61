// Lets DSH's own `read` give a document's text. The tool still resolves the path, is guarded, numbers lines and pages.
import { AsyncLocalStorage } from 'node:async_hooks'
import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { imageTypeOf } from '../../../contract/fields.ts'
import { isBinaryDocument } from '../../../contract/formats.ts'
import type { Hooks } from '../../port.ts'
import { override } from '../override.ts'
import type { ConfiningContext, Files, ToolCall } from './types.ts'

export function readDocuments(ctx: ConfiningContext, hooks: Hooks): void {
  const isOurs = ({ agent }: ToolCall): boolean => agent !== undefined && hooks.boundsOf(agent.id) !== null
  // Whatever else asks DSH for a file's text may mean to write it back.
  const isReading = new AsyncLocalStorage<boolean>()
  ctx.on('tools/execute', (call, next) => (call.name === 'read' && isOurs(call) ? isReading.run(true, next) : next()))

  function textOf(targetKey: string, signal?: AbortSignal): Promise<string> {
    return new Promise((answer, fail) => {
      const stop = (): void => fail(signal?.reason)
      signal?.addEventListener('abort', stop)
      void hooks
        .readDocument(targetKey)
        .then(answer, fail)
        .finally(() => signal?.removeEventListener('abort', stop))
    })
  }

  /** Read as documents since they aren't UTF-8, as a web page in GBK isn't. */
  const converted = new Set<string>()

  async function read<Text>(
    { targetKey }: { targetKey: string },
    signal: AbortSignal | undefined,
    asItIs: () => Promise<Text>,
  ): Promise<Text | string> {
    if (!isReading.getStore() || imageTypeOf(targetKey)) return asItIs()
    if (isBinaryDocument(targetKey)) return textOf(targetKey, signal)
    converted.delete(targetKey)
    return asItIs().catch(async (error: { code?: string }) => {
      if (error.code !== 'FS_NOT_TEXT') throw error
      const text = await textOf(targetKey, signal)
      converted.add(targetKey)
      return text
    })
  }

  ctx.inject(['fs'], (scope) => {
    const files = scope.get('fs') as Files
    scope.effect(() => override(files, 'readText', (proceed, target, signal) => read(target, signal, proceed)))
    scope.effect(() =>
      override(files, 'streamText', async (proceed, target, signal) => {
        const text = await read(target, signal, proceed)
        return typeof text === 'string' ? [text] : text
      }),
    )
  })

  /** DSH lets a session overwrite a file that it has read. */
  function writeRefusal(call: ToolCall): string | undefined {
    const path = (call.arguments as { file_path?: unknown } | null)?.file_path
    if (call.name !== 'write' || typeof path !== 'string' || !isOurs(call)) return undefined
    const file = resolve(call.agent?.session.header.cwd ?? '', path)
    if (!existsSync(file) || !(isBinaryDocument(path) || converted.has(realpathSync.native(file)))) return undefined
    return `"${path}" is not a text file in UTF-8, and writing text over it would destroy it. Write a new file, such as Markdown.`
  }
  ctx.effect(() => ctx.get('tools')?.guard(writeRefusal) ?? (() => {}))
}
