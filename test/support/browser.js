import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { build } from 'rolldown'
import { repo } from './project.js'

const INSTALLED = ['/usr/bin/chromium', '/usr/bin/chromium-browser']

/** Headless Chromium: the one that `CHROME_PATH` names, the system's, or else Google Chrome. */
export function launchBrowser(options) {
  const executablePath = process.env.CHROME_PATH ?? INSTALLED.find(existsSync)
  return chromium.launch({
    ...(executablePath ? { executablePath } : { channel: 'chrome' }),
    chromiumSandbox: process.platform !== 'linux',
    ...options,
  })
}

let script

/** A script that sets `recorder` to a `PageRecorder`, which lists what it reports in `secrets`. */
export async function recorderScript() {
  script ??= build({
    input: join(repo, 'src/recorder/page-recorder.ts'),
    platform: 'browser',
    write: false,
    output: { format: 'iife', name: 'bundle' },
  })
  return `{ ${(await script).output[0].code}
    window.secrets = []
    window.recorder = new bundle.PageRecorder({ onSecret: (...secret) => secrets.push(secret) }) }`
}

/**
 * Opens `url` and records it. `step(action)` runs a function in the page, captures the page as the next
 * step and returns the capture. `events` is the trace so far.
 */
export async function recordPage(browser, url) {
  const page = await browser.newPage()
  await page.addInitScript(`if (window === top) ${await recorderScript()}`)
  await page.goto(url)
  const events = []
  let n = 0
  async function step(action, argument) {
    if (action) await page.evaluate(action, argument)
    const capture = JSON.parse(await page.evaluate(() => JSON.stringify(recorder.capture(document) ?? null)))
    events.push({ type: 'step', t: Date.now(), n: ++n, name: 'then', args: [] })
    if (capture) events.push({ type: 'dom', t: Date.now(), step: n, ...capture })
    events.push({ type: 'step-end', t: Date.now(), n, state: 'passed' })
    return capture ?? undefined
  }
  async function state() {
    const read = await page.evaluate(() => recorder.state(document))
    events.push({ type: 'state', t: Date.now(), step: n, ...read })
    return read
  }
  await step()
  return { page, events, step, state }
}
