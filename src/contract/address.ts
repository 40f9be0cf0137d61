// Cohort's pages and their addresses. These are fragments, since the path belongs to DSH.

const PLAIN_PAGES = ['home', 'start', 'desk', 'memory', 'libraries', 'routines', 'notifiers'] as const
const PANELS = ['progress', 'usage', 'settings', 'search'] as const
const WORK_TABS = ['overview', 'changes', 'activity'] as const

export type Panel = (typeof PANELS)[number]
export type WorkTab = (typeof WORK_TABS)[number]

export type Page =
  | { name: (typeof PLAIN_PAGES)[number] }
  | { name: 'agent'; agentId?: string }
  | { name: 'group'; groupId: string; panel?: Panel; messageId?: number }
  /** `path` is the changed file to start at. */
  | { name: 'work'; groupId: string; workId: string; tab?: WorkTab; path?: string }

export interface Linked {
  groupId: string | null
  workId: string | null
}

/** The page that a notification leads to. */
export function pageAbout({ groupId, workId }: Linked): Page {
  if (groupId === null) return { name: 'home' }
  return workId === null ? { name: 'group', groupId } : { name: 'work', groupId, workId }
}

export function linkTo(pageUrl: string, about: Linked): string {
  return new URL(fragmentOf(pageAbout(about)), pageUrl).href
}

export function fragmentOf(page: Page): string {
  const query = page.name === 'work' && page.path ? `?${new URLSearchParams({ path: page.path })}` : ''
  return `#cohort/${partsOf(page).filter(Boolean).join('/')}${query}`
}

function partsOf(page: Page): (string | number | undefined)[] {
  if (page.name === 'agent') return ['agent', page.agentId]
  if (page.name === 'group') return ['group', page.groupId, page.panel ?? page.messageId]
  if (page.name === 'work') return ['group', page.groupId, 'work', page.workId, page.tab]
  return [page.name]
}

/** Null if the fragment is not Cohort's. One that names no page leads to the nearest that there is. */
export function pageAt(fragment: string): Page | null {
  const [, route, query] = /^#cohort\/([\w/-]*)(?:\?(.*))?$/.exec(fragment) ?? []
  if (route === undefined) return null
  const [name, id, part, workId, tab] = route.split('/')
  if (name === 'agent') return { name, agentId: id }
  if (name !== 'group' || !id) return { name: PLAIN_PAGES.find((each) => each === name) ?? 'home' }
  if (part !== 'work' || !workId)
    return { name, groupId: id, panel: PANELS.find((each) => each === part), messageId: Number(part) || undefined }
  const path = new URLSearchParams(query).get('path') ?? undefined
  return { name: 'work', groupId: id, workId, tab: WORK_TABS.find((each) => each === tab), path }
}
