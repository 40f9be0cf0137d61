// A SKILL.md as people write it for Claude Code, which asks for no name, no valid YAML and no Latin letters.
import { hash } from 'node:crypto'
import { splitFrontMatter } from './front-matter.ts'

export interface SkillFile {
  name: string
  description: string
  invocation: { modelInvocable: boolean; userInvocable: boolean }
  content: string
}

/** Null without a description, by which a model chooses it. */
export function readSkillFile(text: string, folderName: string): SkillFile | null {
  const parts = splitFrontMatter(text)
  if (!parts) return null
  const fields = new Map(Array.from(parts.fields, ([key, value]) => [key.toLowerCase().replace(/[-_]/g, ''), value]))
  const field = (key: string): string => String(fields.get(key) ?? '').trim()
  const description = field('description')
  if (!description) return null
  const written = field('name') || folderName
  // DSH takes only lower-case ASCII words for a name, so another goes into the description.
  const isAscii = /^[ -~]+$/.test(written)
  const words = isAscii ? written.toLowerCase().match(/[a-z0-9]+/g) : null
  return {
    name: words?.join('-') ?? `skill-${hash('sha256', written).slice(0, 6)}`,
    description: words ? description : `${written}: ${description}`,
    invocation: {
      modelInvocable: /^(?:|false|no)$/i.test(field('disablemodelinvocation')),
      userInvocable: !/^(?:false|no)$/i.test(field('userinvocable')),
    },
    content: parts.body,
  }
}
