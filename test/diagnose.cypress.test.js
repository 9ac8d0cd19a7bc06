import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { NOISE, pageOf, serveFailures } from './support/failures.js'
import { createProject, repo } from './support/project.js'

const app = await serveFailures()
const project = createProject(
  {
    ...app.files,
    'cyscope.config.json': '{ "browser": "chromium" }',
    'cypress.config.js': `module.exports = { screenshotOnRunFailure: false, waitForAnimations: false, defaultCommandTimeout: 400, e2e: { baseUrl: '${app.url}', supportFile: false } }`,
  },
  { env: { CYSCOPE_STRICT: '1' } },
)
let run, mcp
const results = async (args) => (await mcp.call('results', args)).text

beforeAll(async () => {
  run = await project.json('run')
  mcp = await project.mcp()
}, 300_000)
afterAll(async () => {
  await project.dispose()
  app.close()
})

describe('a failure of each category', () => {
  const failing = Object.entries(app.cases).filter(([, { category }]) => category)
  const textOf = (diagnoses) =>
    diagnoses
      .flatMap(({ summary, evidence }) => [summary, ...evidence.flatMap(({ text, codeFrame }) => [text, codeFrame])])
      .join('\n')

  test.each(failing)('%s', (title, { category, shows }) => {
    const { diagnoses } = run.specs.flatMap(({ tests }) => tests).find((each) => each.title[0] === title)
    expect(textOf(diagnoses)).toMatch(shows)
    expect(textOf(diagnoses)).not.toMatch(NOISE)
    expect(diagnoses[0].category).toBe(category)
  })

  test('a failed hook, with the tests that it skipped', async () => {
    const reply = await results({ target: 'r1', options: '--spec desk' })
    expect(reply).toMatch(/^FAILED 1 of 1, 1 skipped/)
    expect(reply).toContain(`POST ${app.url}/api/desk 423 {"error":"the desk is closed"}`)
    expect(reply).toContain('"before all" hook')
  })

  test('a spec that does not compile', () => {
    const [{ category, summary }] = run.specs.find(({ spec }) => spec.includes('broken')).diagnoses
    expect([category, summary]).toEqual(['spec-error', expect.stringContaining('gone.js')])
  })

  test('the docs have an example of each', () => {
    const docs = readFileSync(join(repo, 'docs/diagnosis.md'), 'utf8')
    const declared = /type Category =([^]*?)\n\n/
      .exec(readFileSync(join(repo, 'src/diagnose/diagnosis.ts'), 'utf8'))[1]
      .match(/[a-z-]+/g)
    const tested = [...failing.map(([, { category }]) => category), 'hook-failed', 'spec-error']
    expect([...new Set(tested)].toSorted()).toEqual(declared.toSorted())
    expect(declared.filter((category) => !docs.includes(`| \`${category}\``))).toEqual([])
  })

  test('one failure in full has both code frames and the docs of its command', async () => {
    expect(await results({ target: 'r1:totals the fees' })).toMatch(/code {3}public\/fees.js:3\n.*\n.*\n> 3 \|/)
    expect(await results({ target: 'r1:borrows a book' })).toMatch(/> +\d+ \| +cy.get\(.*https:\/\/on.cypress.io\/get/s)
  })
})

describe('across runs', () => {
  const spec = 'cypress/e2e/stock.cy.js'
  const showStock = (attribute) =>
    pageOf(
      `<div id="stock"></div><script>call('/api/stock').then(({ copies }) => copies && (stock.innerHTML = '<p ${attribute}>On the shelf</p>'))</script>`,
    )
  const write = (options = '{}', extra = '') =>
    project.write({
      [spec]: `it('shows the stock', ${options}, () => {
  cy.visit('/stock')
  cy.window().then({ timeout: 10000 }, (app) => app.settled())${extra}
  cy.get('[data-cy=available]')
})`,
    })
  const failEveryOther =
    (calls = 0) =>
    (_, response) =>
      calls++ % 2 ? response.writeHead(200).end('{"copies":2}') : response.writeHead(503).end('{"error":"warming up"}')

  test('a pass is short, and a failure is compared with it', async () => {
    Object.assign(app.routes, { '/stock': showStock('data-cy=available'), '/api/stock': { copies: 2 } })
    write()
    const passed = await project.cli('run', spec)
    expect(passed.code).toBe(0)
    expect(encode(passed.stdout).length).toBeLessThanOrEqual(40)

    app.routes['/api/stock'] = { count: 2 }
    const failed = await project.cli('run', spec)
    expect(failed.code).toBe(1)
    expect(failed.stdout).toMatch(/^FAILED 1 of 1, 1 newly failing/)
    expect(failed.stdout).toContain('GET /api/stock changed shape: lost copies (number); gained count (number)')
    expect(failed.stdout).not.toMatch(NOISE)
    expect(encode(failed.stdout).length).toBeLessThanOrEqual(400)
    expect(await results({ view: 'compare' })).toMatch(
      /parts {2}step \d .*found 0; then it found 1.*only then on screen: "On the shelf"/s,
    )
  })

  test('a name that changed beyond likeness is found through the last pass', async () => {
    Object.assign(app.routes, { '/stock': showStock('data-cy=in-branch'), '/api/stock': { copies: 2 } })
    expect((await project.cli('run', spec)).stdout).toMatch(
      /cause .*p\[data-cy=available\] .* is now \[data-cy=in-branch\]/,
    )
    app.routes['/stock'] = showStock('data-cy=available')
    expect((await project.cli('run', spec)).stdout).toMatch(/^PASSED 1, 1 fixed/)
  })

  test('a flaky pass is diagnosed', async () => {
    app.routes['/api/stock'] = failEveryOther()
    write('{ retries: 1 }')
    const { stdout, code } = await project.cli('run', spec)
    expect(code).toBe(0)
    expect(stdout).toMatch(/^PASSED 1, 1 flaky.*GET \/api\/stock 503.*against its passing retry: .* is 503, was 200/s)
  })

  test('--repeat gives the rate and what separates the bad rounds', async () => {
    app.routes['/api/stock'] = failEveryOther()
    write()
    const { stdout } = await project.cli('run', spec, '--repeat', '4')
    expect(stdout).toContain('failed in 2 of 4 rounds (50%)')
    expect(stdout).toContain('GET /api/stock 503: in 2 of 2 failed, 0 of 2 passed')
    expect(await results({ view: 'flaky' })).toMatch(/^1 test, .*shows the stock.*3 flaky/s)
  })

  test('a fixed wait before the failure is named', async () => {
    app.routes['/api/stock'] = { copies: 0 }
    write('{}', '\n  cy.wait(50)')
    expect((await project.cli('run', spec)).stdout).toContain('smell  line 4: cy.wait(50)')
  })
})

test('a live step gets the same diagnosis', async () => {
  app.routes['/live'] = pageOf(`<button onclick="call('/api/fines')">Fines</button>`)
  const { text } = await mcp.call('do', {
    steps: `open ${app.url}/live; click Fines; wait 300; expect text Overdue`,
    options: '--timeout 2000',
  })
  expect(text).toContain('cause app, request-failed: GET /api/fines 500 {"error":"ledger is read-only"}')
  expect(await results({})).toMatch(/is a live session.*GET \/api\/fines 500/s)
})
