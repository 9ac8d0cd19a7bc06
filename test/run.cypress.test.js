import { existsSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { createProject } from './support/project.js'
import { configFor, countsOf, errorsOf, eventsOf, storedText, titlesOf } from './support/runs.js'
import { serve } from './support/server.js'

const other = await serve({ '/': `<h1>Pay</h1><input id=card><script>fetch('/api/rates')</script>`, '/api/rates': {} })
const otherUrl = `http://127.0.0.1:${other.port}`
const app = await serve({
  '/': `<title>Shop</title><h1>Shop</h1><button id=add>Add</button><p id=count>0</p><input type=password id=pw>
    <a id=pay href="${otherUrl}/">Pay</a><script src=/app.js></script>`,
  '/app.js': `localStorage.theme = 'dark'; document.cookie = 'lang=en'
    add.onclick = () => { count.textContent++; console.warn('added'); fetch('/api/cart'); fetch('/api/stubbed') }`,
  '/api/cart': (_, response) =>
    response.writeHead(500, { 'content-type': 'application/json' }).end('{"error":"no price"}'),
})

const project = createProject({
  'cyscope.config.json': '{ "browser": "chromium" }',
  'cypress.config.js': configFor(
    app.url,
    `supportFile: false, experimentalOriginDependencies: true, setupNodeEvents(on) { on('task', { double: (n) => n * 2 }) }`,
  ),
  'cypress/e2e/cart.cy.js': `describe('Cart', () => {
  let prepared
  before(() => { prepared = true })
  it('adds', () => expect(prepared).to.equal(true))
  it('adds', () => {
    expect({ total: 2, items: [1] }).to.deep.equal({ total: 3, items: [1] })
  })
  describe('Empty', () => {
    for (const size of ['small', 'large']) it(\`is \${size}\`, () => {})
  })
  it.skip('waits', () => {})
})`,
  'cypress/e2e/hooks.cy.js': `describe('broken', () => {
  beforeEach(() => { throw new Error('no till') })
  it('is blamed', () => {})
  it('is skipped', () => {})
})
describe('closing', () => {
  after(() => { throw new Error('no key') })
  it('passes first', () => {})
})
it('is flaky', { retries: 1 }, () => expect(Cypress.currentRetry).to.equal(1))`,
  'cypress/e2e/record.cy.js': `it('shops', { screenshotOnRunFailure: true }, () => {
  cy.intercept('/api/stubbed', { ok: true }).as('stubbed')
  cy.visit('/')
  cy.get('#pw').type('hunter-Two-42')
  cy.get('#add').as('add').click()
  cy.wait('@stubbed')
  cy.task('double', 21)
  cy.get('#count', { timeout: 300 }).should('have.text', '2')
})`,
  'cypress/e2e/origins.cy.js': `it('pays', () => {
  cy.visit('/')
  cy.get('#pay').click()
  cy.origin('${otherUrl}', () => {
    cy.get('#card', { timeout: 20000 }).type(Cypress.require('../card').number)
    cy.get('#receipt', { timeout: 200 })
  })
})
it('moves the runner', () => {
  cy.visit('${otherUrl}/')
  cy.get('h2', { timeout: 200 })
})`,
  'cypress/e2e/odd/[slug] a,b & ü.cy.js': `it('has its name', () => expect(Cypress.spec.name).to.equal('[slug] a,b & ü.cy.js'))`,
  'cypress/e2e/bad/syntax.cy.js': `it('never', () => { cy.visit('/'; })`,
  'cypress/e2e/bad/import.cy.js': `import './gone'\nit('never', () => {})`,
  'cypress/e2e/bad/throws.cy.js': `throw new Error('at load')`,
  'cypress/e2e/empty.cy.js': `describe('nothing', () => {})`,
  'cypress/helper.js': '',
  'cypress/card.js': `exports.number = '4242'`,
})
const run = (...args) => project.json('run', ...args)
afterAll(async () => {
  await project.dispose()
  app.close()
  other.close()
})

describe('choosing tests', () => {
  test('a spec gives each test its state, line and error', async () => {
    const result = await run('cypress/e2e/cart.cy.js')
    expect([result.mode, countsOf(result)]).toEqual(['warm', '3/1/1/0'])
    expect(result.specs[0].tests[1]).toMatchObject({ failure: 'f1', title: ['Cart', 'adds'], occurrence: 1, line: 5 })
    expect(result.specs[0].tests[1].attempts[0].error).toMatchObject({
      name: 'AssertionError',
      actual: { total: 2, items: [1] },
      expected: { total: 3, items: [1] },
      source: { file: 'cypress/e2e/cart.cy.js', line: 6 },
      codeFrame: expect.stringMatching(/> +6 \| +expect/),
    })
    expect(countsOf(await project.json('results'))).toBe('3/1/1/0')
  })

  test('--failed runs the one of two tests with the same title that failed', async () => {
    expect(countsOf(await run('--failed'))).toBe('0/1/0/0')
  })

  test.each([
    [['cypress/e2e/cart.cy.js:4'], '1/0/0/0', ['adds']],
    [['cart:8'], '2/0/0/0', ['is small', 'is large']],
    [['cypress/**/c*.cy.js', '--test', 'EMPTY > is large'], '1/0/0/0', ['is large']],
    [['--last'], '1/0/0/0', ['is large']],
    [['cypress/e2e/odd'], '1/0/0/0', ['has its name']],
    [['cart:4', '--repeat', '2'], '1/0/0/0 1/0/0/0', ['adds', 'adds']],
  ])('run %j', async (args, counts, titles) => {
    const result = await run(...args)
    expect([countsOf(result), titlesOf(result), result.mode]).toEqual([counts, titles, 'warm'])
  })

  test.each([
    [['cart', '--test', 'no such'], /No test matches/],
    [['nope.cy.js'], /No spec matches nope/],
    [['cypress/helper.js'], /not matched by `specPattern`/],
    [['../outside.cy.js'], /outside the project/],
    [['cart:40'], /No test or suite holds line 40/],
    [['--shard', '3/2'], /--shard I\/N/],
    [['--env', 'oops'], /NAME=VALUE/],
    [['empty'], /no test/i],
  ])('run %j exits with 2 and says why', async (args, message) => {
    expect(await project.cli('run', ...args)).toMatchObject({ code: 2, stdout: expect.stringMatching(message) })
  })

  test('a link to a spec outside the project is refused', async () => {
    writeFileSync(join(project.dir, '..', 'outside.cy.js'), `it('runs', () => {})`)
    symlinkSync(join(project.dir, '..', 'outside.cy.js'), join(project.dir, 'cypress', 'link.cy.js'))
    expect((await project.cli('run', 'cypress/link.cy.js')).stdout).toMatch(/outside the project/)
  })
})

describe('what went wrong', () => {
  test('hooks that fail, the tests they skip, and a flaky pass', async () => {
    const result = await run('hooks')
    const outcomes = result.specs[0].tests.map(({ title, state, flaky, attempts }) => [
      title.at(-1),
      flaky ? 'flaky' : state,
      attempts.at(-1)?.error?.hook,
    ])
    expect([countsOf(result), result.specs[0].flaky]).toEqual(['1/2/0/1', 1])
    expect(outcomes).toEqual([
      ['is flaky', 'flaky', undefined],
      ['is blamed', 'failed', 'before each'],
      ['is skipped', 'skipped', undefined],
      ['passes first', 'failed', 'after all'],
    ])
  })

  test('specs that do not compile or load', async () => {
    const result = await run('cypress/e2e/bad', 'cart:4')
    expect(countsOf(result)).toBe('0/1/0/0 0/1/0/0 0/1/0/0 1/0/0/0')
    expect(result.specs.map(({ error }) => error?.name)).toEqual([
      'CompileError',
      'CompileError',
      'LoadError: Error',
      undefined,
    ])
    expect(errorsOf(result)).toEqual(
      [/Can't resolve '.\/gone'/, /Unexpected token.*\(1:32\)/, /at load/].map((each) => expect.stringMatching(each)),
    )
  })
})

describe('the trace', () => {
  test('holds the steps, the page at each, and the browser’s doings, over MCP', async () => {
    const mcp = await project.mcp()
    const progress = []
    const reply = await mcp.call('run', { specs: ['record'] }, { onprogress: ({ message }) => progress.push(message) })
    expect(reply.text).toMatch(/^FAILED 1/)
    expect(progress.join()).toContain('record.cy.js')

    const { runId, specs } = await project.json('results')
    const [{ trace, screenshots }] = specs[0].tests[0].attempts
    const events = eventsOf(project, runId, trace)
    const of = (type) => events.filter((event) => event.type === type)
    expect(of('step').map(({ n, name, source }) => `${n} ${name} ${source.line}`)).toEqual([
      '1 intercept 2',
      '2 visit 3',
      '3 get 4',
      '4 type 4',
      '5 get 5',
      '6 click 5',
      '7 wait 6',
      '8 task 7',
      '9 get 8',
      '10 should 8',
    ])
    expect(of('step-end')[4]).toMatchObject({ aliases: ['add'], subject: { count: 1, elements: [{ visible: true }] } })
    expect(of('step-end')[7].result).toBe(42)
    expect(of('failure')).toMatchObject([{ step: 10 }])
    expect(of('route-hit')).toMatchObject([{ alias: 'stubbed', stubbed: true }])
    expect(of('state')).toMatchObject([{ localStorage: { theme: 'dark' }, cookies: [{ name: 'lang' }] }])
    expect(of('request').map(({ url }) => new URL(url).pathname)).toEqual(['/', '/app.js', '/api/cart', '/api/stubbed'])

    expect((await mcp.call('timeline')).text).toMatch(/warn.*added[^]*GET \/api\/cart 500.*no price/)
    const countAt = async (step) => (await mcp.call('dom', { step, selector: '#count' })).text
    expect([await countAt(5), await countAt(6)]).toEqual([
      expect.stringMatching(/"0"|: 0|\b0$/m),
      expect.stringMatching(/"1"|: 1$/m),
    ])
    expect((await mcp.call('screenshot')).content[1].type).toBe('image')
    expect(screenshots).toHaveLength(1)
    expect(existsSync(join(project.dir, 'cypress/screenshots/record.cy.js/shops (failed).png'))).toBe(true)
    expect(storedText(project) + reply.text).not.toContain('hunter-Two-42')
  })

  test('goes on inside cy.origin and across a reload of the runner', async () => {
    expect(countsOf(await run('origins'))).toBe('0/2/0/0')
    expect((await project.cli('timeline', 'f1')).stdout).toMatch(/type 4242[^]*✗ get #receipt/)
    expect((await project.cli('dom', 'f1', '--selector', '#card')).stdout).toContain('4242')
    expect((await project.cli('dom', 'f2', '--selector', 'h1')).stdout).toContain('Pay')
    expect((await project.cli('timeline', 'f2', '--track', 'net')).stdout).toContain('/api/rates')
  })

  test('--throttle holds across a reload of the runner', async () => {
    project.write({
      'cypress/e2e/slow.cy.js': `it('is told of a slow line', () => {
        cy.visit('${otherUrl}/').its('navigator.connection.rtt').should('be.above', 300)
      })`,
    })
    expect(countsOf(await run('slow', '--throttle', 'network=500'))).toBe('1/0/0/0')
  })
})

test('--pause holds a test at its failure until the next run, and its verdict stays', async () => {
  const held = await project.cli('run', 'record', '--pause')
  expect(held).toMatchObject({ code: 1, stdout: expect.stringMatching(/paused at the failure/) })
  const [runId] = /\br\d+/.exec(held.stdout)
  expect(await project.cli('do', `click '#add'; expect eval "count.textContent === '2'"`)).toMatchObject({ code: 0 })
  expect(countsOf(await run('cart:4'))).toBe('1/0/0/0')
  const released = await project.json('results', runId)
  expect([released.state, countsOf(released)]).toEqual(['finished', '0/1/0/0'])
})
