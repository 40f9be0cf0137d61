import type { Agent } from '../../contract/agents.ts'
import { call } from '../api/call.ts'
import { t } from '../language.ts'
import { go, place } from '../navigation.ts'
import { confirmFirst } from '../ui/overlays.tsx'

export function confirmDeleteAgent({ id: agentId, name }: Agent): void {
  confirmFirst({
    title: t(`Delete ${name}?`, `删除 ${name}？`),
    text: t(
      "Its runs stop and it leaves every group. Its files and messages stay, and its chats can be read among the archived ones in the sidebar. This can't be undone.",
      '它的运行会停止，并退出所有群。文件和消息会保留，它的私聊可在侧边栏的已归档私聊中查看。此操作无法撤销。',
    ),
    action: t('Delete', '删除'),
    async run() {
      await call('agent.delete', { agentId })
      const { page } = place.get()
      if (page?.name === 'agent' && page.agentId === agentId) go({ name: 'home' })
    },
  })
}
