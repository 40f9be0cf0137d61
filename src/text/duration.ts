import { say, type Phrase } from '../contract/phrase.ts'

/** In its two largest units. */
export function durationPhrase(ms: number): Phrase {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  const [minutes = 0, hours = 0, days = 0] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit))
  if (days > 0) return say(`${days}d ${hours % 24}h`, `${days} 天 ${hours % 24} 小时`)
  if (hours > 0) return say(`${hours}h ${minutes % 60}m`, `${hours} 小时 ${minutes % 60} 分`)
  if (minutes > 0) return say(`${minutes}m ${seconds % 60}s`, `${minutes} 分 ${seconds % 60} 秒`)
  return say(`${seconds}s`, `${seconds} 秒`)
}
