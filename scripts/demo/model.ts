// The demo's model. It reads Cohort's prompts as a real one would, and says that it is a script where its scenes end.
import { command, type Answer, type ModelRequest } from '../../test/support/model.ts'
import { scenesIn, type Attempt, type Scene, type Scenes, type Translate } from './scenes.ts'
import { CHECK, MARKER, SHOP } from './shop.ts'

/** The quoted lines under a heading of Cohort's. */
const QUOTED = String.raw`\n((?:>.*\n?)+)`

export class DemoModel {
  readonly scenes: Scenes
  private readonly t: Translate
  private readonly knownPaths = new Set(Object.keys(SHOP))

  constructor(t: Translate) {
    this.t = t
    this.scenes = scenesIn(t)
  }

  replyTo({ who, tools, text, latest }: ModelRequest): Answer {
    if (who === 'title') return { text: this.t('Demo chat', '演示对话') }
    if (!tools.includes('cohort_command')) return { text: this.apology }
    const startsTurn = /^Local time:/m.test(latest)
    if (text.includes('You are the captain of a group')) {
      return startsTurn ? this.lead(latest, text.includes(MARKER)) : { text: this.t('Noted.', '知道了。') }
    }
    const orders = text.slice(text.lastIndexOf('\nGoal of the work:'))
    const [, role, key] = /^(Your|Review the) assignment "(\w+)"/m.exec(orders) ?? []
    const scene = this.scenes[key as keyof Scenes]
    return role === 'Your' ? this.build(scene, orders, startsTurn) : this.review(scene, orders)
  }

  private get apology(): string {
    const { goal } = this.scenes.stock
    return this.t(
      `I am only the demo's script, so I can't think about that. In the group **shop** you can answer my question, request changes, commit, or give me the goal "${goal}". For a real model, run \`npm start\`.`,
      `我只是演示用的脚本，没法思考这件事。在 **shop** 群里，你可以回答我的提问、要求修改、提交，或给我目标“${goal}”。要使用真实模型，请运行 \`npm start\`。`,
    )
  }

  private sceneFor(words: string): Scene | undefined {
    return Object.values(this.scenes).find(({ goal }) => words.toLowerCase().includes(goal.toLowerCase()))
  }

  private lead(turn: string, isInShop: boolean): Answer {
    const [goal] = quotesUnder('Goal of the work:', turn)
    const [, key, state] = /^"(\w+)" is ([\w-]+) \(owner/m.exec(turn) ?? []
    const scene = isInShop ? (this.scenes[key as keyof Scenes] ?? this.sceneFor(goal ?? '')) : undefined
    const messages = waitingMessages(turn, goal !== undefined)
    if (scene && messages.length > 0 && turn.includes('\nYour open question:')) {
      const changes = messages.map(({ message }) => ({ op: 'classify', as: 'change', message }))
      return command(...changes, { op: 'acknowledge' }, this.assign(scene))
    }
    if (messages.length > 0) return command(...messages.flatMap((each) => this.handle(each, turn)))
    if (goal === undefined) return { text: this.apology }

    const ops = turn.includes('until you "acknowledge"') ? [{ op: 'acknowledge' }] : []
    if (state === 'done' || (!state && !scene)) {
      return command(...ops, { op: 'complete', report: scene?.report ?? this.apology, commit: scene?.commit })
    }
    const isAnswered = turn.includes('\nThe human added:')
    if (scene?.question && !isAnswered) return command(...ops, { op: 'ask', question: scene.question })
    if (scene && (!state || state === 'needs-decision')) return command(...ops, this.assign(scene))
    return ops.length > 0 ? command(...ops) : { text: this.t('The plan stands.', '计划不变。') }
  }

  private handle({ message, words }: Waiting, turn: string): object[] {
    const scene = this.sceneFor(words)
    if (scene) {
      const text = this.t('That is in the queue now.', '已加入队列。')
      return [
        { op: 'open', goal: scene.goal, later: true, message },
        { op: 'answer', text, message },
      ]
    }
    const asking = /^Work (\d+) .*\n>.*\nAssignments: .*\nIt has asked the human:/m.exec(turn)?.[1]
    if (asking && /\d/.test(words)) return [{ op: 'place', work: Number(asking), message }]
    return [{ op: 'answer', text: this.apology, message }]
  }

  private assign({ key, requirements, approval }: Scene): object {
    const reviewer = approval && this.t('reviewer', '审查')
    return { op: 'assign', key, owner: this.t('builder', '开发'), reviewer, requirements, check: CHECK }
  }

  private build(scene: Scene, orders: string, startsTurn: boolean): Answer {
    if (orders.includes('\nDo none of the assignment')) {
      const summary = this.t('I only write whole files, so it is safe to go on.', '我只会整份写入文件，可以放心继续。')
      return command({ op: 'result', status: 'partial', summary })
    }
    const { files, summary } = this.attempt(scene, orders)
    if (!startsTurn) return command({ op: 'result', status: 'done', summary })
    const paths = Object.keys(files)
    // DSH lets a session overwrite only what it has read.
    const reads = paths.filter((path) => this.knownPaths.has(path))
    for (const path of paths) this.knownPaths.add(path)
    const names = paths.map((path) => `\`${path}\``)
    return {
      text: this.t(`Writing ${names.join(', ')}.`, `正在写 ${names.join('、')}。`),
      calls: [
        ...reads.map((file_path): [string, object] => ['read', { file_path }]),
        ...paths.map((file_path): [string, object] => ['write', { file_path, content: files[file_path] }]),
      ],
    }
  }

  private attempt(scene: Scene, orders: string): Attempt {
    const [feedback] = quotesUnder('It has come back to you.', orders)
    const solution = scene.solution(quotesUnder('The human added:', orders).join('\n'))
    if (feedback === undefined) return scene.blunder ?? solution
    const [, remark] = feedback.split('The human sent it back:')
    const earlier = quotesUnder('The human sent an earlier result back, saying:', orders)
    const isCaught = scene === this.scenes.search && earlier.length === 0
    if (remark === undefined || isCaught) return solution
    const path = `notes/${scene.key}.md`
    return {
      files: { ...solution.files, [path]: `${[...earlier, remark.trim()].join('\n\n')}\n` },
      summary: this.t(
        `Your comments reached me. A real model would act on them; being a script, I wrote them down in \`${path}\`.`,
        `你的意见我收到了。真实模型会照着修改；我只是脚本，所以把它们记在了 \`${path}\`。`,
      ),
    }
  }

  private review({ blunder, approval }: Scene, orders: string): Answer {
    return blunder?.rejection && orders.includes(blunder.summary) && !orders.includes('Then, in a later run:')
      ? command({ op: 'assess', verdict: 'reject', reasons: blunder.rejection })
      : command({
          op: 'assess',
          verdict: 'approve',
          reasons: approval ?? this.t('It does what was asked.', '符合要求。'),
        })
  }
}

interface Waiting {
  message: number
  words: string
}

/** A work's captain is told which messages wait. The group's has to handle all that are new. */
function waitingMessages(turn: string, isInWork: boolean): Waiting[] {
  const named = /until you handle the human's message ([\d, ]+)/.exec(turn)?.[1]?.split(', ') ?? []
  const fresh = turn.split('\nNew, for you to handle:').at(-1) ?? ''
  return Array.from(fresh.matchAll(new RegExp(String.raw`^\[(\d+)\] the human.*${QUOTED}`, 'gm')))
    .filter(([, id = '']) => !isInWork || named.includes(id))
    .map(([, id, words = '']) => ({ message: Number(id), words: unquote(words) }))
}

function quotesUnder(heading: string, text: string): string[] {
  return Array.from(text.matchAll(new RegExp(`^${heading}${QUOTED}`, 'gm')), ([, lines = '']) => unquote(lines))
}

function unquote(lines: string): string {
  return lines.replace(/^> ?/gm, '').trim()
}
