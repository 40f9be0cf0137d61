// Addresses of Cohort's pages. They are fragments, since the path belongs to DSH.

export interface Linked {
  groupId: string | null
  workId: string | null
}

export function linkTo(pageUrl: string, { groupId, workId }: Linked): string {
  const parts = groupId === null ? ['home'] : ['group', groupId, ...(workId === null ? [] : ['work', workId])]
  return new URL(`#cohort/${parts.join('/')}`, pageUrl).href
}

/** Null if the fragment is not Cohort's. */
export function readLink(fragment: string): Linked | null {
  const match = /^#cohort\/(?:home|group\/([\w-]+)(?:\/work\/([\w-]+))?)$/.exec(fragment)
  return match && { groupId: match[1] ?? null, workId: match[2] ?? null }
}
