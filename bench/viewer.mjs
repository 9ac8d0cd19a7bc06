// Compares drawn steps with real screenshots on the kitchen-sink pages, then times a report of 1,000 tests made of
// those pages. It installs the kitchen sink in .cache/. Flags: --tests N, --pages N.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { cpus, loadavg } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { gunzipSync } from 'node:zlib'
import { npm } from '../scripts/setup/commands.mjs'
import { launchBrowser } from '../test/support/browser.js'
import { difference, realAndDrawn } from '../test/support/pixels.js'
import { createProject, repo } from '../test/support/project.js'
import { serve } from '../test/support/server.js'
import { printTable, quantile, timed } from './support.mjs'

const { values: flags } = parseArgs({
  options: { tests: { type: 'string', default: '1000' }, pages: { type: 'string', default: '100' } },
})
const ROUNDS = 5
/** The pages are compared in this many sessions at once. */
const LANES = 2
const TYPES = { html: 'text/html', css: 'text/css', js: 'text/javascript', svg: 'image/svg+xml', png: 'image/png' }
const ACTIONS = `fill .action-email a@b.c; check '.action-checkboxes [value=checkbox1]'; select .action-select apples;
  click .action-btn; click #action-canvas; dblclick .action-div; scroll '#scroll-vertical button'`
/** Until then the page still moves, and no two pictures of it are the same. */
const AT_REST = `wait 'Promise.allSettled([document.fonts.ready, ...document.getAnimations().map((each) => each.finished)])'`
const percent = (share) => `${(100 * share).toFixed(2)}%`
const ms = (value) => `${Math.round(value)} ms`
const row = (label, values, show) => [label, show(quantile(values, 0.5)), show(quantile(values, 1))]

function kitchenSink() {
  const cwd = join(repo, '.cache', 'kitchensink')
  mkdirSync(cwd, { recursive: true })
  const dependencies = { 'cypress-example-kitchensink': '7.0.5' }
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies }))
  npm(['install', '--ignore-scripts', '--no-audit', '--no-fund', '--silent'], { cwd })
  const app = join(cwd, 'node_modules', 'cypress-example-kitchensink', 'app')
  const files = readdirSync(app, { recursive: true }).filter((file) => statSync(join(app, file)).isFile())
  // The policy keeps the pages from loading anything from the internet.
  const headers = (file) => ({
    'content-type': TYPES[file.split('.').at(-1)] ?? 'application/octet-stream',
    'content-security-policy': "default-src 'self' data: 'unsafe-inline' 'unsafe-eval'",
  })
  const answer = (file) => (_, response) => response.writeHead(200, headers(file)).end(readFileSync(join(app, file)))
  return Object.fromEntries(files.map((file) => [`/${file.replaceAll('\\', '/')}`, answer(file)]))
}

async function fidelity(url, pages) {
  const visits = [
    [`open ${url}/commands/actions.html`, ...ACTIONS.split(/;\s*/)],
    ...pages.map((path) => [`open ${url}${path}`, 'scroll 700']),
  ].values()
  const [drawnShares, blankShares] = [[], []]
  async function lane() {
    const project = createProject()
    try {
      for (const visit of visits) {
        for (const step of visit) {
          const { real, drawn } = await realAndDrawn(project, `${step}; ${AT_REST}`)
          drawnShares.push(difference(real, drawn))
          blankShares.push(difference(real, { ...real, data: Buffer.alloc(real.data.length, 255) }))
          console.error(`${percent(drawnShares.at(-1))} ${step.slice(0, 70)}`)
        }
      }
    } finally {
      await project.dispose()
    }
  }
  await Promise.all(Array.from({ length: LANES }, lane))
  const views = `${drawnShares.length} views of ${pages.length} pages`
  return [
    row(`Pixels that differ from a screenshot, in ${views}`, drawnShares, percent),
    row('The same for a white image, as a control', blankShares, percent),
  ]
}

/** Turns a recorded session into a run whose every test has that trace, with one in twenty failed. */
async function multiply(project, url, count) {
  const { runId } = await project.json('do', `open ${url}/commands/actions.html; ${ACTIONS}; open ${url}/todo.html`)
  await project.cli('stop')
  const dir = join(project.dir, '.cyscope', 'runs', runId)
  const record = JSON.parse(readFileSync(join(dir, 'run.json'), 'utf8'))
  const trace = readFileSync(join(dir, 'traces', `${record.trace}.jsonl.gz`))
  const tests = Array.from({ length: count }, (_, index) => {
    const n = index + 1
    writeFileSync(join(dir, 'traces', `trace${n}.jsonl.gz`), trace)
    const error = n % 20 ? undefined : { name: 'AssertionError', message: `expected ${n} to equal 0` }
    const result = { state: error ? 'failed' : 'passed', durationMs: 900 }
    const attempts = [{ ...result, trace: `trace${n}`, error }]
    return { id: `t${n}`, failure: error && `f${n / 20}`, title: ['Actions', `test ${n}`], ...result, attempts }
  })
  const counts = { passed: 19, failed: 1, pending: 0, skipped: 0, flaky: 0, durationMs: 18_000 }
  const specs = Array.from({ length: Math.ceil(count / 20) }, (_, index) => ({
    spec: `cypress/e2e/${index}.cy.js`,
    ...counts,
    tests: tests.slice(index * 20, index * 20 + 20),
  }))
  writeFileSync(join(dir, 'run.json'), JSON.stringify({ ...record, kind: 'test', trace: undefined, specs }))
  return gunzipSync(trace).length
}

/** In the page: milliseconds from an action to the first frame drawn after `selector` matches. */
async function untilDrawn([key, selector]) {
  const start = key ? performance.now() : 0
  if (key?.startsWith('#')) location.hash = key
  else if (key) dispatchEvent(new KeyboardEvent('keydown', { key }))
  do await new Promise(requestAnimationFrame)
  while (!document.querySelector(selector))
  await new Promise((resolve) => setTimeout(resolve))
  return performance.now() - start
}

/** In the page: the address follows a change of step last of all. */
async function untilAddressed(step) {
  while (!location.hash.endsWith(`step=${step}`)) await new Promise((resolve) => setTimeout(resolve, 25))
}

/** Loads the report, opens its last test, and steps to the end and back. */
async function visitReport(browser, file, count) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable', { timeDomain: 'threadTicks' })
  const cpuMs = async () =>
    1000 * (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value
  async function measure(key, selector, step) {
    const before = await cpuMs()
    const wall = await page.evaluate(untilDrawn, [key, selector])
    const drawn = await cpuMs()
    await page.evaluate(untilAddressed, step)
    return { wall, cpu: drawn - before, after: (await cpuMs()) - drawn }
  }

  await page.addInitScript(`if (window === top) window.first = (${untilDrawn})([undefined, '.card'])`)
  await page.goto(pathToFileURL(file).href)
  const first = { wall: await page.evaluate('first'), cpu: await cpuMs() }
  const opening = await measure(`#test=t${count}&step=1`, '.viewport iframe', 1)
  const last = await page.locator('.steps [role=option]').count()
  const forth = Array.from({ length: last - 1 }, (_, index) => ['ArrowRight', index + 2])
  const steps = []
  for (const [key, n] of [...forth, ...forth.map(([, n]) => ['ArrowLeft', last + 1 - n])]) {
    steps.push(await measure(key, `.steps [aria-selected=true][aria-posinset="${n}"]`, n))
  }
  await page.close()
  return { first, opening, steps }
}

async function speed(project, url, count) {
  const traceBytes = await multiply(project, url, count)
  const written = await timed(() => project.json('export', 'report'))
  const { file, bytes } = written.value
  const rounds = []
  await using browser = await launchBrowser()
  while (rounds.length < ROUNDS) rounds.push(await visitReport(browser, file, count))

  const valuesOf = (part, clock) => rounds.flatMap((round) => round[part]).map((each) => each[clock])
  const stepRow = (label, clock) =>
    row(`${label} (95th percentile: ${ms(quantile(valuesOf('steps', clock), 0.95))})`, valuesOf('steps', clock), ms)
  const size = `${Math.round(traceBytes / 1e3)} kB a trace, ${Math.round(bytes / 1e6)} MB file`
  const seconds = (written.ms / 1000).toFixed(1)
  return [
    row(`First screen of ${count} tests (${size}, written in ${seconds} s)`, valuesOf('first', 'wall'), ms),
    row("Load the whole file, CPU time of the page's thread", valuesOf('first', 'cpu'), ms),
    row('Open a test', valuesOf('opening', 'wall'), ms),
    row('Open a test, CPU time', valuesOf('opening', 'cpu'), ms),
    stepRow('Change step', 'wall'),
    stepRow('Change step, CPU time', 'cpu'),
    stepRow('CPU time after a step is drawn, which prepares the next', 'after'),
  ]
}

const routes = kitchenSink()
const server = await serve(routes)
const project = createProject()
try {
  const pages = Object.keys(routes).filter((path) => path.endsWith('.html'))
  printTable([
    ['Measure', 'Median', 'Worst'],
    ...(await fidelity(server.url, pages.slice(0, Number(flags.pages)))),
    ...(await speed(project, server.url, Number(flags.tests))),
  ])
  console.log(`\n${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)}`)
} finally {
  await project.dispose()
  server.close()
}
