import axe from 'axe-core'
import { afterAll, afterEach, beforeAll, expect } from 'vitest'
import { launchBrowser, newContext, openTab } from './browser.ts'

/** Gives a function that opens a page in a fresh browser profile. A test fails if one of its pages throws. */
export function useBrowser(host) {
  let browser
  const errors = []
  beforeAll(async () => void (browser = await launchBrowser()))
  afterEach(async () => {
    const contexts = browser.contexts()
    await Promise.all(contexts.map((context) => context.close()))
    expect(errors.splice(0)).toEqual([])
  })
  afterAll(() => browser.close())
  return async (page, look = {}, url = host.entryUrl) => {
    const context = await newContext(browser, look)
    context.setDefaultTimeout(Number(process.env.COHORT_TEST_TIMEOUT_MS ?? 60_000) / 2)
    context.on('weberror', (error) => errors.push(error.error()))
    return openTab(context, url, page)
  }
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true })
export const field = (scope, name) => scope.getByLabel(name, { exact: true })
/** A group's, or DSH's own before a chat's first message. */
export const composer = (tab) =>
  tab.locator(
    '.co-composer textarea, [data-slot="conversation.composer.bar"]:has(.co-first) :is(textarea, [role=textbox])',
  )
export const shown = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor()
/** A group's message. A reply that is still being written shows the same text, but has none of a message's buttons. */
export const posted = (tab, text) =>
  tab.getByRole('log').locator('article:not([data-live])').filter({ hasText: text }).last()

export async function pickFromMenu(tab, menu, item) {
  // A dialog that closes takes the focus back, which would close the menu.
  await tab.getByRole('dialog').waitFor({ state: 'detached' })
  await button(tab, menu).last().focus()
  await tab.keyboard.press('Enter')
  await tab.getByRole('menu').getByText(item, { exact: true }).click()
}

export async function chooseFiles(tab, open, files) {
  const [chooser] = await Promise.all([tab.waitForEvent('filechooser'), open()])
  await chooser.setFiles(
    files.map(([name, content, mimeType = 'application/octet-stream']) => ({
      name,
      mimeType,
      buffer: Buffer.from(content),
    })),
  )
}

/** Serious accessibility findings in Cohort's parts of the page, and whatever sticks out at the side. */
export async function faultsOf(tab) {
  if (!(await tab.evaluate(() => 'axe' in window))) await tab.addScriptTag({ content: axe.source })
  return tab.evaluate(async () => {
    // A dialog that is still fading in has too little contrast.
    const fading = document.getAnimations().filter(({ effect }) => effect.getComputedTiming().endTime < Infinity)
    await Promise.allSettled(fading.map(({ finished }) => finished))
    const { violations } = await window.axe.run('.co', { resultTypes: ['violations'] })
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    const tooWide = [...document.querySelectorAll('.co-main, .co-scroll, .co-dialog')].filter(
      (box) => box.scrollWidth > box.clientWidth + 1,
    )
    return [
      ...serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`)),
      ...tooWide.map((box) => `too wide: ${box.className}`),
    ]
  })
}
