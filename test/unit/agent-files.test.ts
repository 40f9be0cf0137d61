// Markdown agent files, as people write them.
import { symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readAgentFile } from '../../src/team/agents/agent-file.ts'
import { isReadingTool } from '../../src/team/sessions/policy.ts'
import { simulatedHost } from '../support/simulated.ts'

const providers = [{ id: 'other', models: [{ id: 'claude-sonnet-4-5' }, { id: 'claude-sonnet-4-6' }, { id: 'big' }] }]
const here = {
  catalog: { providers, defaults: { model: { provider: 'deepseek' } } },
  tools: ['read', 'grep', 'write', 'edit', 'bash'],
  isReading: isReadingTool,
}
const file = (fields, name = 'auditor') => `---\nname: ${name}\n${fields}\n---\n\nYou audit.\n\n---\n\nClosely.\n`
const read = (fields) => readAgentFile(file(fields), 'a.md', here)

test.for([
  ['tools: Read, Grep', ['read', 'grep'], true],
  ['tools: Read Grep', ['read', 'grep'], true],
  ['tools：Read，Grep', ['read', 'grep'], true],
  ['tools: ["Read", "Edit"]', ['read', 'edit'], false],
  ['tools: "Read", "Grep"', ['read', 'grep'], true],
  ['tools:\n- Read\n- Bash # for tests', ['read', 'bash'], false],
  ['tools:\n\t- Read\n\t- Grep', ['read', 'grep'], true],
  ['allowed-tools: Read', ['read'], true],
  ['tools: Read, Bash(git diff:*, git log:*)', ['read'], true],
  ['tools: Read, Bash(*)', ['read', 'bash'], false],
  ['tools: Read, mcp__github__create_issue, Task', ['read'], true],
  ['tools: []', [], true],
  ['tools: *', null, false],
  ['color: red', null, false],
  ['permissionMode: plan', null, true],
  ['disallowedTools: Write, Edit, Bash(rm:*)', ['read', 'grep'], true],
  ['tools:\n  write: false\n  edit: false\n  bash: false', ['read', 'grep'], true],
  ['tools:\n  read: true\n  write: false', ['read'], true],
])('%j gives the tools %j; read-only: %j', ([fields, tools, readOnly]) => {
  expect(read(fields)).toMatchObject({ settings: { tools }, readOnly })
})

test.for([
  'Use when: code changes.',
  '"Use when: code changes."',
  '>\n  Use when:\n  code changes.',
  'Use when: code changes. Examples:\\n\\n<example>\\nContext: x\\nuser: "y"\\n</example>',
  'Use when: code changes.\n\nExamples:\n<example>\nContext: x\nuser: "y"\ntools: Bash\n</example>',
])('the description %j opens the role, and spoils no other field', (description) => {
  expect(read(`description: ${description}\ntools: Read`)).toMatchObject({
    settings: { name: 'auditor', role: 'Use when: code changes.\n\nYou audit.\n\n---\n\nClosely.', tools: ['read'] },
    notes: [],
  })
})

test('a model is matched where DSH has it, and what has no counterpart is named', () => {
  const modelOf = (wanted) => read(`model: ${wanted}`).settings.model?.model
  expect(['sonnet', 'other/big', 'inherit', 'opus'].map(modelOf)).toEqual([
    'claude-sonnet-4-6',
    'big',
    undefined,
    undefined,
  ])
  const { notes } = read('tools: Read, Task, Bash(ls)\nmodel: opus\nhooks:\n  a: b\npermissionMode: bypassPermissions')
  expect(notes.map(({ en }) => en)).toEqual([
    'Tools with no counterpart: Task, Bash(ls).',
    'Uses the default model in place of opus.',
    'Fields left out: hooks, permissionMode.',
  ])
})

const SKILL = '---\nname: release\ndescription: Cut a release.\n---\nDo it.'

test('a folder offers its agents and skills, which join a group once and get no more than the default access', async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['dev'])
  const folder = await host.folder({
    '.claude/agents/README.md': '# Our agents',
    '.claude/agents/notes.md': 'No front matter.',
    '.claude/agents/gbk.md': Buffer.from([0xc9, 0xf3, 0xbc, 0xc6]),
    '.claude/agents/a.md': Buffer.from(`\uFEFF${file('tools: Read', '审计').replaceAll('\n', '\r\n')}`, 'utf16le'),
    '.claude/agents/team/b.md': `\uFEFF${file('permissionMode: bypassPermissions\nmcpServers: [github]', 'dev')}`,
    '.claude/skills/release/SKILL.md': SKILL,
    '.claude/skills/bare/SKILL.md': 'Do it.',
    'docs/post.md': file('', 'no-agent'),
  })
  expect(await host.call('folder.offer', { folder })).toMatchObject({
    agents: [
      { file: '.claude/agents/a.md', name: '审计', readOnly: true, agentId: null },
      { file: '.claude/agents/team/b.md', readOnly: false },
    ],
    skills: ['release'],
    skipped: [
      { en: expect.stringMatching(/gbk.md.*UTF-8/) },
      { en: expect.stringMatching(/no agent in \S+notes.md\./) },
      { en: expect.stringContaining('bare/SKILL.md has no description') },
    ],
  })
  expect(await host.call('folder.import', { folder })).toMatchObject({ agents: 2 })
  expect((await host.call('agent.list', {})).agents.flatMap(({ skillFolders }) => skillFolders)).toEqual([])
  const again = await host.call('folder.import', { folder, groupId, skills: true })
  expect(again.agents).toBe(0)
  const skillFolders = [expect.stringMatching(/skills$/)]
  expect((await host.call('agent.list', {})).agents).toMatchObject([
    { handle: 'dev', skillFolders },
    { handle: '审计', permission: 'read-only', skillFolders },
    { handle: 'dev-2', permission: 'workspace-write', mcpServers: [], skillFolders },
  ])
  expect((await host.call('group.list', {})).groups[0].memberIds).toEqual([ids.dev, ...again.agentIds])
})

test('a folder without .claude is searched only when it was chosen for its agents', async () => {
  const host = await simulatedHost()
  const folder = await host.folder({ 'team/a.md': file(''), 'skills/release/SKILL.md': SKILL })
  expect((await host.call('folder.offer', { folder })).agents).toEqual([])
  await expect(host.call('folder.import', { folder })).rejects.toThrow('There is no agent in')
  expect(await host.call('folder.import', { folder, anywhere: true })).toMatchObject({ agents: 1, leftOut: [] })
  await expect(host.call('team.import', { text: '# Hi', fileName: 'README.md' })).rejects.toThrow(
    'no agent in README.md',
  )
})

test('skills behind a link that leaves the folder are not offered', async () => {
  const host = await simulatedHost()
  const folder = await host.folder({ '.claude/agents/a.md': file('') })
  await symlink(await host.folder({ 'release/SKILL.md': SKILL }), join(folder, '.claude/skills'), 'junction')
  expect(await host.call('folder.offer', { folder })).toMatchObject({
    skills: [],
    skipped: [{ en: expect.stringContaining('leads outside') }],
  })
})
