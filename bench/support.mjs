import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { extname, join } from 'node:path'
import { installFixture } from '../scripts/setup/packages.mjs'
import { repo } from '../test/support/project.js'

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)]
export const median = (values) => quantile(values, 0.5)

export function printTable([head, ...rows]) {
  console.log(`\n${[head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n')}`)
}

/** Milliseconds that the work took, and what it gave. */
export async function timed(work) {
  const start = performance.now()
  const value = await work()
  return { ms: performance.now() - start, value }
}

/** A `node_modules` with Cypress, the kitchen-sink suite and two heavy libraries. */
export function benchModules() {
  const modules = join(repo, '.cache', 'bench', 'node_modules')
  const dependencies = {
    '@faker-js/faker': '9.9.0',
    '@testing-library/cypress': '10.1.3',
    cypress: '14.5.4',
    'cypress-example-kitchensink': '4.0.0',
  }
  installFixture({ name: 'benchmark', dependencies, modules })
  return modules
}

/** Plain `cypress run` in a project. Gives what it printed. */
export async function cypressRun({ dir, env }, ...args) {
  const bin = join(dir, 'node_modules', 'cypress', 'bin', 'cypress')
  const child = spawn(process.execPath, [bin, 'run', ...args], { cwd: dir, env, stdio: ['ignore', 'pipe', 'ignore'] })
  let output = ''
  child.stdout.on('data', (text) => (output += text))
  await once(child, 'close')
  return output
}

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.png': 'image/png' }

/** Serves the kitchen sink's pages on the port that its specs name. */
export async function serveKitchenSink(modules) {
  const app = join(modules, 'cypress-example-kitchensink', 'app')
  const server = createServer((request, response) => {
    const path = join(app, new URL(request.url, 'http://localhost').pathname)
    const file = [`${path}.html`, path, join(path, 'index.html')].find((each) => extname(each) && existsSync(each))
    if (!file) return response.writeHead(404).end()
    response
      .writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' })
      .end(readFileSync(file))
  }).listen(8080, '127.0.0.1')
  await once(server, 'listening')
  return () => server.close().closeAllConnections()
}
