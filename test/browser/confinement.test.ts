import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { button, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { useSandboxedHost } from '../support/sandboxes.ts'
import { bash } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

// On either host, this leaves the home page something to name.
const host = useSandboxedHost('/var/tmp', IS_DSH_0_2 ? 'prlimit' : 'bwrap')
const { model } = host
const open = useBrowser(host)
const callHost = 'curl -s $DSH_WEB_URL'

test("the person's page works while a command runs, shows a refused call, and passes a variable on", async () => {
  const { groupId, workspace } = await host.team(['dev'])
  model.script({
    dev: [
      bash(callHost),
      bash('touch started; until [ -e done ]; do sleep 0.05; done'),
      bash('echo $GH_PAT $SMTP_PASS'),
    ],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await expect.poll(() => existsSync(join(workspace, 'started'))).toBe(true)

  const tab = await open({ name: 'group', groupId })
  await shown(tab.locator('.co-main'), 'dev tried to call DSH or Cohort in your name')
  await button(tab.locator('.co-main'), 'Settings').click()
  await field(tab, 'Credentials for commands').pressSequentially('GH_PAT， OTHER')
  await button(tab, 'Save').click()
  await host.until('group.list', {}, ({ groups }) => groups[0].passEnv.join() === 'GH_PAT,OTHER')
  await writeFiles(workspace, { done: '' })
  expect((await model.asked('dev', 4)).latest).toBe('planted-pat\n')
})

test("the home page names what the sandbox leaves open, and tells of a private chat's refused call", async () => {
  const { sessionId } = await host.call('chat.create', { agentId: (await host.agent('dev')).id })
  const tab = await open({ name: 'home' }, { locale: 'zh-CN' })
  await shown(tab, '这台电脑上沙箱的局限')
  await shown(tab, /安装 (bubblewrap|prlimit)/)
  expect(await faultsOf(tab)).toEqual([])
  model.script({ dev: [bash(callHost)] })
  await host.type(sessionId, 'go')
  await shown(tab, 'dev 试图通过命令或工具')
})
