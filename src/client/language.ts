// Each text stands where it is used, in both languages, so that neither can be forgotten.
import { create } from 'zustand'
import { phraseOf } from '../contract/errors.ts'
import type { Phrase } from '../contract/phrase.ts'

export const useLanguage = create<keyof Phrase>(() => 'en')

export function language(): keyof Phrase {
  return useLanguage.getState()
}

export function t(en: string, zh: string): string {
  return language() === 'zh' ? zh : en
}

export function inLanguage(phrase: Phrase): string {
  return phrase[language()]
}

export function errorText(error: unknown): string {
  return inLanguage(phraseOf(error))
}

/** A number with its noun. */
export function counted(count: number, singular: string, zh: string, plural = `${singular}s`): string {
  return t(`${formatNumber(count)} ${count === 1 ? singular : plural}`, `${formatNumber(count)} ${zh}`)
}

export function formatNumber(value: number): string {
  return value.toLocaleString(language())
}

export function formatTime(time: number, timeZone?: string): string {
  const isToday = !timeZone && new Date(time).toDateString() === new Date().toDateString()
  return new Date(time).toLocaleString(language(), {
    dateStyle: isToday ? undefined : 'medium',
    timeStyle: 'short',
    timeZone,
  })
}

export function formatAgo(time: number): string {
  const minutes = Math.round((time - Date.now()) / 60_000)
  if (minutes >= 0) return t('just now', '刚刚')
  const format = new Intl.RelativeTimeFormat(language(), { style: 'short' })
  return minutes > -60
    ? format.format(minutes, 'minute')
    : minutes > -1440
      ? format.format(Math.round(minutes / 60), 'hour')
      : format.format(Math.round(minutes / 1440), 'day')
}

export function formatDuration(ms: number): string {
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} ${t('s', '秒')}` : `${(ms / 60_000).toFixed(1)} ${t('min', '分钟')}`
}
