import { t } from '../language.ts'

export function workName({ number }: { number: number }): string {
  return t(`Work ${number}`, `事项 ${number}`)
}
