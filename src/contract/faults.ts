// What can go wrong at a model's provider, and how that is told to people.
import { say, type Phrase } from './phrase.ts'

export interface Fault {
  /** `cut`: the reply broke off. `rejected`: the provider won't take this request. */
  kind: 'down' | 'rate-limited' | 'silent' | 'cut' | 'unpaid' | 'bad-key' | 'rejected'
  provider: string
  /** The HTTP status, if there was one. */
  status: number | null
  /** The provider's or DSH's own words. */
  message: string
}

/** Whether the same request may succeed later. */
export function canPass({ kind }: Fault): boolean {
  return kind !== 'rejected'
}

/** Whether it lasts until the human does something. */
export function needsHuman({ kind }: Fault): boolean {
  return kind === 'unpaid' || kind === 'bad-key'
}

/** One sentence, which names the provider and the status. */
export function describeFault({ kind, provider, status, message }: Fault): Phrase {
  const what = {
    down: status === null ? say("can't be reached", '无法连接') : say('is down or overloaded', '出现故障或过载'),
    'rate-limited': say('is limiting requests', '正在限流'),
    silent: say('is not answering', '没有响应'),
    cut: say('broke off its reply', '的回复中途断开'),
    unpaid: say('is out of credit', '的账户余额不足'),
    'bad-key': say('did not accept the API key', '未接受 API 密钥'),
    rejected: say('refused the request', '拒绝了请求'),
  }[kind]
  const detail = [status && `HTTP ${status}`, message].filter(Boolean).join(': ')
  return say(
    `${provider} ${what.en}${detail && ` (${detail})`}.`,
    `${provider} ${what.zh}${detail && `（${detail}）`}。`,
  )
}

/** The same, followed by the next step. */
export function explainFault(fault: Fault, place?: 'in-chat'): Phrase {
  const { en, zh } = describeFault(fault)
  const step = nextStep(fault, place)
  return say(`${en} ${step.en}`, zh + step.zh)
}

function nextStep({ kind }: Fault, place?: 'in-chat'): Phrase {
  switch (kind) {
    case 'unpaid':
      return say(
        'Top it up, or give the agent a model of another provider.',
        '请充值，或为 Agent 换用其他服务商的模型。',
      )
    case 'bad-key':
      return say("Correct the key in DSH's settings, under Models.", '请在 DSH 设置的“模型”中更正密钥。')
    case 'rejected':
      if (place)
        return say(
          "If it objects to something in this chat, start a new one. Otherwise check the agent's model.",
          '如果是此私聊中的内容被拒，请新建私聊；否则请检查 Agent 的模型。',
        )
      return say(
        `If it objects to a message, choose "Leave out for models" in that message's menu, and then "Start afresh". Otherwise check the agent's model.`,
        '如果是某条消息被拒，请在它的菜单中选择“不再发给模型”，再点“重新开始”；否则请检查 Agent 的模型。',
      )
    default:
      return say('Retry in a while, or give the agent a fallback model.', '请稍后重试，或为 Agent 设置备用模型。')
  }
}
