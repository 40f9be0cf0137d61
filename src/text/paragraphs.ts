/** Joins the parts that have something to say. */
export function paragraphs(parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n')
}
