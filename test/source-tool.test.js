import { rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { PageReplay } from '../src/trace/dom/replay.ts'
import { launchBrowser, recordPage } from './support/browser.js'
import { storeRun } from './support/store-run.js'
import { serve } from './support/server.js'
import { sourceApp } from './support/source-app.js'

const files = {
  'cypress.config.js': 'module.exports = { e2e: {} }',
  'cypress/support/commands.js': `Cypress.Commands.add('seed', () => {})`,
  'cypress/e2e/login.cy.js': `import { LOGIN } from '../../paths'
describe('Login', () => {
  beforeEach(() => cy.seed().intercept('POST', '/api/session', { fixture: 'me.json' }))
  it('works', () => {
    const password = 'tr0ub4dor-and-3'
    cy.visit(LOGIN).get('[name=email]').type('a')
    cy.get('li:nth-child(2) [title="tr0ub4dor-and-3"]').should('exist')
  })
})`,
  'cypress/e2e/broken.cy.js': 'it(',
  'tests/about.spec.ts': `test('about', async ({ page }) => { await page.goto('http://localhost:3000/about') })`,
  'paths.js': `export const LOGIN = '/sign-in'`,
  'app/sign-in/page.jsx': `export default () => <form><input name="email" /><button id="forgot">Forgot it</button></form>`,
  'app/about/page.jsx': 'export default () => <a href="/sign-in">Log in</a>',
  'app/faq/page.jsx': '',
  'app/checkout/[id]/page.jsx': `export default () => <form onSubmit={() => api.post('/pay')}><input name="card" /></form>`,
  '.env': 'ODD_NAME=hidden-value',
}

test('lists specs and shows one, over MCP and without its secrets', async () => {
  const { call } = await sourceApp(files, ['next']).mcp()
  expect((await call('source')).text).toMatch(/2 specs[^]*broken.cy.js {2}does not parse[^]*login.cy.js {2}1 test/)
  const target = 'cypress/e2e/login.cy.js'
  const replies = await Promise.all(['specs', 'read', 'lint'].map((action) => call('source', { action, target })))
  const [tree, read, lint] = replies.map(({ text }) => text)
  expect(tree).toContain('2-9 describe Login\n  3-3 beforeEach\n  4-8 it works')
  expect(tree).toContain('intercepts POST /api/session (line 3)\nfixtures me.json (line 3)')
  expect(tree).toContain('commands seed (cypress/support/commands.js:1)')
  expect(read).toContain("6     cy.visit(LOGIN).get('[name=email]')")
  expect(lint).toContain('login.cy.js:7 brittle-selector')
  const context = await call('source', { action: 'context', target: 'password' })
  expect(read + lint + context.text).not.toContain('tr0ub4dor')
  expect((await call('source', { text: 'it.only("a", () => expect(1))' })).text).toContain('text:1 only')
})

test('reads a range, pages a long file, and refuses what it must not show', async () => {
  const project = sourceApp({ ...files, 'long.js': 'const value = compute(1)\r\n'.repeat(3000), 'a.png': '\0\0' })
  symlinkSync(join(project.dir, '..'), join(project.dir, 'up'), 'junction')
  const { call } = await project.mcp()
  const read = async (target) => (await call('source', { action: 'read', target })).text
  expect(await project.json('source', 'read', 'long.js:2-3')).toMatchObject({ from: 2, to: 3, totalLines: 3000 })
  expect(await read('long.js')).toMatch(/more lines: repeat with --lines \d+-3000$/)
  for (const [target, message] of Object.entries({
    '../x': 'outside the project',
    'up/x': 'outside the project',
    '.env': 'holds credentials',
    'a.png': 'not text',
    app: 'is a folder',
    'nope.js': 'There is no file',
    'long.js:9-2': 'Give lines as',
    'paths.js:5': 'only 1 line',
  })) {
    expect(await read(target)).toContain(message)
  }
})

test('routes follow each edit, and say what came and went', async () => {
  const table = (...paths) => `export default ${JSON.stringify(paths.map((path) => ({ path })))}`
  const project = sourceApp({
    'main.js': `import { useRoutes } from 'react-router'; import table from './table'; useRoutes(table)`,
    'table.js': table('/a', '/b/:id'),
    'server.js': '',
  })
  const routes = () => project.json('source', 'routes')
  expect(await routes()).toMatchObject({ routes: [{ path: '/a', file: 'table.js' }, { path: '/b/:id' }], added: [] })
  project.write({ 'table.js': table('/c', '/b/:id') })
  expect(await routes()).toMatchObject({ added: ['/c'], removed: ['/a'] })
  project.write({ 'server.js': `require('express')().get('/ping', pong)` })
  expect((await project.cli('source', 'routes')).stdout).toContain('added since the last scan: /ping')
  expect((await project.json('source', 'routes', '/b/7')).routes).toHaveLength(1)
  rmSync(join(project.dir, 'main.js'))
  expect(await routes()).toMatchObject({ routes: [{ path: '/ping' }], added: [] })
})

test('what a new process recalls of a page file gives way to an edit', async () => {
  const pages = Array.from({ length: 60 }, (_, i) => [`app/p${i}/route.js`, 'export function GET() {}'])
  const project = sourceApp(Object.fromEntries(pages), ['next'])
  const methods = async () =>
    JSON.parse((await project.cli('source', 'routes', '--json')).stdout).routes.map((route) => route.methods[0])
  expect(await methods()).toEqual(Array(60).fill('GET'))
  writeFileSync(join(project.dir, 'app/p0/route.js'), 'export function PUT() {}')
  expect(await methods()).toEqual(['PUT', ...Array(59).fill('GET')])

  const scanAfter = (text) => (project.write({ 'app/p0/route.js': text }), project.json('source', 'routes', '/p0'))
  expect(await scanAfter('export function PUT() { log() }')).toMatchObject({ routes: [{ guards: [] }] })
  expect(await scanAfter('export function PUT() { requireUser() }')).toMatchObject({
    routes: [{ guards: ['app/p0/route.js'] }],
  })
  expect(await scanAfter('export function PUT( {')).toMatchObject({ skipped: [{ file: 'app/p0/route.js' }] })
  expect(await scanAfter('export function POST() {}')).toMatchObject({ routes: [{ methods: ['POST'] }], skipped: [] })
})

test('forms, context and coverage from source', async () => {
  const { call } = await sourceApp(files, ['next']).mcp()
  const source = async (action, target) => (await call('source', { action, target })).text
  expect(await source('forms', '/checkout/7')).toContain('field [name="card"]\n  calls POST /pay')
  expect(await source('forms', '/nothing')).toContain('No route matches')
  expect((await source('context', 'log in')).split('\n')[2]).toBe('== app/sign-in/page.jsx /sign-in')
  const coverage = await source('coverage')
  expect(coverage).toMatch(/^2 of 4 routes with no test, 1 more[^]*\n\/checkout\/:id NO TEST[^]*\n\/faq NO TEST/)
  expect(coverage).toMatch(/\/sign-in named in cypress\/e2e\/login.cy.js.*\n {2}untouched #forgot "Forgot it"\n/)
  expect(coverage).not.toContain('/about')
})

test('a recorded run replaces what the source of its spec suggests', async () => {
  const server = await serve({ '/faq': '<button id="open"><b>Open</b></button><button id="ask">Ask us</button>' })
  const browser = await launchBrowser()
  onTestFinished(() => Promise.all([browser.close(), server.close()]))
  const { page, events } = await recordPage(browser, `${server.url}/faq`)
  const clicked = [...new PageReplay(events).at(1).nodes.values()].find(({ name }) => name === 'b')
  events.at(-1).subject = { count: 1, elements: [{ node: clicked.id, label: 'b', visible: true, box: [0, 0, 1, 1] }] }
  await page.close()

  const project = sourceApp(files, ['next'])
  const spec = 'cypress/e2e/login.cy.js'
  storeRun(project.dir, { [spec]: { 'Login > works': 'failed' } }, (writer) => {
    const trace = writer.openTrace()
    for (const event of events) trace.write(event)
    trace.close()
    const error = { name: 'AssertionError', message: 'Expected to find element', source: { file: spec, line: 7 } }
    Object.assign(writer.record.specs[0].tests[0].attempts[0], { trace: trace.id, error })
  })
  const { routes } = await project.json('source', 'coverage')
  expect(routes.find(({ path }) => path === '/faq')).toMatchObject({
    tests: [spec],
    recorded: true,
    untouched: [{ selector: '#ask', label: 'Ask us' }],
  })
  expect(routes.find(({ path }) => path === '/sign-in').tests).toEqual([])
  expect((await project.cli('source', 'lint', spec)).stdout).toContain('(may explain r1:f1)')

  rmSync(join(project.dir, 'app'), { recursive: true })
  expect((await project.cli('source', 'coverage')).stdout).toMatch(/\/faq seen in .*\n {2}untouched #ask/)
})

test("context takes whole words and a route's forms; specs and coverage work out a computed visit", async () => {
  const { call } = await sourceApp(
    {
      'pages/index.jsx': '',
      'pages/[slug].jsx': '',
      'pages/cart.jsx': '',
      'pages/help.jsx': '',
      'pages/stock.jsx': '',
      'cypress/pages.js': `class Cart { url = '/cart' }; navigateTo('/help'); cy.request({ url: '/stock' })`,
      'pages/login.jsx': `import Credentials from '../Credentials'\nexport default () => <Credentials />`,
      'Credentials.jsx': `export default () => <form><input name="user" /></form>`,
      'CatalogInstaller.js': 'logInfo("designing a dialog in here")',
      'session.js': 'export const userSignIn = () => {}',
      'cypress/urls.js': `export default require('deepmerge')({ at: { door: '/login' } }, { at: { other: '/x' } })`,
      'cypress/e2e/a.cy.js': `import urls from '../urls'\nit('a', () => cy.visit(urls.at.door).visit('localhost:3000'))`,
    },
    ['next'],
  ).mcp()
  const source = async (action, target) => (await call('source', { action, target })).text
  expect((await source('context', 'login')).match(/(?<=^== )[^c]\S+/gm)).toEqual([
    'pages/login.jsx',
    'Credentials.jsx',
    'session.js',
  ])
  expect(await source('specs', 'a.cy.js')).toMatch(/visits .*\/login \(line 2/)
  expect((await source('coverage')).match(/^\S+(?= NO TEST)/gm)).toEqual(['/:slug', '/stock'])
})
