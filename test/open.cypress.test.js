// One real `cypress open`, on a virtual display. The tests follow each other as a session would.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { PNG } from 'pngjs'
import { afterAll, describe, expect, test } from 'vitest'
import { createProject } from './support/project.js'
import { serve } from './support/server.js'

let gate = Promise.resolve()
const other = await serve({ '/': '<h1>Pay</h1>' })
const app = await serve({
  '/': `<h1>Shop</h1><input type=password id=pw><button id=add>Add</button><p id=count>0</p><script>
    add.onclick = () => { count.textContent++; fetch('/api/cart') }
    localStorage.theme ??= 'dark'
    const request = indexedDB.open('shop')
    request.onupgradeneeded = () => request.result.createObjectStore('orders')
    request.onsuccess = () => {
      const orders = request.result.transaction('orders', 'readwrite').objectStore('orders')
      orders.count().onsuccess = ({ target }) => target.result || orders.add({ total: Date.now() }, 1)
    }
  </script>`,
  '/api/cart': (_, response) => response.writeHead(500).end('price is null'),
  '/gate': (_, response) => gate.then(() => response.end('open')),
})

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}
const launchpadPort = await freePort()

const project = createProject({
  'cypress.config.js': `module.exports = { e2e: { baseUrl: '${app.url}', supportFile: false }, env: { API_KEY: 'k3Vd8sLq0ZkR7nWc' } }`,
  '.config/Cypress/cy/production/projects/__global__/state.json': JSON.stringify({
    majorVersionWelcomeDismissed: { 14: Date.now() },
  }),
  'cypress/e2e/cart.cy.js': `describe('Cart', { testIsolation: false }, () => {
  it('adds', () => {
    cy.visit('/')
    cy.get('#add').click()
    cy.get('#count', { timeout: 500 }).should('have.text', '2')
  })
  it('signs in', () => {
    cy.get('h1')
    cy.request({ url: '/gate', timeout: 100000 })
    cy.get('#pw').type('hunter-Two-42')
  })
})`,
  'cypress/e2e/origins.cy.js': `it('stays', () => cy.visit('/'))
it('moves the runner', () => cy.visit('http://127.0.0.1:${other.port}/').get('h1'))`,
})
Object.assign(project.env, {
  DISPLAY: undefined,
  XDG_CONFIG_HOME: join(project.dir, '.config'),
  ELECTRON_EXTRA_LAUNCH_ARGS: `--remote-debugging-port=${launchpadPort}`,
})

const text = async (...args) => (await project.cli(...args)).stdout
const window = (...args) => project.json('window', ...args)
async function steps(app, source, ...flags) {
  const { code, stdout } = await project.cli('do', source, '--app', app, ...flags)
  expect(code, stdout).toBe(0)
  return stdout
}
const inApp = (source) => steps('cypress', source)
const countsOf = ({ specs: [spec] }) => [spec.passed, spec.failed]
const poll = (read) => expect.poll(read, { timeout: 60_000, interval: 300 })

function closeGate() {
  let open
  gate = new Promise((resolve) => (open = resolve))
  return open
}

afterAll(async () => {
  await project.dispose()
  for (const server of [app, other]) server.close()
})

test('says what is wrong with a call before it starts anything', async () => {
  expect(await project.cli('window')).toMatchObject({ code: 2, stdout: expect.stringContaining('Cypress is not open') })
  expect(await text('window', 'shut')).toContain('takes one of: status, wait')
  expect(await text('open', '--', '--spec', 'x')).toMatch(/unknown option '--spec'[^]*--browser/)
})

describe.runIf(process.platform === 'linux')('in the window', () => {
  test('opens the browser that it was told to', async () => {
    expect(await text('open', '--', '--e2e', '--browser', 'chromium')).toMatch(/^OPEN/)
    await poll(() => text('window')).toContain('the list of specs')
  })

  test('chooses a spec, waits for its failure, shows the queue and waits for the end', async () => {
    const openGate = closeGate()
    expect(await window('spec', 'cart')).toEqual({ runId: 'r1', spec: 'cypress/e2e/cart.cy.js' })
    expect(await window('wait', 'failure')).toMatchObject({ runId: 'r1', state: 'running', specs: [{ failed: 1 }] })
    await poll(() => window()).toMatchObject({
      running: true,
      test: ['Cart', 'signs in'],
      queue: [
        { name: 'get', arg: 'h1', state: 'done' },
        { name: 'request', state: 'running' },
        { name: 'get', arg: '#pw', state: 'queued' },
        { name: 'type', state: 'queued' },
      ],
    })
    expect(await text('window')).not.toContain('hunter')
    expect(await text('window', 'pin', '1')).toContain('pins nothing while it runs')
    expect(await window('wait', 'failure', '--timeout', '0.2')).toEqual({ timedOut: true, running: 'r1' })
    openGate()
    const run = await window('wait')
    expect([run.state, ...countsOf(run)]).toEqual(['finished', 1, 1])
  })

  test('stores the run as `run` would', async () => {
    expect(await text('timeline', 'f1')).toMatch(/api\/cart.*500/)
    expect(await text('dom', 'f1', '--step', '1', '--selector', '#count')).toContain('0')
    expect(await text('results', 'r1')).toContain('cypress/e2e/cart.cy.js')
  })

  test('expands a test, pins a step and tells which is pinned', async () => {
    const shown = () => window('eval', "document.querySelector('.reporter').innerText")
    expect((await shown()).value).not.toContain('#pw')
    expect(await window('expand', 'signs in')).toEqual({ test: 't2' })
    expect((await shown()).value).toContain('#pw')
    expect(await window('pin', '3', 'f1')).toEqual({ test: 't1', step: 3 })
    expect((await window()).pinned).toMatchObject({ test: 't1', step: 3, text: expect.stringContaining('click') })
    await window('pin', '4', 't2')
    expect(await text('window')).toMatch(/pinned t2 step 4 type\n/)
    await window('unpin')
    expect((await window()).pinned).toBeNull()
    expect(await text('window', 'pin', '9', 'f1')).toContain('has 5 steps')
  })

  test('takes screenshots, and evaluates in the runner, also over MCP', async () => {
    const widthOf = async (what) => PNG.sync.read(readFileSync((await window('screenshot', what)).file)).width
    expect(await widthOf('app')).toBeLessThan((await widthOf('runner')) - 300)
    const { call } = await project.mcp()
    const { content } = await call('project', { action: 'window', args: ['screenshot app'] })
    expect(content[1]).toMatchObject({ type: 'image' })
    const answer = await call('project', {
      action: 'window',
      args: ['eval', '[Cypress.spec.name, Cypress.env().API_KEY]'],
    })
    expect(answer.text).toMatch(/\["cart.cy.js","\[redacted/)
  })

  test('reads the live app, but only when a call names it', async () => {
    const read = await inApp('snap; eval location.href; storage local; storage idb shop/orders')
    expect(read).toMatch(/Shop[^]*localhost:\d+\/[^]*theme = dark[^]*total/)
    expect(await text('dom', '--selector', '#count')).toContain('1')
    expect(await text('do', 'eval location.href')).toContain('about:blank')
    await project.cli('do', 'close')
  })

  test('clears the state but for a skip list, and proves the restart', async () => {
    await inApp(`eval "localStorage.theme = 'light'; localStorage.basket = 'full'"`)
    const total = async () => (await inApp('storage idb shop/orders')).replace(/[^]*total\D+(\d+)[^]*/, '$1')
    const before = await total()
    const restart = await window('rerun', '--clear', 'all', '--keep', 'theme')
    expect(restart).toMatchObject({ previous: 'r1', runId: expect.not.stringMatching(/^r1$/) })
    expect(await window('wait')).toMatchObject({ runId: restart.runId, state: 'finished' })
    expect(Number(await total())).toBeGreaterThan(Number(before))
    const storage = await inApp('storage local')
    expect(storage).toContain('theme = light')
    expect(storage).not.toContain('basket')
  })

  test('a run that the person stops is no verdict', async () => {
    const openGate = closeGate()
    const { runId } = await window('rerun')
    await poll(async () => (await window()).test).toEqual(['Cart', 'signs in'])
    await window('eval', "document.querySelector('button.stop').click()")
    expect(await window('wait')).toMatchObject({ runId, state: 'cancelled' })
    openGate()
  })

  test('runs a new spec, and never old code after a save', async () => {
    const save = (code) => project.write({ 'cypress/e2e/new.cy.js': code })
    save(`it('is new', () => {})`)
    await window('spec', 'cypress/e2e/new.cy.js')
    expect(countsOf(await window('wait'))).toEqual([1, 0])
    save(`it('is broken', () => { cy.visit('/'; })`)
    const { runId } = await window('rerun')
    expect(await window('wait')).toMatchObject({ runId, specs: [{ failed: 1, error: { name: 'CompileError' } }] })
    save(`it('is mended', () => {})`)
    await window('rerun')
    expect(await window('wait')).toMatchObject({ specs: [{ passed: 1, tests: [{ title: ['is mended'] }] }] })
  })

  test('follows a relaunch, here in Electron, and stores a run that the person starts as one, across a change of origin', async () => {
    const asPerson = (source) => steps('launchpad', source, '--timeout', '30000')
    await asPerson(`attach ${launchpadPort} --target __launchpad; click button:Close`)
    await poll(() => text('window')).toContain('no browser open')
    await asPerson(`click Electron; click "button:Start E2E Testing in Electron"; close`)
    await poll(() => text('window', 'eval', 'document.body.innerText')).toContain('origins')
    await window('eval', "[...document.querySelectorAll('a')].find((link) => link.href.includes('origins')).click()")
    const run = await window('wait')
    expect(run).toMatchObject({ state: 'finished', browser: expect.stringMatching(/^electron/) })
    expect(countsOf(run)).toEqual([2, 0])
    expect(await inApp('snap')).toContain('Pay')
  })

  test('closes', async () => {
    expect(await text('status')).toContain('open   Cypress, electron')
    expect(await window('close')).toEqual({ closed: true })
    expect(await text('window')).toContain('Cypress is not open')
  })
})
