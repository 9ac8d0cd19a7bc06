import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { PNG } from 'pngjs'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { Store } from '../src/store/store.ts'
import { launchBrowser } from './support/browser.js'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'
import { serve } from './support/server.js'

const MARKUP = '</script><img src=x onerror="document.title=1"><!--'
const SPEC = 'cypress/e2e/cart.cy.js'
const routes = {
  '/': `<!doctype html><link rel=icon href=data:,><link rel=stylesheet href=/cart.css><button id=load>Load</button><p id=out>Empty</p><script>
    load.onclick = async () => {
      const answer = await fetch('/api/cart')
      console.log('asked order-4242')
      out.textContent = answer.ok ? 'Full' : 'Sorry'
    }</script>`,
  '/cart.css': '#load { position: absolute; left: 200px; top: 100px; width: 80px; height: 40px; color: rgb(1, 2, 3) }',
  '/api/cart': { items: 1 },
}
const project = createProject({
  [SPEC]: "it('loads', () => {\n  cy.visit('/')\n  cy.get('#load').click()\n  cy.contains('Full') // order-4242\n})\n",
  '.env': 'UNRELATED=private words',
  'shot.png': PNG.sync.write(new PNG({ width: 3, height: 2 })),
})
const store = new Store(project.dir)
let server, browser, report

/** The trace of a real session, with each step given a line of the spec. */
async function record() {
  const steps = `open ${server.url}; click #load; expect text Full --timeout 300`
  const { runId } = await project.json('do', steps)
  await project.cli('do', 'close')
  const events = store.readTrace(runId, store.readRun(runId).trace)
  return (writer, attempt) => {
    const trace = writer.openTrace()
    for (const event of events) {
      if (event.type === 'resource') trace.putBlob(store.readBlob(runId, event.blob), event.mimeType)
      trace.write(event.type === 'step' ? { ...event, source: { file: SPEC, line: event.n + 1 } } : event)
    }
    trace.close()
    attempt.trace = trace.id
  }
}

beforeAll(async () => {
  ;[server, browser] = await Promise.all([serve(routes), launchBrowser()])
  const passing = await record()
  routes['/api/cart'] = (_, response) =>
    response.writeHead(500, { 'content-type': 'application/json' }).end('{"error":"price is null"}')
  const failing = await record()
  const first = ({ record }) => record.specs[0].tests[0].attempts[0]
  storeRun(project.dir, { [SPEC]: { 'Cart > loads': 'passed', mended: 'failed', [MARKUP]: 'failed' } }, (writer) =>
    passing(writer, first(writer)),
  )
  const outcomes = {
    'Cart > loads': 'failed',
    mended: 'passed',
    [MARKUP]: 'failed',
    wobbles: 'flaky',
    later: 'pending',
  }
  storeRun(project.dir, { [SPEC]: outcomes }, (writer) => {
    failing(writer, first(writer))
    first(writer).screenshots = [writer.keepScreenshot(join(project.dir, 'shot.png'))]
    writer.record.specs[0].tests[2].attempts[0].error.source = { file: '.env', line: 1 }
  })
  report = await project.json('export', 'report', '--out', '../report.html')
})
afterAll(async () => {
  await Promise.all([project.dispose(), browser.close()])
  server.close()
})

async function open(hash = '', { file } = report) {
  const page = await browser.newPage({ viewport: { width: 1900, height: 1400 }, offline: true })
  const problems = []
  page.on('pageerror', (error) => problems.push(error.message))
  onTestFinished(() => expect(problems).toEqual([]))
  await page.goto(pathToFileURL(file).href + hash)
  return page
}
const eventually = (read) => expect.poll(read, { timeout: 20_000 })
const region = (page, name) => page.getByRole('region', { name, exact: true })
const shownText = (page, name = 'The page') =>
  region(page, name).locator('iframe').contentFrame().locator('#out').textContent()
const selectedStep = (page) =>
  page.getByRole('listbox', { name: 'Steps' }).getByRole('option', { selected: true }).innerText()

test('the first screen says what failed and why, and what is new, flaky or fixed', async () => {
  const page = await open()
  expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe('2 of 5 tests failed')
  const [fresh, old] = await region(page, 'Failures').getByRole('article').allInnerTexts()
  expect(fresh).toMatch(/loads\s+New[^]*loads broke[^]*Cause · app[^]*\/api\/cart[^]*500/)
  expect(old).toContain(MARKUP)
  expect(old).toContain('Still failing')
  expect(await region(page, 'Flaky').innerText()).toContain('wobbles')
  expect(await region(page, 'Fixed').innerText()).toContain('mended')
  expect(await page.locator('img').count()).toBe(0)

  await page.keyboard.press('/')
  await page.keyboard.type('CART wob')
  await eventually(() => region(page, 'All tests').getByRole('link').allInnerTexts()).toEqual([
    expect.stringContaining('wobbles'),
  ])
})

test('the keyboard opens a failure, scrubs through its steps and goes back', async () => {
  const page = await open()
  await region(page, 'Failures').getByRole('link').first().press('Enter')
  await eventually(() => shownText(page)).toBe('Sorry')
  expect(await selectedStep(page)).toMatch(/^3\s+expect/)
  await page.keyboard.press('ArrowLeft')
  await eventually(() => page.url()).toMatch(/#test=t1&step=2$/)
  await eventually(() => page.locator('.code [aria-current=true]').innerText()).toContain("cy.get('#load').click()")
  const [frame, mark] = await Promise.all(['iframe', '.highlight'].map((part) => page.locator(part).boundingBox()))
  expect([mark.x - frame.x, mark.y - frame.y, mark.width, mark.height].map(Math.round)).toEqual([200, 100, 80, 40])
  await page.keyboard.press('b')
  await eventually(() => shownText(page)).toBe('Empty')
  await page.keyboard.press('Escape')
  await eventually(() => page.evaluate(() => document.activeElement.textContent)).toBe('Cart › loads')
})

test('a link reaches a step, with its network and console, beside the last pass', async () => {
  const page = await open('#test=f1&step=2&compare=1')
  await eventually(() => shownText(page, /^Last pass · r3 · step 2/)).toBe('Full')
  expect(await shownText(page, 'This run')).toBe('Sorry')
  await page.getByRole('option', { name: /500 GET \/api\/cart/ }).click()
  expect(await region(page, 'Details').innerText()).toContain('"error": "price is null"')
  await page.getByRole('tab', { name: /Console/ }).click()
  expect(await page.getByRole('listbox', { name: 'Console' }).innerText()).toContain('asked order-4242')
})

test('a test without a page, a skipped test and an unknown one each say so', async () => {
  const page = await open('#test=t4')
  await page.getByText('No page was captured in this trace.').waitFor()
  await page.getByRole('button', { name: /Attempt 2/ }).click()
  await page.getByRole('tab', { name: /Console/ }).click()
  await page.getByText('wobbles passed').waitFor()
  await (await open('#test=t5')).getByText('This test is skipped.').waitFor()
  await (await open('#test=t99')).getByText('This report has no test t99.').waitFor()
})

test('screenshots go in only when asked for, and files that are not code never', async () => {
  expect(report.screenshotsLeftOut).toBe(1)
  expect(readFileSync(report.file, 'utf8')).not.toMatch(/data-key="[^"]*\.(?:png|env)"/)
  const page = await open('', await project.json('export', 'report', 'f1', '--screenshots'))
  await page.getByRole('tab', { name: 'Screenshots' }).click()
  await eventually(() => page.locator('.screenshots img').evaluate((image) => image.naturalWidth)).toBe(3)
})

test('a secret that the settings name after the run is hidden too', async () => {
  project.write({ 'cyscope.config.json': JSON.stringify({ secrets: { patterns: ['order-\\d+'] } }) })
  onTestFinished(() => rmSync(join(project.dir, 'cyscope.config.json')))
  const page = await open('#test=t1&step=2', await project.json('export', 'report'))
  await page.getByRole('tab', { name: /Console/ }).click()
  await page.locator('.code').waitFor()
  expect((await page.locator('.panels').innerText()).match(/order-4242|\[redacted]/g)).toEqual([
    '[redacted]',
    '[redacted]',
  ])
})

test('show opens the test that it is given', async () => {
  const shown = await project.json('show', 'r4:f1')
  expect(shown).toMatchObject({ runId: 'r4', url: pathToFileURL(shown.file).href })
  const page = await open('', shown)
  await eventually(() => shownText(page)).toBe('Sorry')
  expect(await project.cli('show', 'f9')).toMatchObject({ code: 2, stdout: expect.stringContaining('no failure f9') })
})

test.runIf(process.platform === 'linux')('show hands the file to the browser of the caller', async () => {
  project.write({ 'browser.sh': `echo "$1" > '${join(project.dir, 'opened')}'` })
  const env = { PATH: process.env.PATH, BROWSER: `sh ${join(project.dir, 'browser.sh')} %s` }
  const bare = Object.fromEntries(Object.keys(project.env).map((name) => [name, undefined]))
  await project.start(['show'], { env: { ...bare, HOME: project.env.HOME, ...env } }).done
  await eventually(() => existsSync(join(project.dir, 'opened')) && project.read('opened')).toMatch(/show\.html/)
})

test('a live session opens on its last step', async () => {
  const page = await open('', await project.json('export', 'report', 'r2'))
  await eventually(() => selectedStep(page)).toMatch(/^3\s+expect/)
})

test("an exploration's findings lead to their steps, above its routes", async () => {
  const file = join(store.runDir('r2'), 'run.json')
  const exploration = {
    url: server.url,
    findings: [
      {
        kind: 'request',
        title: 'GET /api/cart answered 500',
        route: '/',
        flow: 'open /; click #load',
        step: 2,
        status: 'new',
      },
    ],
    fixed: ['A dead link'],
    routes: [
      { path: '/', visited: true, controls: 4, tried: 3 },
      { path: '/admin', visited: false, controls: 0, tried: 0 },
    ],
  }
  project.write({ '.cyscope/runs/r2/run.json': JSON.stringify({ ...JSON.parse(readFileSync(file)), exploration }) })
  const page = await open('', await project.json('export', 'report', 'r2'))
  expect(await page.getByRole('main').innerText()).toMatch(
    /1 finding[^]*answered 500[^]*A dead link[^]*3 of 4 controls tried[^]*\/admin\s+not visited/,
  )
  await page.getByRole('link', { name: 'Open at step 2' }).click()
  await eventually(() => selectedStep(page)).toMatch(/^2\s+click/)
})

test('a test that goes on in the page of the one before has its styles', async () => {
  const events = store.readTrace('r1', store.readRun('r1').trace)
  const { runId } = storeRun(
    project.dir,
    { 'b.cy.js': { visits: 'passed', idles: 'passed', stays: 'passed' } },
    (writer) => {
      for (const [index, { attempts }] of writer.record.specs[0].tests.entries()) {
        const trace = writer.openTrace()
        for (const event of events.filter(({ type }) => !index || ['step', 'dom'].includes(type))) {
          if (event.type === 'resource') trace.putBlob(store.readBlob('r1', event.blob), event.mimeType)
          trace.write(event)
        }
        trace.close()
        attempts[0].trace = trace.id
      }
    },
  )
  const page = await open('', await project.json('export', 'report', `${runId}:t3`))
  const colour = ({ contentDocument }) => getComputedStyle(contentDocument.querySelector('#load')).color
  expect(await page.locator('iframe').evaluate(colour)).toBe('rgb(1, 2, 3)')
})

test('a run that is not whole is never shown as a pass, and a lost trace is named', async () => {
  const run = storeRun(
    project.dir,
    { 'c.cy.js': { one: 'passed' } },
    ({ record }) => (record.incomplete = 'Shard 2 is missing.'),
  )
  rmSync(join(store.runDir(run.runId), 'traces'), { recursive: true })
  const written = await project.json('export', 'report')
  expect(written.tracesLeftOut).toBe(1)
  const page = await open('', written)
  expect(await page.getByRole('main').innerText()).toMatch(/The run is incomplete[^]*Shard 2 is missing/)
  await page.getByRole('link', { name: /one/ }).click()
  await page.getByText('Its trace was pruned or is damaged.').waitFor()
})
