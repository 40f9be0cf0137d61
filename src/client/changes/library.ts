// The diff view and its colours are loaded when they are first needed, so that no other page waits for them.
import { createBirpc, type BirpcReturn } from 'birpc'
import * as react from 'react'
import * as jsxRuntime from 'react/jsx-runtime'
import { CohortError } from '../../contract/errors.ts'
import { routeUrl } from '../api/call.ts'
import type { layOut, Layout, Wanted } from './lazy/layout.ts'
import type * as view from './lazy/view.ts'

export type Library = typeof view
type Remote = { layOut: typeof layOut }

const HOST_MODULES: Record<string, unknown> = { react, 'react/jsx-runtime': jsxRuntime }

let library: Promise<Library> | undefined
let worker: BirpcReturn<Remote> | undefined
/** A browser remembers that an address failed to load. */
let failures = 0

export function useLayout({ path, before, after, focus, unfolded, rowsMax }: Wanted): {
  ready?: { library: Library; layout: Layout }
  error?: unknown
} {
  const [state, setState] = react.useState({})
  react.useEffect(() => {
    let isWanted = true
    Promise.all([loadLibrary(), startWorker().layOut({ path, before, after, focus, unfolded, rowsMax })]).then(
      ([loaded, layout]) => isWanted && react.startTransition(() => setState({ ready: { library: loaded, layout } })),
      (error: unknown) => isWanted && setState({ error }),
    )
    return () => void (isWanted = false)
  }, [path, before, after, focus, unfolded, rowsMax])
  return state
}

function loadLibrary(): Promise<Library> {
  return (library ??= import(scriptUrl('diff-view.js')).then(
    (module: { default(require: (name: string) => unknown): Library }) => module.default((name) => HOST_MODULES[name]),
    () => {
      library = undefined
      throw noteFailure()
    },
  ))
}

function startWorker(): BirpcReturn<Remote> {
  if (worker) return worker
  const thread = new Worker(scriptUrl('diff-worker.js'))
  thread.addEventListener('error', () => {
    worker?.$close(noteFailure())
    worker = undefined
    thread.terminate()
  })
  return (worker = createBirpc<Remote>(
    {},
    {
      post: (data: unknown) => thread.postMessage(data, []),
      on: (listener) => thread.addEventListener('message', ({ data }) => listener(data)),
    },
  ))
}

function scriptUrl(name: string): string {
  return new URL(routeUrl('script', { name, attempt: String(failures) }), document.baseURI).href
}

function noteFailure(): CohortError {
  failures++
  return new CohortError(
    'unavailable',
    "The diff view couldn't be loaded. Check that DSH is running, and open this again.",
    '无法加载差异视图。请确认 DSH 正在运行，然后重新打开。',
  )
}
