import { basename } from 'node:path'
import type { DocumentText } from '../../knowledge/protocol.ts'
import type { Context } from '../base/context.ts'

/** Where places are lines, the warning comes last, so that it moves none of them. */
export function withWarning({ text, from, warning }: DocumentText): string {
  if (!warning) return text
  return from?.startsWith('lines') ? `${text}[${warning.en}]\n` : `[${warning.en}]\n${text}`
}

export async function documentText(team: Context, path: string): Promise<string> {
  return withWarning(await team.knowledge.readDocument({ path, name: basename(path) }))
}
