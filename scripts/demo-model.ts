// The scripted model of the demo. It plays one work: a check fails, the owner fixes it, and a review approves.
import { setTimeout as pause } from 'node:timers/promises'
import type { TestHost } from '../test/support/host.ts'
import { call, command, type Answer, type ModelRequest } from '../test/support/model.ts'

export const DEMO_SETTINGS = { 'llm-deepseek': { models: [{ id: 'deepseek-v4-flash', name: 'Scripted demo model' }] } }

const TEST = `import assert from 'node:assert'
import { slugify } from './slugify.mjs'

assert.equal(slugify('Hello, World!'), 'hello-world')
assert.equal(slugify('你好 世界'), '你好-世界')
console.log('2 tests passed')
`
const slugify = (letters: string): string =>
  `export function slugify(title) {\n  return (title.toLowerCase().match(${letters}) ?? []).join('-')\n}\n`

/** Sets up the starter team and gives it the goal. `wordMs` is the time that each word takes to arrive. */
export async function playDemo(host: TestHost, language: 'en' | 'zh', wordMs: number): Promise<string> {
  const t = (en: string, zh: string): string => (language === 'zh' ? zh : en)
  host.model.otherwise = (request) => {
    const answer = replyTo(request, t)
    return { ...answer, text: typed(String(answer.text ?? ''), wordMs) }
  }
  const { groupId } = await host.call('team.starter', { language })
  await host.call('group.update', {
    groupId,
    name: t('Demo (scripted model)', '演示（脚本模型）'),
    workspace: await host.folder({ 'test.mjs': TEST }),
  })
  await host.call('group.send', { groupId, text: goalIn(t) })
  return groupId
}

type Translate = (en: string, zh: string) => string

function goalIn(t: Translate): string {
  return t(
    'Write slugify(title) for our blog. It must work for Chinese titles too.',
    '给博客写一个 slugify(title)，中文标题也要能用。',
  )
}

function replyTo({ who, tools, latest, body }: ModelRequest, t: Translate): Answer {
  const sawOutcome =
    body.messages.findLast(({ role }) => role === 'assistant' || role === 'tool')?.role === 'tool' &&
    !/cohort_command with|work is open|Goal of the work/.test(latest)
  const apology = t(
    "This demo's model is a script, and plays one work only: send its group any message. Run `npm start` to use a real model.",
    '演示用的模型是一段脚本，只会演一个事项：给演示群发任意消息即可重看。要使用真实模型，请运行 `npm start`。',
  )
  if (!tools.includes('cohort_command')) return { text: apology }

  if (who === t('captain', '队长')) {
    if (sawOutcome) return { text: apology }
    if (latest.includes('"classify"')) return command({ op: 'classify', as: 'question' })
    if (!latest.includes('No work is open')) {
      return command({
        op: 'complete',
        report: t(
          '`slugify.mjs` is written and documented. Its first version dropped Chinese characters; the check caught that, and the fix passed both the check and the review.',
          '`slugify.mjs` 已写好并配有说明。第一版会丢掉中文字符，被检查发现；修正后通过了检查和审查。',
        ),
      })
    }
    return {
      text: t(
        'Builder writes it, `node test.mjs` checks it, and Reviewer reads it. The usage note comes last.',
        '由开发实现，用 `node test.mjs` 检查，再交给审查。最后补上使用说明。',
      ),
      ...command(
        { op: 'open', goal: goalIn(t) },
        {
          op: 'assign',
          key: 'slugify',
          owner: t('builder', '开发'),
          reviewer: t('reviewer', '审查'),
          check: 'node test.mjs',
          requirements: t('Write `slugify.mjs` so that `test.mjs` passes.', '编写 `slugify.mjs`，使 `test.mjs` 通过。'),
        },
        {
          op: 'assign',
          key: 'readme',
          owner: t('builder', '开发'),
          after: ['slugify'],
          requirements: t('Describe its use in `README.md`.', '在 `README.md` 中说明用法。'),
        },
      ),
    }
  }
  if (who === t('reviewer', '审查')) {
    return sawOutcome
      ? command({
          op: 'assess',
          verdict: 'approve',
          reasons: t(
            'I read `slugify.mjs`. It keeps letters of any script, and an empty title is handled.',
            '已阅读 `slugify.mjs`：保留了各种文字的字母，也处理了空标题。',
          ),
        })
      : call('read', { file_path: 'slugify.mjs' })
  }

  const orders = body.messages.findLast(({ content }) => JSON.stringify(content).includes('Your assignment'))
  const stage = /Your assignment \\"readme/.test(JSON.stringify(orders))
    ? 'readme'
    : JSON.stringify(orders).includes('come back')
      ? 'fix'
      : 'first'
  const [file, content, summary] = {
    first: [
      'slugify.mjs',
      slugify('/[a-z0-9]+/g'),
      t('I wrote `slugify.mjs`. All done.', '`slugify.mjs` 已写好，全部完成。'),
    ],
    fix: [
      'slugify.mjs',
      slugify(String.raw`/[\p{L}\p{N}]+/gu`),
      t(
        'The check was right: my pattern kept only ASCII. It now keeps letters of any script.',
        '检查是对的：我的正则只保留了 ASCII。现在各种文字都会保留。',
      ),
    ],
    readme: [
      'README.md',
      "# slugify\n\n`slugify('你好 世界')` gives `你好-世界`.\n",
      t('`README.md` shows how to call it.', '`README.md` 已写明调用方法。'),
    ],
  }[stage]
  if (sawOutcome) return command({ op: 'result', status: 'done', summary })
  // DSH lets a session overwrite only what it has read.
  return {
    text: t(`Writing \`${file}\`.`, `正在写 \`${file}\`。`),
    calls: [
      ['read', { file_path: file }],
      ['write', { file_path: file, content }],
    ],
  }
}

async function* typed(text: string, wordMs: number): AsyncIterable<string> {
  await pause(10 * wordMs)
  for (const { segment } of new Intl.Segmenter('zh', { granularity: 'word' }).segment(text)) {
    await pause(wordMs)
    yield segment
  }
}
