// The agents and skills that a folder already defines, to tick and import.
import { useState, type ReactNode } from 'react'
import type { Imported, Offer } from '../../contract/imports.ts'
import { listed } from '../../text/clip.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { inLanguage, t } from '../language.ts'
import { Tag } from '../ui/basics.tsx'
import { Check, FieldGroup } from '../ui/form.tsx'

/** Stands for the skills among the names of files. */
const SKILLS = '/skills'

export interface OfferChoice {
  /** Undefined while it is being read, and for a folder that can't be. */
  found: Offer | undefined
  error: Error | null
  hasChoice: boolean
  isTicked(key: string): boolean
  tick(keys: string[], ticked: boolean): void
  /** Imports what is ticked. With a group, the agents join it and all its members get the skills. */
  accept(groupId?: string): Promise<Imported | null>
}

/** Everything starts ticked. `anywhere` is for a folder that was chosen for its agents, and not as a workspace. */
export function useOffer(folder: string, anywhere = false): OfferChoice {
  const { data: found, error } = useRead('folder.offer', folder.trim() ? { folder, anywhere } : null)
  const [unticked, setUnticked] = useState<string[]>([])
  const isTicked = (key: string): boolean => !unticked.includes(key)
  const files = found?.agents.map(({ file }) => file).filter(isTicked) ?? []
  const skills = Boolean(found?.skills.length) && isTicked(SKILLS)
  const hasChoice = files.length > 0 || skills
  return {
    found,
    error,
    hasChoice,
    isTicked,
    tick: (keys, ticked) =>
      setUnticked(ticked ? unticked.filter((key) => !keys.includes(key)) : [...unticked, ...keys]),
    accept: async (groupId) => (hasChoice ? call('folder.import', { folder, anywhere, files, skills, groupId }) : null),
  }
}

export function FolderOffer({ offer: { found, isTicked, tick } }: { offer: OfferChoice }): ReactNode {
  if (!found) return null
  const { agents, skills, skipped } = found
  const files = agents.map(({ file }) => file)
  return (
    <>
      {agents.length > 0 && (
        <FieldGroup label={t('Agents that this folder defines', '此文件夹中定义的 Agent')}>
          {agents.length > 3 && (
            <Check value={files.every(isTicked)} onChange={(ticked) => tick(files, ticked)}>
              {t(`All ${agents.length}`, `全部 ${agents.length} 个`)}
            </Check>
          )}
          <div className="co-offer">
            {agents.map(({ file, name, description, readOnly, notes, agentId }) => (
              <Check key={file} title={file} value={isTicked(file)} onChange={(ticked) => tick([file], ticked)}>
                <span className="co-grow">
                  <span className="co-line">
                    <b>{name}</b>
                    {readOnly && <Tag>{t('Read-only', '只读')}</Tag>}
                    {agentId && <Tag tone="good">{t('Already imported', '已导入')}</Tag>}
                  </span>
                  <span className="co-clamp co-muted">{description}</span>
                  {!agentId && <small className="co-block co-muted">{notes.map(inLanguage).join(' ')}</small>}
                </span>
              </Check>
            ))}
          </div>
        </FieldGroup>
      )}
      {skills.length > 0 && (
        <FieldGroup label={t('Skills in this folder', '此文件夹中的技能')}>
          <Check value={isTicked(SKILLS)} onChange={(ticked) => tick([SKILLS], ticked)}>
            {t(`Let the agents use ${listed(skills, 8)}`, `让这些 Agent 使用 ${listed(skills, 8)}`)}
          </Check>
        </FieldGroup>
      )}
      {skipped.length > 0 && (
        <details className="co-muted">
          <summary>{t(`Can't be imported: ${skipped.length}`, `无法导入：${skipped.length} 项`)}</summary>
          {skipped.map((reason, index) => (
            <p key={index}>{inLanguage(reason)}</p>
          ))}
        </details>
      )}
    </>
  )
}
