import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { createProject } from './support/project.js'
import { countsOf, errorsOf } from './support/runs.js'
import { serve } from './support/server.js'

const other = await serve({ '/': '<h1>Other</h1>' })
const otherUrl = `http://127.0.0.1:${other.port}`
let loads = 0
const app = await serve({
  '/loaded': (_, response) => response.end(String(++loads)),
  '/': '<h1>App</h1><script src=/app.js></script>',
  '/sw.js': '',
  '/app.js': (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/javascript', 'cache-control': 'max-age=3600' })
      .end(readFileSync(join(project.dir, 'public', 'app.js'))),
})
const free = await serve({})
free.close()

const files = (word) => ({
  spec: { 'cypress/e2e/fresh.cy.js': freshSpec(word) },
  import: { 'cypress/lib/word.js': `export const imported = '${word}'` },
  support: {
    'cypress/support/e2e.js': `import { word } from './word'\nCypress.Commands.add('word', () => word)\n// ${word}\nwindow.supportWord = '${word}'`,
  },
  'support import': { 'cypress/support/word.js': `export const word = '${word}'` },
  fixture: { 'cypress/fixtures/word.json': `["${word}"]` },
  'app file': { 'public/app.js': `window.word = '${word}'` },
  'task module': { 'plugins/word.js': `module.exports = '${word}'` },
  'file read by the config': { 'plugins/word.txt': word },
})
const freshSpec = (word) => `import { imported } from '../lib/word'
it('sees the files as they are', () => {
  const isGood = (each) => expect(each).to.equal('good')
  ;['${word}', imported, window.supportWord].forEach(isGood)
  cy.word().then(isGood)
  cy.fixture('word').its(0).then(isGood)
  cy.task('words').each(isGood)
  cy.visit('/').its('word').then(isGood)
})`

const project = createProject({
  ...Object.assign({}, ...Object.values(files('good'))),
  'cyscope.config.json': '{ "browser": "chromium" }',
  'cypress.config.js': `const fs = require('fs')
const words = [require('./plugins/word.js'), fs.readFileSync('plugins/word.txt', 'utf8')]
module.exports = { screenshotOnRunFailure: false, video: true, e2e: { baseUrl: '${app.url}', setupNodeEvents(on) {
  let tickets = 0
  const calls = []
  require('http').createServer((_, response) => response.end('plugin')).listen(${free.port})
  on('task', { words: () => words, ticket: () => ++tickets, variable: () => process.env.SHOP_MODE ?? null })
  on('before:run', ({ specs }) => void calls.push('before:run ' + specs.map(({ name }) => name)))
  on('before:spec', ({ name }) => void calls.push('before:spec ' + name))
  on('after:spec', ({ name }, { stats }) => void calls.push('after:spec ' + name + ' ' + stats.passes))
  on('after:run', ({ totalPassed }) => fs.writeFileSync('calls.log', [...calls, 'after:run ' + totalPassed].join('\\n')))
} } }`,
  'cypress/e2e/plain.cy.js': `it('passes', () => {})`,
  'cypress/e2e/leak.cy.js': `const cdp = (command, params) => Cypress.automation('remote:debugger:protocol', { command, params })
describe('state', { testIsolation: false }, () => {
  it('is as in a new browser, and is then spoilt', () => {
    cy.task('ticket').should('equal', 1)
    cy.request('http://localhost:${free.port}').its('body').should('equal', 'plugin')
    cy.visit('/').then(async (win) => {
      const found = {
        cookie: win.document.cookie, local: win.localStorage.length, session: win.sessionStorage.length,
        databases: (await win.indexedDB.databases()).length, caches: (await win.caches.keys()).length,
        workers: (await win.navigator.serviceWorker.getRegistrations()).length,
        lodash: Cypress._.leaked, jquery: Cypress.$.fn.leaked, chai: 'leaked' in chai.Assertion.prototype,
        runner: window['t' + 'op'].leaked, zone: Intl.DateTimeFormat().resolvedOptions().timeZone === 'Asia/Tokyo',
        keyboard: Cypress.Keyboard.getConfig().keystrokeDelay === 77, threshold: chai.config.truncateThreshold === 7,
      }
      expect(Object.keys(found).filter((name) => found[name]).join()).to.equal('')
      win.document.cookie = 'a=1'
      win.localStorage.a = win.sessionStorage.a = Cypress._.leaked = Cypress.$.fn.leaked = window['t' + 'op'].leaked = 1
      chai.Assertion.addMethod('leaked', () => {})
      chai.config.truncateThreshold = 7
      Cypress.Keyboard.defaults({ keystrokeDelay: 77 })
      await new Promise((done) => (win.indexedDB.open('db').onsuccess = done))
      await win.caches.open('cache')
      await win.navigator.serviceWorker.register('/sw.js')
      await cdp('Emulation.setTimezoneOverride', { timezoneId: 'Asia/Tokyo' })
    })
  })
})`,
  'cypress/e2e/session.cy.js': `it('signs in anew', () => {
  let setUps = 0
  cy.session('user', () => void cy.setCookie('user', String(++setUps)), { cacheAcrossSpecs: true })
  cy.then(() => expect(setUps).to.equal(1))
})`,
  'cypress/e2e/reload.cy.js': `before(() => cy.task('ticket'))
it('has its hook run twice, as the runner moves', () => {
  cy.visit('${otherUrl}/').then((win) => {
    expect(win.sessionStorage.length).to.equal(0)
    win.sessionStorage.a = 1
  })
  cy.task('ticket').should('equal', 3)
})`,
  'cypress/e2e/env.cy.js': `it('has the environment', () => {
  cy.task('variable').then((variable) => { throw new Error(JSON.stringify([variable, Cypress.env()])) })
})`,
})
const run = (...args) => project.json('run', ...args)
const pidOfCypress = async () => /warm .*pid (\d+)/.exec((await project.cli('status')).stdout)?.[1]
const untilReadyFor = (spec) =>
  expect
    .poll(async () => (await project.cli('status')).stdout, { timeout: 60_000 })
    .toContain(`ready for cypress/e2e/${spec}.cy.js`)
async function expectPass(...args) {
  const result = await run(...args)
  expect([result.mode, errorsOf(result), result.specs?.every(({ passed }) => passed)], args.join(' ')).toEqual([
    'warm',
    [],
    true,
  ])
  return result
}
afterAll(async () => {
  await project.dispose()
  app.close()
  other.close()
})

describe('without a restart', () => {
  let pid
  test('the first run is warm, and says that it makes no video', async () => {
    expect((await expectPass('fresh')).notes.join()).toMatch(/no video/)
    pid = await pidOfCypress()
  })

  test.each(Object.keys(files()))('an edit of the %s is seen at once', async (kind) => {
    project.write(files('evil')[kind])
    expect(errorsOf(await run('fresh'))).toEqual([expect.stringContaining("expected 'evil' to equal 'good'")])
    await untilReadyFor('fresh')
    project.write(files('good')[kind])
    await expectPass('fresh')
  })

  test('a spec that is opened ahead runs nothing until it is asked for, and may break or give way', async () => {
    const spec = (code) => project.write({ 'cypress/e2e/ahead.cy.js': code })
    const counting = `const request = new XMLHttpRequest()
      request.open('GET', '/loaded', false)
      request.send()
      it('passes', () => {})`
    spec(counting)
    await expectPass('ahead')
    await untilReadyFor('ahead')
    await expectPass('plain')
    expect(project.read('calls.log')).not.toContain('ahead')
    await expectPass('ahead')
    await untilReadyFor('ahead')
    expect(loads).toBe(2)

    spec('it(')
    expect(errorsOf(await run('ahead'))).toEqual([expect.stringContaining('Unexpected token')])
    await untilReadyFor('ahead')
    spec(counting)
    await expectPass('ahead')
    expect(project.read('calls.log').match(/before:spec .*/g)).toEqual(['before:spec ahead.cy.js'])
    expect(loads).toBe(3)
  })

  test('a new spec, and a new file that takes the place of an import, are seen', async () => {
    project.write({
      'cypress/e2e/new.cy.js': `import n from '../lib/n'\nit('is one', () => expect(n).to.equal(1))`,
      'cypress/lib/n/index.js': 'export default 1',
    })
    await expectPass('new')
    project.write({ 'cypress/lib/n.js': 'export default 2' })
    expect(countsOf(await run('new'))).toBe('0/1/0/0')
    rmSync(join(project.dir, 'cypress/e2e/new.cy.js'))
  })

  test.each(['leak', 'session', 'reload'])('nothing of %s reaches the next run', async (spec) => {
    await expectPass(spec)
    await untilReadyFor(spec)
    await expectPass(spec)
  })

  test('the handlers fire as in a cold run, and old assets are trashed', async () => {
    project.write({ 'cypress/downloads/old.txt': '' })
    await expectPass('plain', 'fresh')
    expect(existsSync(join(project.dir, 'cypress/downloads/old.txt'))).toBe(false)
    expect(project.read('calls.log').split('\n')).toEqual([
      'before:run plain.cy.js,fresh.cy.js',
      'before:spec plain.cy.js',
      'after:spec plain.cy.js 1',
      'before:spec fresh.cy.js',
      'after:spec fresh.cy.js 1',
      'after:run 2',
    ])
  })

  test('--changed runs what an edit can affect', async () => {
    const changed = async () =>
      (await run('plain', 'fresh', '--changed')).specs?.map(({ spec }) => /(\w+)\.cy/.exec(spec)[1])
    expect(await changed()).toBeUndefined()
    for (const kind of ['import', 'app file', 'fixture']) {
      project.write(files('good')[kind])
      expect([kind, await changed()]).toEqual([kind, ['fresh']])
    }
    project.write({ 'server/unknown.js': '' })
    expect(await changed()).toEqual(['plain', 'fresh'])
  })

  test('--watch runs again on a save', async () => {
    const watching = project.start(['run', 'plain', '--watch'])
    await expect.poll(() => watching.output.stdout, { timeout: 60_000 }).toMatch(/PASSED/)
    project.write({ 'cypress/e2e/plain.cy.js': `it('fails', () => { throw new Error('saved') })` })
    await expect.poll(() => watching.output.stdout, { timeout: 60_000 }).toMatch(/FAILED/)
    watching.child.kill('SIGINT')
    await watching.done
    project.write({ 'cypress/e2e/plain.cy.js': `it('passes', () => {})` })
  })

  test('runs from several callers queue', async () => {
    const mcp = await project.mcp()
    const [first, second, third] = await Promise.all([
      run('plain'),
      run('fresh'),
      mcp.call('run', { specs: ['plain'] }),
    ])
    expect([countsOf(first), countsOf(second), third.text]).toEqual([
      '1/0/0/0',
      '1/0/0/0',
      expect.stringMatching(/^PASSED/),
    ])
    expect(first.runId).not.toBe(second.runId)
  })

  test('a variable that only the plugins read reaches them', async () => {
    const { stdout } = await project.start(['run', 'env', '--json'], { env: { SHOP_MODE: 'sale' } }).done
    expect(JSON.parse(errorsOf(JSON.parse(stdout))[0])[0]).toBe('sale')
  })

  test('screenshots of the same name are filed under their own specs', async () => {
    // Cypress itself takes them all for its first spec's.
    const specs = ['env.cy.js', 'plain.cy.js']
    const paths = specs.map((spec) => `cypress/e2e/${spec}`)
    const before = Object.fromEntries(paths.map((path) => [path, project.read(path)]))
    for (const path of paths) project.write({ [path]: `it('shoots', () => { cy.screenshot('page') })` })
    await expectPass(...specs)
    project.write(before)
    const saved = readdirSync(join(project.dir, 'cypress/screenshots'), { recursive: true })
    expect(saved.filter((file) => file.endsWith('.png')).sort()).toEqual(specs.map((spec) => join(spec, 'page.png')))
  })

  test('all that was one Cypress', async () => expect(await pidOfCypress()).toBe(pid))
})

test('values from cypress.env.json, the environment and --env arrive as they are, in a new Cypress', async () => {
  const valuesIn = async (running) => JSON.parse(errorsOf(JSON.parse((await running.done).stdout))[0])[1]
  project.write({ 'cypress.env.json': '{ "fromFile": 1 }' })
  expect(await valuesIn(project.start(['run', 'env', '--json']))).toMatchObject({ fromFile: 1 })
  const flags = ['list=a,b="c"', 'zip=007', 'n=3', 'on=true', '{"deep":{"a":[1]}}'].flatMap((pair) => ['--env', pair])
  expect(
    await valuesIn(project.start(['run', 'env', '--json', ...flags], { env: { CYPRESS_fromShell: 'x' } })),
  ).toMatchObject({
    fromShell: 'x',
    list: 'a,b="c"',
    zip: '007',
    n: 3,
    on: true,
    deep: { a: [1] },
  })
})

test('without baseUrl, the runner stays on the app’s origin only for specs that cannot tell', async () => {
  project.write({
    'cypress.config.js': `let tickets = 0
      module.exports = { e2e: { supportFile: false, setupNodeEvents(on) { on('task', { ticket: () => ++tickets }) } } }`,
    'cypress/e2e/visit.cy.js': `it('finds nothing stored', () => {
      cy.visit('${otherUrl}/').then((win) => {
        expect(win.sessionStorage.length + win.localStorage.length).to.equal(0)
        win.sessionStorage.a = win.localStorage.a = 1
      })
    })`,
    'cypress/e2e/home.cy.js': `it('is at home', () => expect(location.hostname).to.equal('localhost'))`,
  })
  const pids = new Set()
  for (const specs of [['visit'], ['visit', 'reload'], ['visit', 'home'], ['visit']]) {
    const { specs: results } = await expectPass(...specs)
    expect(results.map(({ tests }) => tests.map(({ id }) => id)).join()).toBe(specs.map((_, n) => `t${n + 1}`).join())
    await untilReadyFor('visit')
    pids.add(await pidOfCypress())
  }
  project.write({ 'cypress/e2e/visit.cy.js': project.read('cypress/e2e/home.cy.js') })
  await expectPass('visit')
  expect([...pids]).toEqual([await pidOfCypress()])
})

test('a spec that reads the command log gets a Cypress that draws it', async () => {
  project.write({
    'cypress/e2e/log.cy.js': `it('finds it', () => { cy.wrap(null).should(() => expect(top.document.querySelector('.reporter')).to.exist) })`,
  })
  await expectPass('log')
})
