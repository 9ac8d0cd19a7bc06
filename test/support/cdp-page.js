import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import { capture } from '../../src/cdp/capture.ts'
import { connectCdp } from '../../src/cdp/connection.ts'
import { createProject } from './project.js'
import { serve } from './server.js'

const BROWSERS = [
  '/usr/bin/chromium',
  '/usr/bin/google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
]

/** The DevTools URL that a browser or `node --inspect` prints as it starts. */
export async function debugUrlOf(child) {
  const lines = createInterface({ input: child.stderr })
  return new Promise((resolve, reject) => {
    lines.on('line', (line) => line.includes('ws://') && resolve(line.slice(line.indexOf('ws://'))))
    child.once('error', reject).once('exit', () => reject(new Error('It ended before it listened')))
  })
}

/** A headless browser, reached over nothing but our own connection. */
export async function launchOverCdp() {
  const profile = mkdtempSync(join(tmpdir(), 'cyscope-cdp-'))
  const flags = [
    '--headless',
    '--remote-debugging-port=0',
    '--disable-background-networking',
    `--user-data-dir=${profile}`,
  ]
  if (process.getuid?.() === 0) flags.push('--no-sandbox')
  const child = spawn(BROWSERS.find(existsSync) ?? 'chromium', flags, { stdio: ['ignore', 'ignore', 'pipe'] })
  const wsUrl = await debugUrlOf(child)
  const connection = await connectCdp(wsUrl)

  async function newPage() {
    const { browserContextId } = await connection.root.send('Target.createBrowserContext')
    const { targetId } = await connection.root.send('Target.createTarget', { url: 'about:blank', browserContextId })
    const { sessionId } = await connection.root.send('Target.attachToTarget', { targetId, flatten: true })
    const session = connection.session(sessionId)
    await session.send('Page.enable')
    return {
      session,
      targetId,
      async goto(url) {
        let off
        const loaded = new Promise((resolve) => (off = session.on('Page.loadEventFired', resolve)))
        await session.send('Page.navigate', { url })
        await loaded.finally(off)
      },
      async evaluate(expression) {
        const options = { expression, awaitPromise: true, returnByValue: true }
        const { result, exceptionDetails } = await session.send('Runtime.evaluate', options)
        if (exceptionDetails) throw new Error(result.description)
        return result.value
      },
      close: () => connection.root.send('Target.disposeBrowserContext', { browserContextId }),
    }
  }

  async function close() {
    const exited = once(child, 'exit')
    await connection.root.send('Browser.close').catch(() => {})
    await exited
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 })
  }
  return { wsUrl, connection, newPage, close }
}

/** A trace that stays in memory. */
export function memoryTrace() {
  const events = []
  const blobs = new Map()
  return {
    id: 'memory',
    events,
    blobs,
    of: (type) => events.filter((event) => event.type === type).sort((a, b) => a.t - b.t),
    write: (event) => events.push(JSON.parse(JSON.stringify(event))),
    putBlob(bytes) {
      const name = Buffer.from(bytes).toString('base64')
      blobs.set(name, Buffer.from(bytes))
      return name
    },
    close() {},
  }
}

/** A captured page that has loaded `/` of `routes`, in a project of `files`. All of it ends with the test. */
export async function openCaptured(browser, routes, { files, ...options } = {}) {
  const project = createProject(files, { modules: null })
  const app = await serve(routes)
  const page = await browser.newPage()
  const trace = memoryTrace()
  const { ready, settle, stop } = capture(page.session, { root: project.dir, sink: () => trace, ...options })
  onTestFinished(async () => {
    stop()
    await page.close()
    app.close()
    rmSync(dirname(project.dir), { recursive: true, force: true })
  })
  await ready
  await page.goto(app.url)
  return { project, app, page, trace, settle }
}
