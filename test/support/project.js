import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const repo = fileURLToPath(new URL('../..', import.meta.url))
export const bin = join(repo, 'dist', 'cli.js')

/**
 * A throwaway project made from `{ path: contents }`, and the built product to run on it.
 * `modules` is the folder that becomes its node_modules, or null for none.
 */
export function createProject(files = {}, { modules = join(repo, 'node_modules'), env: extraEnv, name = 'app' } = {}) {
  const parent = realpathSync.native(mkdtempSync(join(tmpdir(), 'cyscope-')))
  const dir = join(parent, name)
  const env = {
    ...process.env,
    CI: undefined,
    GITHUB_ACTIONS: undefined,
    CYPRESS_CRASH_REPORTS: '0',
    CYSCOPE_DOCS_URL: 'off',
    NO_COLOR: '1',
    ...extraEnv,
  }
  const clients = []

  function write(more) {
    for (const [path, contents] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true })
      writeFileSync(join(dir, path), contents)
    }
  }

  /** Starts the CLI. `done` gives its exit code and output. */
  function start(args, options = {}) {
    const child = spawn(process.execPath, [bin, ...args], { cwd: dir, ...options, env: { ...env, ...options.env } })
    const output = { stdout: '', stderr: '' }
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text))
    }
    return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) }
  }
  const cli = (...args) => start(args).done

  /** A real MCP client on `cyscope mcp`. */
  async function mcp(...flags) {
    const client = new Client({ name: 'test', version: '1.0.0' })
    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [bin, 'mcp', ...flags],
      cwd: dir,
      env,
    })
    await client.connect(transport)
    clients.push(client)
    async function call(name, args = {}, options) {
      const result = await client.callTool({ name, arguments: args }, options)
      return { ...result, text: result.content[0].text }
    }
    return { client, transport, call }
  }

  write({ 'package.json': '{ "private": true }', ...files })
  if (modules) symlinkSync(modules, join(dir, 'node_modules'), 'junction')
  return {
    dir,
    env,
    write,
    read: (path) => readFileSync(join(dir, path), 'utf8'),
    start,
    cli,
    json: async (...args) => JSON.parse((await cli(...args, '--json')).stdout),
    mcp,
    async dispose() {
      await Promise.all(clients.map((client) => client.close()))
      await cli('stop')
      rmSync(parent, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
