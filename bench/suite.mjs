// Runs the kitchen-sink suite under plain `cypress run` and under cyscope, and compares counts, time and stored size.
// Flags: --rounds N, --browser NAME, --ways cold,warm,workers, --online (also the specs that need the internet)
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parseArgs } from 'node:util'
import { createProject } from '../test/support/project.js'
import { benchModules, cypressRun, median, printTable, serveKitchenSink, timed } from './support.mjs'

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    browser: { type: 'string', default: 'chromium' },
    ways: { type: 'string', default: 'cold,warm,workers' },
    online: { type: 'boolean' },
  },
})
const FLAGS = { cold: ['--cold'], warm: [], workers: ['--workers', '2'] }
const browser = ['--browser', flags.browser]
const modules = benchModules()
const stopApp = await serveKitchenSink(modules)
const project = createProject(
  {
    'cypress.config.js': `module.exports = { e2e: { setupNodeEvents(on) {
      on('after:run', ({ runs }) => require('fs').writeFileSync('runs.json', JSON.stringify(runs)))
    } } }`,
  },
  { modules },
)
cpSync(join(modules, 'cypress-example-kitchensink', 'cypress'), join(project.dir, 'cypress'), { recursive: true })
for (const name of flags.online ? [] : ['network_requests', 'waiting', 'aliasing']) {
  rmSync(join(project.dir, 'cypress', 'e2e', '2-advanced-examples', `${name}.cy.js`))
}

const line = (spec, ...counts) => `${basename(spec)} ${counts.join('/')}`
let expected
let last
async function plain() {
  await cypressRun(project, ...browser)
  const runs = JSON.parse(readFileSync(join(project.dir, 'runs.json'), 'utf8'))
  expected = runs.map(({ spec, stats }) =>
    line(spec.relative, stats.passes, stats.failures, stats.pending, stats.skipped),
  )
}
async function ours(way) {
  last = await project.json('run', ...FLAGS[way], ...browser)
  const got = last.specs.map(({ spec, passed, failed, pending, skipped }) =>
    line(spec, passed, failed, pending, skipped),
  )
  const differing = got.filter((each) => !expected.includes(each))
  if (differing.length || got.length !== expected.length) {
    console.log(`${way} differs from plain Cypress: ${differing.join(', ')}\nplain: ${expected.join(', ')}`)
    process.exitCode = 1
  }
}

try {
  const ways = flags.ways.split(',')
  const times = Object.fromEntries(['plain', ...ways].map((way) => [way, []]))
  for (let round = 0; round < Number(flags.rounds); round++) {
    times.plain.push((await timed(plain)).ms)
    for (const way of ways) {
      // A warm run finds Cypress started, as every run but the first does.
      if (way !== 'cold')
        await project.cli('run', 'viewport', 'window', '--test', 'cy.title', ...FLAGS[way], ...browser)
      if (way === 'workers') await project.cli('run', 'location', 'window', ...FLAGS[way], ...browser)
      times[way].push((await timed(() => ours(way))).ms)
    }
    await project.cli('stop')
  }
  const base = median(times.plain)
  const tests = last.specs.flatMap((spec) => spec.tests)
  printTable([
    [`Kitchen sink: ${expected.length} specs, ${tests.length} tests`, 'Time', 'Against `cypress run`'],
    ...Object.entries(times).map(([way, all]) => [
      way === 'plain' ? '`cypress run`' : `\`${['cyscope run', ...FLAGS[way]].join(' ')}\``,
      `${(median(all) / 1000).toFixed(1)} s`,
      way === 'cold'
        ? `${((median(all) / base - 1) * 100).toFixed(1)}% more`
        : `${(base / median(all)).toFixed(2)}× as fast`,
    ]),
  ])
  const dir = join(project.dir, '.cyscope', 'runs', last.runId)
  const files = readdirSync(dir, { recursive: true }).filter((file) => !file.startsWith('screenshots'))
  const bytes = files.reduce((sum, file) => sum + statSync(join(dir, file)).size, 0)
  console.log(`\nStored for each test, without screenshots: ${(bytes / tests.length / 1000).toFixed(1)} kB`)
} finally {
  await project.dispose()
  stopApp()
}
