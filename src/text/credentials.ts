// Telling a credential by its name or its look.

const CREDENTIAL_NAMES = [
  /KEY|PASS(?:WORD|WD|PHRASE)|SECRET|TOKEN|CREDENTIAL|WEBHOOK/i,
  /(?:^|_)(?:PAT|PSK|AUTH|AUTHORIZATION|BEARER|JWT|COOKIE|CREDS|DSN)(?:_|$)/i,
  // Any word may come before these, as in PGPASS, so it is the harmless ones that are listed.
  /(?:(?<!BY|COM|SUR|TRES|OVER|UNDER|MULTI|SINGLE|LOW|HIGH|BAND|RENDER)PASS|(?<!^|^OLD)PWD|PW)\d*(?:_|$)/i,
  // Agents, keyrings and password managers, which hand out credentials or act with them.
  /ASKPASS|^(?:SSH_AGENT_PID|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS|KRB5CCNAME|BW_SESSION|OP_SESSION.*)$/i,
]

const CREDENTIAL_VALUES = [
  // A URL with a password, or with a token for a user.
  /:\/\/(?:[^\s/:@]*:[^\s/]+|[\w-]{20,})@/,
  /(?:^|[\s;&?,{"'.]|-D)(?:password|passwd|pwd|secret|(?:access_|api_?)?(?:token|key))["']?\s*(?:=|"?:\s*")\S/i,
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /^(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|npm_|hf_|pypi-|eyJ)[\w.-]{20,}$/,
]

const ASSIGNMENT = /(?<![\w-])([\w-]+)=("[^"\n]*"|'[^'\n]*'|[!-~]+)/g
/** ASCII with no space, quote, bracket or comma. Chinese sets no spaces around it. */
const WORD = /[!#-&*+\--_a-~]+/g
const MASK = '•••'

export function holdsCredential(name: string, value: string): boolean {
  return (
    CREDENTIAL_NAMES.some((pattern) => pattern.test(name)) || CREDENTIAL_VALUES.some((pattern) => pattern.test(value))
  )
}

/** For text that leaves the machine. A password that stands alone looks like any word, and stays. */
export function maskCredentials(text: string): string {
  return text
    .replace(ASSIGNMENT, (whole, name: string, value: string) =>
      holdsCredential(name, value) ? `${name}=${MASK}` : whole,
    )
    .replace(WORD, (word) => (holdsCredential('', word) ? MASK : word))
}
