import type { ReactNode } from 'react'
import { t } from '../language.ts'
import { FormSection, Loaded } from '../ui/basics.tsx'
import { Check, Checks, FieldGroup, FolderList, type Choice } from '../ui/form.tsx'
import { outsideRules } from '../words.ts'
import type { SectionProps } from './sections.tsx'
import { useCapabilities } from './use-capabilities.ts'

export function ToolsSection({ draft, catalog }: SectionProps): ReactNode {
  const { permission, tools, skills, mcpServers } = draft.value
  const found = useCapabilities(draft)
  const readOnly = catalog.permissions.some(({ id, readOnly: reads }) => id === permission && reads)
  return (
    <FormSection title={t('Tools and skills', '工具与技能')}>
      <Loaded query={found}>
        {(offered) => (
          <>
            <FieldGroup
              label={t('Tools', '工具')}
              hint={
                readOnly
                  ? t(
                      'A read-only agent gets only tools that are known to read.',
                      '只读 Agent 只能使用确定为只读的工具。',
                    )
                  : t(
                      'Only ticked tools run. Those that start other agents are off by default.',
                      '只有勾选的工具才能运行。会启动其他 Agent 的工具默认关闭。',
                    )
              }
            >
              <Checks
                choices={withMissing(
                  offered.tools.map(({ name, description, reads }) => ({
                    id: name,
                    label: name,
                    title: description.slice(0, 300),
                    disabled: readOnly && !reads,
                  })),
                  tools,
                )}
                value={tools ?? offered.tools.filter(({ byDefault }) => byDefault).map(({ name }) => name)}
                onChange={(chosen) => draft.set({ tools: chosen })}
              />
            </FieldGroup>
            <FieldGroup
              label={t('MCP servers', 'MCP 服务器')}
              hint={
                offered.mcpServers.length === 0
                  ? t('This preset has none. Connect one in DSH.', '此预设没有 MCP 服务器，可在 DSH 中连接。')
                  : outsideRules('An MCP server', 'MCP 服务器')
              }
            >
              <Checks
                choices={withMissing(
                  offered.mcpServers.map((id) => ({ id, label: id, disabled: readOnly })),
                  mcpServers,
                )}
                {...draft.bind('mcpServers')}
              />
            </FieldGroup>
            <FieldGroup
              label={t('Skills', '技能')}
              hint={
                offered.skills.length === 0
                  ? t(
                      'None found. Put one in its skills/ folder, or add a folder below.',
                      '未找到技能。可放入它的 skills/ 文件夹，或在下方添加文件夹。',
                    )
                  : undefined
              }
            >
              <Check
                value={skills === null}
                onChange={(all) => draft.set({ skills: all ? null : offered.skills.map(({ name }) => name) })}
              >
                {t('Every skill that is found', '使用找到的全部技能')}
              </Check>
              <Checks
                choices={withMissing(
                  offered.skills.map(({ name, description }) => ({ id: name, label: name, title: description })),
                  skills,
                )}
                value={skills ?? offered.skills.map(({ name }) => name)}
                onChange={(chosen) => draft.set({ skills: chosen })}
              />
            </FieldGroup>
          </>
        )}
      </Loaded>
      <FieldGroup label={t('More skill folders', '更多技能文件夹')}>
        <FolderList {...draft.bind('skillFolders')} />
      </FieldGroup>
      <FieldGroup label={t('Other agents', '其他 Agent')}>
        <Check {...draft.bind('helper')}>{t('May use a read-only helper for look-ups', '可使用只读助手查资料')}</Check>
        <Check {...draft.bind('delegation')}>
          {t('May delegate, with your approval each time', '可委派任务（每次都需你批准）')}
        </Check>
      </FieldGroup>
    </FormSection>
  )
}

/** A choice that the preset no longer has stays in the list, so that it can be unticked. */
function withMissing(offered: Choice[], chosen: string[] | null): Choice[] {
  const missing = (chosen ?? []).filter((id) => !offered.some((choice) => choice.id === id))
  return [...offered, ...missing.map((id) => ({ id, label: `${id} ${t('(missing)', '（已不存在）')}` }))]
}
