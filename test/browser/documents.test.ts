// From a folder of documents to a report, and the agents that people bring.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { docx, pdf, xlsx } from '../support/documents.ts'
import { call, gate } from '../support/model.ts'
import { button, chooseFiles, composer, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { assess, assign, complete, plan, result, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host
const open = useBrowser(host)

test('the research team turns a folder into a saved report, whose citations open their sources', async () => {
  const workspace = await host.folder({
    '合同/supply.pdf': pdf(['Parties', 'Payment within 30 days']),
    'payments.xlsx': await xlsx('2024', [['Client'], ['华东', 120_000]]),
    'terms.docx': await docx('违约条款'),
  })
  const { groupId } = await host.call('team.starter', { kind: 'research', workspace })
  const findings = 'Due in 30 days (`合同/supply.pdf, page 2`): 120000 (`payments.xlsx, sheet "2024", row 2`).'
  model.script({
    editor: [
      plan(
        assign('facts', 'analyst', { requirements: 'Find in the documents what we pay 华东, and when.' }),
        assign('report', 'writer', { after: ['facts'], reviewer: 'checker', requirements: 'Save out/report.md.' }),
      ),
      complete('Saved as `out/report.md`.'),
    ],
    analyst: [call('read', { file_path: '合同/supply.pdf' }), result(findings)],
    writer: [write('out/report.md', `# Payments\n\n${findings} [Penalties](../terms.docx#L9)\n`), result('Saved.')],
    checker: [call('read', { file_path: 'out/report.md' }), assess()],
  })
  const { work } = await host.say(groupId, 'What do we pay 华东, and when? Write a report.')
  expect(work.state).toBe('completed')
  expect(model.of('analyst')[0].text).toMatch(/can write files\):[^]*- #writer\n[^]*Hand in your findings in full/)
  expect(model.of('analyst')[1].latest).toContain('Payment within 30 days')
  expect(model.of('writer')[0].latest).toContain(findings)
  expect(model.of('checker')[1].latest).toContain('Due in 30 days')
  expect(await readFile(join(workspace, 'out/report.md'), 'utf8')).toContain(findings)

  const tab = await open({ name: 'group', groupId })
  const viewer = tab.getByRole('dialog')
  await button(tab, 'Open out/report.md').last().click()
  for (const [citation, line] of [
    ['合同/supply.pdf, page 2', 'Payment within 30 days'],
    ['payments.xlsx, sheet "2024", row 2', 'row 2: 华东 | 120000'],
  ]) {
    await button(viewer, `Open ${citation}`).click()
    await expect.poll(() => viewer.locator('.diff-code-selected').last().innerText()).toContain(line)
    await button(viewer, 'Back').click()
  }
  await button(viewer, 'Open ../terms.docx#L9').click()
  await shown(viewer, 'The file has no line 9.')
  await shown(viewer, '违约条款')

  const page = await open({ name: 'work', groupId, workId: work.id })
  await button(page.getByRole('region', { name: 'Final report' }), 'Open out/report.md').click()
  await button(page.getByRole('dialog'), 'Open ../terms.docx#L9').click()
  await shown(page.getByRole('dialog'), '违约条款')
  await button(page.getByRole('dialog'), 'Close').click()
  // The folder is no repository, so there is nothing to commit.
  await button(page, 'Accept').click()
  await shown(page, 'Nothing waits for you.')
})

test('the composer offers turns once two members are named, and follows the words until the human chooses', async () => {
  const { groupId } = await host.team(['reviewer', 'builder'])
  const saved = gate('Saved.')
  model.script({ builder: [saved], reviewer: ['Checked.'] })
  const tab = await open({ name: 'group', groupId })
  await composer(tab).fill('#builder save it, #reviewer check it afterwards')
  await shown(tab, 'builder → reviewer')
  await composer(tab).fill('#builder save it, #reviewer check it')
  await shown(tab, 'builder, reviewer')
  await button(tab, 'In turn').click()
  expect(await faultsOf(tab)).toEqual([])
  await tab.keyboard.press('Enter')
  await shown(tab, 'Then reviewer')
  expect(model.of('reviewer')).toEqual([])
  saved.open()
  await shown(tab, 'Checked.')
})

test('agent files are imported from a folder as ticked, and singly', async () => {
  const agent = (name, more) =>
    `---\nname: ${name}\ndescription: Use when: a change touches logins.\n${more}\n---\nAudit.`
  const folder = await host.folder({
    '.claude/agents/auditor.md': agent('security-auditor', 'tools: Read, Task\nmodel: opus'),
    '.claude/agents/fixer.md': agent('fixer', ''),
    '.claude/agents/notes.md': 'Notes',
    '.claude/skills/release/SKILL.md': '---\nname: release\ndescription: Cut a release.\n---\nDo it.',
  })
  const tab = await open({ name: 'home' })
  await chooseFiles(tab, () => button(tab, 'From files').click(), [
    ['README.md', '# Agents'],
    ['tester.md', agent('tester', '')],
  ])
  await shown(tab, 'There is no agent in README.md')
  await button(tab, 'From a folder').click()
  await field(tab.getByRole('dialog'), 'Folder').fill(folder)
  await tab.getByRole('checkbox', { name: /fixer/ }).uncheck()
  expect(await faultsOf(tab)).toEqual([])
  await button(tab.getByRole('dialog'), 'Import').click()
  await shown(tab, 'security-auditor: Uses the default model in place of opus.')
  expect((await host.call('agent.list', {})).agents).toMatchObject([
    { handle: 'tester' },
    { handle: 'security-auditor', permission: 'read-only', skillFolders: [expect.stringMatching(/skills$/)] },
  ])
})
