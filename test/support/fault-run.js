// Seeded fault runs. The tests take a few rounds of each, and `npm run bench -- faults` takes many. Linux only.
import { randomUUID } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import * as fc from 'fast-check'
import { createProject } from './project.js'
import { configFor, countsOf, processesWith } from './runs.js'
import { serve } from './server.js'

/** By command line. Without `--type`, it is the main process of its program. */
const VICTIMS = {
  daemon: /^cyscope daemon/,
  client: /cli\.js\0run/,
  Cypress: /^[^\0 ]*\/Cypress[\0 ](?![^]*--type=)[^]*--run-project/,
  browser: /^[^\0 ]*chrom[^\0 /]*[\0 ](?![^]*--type=)[^]*--remote-debugging-port/,
  renderer: /^[^\0 ]*chrom[^]*--type=renderer/,
}
/** A run takes about this long with and without Cypress's start. */
const WINDOW_MS = { boot: 9000, warm: 1500 }

async function isSoon(check, ms) {
  for (const end = Date.now() + ms; !(await check()); await sleep(100)) if (Date.now() > end) return false
  return true
}

async function inProject(files, routes, work) {
  const app = await serve(routes)
  const mark = randomUUID()
  const project = createProject(
    { 'cyscope.config.json': '{ "browser": "chromium" }', ...files(app.url) },
    { env: { TEST_MARK: mark } },
  )
  try {
    return await work(project, () => processesWith(`TEST_MARK=${mark}`))
  } finally {
    await project.dispose()
    app.close()
  }
}

/**
 * Kills a process of a run at a random moment, `count` times. The run's last test always fails, so it may never pass.
 * Gives the kills by victim, and all that went wrong. `graceMs` is the time that processes get to end.
 */
export function killAtRandom({ count, seed, graceMs = 5000, log = () => {} }) {
  let reached = false
  const routes = {
    '/': '<button onclick="this.textContent = `Added`">Add</button>',
    '/reached': (_, response) => response.end(String((reached = true))),
  }
  const files = (url) => ({
    'cypress.config.js': configFor(url, 'supportFile: false'),
    'cypress/e2e/pass.cy.js': `it('passes', () => { cy.visit('/') })`,
    'cypress/e2e/victim.cy.js': `it('adds', () => { cy.visit('/'); cy.contains('Add').click() })
      it('goes on', () => { cy.visit('/'); cy.request('/reached'); cy.wait(400) })
      it('fails', () => { cy.wrap(1, { timeout: 100 }).should('equal', 2) })`,
  })
  const round = fc.record({
    victim: fc.constantFrom(...Object.keys(VICTIMS)),
    phase: fc.constantFrom('warm', 'warm', 'boot'),
    percent: fc.nat(100),
  })

  return inProject(files, routes, async (project, started) => {
    const kills = Object.fromEntries(Object.keys(VICTIMS).map((name) => [name, 0]))
    const problems = []
    await project.cli('run', 'pass')
    for (const { victim, phase, percent } of await fc.sample(fc.noBias(round), { seed, numRuns: count })) {
      const expectThat = (isSo, what) => isSo || problems.push(`${victim} at ${percent}% of ${phase}: ${what}`)
      if (phase === 'boot') await project.cli('stop')
      reached = false
      const run = project.start(['run', 'victim', '--json'])
      await sleep((WINDOW_MS[phase] * percent) / 100)
      const find = () => started().filter(({ command }) => VICTIMS[victim].test(command))
      await isSoon(() => find().length || run.child.exitCode !== null, 60_000)
      const [before, hadReached] = [started(), reached]
      for (const { pid } of find()) process.kill(pid, 'SIGKILL')
      kills[victim] += Number(before.some(({ command }) => VICTIMS[victim].test(command)))

      const ended = await Promise.race([run.done, sleep(120_000, {}, { ref: false })])
      expectThat(ended.code !== undefined, 'the call hangs')
      expectThat(ended.code !== 0, 'a false pass')
      if (victim === 'daemon') {
        const isGone = () => !started().some(({ pid }) => before.some((each) => each.pid === pid))
        expectThat(await isSoon(isGone, graceMs), 'processes outlive the daemon')
      }
      let last
      const isOver = async () => (last = await project.json('results')).state !== 'running'
      expectThat(await isSoon(isOver, 30_000), 'the run stays running')
      expectThat(last.runId, `results do not open: ${last.error}`)
      if (hadReached) {
        const { stdout } = await project.cli('dom', 'adds', '--selector', 'button')
        expectThat(stdout.includes('Added'), `evidence is lost: ${stdout}`)
      }
      const next = countsOf(await project.json('run', 'pass'))
      expectThat(next === '1/0/0/0', `the next run gives ${next}`)
      log(`${victim} at ${percent}% of ${phase}: exit ${ended.code}, ${last.state}; ${problems.length} problems`)
    }

    // Old runs are pruned until the daemon has ended.
    await project.cli('stop')
    for (const runId of readdirSync(join(project.dir, '.cyscope', 'runs'))) {
      const { error, specs } = await project.json('results', runId)
      if (!specs) problems.push(`${runId} does not open: ${error}`)
    }
    if (!(await isSoon(() => !started().length, graceMs))) problems.push(`left: ${started().map((p) => p.command)}`)
    return { kills, problems }
  })
}

const SOURCES = {
  spec: (n) => ({
    'cypress/e2e/all.cy.js': `import imported from '../imported.js'
      it('tells what it sees', () => {
        cy.visit('/')
        cy.fixture('n.json').then((fixture) => cy.task('n').then((plugin) => cy.window().then(({ app }) => {
          const seen = { spec: ${n}, imported, support: window.support, fixture: fixture.n, plugin, app }
          if (Object.values(seen).reduce((a, b) => a + b) % 2) throw new Error(JSON.stringify(seen))
        })))
      })`,
  }),
  imported: (n) => ({ 'cypress/imported.js': `export default ${n}` }),
  support: (n) => ({ 'cypress/support/e2e.js': `window.support = ${n}` }),
  fixture: (n) => ({ 'cypress/fixtures/n.json': `{ "n": ${n} }` }),
  plugin: (n) => ({ 'plugin.js': `module.exports = ${n}` }),
  app: (n) => ({ 'app.js': `window.app = ${n}` }),
}

/**
 * Makes `count` warm runs, each right after edits that keep a file's size, or break its syntax for one run.
 * The test fails, and tells the digits that it saw, when their sum is odd. Gives the verdicts that were wrong.
 */
export function editAtRandom({ count, seed, log = () => {} }) {
  let read
  const routes = {
    '/': '<script src=/app.js></script>',
    '/app.js': (_, response) => response.writeHead(200, { 'cache-control': 'max-age=9999' }).end(read('app.js')),
  }
  const digits = Object.fromEntries(Object.keys(SOURCES).map((name) => [name, 0]))
  const files = (url) => ({
    'cypress.config.js': configFor(url, `setupNodeEvents(on) { on('task', { n: () => require('./plugin.js') }) }`),
    ...Object.assign({}, ...Object.values(SOURCES).map((source) => source(0))),
  })
  const round = fc.record({
    edits: fc.array(fc.tuple(fc.constantFrom(...Object.keys(SOURCES)), fc.nat(9)), { maxLength: 3 }),
    broken: fc.constantFrom(...Array(12).fill(undefined), 'spec', 'imported', 'support'),
    // A run may come before, while or after the runner opens its spec ahead.
    pauseMs: fc.oneof(fc.constant(0), fc.nat(800)),
  })

  return inProject(files, routes, async (project) => {
    read = project.read
    const problems = []
    for (const [index, { edits, broken, pauseMs }] of (
      await fc.sample(fc.noBias(round), { seed, numRuns: count })
    ).entries()) {
      await sleep(pauseMs)
      for (const [name, n] of edits) project.write(SOURCES[name]((digits[name] = n)))
      if (broken) project.write(SOURCES[broken](')'))
      const { mode, specs: [spec] = [], error: refusal } = await project.json('run')
      if (broken) project.write(SOURCES[broken](digits[broken]))

      const isOdd = Object.values(digits).reduce((a, b) => a + b) % 2 === 1
      const wanted = ['warm', broken ? 'CompileError' : isOdd ? JSON.stringify(digits) : 'passed']
      const [test] = spec?.tests ?? []
      const got = [mode, refusal ?? spec.error?.name ?? test.attempts[0].error?.message ?? test.state]
      if (!isDeepStrictEqual(got, wanted)) problems.push(`run ${index + 1} gives ${got}, and the files say ${wanted}`)
      if (index % 50 === 49) log(`${index + 1} runs, ${problems.length} problems`)
    }
    return { problems }
  })
}
