const SEQUENCE =
  /\b(?:then|afterwards?|after that|in turn|one (?:after another|by one))\b|然后|之后|随后|接着|依次|轮流|再|[完好]后/i

/** Whether a message words its members' parts as a sequence. A wrong yes costs only time. */
export function asksInTurn(text: string): boolean {
  return SEQUENCE.test(text)
}
