// Where Cohort's data and routes go in DSH.
import { fileURLToPath, format } from 'node:url'
import { getRequestListener } from '@hono/node-server'
import { CohortError } from '../../contract/errors.ts'
import type { Address } from '../../doors/endpoint.ts'
import { failure } from '../../doors/http/answers.ts'
import { isForeign } from '../../doors/http/origin.ts'
import type { Route } from '../../doors/http/routes.ts'
import { serviceOf } from './probe.ts'
import type { Context } from './types.ts'

const EVERY_INTERFACE = new Set(['0.0.0.0', '::'])

export function profileFolder(ctx: Context): string {
  return ctx.get('profileContext')?.dir ?? fileURLToPath(ctx.baseUrl ?? '')
}

export function addressOf(ctx: Context): Address {
  const { protocol = 'http:', host, port } = serviceOf(ctx, 'webServer')
  const url = format({ protocol, hostname: EVERY_INTERFACE.has(host) ? '127.0.0.1' : host, port })
  const entry = serviceOf(ctx, 'connection').authenticatedUrl?.(url)
  return { url, token: URL.parse(entry ?? url)?.searchParams.get('token') ?? undefined }
}

export function mountRoutes(ctx: Context, routes: Route[]): void {
  const { fetch: fenced } = serviceOf(ctx, 'connection')
  for (const { path, method, handle } of routes) {
    // 0.2 puts such a route behind its login. 0.1 checks nothing on a plugin's route.
    if (fenced)
      ctx.effect(() =>
        fenced.register({
          path,
          methods: [method],
          requestBody: method === 'POST' ? 'streaming' : 'buffered',
          fetch: handle,
        }),
      )
    else ctx.inject(['webServer'], (scope) => mountUnfenced(scope, path, handle))
  }
}

function mountUnfenced(ctx: Context, path: string, handle: Route['handle']): void {
  const guarded = (request: Request): Response | Promise<Response> =>
    isForeign(request.headers, ctx.get('webRuntime')?.trustedHosts ?? [])
      ? failure(new CohortError('forbidden', 'This request comes from a foreign host name or origin.'), request)
      : handle(request)
  const handler = getRequestListener(guarded, { overrideGlobalObjects: false })
  ctx.effect(() => serviceOf(ctx, 'webServer').register({ kind: 'exact', path, handler }))
}
