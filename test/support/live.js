import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll } from 'vitest'
import { findBrowser } from '../../src/live/links/find-browser.ts'
import { killTree } from '../../src/platform/kill-tree.ts'
import { createProject } from './project.js'
import { serve } from './server.js'

/** A project, a server for `routes` and an MCP client, for all the tests of a file. */
export function useLiveApp(routes = {}, files = {}, options = {}) {
  let pages = 0
  const app = {
    routes,
    /** The reply to some steps, without its fence. */
    async do(steps, flags) {
      const { text } = await app.mcp.call('do', { steps, options: flags })
      return text.replace(/<\/?page-data>\n?/g, '').trim()
    },
    /** Opens a new page of that HTML, and gives the reply to the steps after it. */
    async on(html, steps, flags) {
      routes[`/page${++pages}`] = `<!doctype html>${html}`
      await app.do(`open ${app.url}/page${pages}`, flags)
      return app.do(steps, flags)
    },
  }
  beforeAll(async () => {
    app.cache = mkdtempSync(join(tmpdir(), 'cyscope-cache-'))
    app.server = await serve(routes)
    app.url = app.server.url
    app.project = createProject(files, { ...options, env: { XDG_CACHE_HOME: app.cache, ...options.env } })
    app.mcp = await app.project.mcp()
  })
  afterAll(async () => {
    await app.project.dispose()
    app.server.close()
    rmSync(app.cache, { recursive: true, force: true, maxRetries: 10 })
  })
  return app
}

/** A browser that cyscope did not start, with a debug port. */
export async function startOwnBrowser(url, { port = 0, flags = [] } = {}) {
  const profile = mkdtempSync(join(tmpdir(), 'cyscope-own-'))
  const usual = [
    '--headless',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ]
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const args = [...usual, ...sandbox, ...flags, `--remote-debugging-port=${port}`, `--user-data-dir=${profile}`, url]
  const child = spawn(findBrowser(undefined, profile, process.env), args, {
    stdio: ['ignore', 'ignore', 'pipe'],
    // It is killed, and would leave its socket's folder behind.
    env: { ...process.env, TMPDIR: profile },
    detached: process.platform !== 'win32',
  })
  const exited = once(child, 'exit')
  let output = ''
  const address = await new Promise((resolve) => {
    child.stderr.on('data', (text) => {
      const found = /DevTools listening on (\S+)\s/.exec((output += text))
      if (found) resolve(new URL(found[1]))
    })
  })
  return {
    port: Number(address.port),
    pages: async () =>
      (await (await fetch(`http://${address.host}/json/list`)).json()).filter(({ type }) => type === 'page'),
    openTab: (at) => fetch(`http://${address.host}/json/new?${at}`, { method: 'PUT' }),
    async close() {
      if (child.exitCode === null && child.signalCode === null) killTree(child.pid)
      await exited
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
