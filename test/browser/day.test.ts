import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../../scripts/dsh.ts'
import { call, command } from '../support/model.ts'
import { button, composer, faultsOf, posted, shown, useBrowser } from '../support/pages.ts'
import { assess, complete, result, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host
const open = useBrowser(host)
const SEES_IMAGES = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }

async function pasteScreenshot(target) {
  await target.evaluate(
    (element, base64) => {
      const clipboardData = new DataTransfer()
      const bytes = Uint8Array.from(atob(base64), (character) => character.codePointAt(0))
      clipboardData.items.add(new File([bytes], '截图.png', { type: 'image/png' }))
      element.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, cancelable: true, clipboardData }))
    },
    await readFile(join(ROOT, 'docs/images/changes-en.png'), 'base64'),
  )
}

test('one day in Chinese: a chat with a screenshot, a discussion, a summary, a task, a work and its acceptance', async () => {
  const { groupId, workspace } = await host.team(
    {
      老张: { role: '你负责统筹。' },
      小李: { role: '你负责写作。', model: SEES_IMAGES },
      小王: { role: '你负责审查。' },
    },
    { name: '周报小组', handoffs: true },
  )
  const tab = await open({ name: 'home' }, { locale: 'zh-CN', height: 1000 })
  const card = (text) => tab.locator('details').filter({ hasText: text })
  const progress = async (name) => {
    await button(tab, '进度').click()
    await tab.getByRole('button', { name }).click()
  }

  // A private chat, begun with a screenshot.
  model.script({ 小李: ['截图里的周报缺少风险一节。'] })
  await button(tab, '小李').first().hover()
  await button(tab, '与 小李 新建私聊').first().click()
  await shown(tab.locator('.co-first'), '你负责写作。')
  await composer(tab).pressSequentially('这份周报缺什么？')
  await pasteScreenshot(composer(tab))
  await tab.getByRole('img', { name: '截图.png' }).waitFor()
  await tab.getByRole('button', { name: /^发送/ }).click()
  await shown(tab, '截图里的周报缺少风险一节。')
  expect(model.of('小李')[0].raw).toMatch(/"type":"(?:image|file)/)

  // A discussion, with a question to the human and a hand-off.
  const options = [{ label: '管理层' }, { label: '全体同事' }]
  model.script({
    小李: [
      call('ask_user_question', { questions: [{ id: 'q', question: '周报给谁看？', options }] }),
      write('提纲.md', '# 提纲\n'),
      call('cohort_message', { text: '提纲写好了，请看一下。', to: ['小王'] }),
    ],
    小王: ['风险应该放在最前面。'],
  })
  await tab.getByRole('button', { name: '周报小组' }).first().click()
  await tab.getByRole('log').waitFor()
  await composer(tab).fill('#小李 写一份周报模板')
  await button(tab, '发送').click()
  await tab.getByRole('radio', { name: '管理层' }).check()
  await button(tab, '回复').click()
  await posted(tab, '风险应该放在最前面。').waitFor()
  await shown(posted(tab, '向你提问'), '周报给谁看？')
  await shown(tab.locator('.co-bubble'), '管理层')
  await shown(posted(tab, '提纲写好了'), '交接给 小王')

  // Its summary.
  model.script({
    老张: [call('cohort_progress', { op: 'conclude', conclusions: ['风险放在最前面'], nextSteps: ['按提纲写出模板'] })],
  })
  await progress(/^结论/)
  await button(tab, '总结本轮').click()
  await shown(posted(tab, '按提纲写出模板'), '下一步')
  await host.rest(groupId)
  expect(await faultsOf(tab)).toEqual([])

  // A task, which has what its message caused.
  await posted(tab, '写一份周报模板').hover()
  await button(posted(tab, '写一份周报模板'), '此消息的操作').click()
  await tab.getByRole('menu').getByText('加入任务').click()
  await progress('任务 1')
  await card('写一份周报模板').locator('summary').click()
  await shown(card('写一份周报模板'), /2 ?次运行 · 提纲\.md/)

  // A work built from it.
  await button(tab, '设置').last().click()
  await tab.getByRole('combobox', { name: '模式' }).selectOption('command')
  await button(tab, '保存').click()
  await host.until('group.list', {}, ({ groups }) => groups[0].mode === 'command')
  model.script({
    老张: [
      command(
        { op: 'open', goal: '写出周报模板' },
        {
          op: 'assign',
          key: '模板',
          owner: '小李',
          reviewer: '小王',
          requirements: '风险在前。',
          check: 'test -s 模板.md',
        },
      ),
      complete('模板已写好，并通过审查。'),
    ],
    小李: [call('cohort_history', { query: '管理层' }), write('模板.md', '# 风险\n'), result('写好了。')],
    小王: [assess('approve', '符合结论。')],
  })
  await progress('任务 1')
  await card('写一份周报模板').locator('summary').click()
  await button(card('写一份周报模板'), '继续').click()
  await shown(tab, '事项已完成。')
  await expect.poll(() => button(tab, '回到最新消息').count()).toBe(0)
  await shown(posted(tab, '小李 的任务').locator('.co-bubble'), /^写一份周报模板$/)
  expect(model.of('老张')[1].latest).toMatch(
    /already handled[^]*管理层[^]*风险应该放在最前面[^]*New, for you[^]*task of #小李[^]*按提纲写出模板/,
  )
  expect(model.of('小李').at(-2).latest).toContain('> 管理层')
  expect(await readFile(join(workspace, '模板.md'), 'utf8')).toBe('# 风险\n')

  // Its acceptance, which is the task's too.
  await progress('全部事项 1')
  await tab.getByRole('region', { name: '历史' }).getByText('写出周报模板').click()
  await button(tab, '验收').click()
  await shown(tab, '你已验收')
  await tab.goBack()
  await button(tab, '任务 0').waitFor()

  // The desk tells the day's sessions apart.
  await button(tab, '工作台').first().click()
  await shown(tab.getByRole('group', { name: '合计' }), /^7 ?个会话$/)
  await card('小李').locator('summary').click()
  await expect
    .poll(() => card('小李').locator('li button').allTextContents())
    .toEqual(['模板 · 写出周报模板 · 周报小组', '#小李 写一份周报模板 · 周报小组', '这份周报缺什么？'])
})
