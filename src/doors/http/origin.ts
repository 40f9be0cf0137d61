const LOOPBACK = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])$/

/** Whether a request may come from another site's page, or through a name that was rebound to this machine. */
export function isForeign(headers: Headers, trustedHosts: readonly string[]): boolean {
  const host = URL.parse(`http://${headers.get('host') ?? ''}`)
  if (!host) return true
  const trusted = trustedHosts.some((entry) => [host.host, host.hostname].includes(entry.toLowerCase()))
  if (!LOOPBACK.test(host.hostname) && !trusted) return true
  if (!['same-origin', 'none'].includes(headers.get('sec-fetch-site') ?? 'none')) return true
  const origin = headers.get('origin')
  return origin !== null && URL.parse(origin)?.host !== host.host
}
