// What other versions of Cypress do differently, played by stand-ins for the parts concerned.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { requireFlag, ROUTER_VARIABLE } from '../src/cypress/config-process/protocol.ts'
import { Peer } from '../src/platform/rpc.ts'
import { privateSocket } from '../src/platform/sockets.ts'
import { createProject, repo } from './support/project.js'
import { countsOf, errorsOf } from './support/runs.js'

function disposable(files) {
  const project = createProject(files, { modules: null })
  onTestFinished(() => project.dispose())
  return project
}

const withCypress = (run) =>
  disposable({
    'cypress.config.js': 'module.exports = { e2e: {} }',
    'cypress/e2e/a.cy.js': `it('pays', () => {})`,
    'node_modules/cypress/package.json': '{ "name": "cypress", "version": "16.0.0" }',
    'node_modules/cypress/index.js': `exports.run = ${run}`,
  })

describe('a Cypress that starts no config process that cyscope knows', () => {
  const unhooked = `async ({ exit, quiet }) => {
    if (!quiet) console.log('(Run Starting)')
    await new Promise((resolve) => setTimeout(resolve, exit === false ? 1e9 : 500))
    const tests = [{ title: ['pays'], state: 'failed', displayError: 'Error: no k3Vd8sLq0ZkR', attempts: [{ state: 'failed' }] }]
    const stats = { passes: 0, failures: 1, pending: 0, skipped: 0 }
    return { config: { env: { API_KEY: 'k3Vd8sLq0ZkR' } }, runs: [{ spec: { relative: 'cypress/e2e/a.cy.js' }, stats, tests }] }
  }`

  test('still gives its verdict', async () => {
    const result = await withCypress(unhooked).json('run')
    expect([result.mode, countsOf(result), errorsOf(result)]).toEqual(['cold', '0/1/0/0', ['no [redacted]']])
    expect(result.notes.join()).toMatch(/no trace: cyscope could not attach/)
  })

  test.each([
    ['run --test pays', /Single tests cannot be chosen/],
    ['config', /could not attach/],
  ])('is ended before `%s` runs what was not asked for', async (call, message) => {
    const { code, stdout } = await withCypress(unhooked).cli(...call.split(' '), '--no-daemon')
    expect([code, stdout]).toEqual([2, expect.stringMatching(message)])
  })
})

test('an exit code that stands for a signal, as from Cypress 15, is told as a kill', async () => {
  const killed = `async () => ({ status: 'failed', failures: 137, message: 'Could not find Cypress test run results' })`
  expect((await withCypress(killed).cli('run', '--cold', '--no-daemon')).stdout).toMatch(/ended from outside/)
})

test('names the apostrophe in a path, which Cypress 14 reports as a bare syntax error', async () => {
  const stumbles = `async () => {
    console.log('missing ) after argument list\\nSyntaxError: missing ) after argument list\\n    at eval (<anonymous>)')
    return { status: 'failed', failures: 1, message: 'Could not find Cypress test run results' }
  }`
  expect((await withCypress(stumbles).cli('run', '--cold', '--no-daemon')).stdout).toMatch(/apostrophe/)
})

describe('the router', () => {
  const CHILD = 'plugins/child/require_async_child.js'

  /** Starts the hook on a config process with one handler, as a warm Cypress would. */
  async function route(event, handler, files) {
    const project = disposable({
      ...files,
      'cypress.config.js': 'module.exports = { e2e: {}, component: {} }',
      [CHILD]: `const send = (event, ...args) => process.send({ event, args })
        let handler
        process.on('message', async ({ event, args }) => {
          if (event === 'loadConfig') send('loadConfig:reply', { initialConfig: JSON.stringify(require('../../cypress.config.js')) })
          if (event === 'setupTestingType') {
            handler = ${handler}
            send('setupTestingType:reply', { registrations: [{ event: '${event}', eventId: 0 }] })
          }
          if (event === 'execute:plugins') send('promise:fulfilled:' + args[1].invocationId, null, await handler(...args[2]))
        })
        send('ready')`,
    })
    const address = privateSocket(project.dir)
    const server = createServer().listen(address)
    const env = {
      ...process.env,
      NODE_OPTIONS: requireFlag(join(repo, 'dist', 'config-hook.cjs')),
      [ROUTER_VARIABLE]: JSON.stringify({ address, bundleDir: join(project.dir, 'bundles') }),
    }
    const child = fork(join(project.dir, CHILD), ['--file', join(project.dir, 'cypress.config.js')], {
      env,
      execArgv: [],
    })
    onTestFinished(() => void (child.disconnect(), server.close()))
    const ready = once(child, 'message')
    const said = {}
    const router = new Peer((await once(server, 'connection'))[0], {
      configured: () => ({ warm: true }),
      devServerStarted: (canRefresh) => void (said.canRefresh = canRefresh),
      guard() {},
    })
    const ask = (name, ...args) => (child.send({ event: name, args }), once(child, 'message'))
    await ready
    await ask('loadConfig')
    await ask('setupTestingType', event === 'dev-server:start' ? 'component' : 'e2e', {})
    return { project, router, ask, said }
  }

  const REMEMBERS = `(() => { let first; return () => (first ??= require('fs').readFileSync(process.argv[3] + '.spec', 'utf8')) })()`
  test.each([
    ['comes from a module of another name', REMEMBERS],
    ['has another shape', `require('@cypress/webpack-batteries-included-preprocessor')({})`],
  ])('serves no old bundle when the default preprocessor %s', async (_, handler) => {
    const { project, router } = await route('file:preprocessor', handler, {
      'node_modules/@cypress/webpack-batteries-included-preprocessor/index.js': `module.exports = () => ${REMEMBERS}`,
    })
    for (const code of ['old', 'new']) {
      project.write({ 'cypress.config.js.spec': code })
      expect(await router.call('refresh', {})).toBeUndefined()
      expect(await router.call('bundle', 'a.cy.js')).toEqual({ path: code })
    }
  })

  test('finds a Vite dev server that is an ES module', async () => {
    const dir = 'node_modules/@cypress/vite-dev-server'
    const { ask, said, router, project } = await route(
      'dev-server:start',
      `(await import('@cypress/vite-dev-server')).devServer`,
      {
        [`${dir}/package.json`]: '{ "type": "module", "exports": "./dist/devServer.js" }',
        [`${dir}/dist/devServer.js`]: `import { writeFileSync } from 'node:fs'
          export const devServer = async () => void (await devServer.create())
          devServer.create = () => ({ config: {}, moduleGraph: { invalidateAll: () => writeFileSync(process.argv[3] + '.log', 'forgot') } })`,
      },
    )
    await ask('execute:plugins', 'dev-server:start', { invocationId: 'i1' }, [])
    await router.call('refresh', {})
    expect([said.canRefresh, project.read('cypress.config.js.log')]).toEqual([true, 'forgot'])
  })
})
