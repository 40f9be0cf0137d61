import { CONSENT_PREFIX } from '../../contract/groups.ts'

type Questions = { questions?: { id: string }[] }

/** What DSH tells the entries that may take the composer's place. The first field is 0.1's, the second 0.2's. */
interface Waiting {
  interactions?: { payload: Questions }[]
  pendingInteraction?: Questions
}

export function selectConsent({ interactions = [], pendingInteraction }: Waiting): object | null {
  const waiting = [pendingInteraction, ...interactions.map(({ payload }) => payload)]
  return waiting.some((each) => each?.questions?.[0]?.id.startsWith(CONSENT_PREFIX)) ? {} : null
}
