import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { Store } from '../src/store/store.ts'
import { modules13 } from './support/cypress.js'
import { createProjectWithCyscope } from './support/installed.js'
import { repo } from './support/project.js'
import { serve } from './support/server.js'

const app = await serve({
  '/': `<h1>Shop</h1><input type=password id=pw><ul id=rows></ul><script>fetch('/api/cart').then((r) => r.json())</script>`,
  '/api/cart': (_, response) =>
    response.writeHead(500, { 'content-type': 'application/json' }).end('{"error":"price is null"}'),
})
afterAll(() => app.close())

const countsOf = ({ specs }) =>
  Object.fromEntries(specs.map(({ spec, passed, failed, flaky }) => [spec.split('/').at(-1), [passed, failed, flaky]]))

describe('under plain `cypress run`, in Electron, with a CommonJS config', () => {
  const project = createProjectWithCyscope({
    'cypress.config.js': `const { appendFileSync } = require('node:fs')
const log = (line) => appendFileSync('events.txt', line + '\\n')
module.exports = require('cyscope/plugin').withCyscope({
  e2e: {
    baseUrl: '${app.url}',
    async setupNodeEvents(on, config) {
      on('after:spec', () => log('replaced'))
      on('before:run', () => log('before:run'))
      await new Promise((resolve) => setTimeout(resolve, 10))
      on('after:spec', (spec) => log(spec.fileName))
      on('after:run', ({ totalFailed }) => log('failed ' + totalFailed))
      on('task', { double: (n) => n * 2 })
      return { ...config, env: { currency: 'EUR' } }
    },
  },
})`,
    'cypress/support/e2e.js': `require('cyscope/support')`,
    'cypress/e2e/broken.cy.js': `it('never', () => { cy.visit('/'; })`,
    'cypress/e2e/cart.cy.js': `it('has its plugins', () => {
  cy.task('double', 21).should('equal', 42)
  expect(Cypress.env('currency')).to.equal('EUR')
})
it('shows the rows', () => {
  cy.visit('/')
  cy.get('#pw').type('hunter-Two-42')
  cy.get('#rows li', { timeout: 500 })
})
it('is flaky', { retries: 1, screenshotOnRunFailure: false }, () => expect(Cypress.currentRetry).to.equal(1))`,
  })
  const store = new Store(project.dir)
  let plain, run
  beforeAll(async () => {
    const github = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: join(project.dir, 'summary.md') }
    plain = await project.cypress(['run'], github)
    run = store.readRun()
  })
  afterAll(() => project.dispose())

  test("stores a finished run with Cypress's counts", () => {
    expect(plain.code).toBe(2)
    expect(run).toMatchObject({ state: 'finished', mode: 'cold', browser: expect.stringMatching(/^electron/) })
    expect(countsOf(run)).toEqual({ 'broken.cy.js': [0, 1, 0], 'cart.cy.js': [2, 1, 1] })
  })

  test("calls the project's handlers as Cypress would", () => {
    expect(project.read('events.txt').trim().split('\n')).toEqual(['before:run', 'broken', 'cart', 'failed 2'])
  })

  test('records steps with their lines, requests, the page and the screenshot, and no secret', async () => {
    const [attempt] = run.specs[1].tests[1].attempts
    const events = store.readTrace(run.runId, attempt.trace)
    const steps = events.filter(({ type }) => type === 'step')
    expect(steps.map(({ name, source }) => `${name}:${source?.line}`)).toEqual(['visit:6', 'get:7', 'type:7', 'get:8'])
    expect(attempt.screenshots).toHaveLength(1)
    expect(JSON.stringify([run, events])).not.toContain('hunter-Two-42')
    expect(JSON.stringify(events)).toContain('price is null')
    expect((await project.cli('dom', 'f2', '--selector', 'h1')).stdout).toContain('Shop')
  })

  test('prints the report, and annotates it on GitHub', () => {
    expect(plain.stdout).toMatch(/^cyscope: FAILED/m)
    expect(plain.stdout).toMatch(
      /^::error file=cypress\/e2e\/cart.cy.js,line=8,title=f2 shows the rows::.*price is null/m,
    )
    expect(project.read('summary.md')).toContain('## Cypress failed')
  })

  test('leaves the recording to `cyscope run`, which gives the same counts', async () => {
    const again = await project.json('run')
    expect(again.mode).toBe('warm')
    expect(countsOf(again)).toEqual(countsOf(run))
    expect(readdirSync(join(project.dir, '.cyscope', 'runs'))).toHaveLength(2)
  })
})

test('a run goes on when its recorder dies: Chromium, Cypress 13, an ESM config in TypeScript', async () => {
  const project = createProjectWithCyscope(
    {
      'package.json': '{ "type": "module" }',
      'tsconfig.json': '{ "compilerOptions": { "module": "esnext", "moduleResolution": "node", "target": "es2020" } }',
      'cypress.config.ts': `import { readFileSync } from 'node:fs'
import { defineConfig } from 'cypress'
import { withCyscope } from 'cyscope/plugin'
const kill = () => process.kill(JSON.parse(readFileSync('.cyscope/runs/r1/run.json', 'utf8')).pid, 'SIGKILL')
export default withCyscope(defineConfig({
  screenshotOnRunFailure: false,
  e2e: { setupNodeEvents: (on) => on('task', { kill }) },
}))`,
      'cypress/support/e2e.ts': `import 'cyscope/support'`,
      'cypress/e2e/a.cy.js': `it('is recorded', () => cy.wrap(1).should('equal', 1))
it('ends the recorder', () => cy.wait(1000).task('kill'))
it('fails', () => expect(1).to.equal(2))
it('fails again', () => expect(1).to.equal(3))
it('passes', () => {})`,
    },
    { modules: modules13 },
  )
  try {
    const { code, stdout, stderr } = await project.cypress(['run', '--browser', 'chromium'])
    expect(stdout).toMatch(/3 passing[^]*2 failing/)
    expect(code).toBe(2)
    expect(`${stdout}${stderr}`.match(/cyscope has stopped recording/g)).toHaveLength(1)
    const store = new Store(project.dir)
    const run = store.readRun()
    expect(run.state).toBe('crashed')
    const events = store.readTrace('r1', run.specs[0].tests[0].attempts[0].trace)
    expect(events.find(({ type }) => type === 'step')).toMatchObject({ name: 'wrap', source: { line: 1 } })
  } finally {
    await project.dispose()
  }
})

test.each(['node10', 'nodenext'])('the declarations type a config under %s resolution', async (moduleResolution) => {
  const module = moduleResolution === 'node10' ? 'commonjs' : 'nodenext'
  const project = createProjectWithCyscope({
    'tsconfig.json': JSON.stringify({
      compilerOptions: { module, moduleResolution, strict: true, noEmit: true, skipLibCheck: true, types: [] },
    }),
    'cypress.config.ts': `import { defineConfig } from 'cypress'
import { withCyscope } from 'cyscope/plugin'
import type {} from 'cyscope/support'
export default withCyscope(defineConfig({ e2e: { setupNodeEvents: (on, config) => config } }))
withCyscope({ e2e: { setupNodeEvents: (on) => on('after:spec', (spec) => void spec.relative.length) } })
// @ts-expect-error
withCyscope({ e2e: { baseUrl: 3000 } })`,
  })
  try {
    const tsc = join(repo, 'node_modules/typescript/bin/tsc')
    expect(execFileSync(process.execPath, [tsc], { cwd: project.dir, encoding: 'utf8' })).toBe('')
  } finally {
    await project.dispose()
  }
})
