import { CohortError } from '../../contract/errors.ts'

/** DSH 0.2 trades the token in the address that it prints for a cookie, and takes nothing else as a login. */
export async function logIn(root: string, token: string): Promise<string> {
  const { status, headers } = await fetch(new URL(`?${new URLSearchParams({ token })}`, root), { redirect: 'manual' })
  if (status === 401)
    throw new CohortError('forbidden', 'DSH refused the token. It prints a new one each time that it starts.')
  return headers
    .getSetCookie()
    .map((cookie) => cookie.split(';')[0])
    .join('; ')
}
