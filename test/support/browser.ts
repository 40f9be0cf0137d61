// Real Chromium on a test host.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium, type Browser, type BrowserContext, type Page } from 'playwright-core'
import type { Page as CohortPage } from '../../src/client/navigation.ts'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
const USUAL_PATHS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  String.raw`C:\Program Files\Google\Chrome\Application\chrome.exe`,
]

export function launchBrowser(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)))
  const executablePath =
    process.env.COHORT_TEST_BROWSER || [...onPath, ...USUAL_PATHS, chromium.executablePath()].find(existsSync)
  if (!executablePath) {
    throw new Error(
      'No Chromium or Chrome was found. Install one (for example with "npx playwright-core install chromium"), or name it in COHORT_TEST_BROWSER.',
    )
  }
  // Nothing but the test's own host can be reached.
  return chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] })
}

export interface Look {
  width?: number
  height?: number
  locale?: string
  colorScheme?: 'light' | 'dark'
}

export function newContext(
  browser: Browser,
  { width = 1280, height = 800, locale = 'en-US', colorScheme }: Look = {},
): Promise<BrowserContext> {
  return browser.newContext({ viewport: { width, height }, locale, colorScheme })
}

/** A new tab on one of Cohort's pages, as after a reload there. With null, on DSH's own. */
export async function openTab(context: BrowserContext, url: string, page: CohortPage | null): Promise<Page> {
  const tab = await context.newPage()
  await tab.addInitScript(
    (place) => {
      if (!sessionStorage.getItem('opened')) localStorage.setItem('cohort.place', place)
      sessionStorage.setItem('opened', 'yes')
    },
    JSON.stringify({ listed: page !== null, page }),
  )
  await tab.goto(url)
  await tab.locator(page ? '.co-main h1' : '.co-entry, .co-panel-icon').waitFor()
  return tab
}
