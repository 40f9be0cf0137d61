import type { ReactNode } from 'react'
import { AgentPage } from './agent/page.tsx'
import { DeskPage } from './desk/page.tsx'
import { GroupPage } from './group/page.tsx'
import { HomePage, StartPage } from './home/page.tsx'
import { LibrariesPage } from './libraries/page.tsx'
import { MemoryPage } from './memory/page.tsx'
import { place, type Page } from './navigation.ts'
import { NotifiersPage } from './notifiers/page.tsx'
import { RoutinesPage } from './routines/page.tsx'
import { ConnectionNotice } from './ui/connection.tsx'
import { Boundary } from './ui/root.tsx'
import { WorkPage } from './work/page.tsx'

const PLAIN_PAGES = {
  home: HomePage,
  start: StartPage,
  desk: DeskPage,
  memory: MemoryPage,
  libraries: LibrariesPage,
  routines: RoutinesPage,
  notifiers: NotifiersPage,
}

export function Pages(): ReactNode {
  const page = place.useValue().page ?? { name: 'home' }
  return (
    <main className="co-main">
      <ConnectionNotice />
      <Boundary key={page.name}>{pageFor(page)}</Boundary>
    </main>
  )
}

function pageFor(page: Page): ReactNode {
  if (page.name === 'agent') return <AgentPage key={page.agentId} agentId={page.agentId} />
  if (page.name === 'group') return <GroupPage key={page.groupId} {...page} />
  if (page.name === 'work') return <WorkPage key={page.workId} {...page} />
  const Plain = PLAIN_PAGES[page.name]
  return <Plain />
}
