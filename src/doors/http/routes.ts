import { openAsBlob } from 'node:fs'
import { basename, posix } from 'node:path'
import { Readable } from 'node:stream'
import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import type { Actor } from '../../contract/action.ts'
import { workFile } from '../../contract/changes.ts'
import { CohortError, invalid, messageOf } from '../../contract/errors.ts'
import {
  BODY_BYTES_MAX,
  id,
  imageTypeOf,
  IMPORT_BODY_BYTES_MAX,
  storedFile,
  UPLOAD_BYTES_MAX,
} from '../../contract/fields.ts'
import { projectFile } from '../../contract/files.ts'
import { parse } from '../../contract/parse.ts'
import { contentOfFile } from '../../team/actions/files.ts'
import type { Team } from '../../team/dispatch/team.ts'
import { requireUpload, storeUpload, uploadTooLarge } from '../../team/files/uploads.ts'
import { exportGroup } from '../../team/groups/export.ts'
import { groupOf } from '../../team/groups/store.ts'
import { bytesOfFile } from '../../team/work/changes.ts'
import { bounded } from '../bounded.ts'
import { download, failure, success } from './answers.ts'
import { eventStream } from './events.ts'

export interface Route {
  path: string
  method: 'GET' | 'POST'
  handle(request: Request): Promise<Response>
}

const envelope = z.strictObject({ action: z.string(), input: z.unknown().optional(), requestId: id.optional() })
const OTHER_ACTION = /^\s*\{\s*"action"\s*:\s*"(?!team\.import")[^"]*"/
const relayedInput = z.looseObject({ readOn: z.string().optional() })
/** What the page loads only once it shows a diff. They lie beside this bundle. */
const scriptQuery = z.object({ name: z.enum(['diff-view.js', 'diff-worker.js']) })
const exportQuery = z.object({ groupId: id, format: z.enum(['markdown', 'json']).default('markdown') })

/** `reach` gives the team, or rejects with why Cohort is off. */
export function createRoutes(reach: () => Promise<Team>): Route[] {
  const route = (
    method: Route['method'],
    name: string,
    serve: (team: Team, request: Request) => Response | Promise<Response>,
  ): Route => ({
    path: `/api/cohort/${name}`,
    method,
    async handle(request) {
      try {
        if (request.method !== method) throw invalid(`This route takes ${method}.`)
        return await serve(await reach(), request)
      } catch (error) {
        return failure(error, request)
      }
    },
  })
  return [
    route('POST', 'call', (team, request) => call(team, { kind: 'human' }, request)),
    route('POST', 'mcp', (team, request) => call(team, { kind: 'relay', via: 'mcp' }, request)),
    route('GET', 'events', eventStream),
    route('POST', 'upload', async ({ config }, request) => {
      const { name } = queryOf(request, storedFile.pick({ name: true }))
      if (Number(request.headers.get('content-length')) > UPLOAD_BYTES_MAX) throw uploadTooLarge(name)
      return success(await storeUpload(config.dataRoot, name, chunksOf(request)))
    }),
    route('GET', 'file', async ({ config }, request) => {
      const file = queryOf(request, storedFile)
      return download(
        await openAsBlob(requireUpload(config.dataRoot, file)),
        file.name,
        imageTypeOf(file.name),
        'private, max-age=31536000, immutable',
      )
    }),
    route('GET', 'work-file', async (team, request) => {
      const wanted = queryOf(request, workFile)
      const name = posix.basename(wanted.path)
      return download(new Uint8Array(await bytesOfFile(team, wanted)), name, imageTypeOf(name))
    }),
    route('GET', 'project-file', async (team, request) => {
      const wanted = queryOf(request, projectFile)
      const name = basename(wanted.path)
      return download(await contentOfFile(team, wanted), name, imageTypeOf(name))
    }),
    route('GET', 'script', async (_team, request) => {
      const script = await openAsBlob(fileURLToPath(new URL(queryOf(request, scriptQuery).name, import.meta.url)))
      return new Response(script, {
        headers: { 'content-type': 'text/javascript; charset=utf-8', 'cache-control': 'no-cache' },
      })
    }),
    route('GET', 'export', (team, request) => {
      const { groupId, format } = queryOf(request, exportQuery)
      const name = `${groupOf(team, groupId).title}.${format === 'json' ? 'json' : 'md'}`
      return download(
        Readable.toWeb(Readable.from(exportGroup(team, groupId, format), { objectMode: false })) as ReadableStream,
        name,
      )
    }),
  ]
}

async function call(team: Team, actor: Actor, request: Request): Promise<Response> {
  const body = await readBody(request)
  const { action, input, requestId } = parse(envelope, readJson(body), 'The request')
  if (body.length > BODY_BYTES_MAX && action !== 'team.import') throw tooLarge()
  if (actor.kind !== 'relay') return success(await team.act(actor, action, input, requestId))
  const { readOn, ...rest } = parse(relayedInput, input ?? {})
  return success(bounded(await team.act(actor, action, rest, requestId), { readOn, keepsLatest: !('after' in rest) }))
}

function tooLarge(): CohortError {
  return new CohortError('too-large', 'The request is over the limit of 4 MiB.', '请求超过 4 MiB 的上限。')
}

async function readBody(request: Request): Promise<Buffer> {
  const declared = Number(request.headers.get('content-length'))
  if (declared > IMPORT_BODY_BYTES_MAX) throw tooLarge()
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of chunksOf(request)) {
    if ((size += chunk.length) > IMPORT_BODY_BYTES_MAX) throw tooLarge()
    chunks.push(chunk)
    // Only an import may be larger, so any other action is refused as soon as it has named itself.
    if (Math.max(size, declared) > BODY_BYTES_MAX && OTHER_ACTION.test(Buffer.concat(chunks, 100).toString()))
      throw tooLarge()
  }
  return Buffer.concat(chunks)
}

function readJson(body: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body))
  } catch (error) {
    if (body.length > BODY_BYTES_MAX) throw tooLarge()
    throw invalid(`The request is not JSON in UTF-8: ${messageOf(error)}`)
  }
}

/** A reader that gives up leaves the connection open for the refusal. */
function chunksOf({ body }: Request): AsyncIterable<Uint8Array> {
  return body?.values({ preventCancel: true }) ?? Readable.from([])
}

function queryOf<Schema extends z.ZodType>(request: Request, schema: Schema): z.output<Schema> {
  return parse(schema, Object.fromEntries(new URL(request.url).searchParams))
}
