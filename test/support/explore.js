import { fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createProject, repo } from './project.js'

/** A project with a cache folder of its own. `explore` gives the JSON reply, with the exit code as `code`. */
export function exploringProject(files = {}, env = {}) {
  const cache = mkdtempSync(join(tmpdir(), 'cyscope-cache-'))
  const project = createProject(files, { modules: null, env: { XDG_CACHE_HOME: cache, ...env } })
  return {
    ...project,
    cache,
    async explore(...args) {
      const { code, stdout } = await project.cli('explore', ...args, '--json')
      return { code, ...JSON.parse(stdout) }
    },
    /** The first word of the reply to each flow. */
    async verdicts(flows, timeoutMs) {
      const mcp = await project.mcp()
      const words = []
      for (const flow of flows)
        words.push((await mcp.call('do', { steps: [flow], options: `--timeout ${timeoutMs}` })).text.match(/^\w+/)[0])
      return words
    },
    async dispose() {
      await project.dispose()
      rmSync(cache, { recursive: true, force: true, maxRetries: 10 })
    },
  }
}

/** The example app in `examples/library`. */
export async function startLibrary({ repaired = false, port = 0 } = {}) {
  const child = fork(join(repo, 'examples', 'library', 'server.js'), repaired ? ['--repaired'] : [], {
    env: { ...process.env, PORT: String(port) },
    execArgv: [],
    silent: true,
  })
  const url = String(await once(child.stdout, 'data')).trim()
  return { url, port: new URL(url).port, close: () => (child.kill(), once(child, 'exit')) }
}
