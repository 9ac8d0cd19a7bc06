// Times `cyscope run` beside plain `cypress run`, interleaved, with recording on.
// Flags: --rounds N, --browser NAME, --only edit,heavy,short,first,big,queries,memory
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { createProject } from '../test/support/project.js'
import { serve } from '../test/support/server.js'
import { benchModules, cypressRun, median, printTable, timed } from './support.mjs'

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    browser: { type: 'string', default: 'chromium' },
    only: { type: 'string', default: 'edit,heavy,short,first,big,queries,memory' },
  },
})
const wanted = (name) => flags.only.split(',').includes(name)
const browser = ['--browser', flags.browser]
/** Lets the clean-up after a run end, so that it is not charged to the other side. */
const SETTLE_MS = 1500

const rows = Array.from(
  { length: 4000 },
  (_, n) => `<li id=r${n}><b>Item ${n}</b><i>${n}</i><span>x</span><button>Pick</button></li>`,
)
const app = await serve({
  '/': '<h1>Shop</h1><input id=name><button id=add onclick="count.textContent++">Add</button><p id=count>0</p>',
  '/big': `<ul onclick="event.target.parentNode.className = 'picked'">${rows.join('')}</ul>`,
})
const tenTests = (edit) =>
  Array.from(
    { length: 10 },
    (_, n) =>
      `it('case ${n}', () => { cy.visit('/'); cy.contains('h1', 'Shop'); expect(${n === 4 ? edit : 0}).to.be.a('number') })`,
  ).join('\n')
const SPECS = {
  'cypress/e2e/ten.cy.js': tenTests(0),
  'cypress/e2e/three.cy.js': `beforeEach(() => cy.visit('/'))
    it('greets', () => { cy.contains('h1', 'Shop') })
    it('adds', () => { cy.get('#add').click(); cy.get('#count').should('have.text', '1') })
    it('types', () => { cy.get('#name').type('oat').should('have.value', 'oat') })`,
  'cypress/e2e/big.cy.js': `it('picks', () => {
    cy.visit('/big')
    for (let n = 0; n < 3900; n += 130) { cy.get(\`#r\${n} button\`).click({ force: true }); cy.get(\`#r\${n}\`).should('have.class', 'picked') }
  })`,
}
const HEAVY = `import '@testing-library/cypress/add-commands'\nimport { faker } from '@faker-js/faker'\nCypress.Commands.add('name', () => faker.person.fullName())`

async function inProject(support, work) {
  const config = `module.exports = { e2e: { baseUrl: '${app.url}' } }`
  const project = createProject(
    { ...SPECS, 'cypress.config.js': config, 'cypress/support/e2e.js': support },
    { modules: benchModules() },
  )
  try {
    await work(project)
  } finally {
    await project.dispose()
  }
}

function passed(text) {
  if (!/^PASSED|All specs passed|"failed":0/m.test(text)) throw new Error(`A run did not pass:\n${text}`)
  return text
}

/** The median milliseconds of each way, taken in turn. */
async function race(ways, before = () => {}) {
  const times = ways.map(() => [])
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const [index, way] of ways.entries()) {
      await before()
      await sleep(SETTLE_MS)
      times[index].push((await timed(way)).ms)
    }
  }
  return times.map(median)
}

const runs = [['Work', '`cypress run`', 'cyscope CLI', 'cyscope MCP', 'Faster by (CLI, MCP)']]
const others = [['Measure', 'Result']]
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`

async function compare(title, project, spec, test, before) {
  const mcp = await project.mcp(),
    filter = test ? ['--test', test] : []
  const cli = async () => passed((await project.cli('run', spec, ...filter, ...browser)).stdout)
  await cli()
  const [plain, ...ours] = await race(
    [
      async () => passed(await cypressRun(project, '--spec', spec, ...browser)),
      cli,
      async () => passed((await mcp.call('run', { specs: [spec], test, options: browser.join(' ') })).text),
    ],
    before,
  )
  runs.push([title, ...[plain, ...ours].map(seconds), ours.map((ms) => `${(plain / ms).toFixed(1)}×`).join(', ')])
}

let edits = 0
const editTest = (title, project) =>
  compare(title, project, 'cypress/e2e/ten.cy.js', 'case 4', () =>
    project.write({ 'cypress/e2e/ten.cy.js': tenTests(++edits) }),
  )
const three = 'cypress/e2e/three.cy.js'

await inProject('', async (project) => {
  const run = async (...args) => passed((await project.cli('run', ...args, ...browser)).stdout)
  if (wanted('first')) {
    const [plain, first] = await race([() => cypressRun(project, '--spec', three, ...browser), () => run(three)], () =>
      project.cli('stop'),
    )
    others.push([
      'First run, which starts the daemon',
      `${seconds(first)}, ${(first / plain).toFixed(2)}× \`cypress run\``,
    ])
  }
  if (wanted('big')) {
    const spec = 'cypress/e2e/big.cy.js'
    const [plain, cold] = await race(
      [() => cypressRun(project, '--spec', spec, ...browser), () => run(spec, '--cold', '--no-daemon')],
      () => project.cli('stop'),
    )
    others.push([
      'Recording on a 20,000-node page, cold',
      `${seconds(cold)} against ${seconds(plain)}, ${((cold / plain - 1) * 100).toFixed(0)}%`,
    ])
  }
  if (wanted('edit')) await editTest('Edit one test of ten, run it', project)
  if (wanted('short')) {
    await compare('A spec of three short tests', project, three)
    const anotherSpec = () => run('cypress/e2e/ten.cy.js', '--test', 'case 4')
    for (const [when, before] of [['a rerun'], ['after another spec', anotherSpec]]) {
      const beyond = []
      async function way() {
        const { ms, value } = await timed(() => run(three, '--json'))
        beyond.push(ms - JSON.parse(value).specs[0].tests.reduce((sum, { durationMs }) => sum + durationMs, 0))
      }
      await race([way], before)
      others.push([`Time beyond the tests' own by CLI, ${when}`, `${median(beyond).toFixed(0)} ms`])
    }
  }
  const mcp = await project.mcp()
  if (wanted('queries')) {
    await run(three)
    await sleep(SETTLE_MS)
    for (const tool of ['results', 'timeline', 'dom']) {
      const [cli, overMcp] = [[], []]
      for (let round = 0; round < 15; round++) {
        cli.push((await timed(() => project.cli(tool))).ms)
        overMcp.push((await timed(() => mcp.call(tool))).ms)
      }
      others.push([`\`${tool}\``, `${median(overMcp).toFixed(0)} ms over MCP, ${median(cli).toFixed(0)} ms by CLI`])
    }
  }
  if (wanted('memory')) {
    const times = []
    for (let count = 0; count < 200; count++) {
      project.write({ 'cypress/e2e/ten.cy.js': tenTests(++edits) })
      const call = { specs: ['ten'], test: 'case 4', options: browser.join(' ') }
      times.push((await timed(async () => passed((await mcp.call('run', call)).text))).ms)
    }
    const [, megabytes] = /daemon .* (\d+) MB/.exec((await project.cli('status')).stdout)
    const [first, last] = [times.slice(0, 40), times.slice(-40)].map((part) => median(part).toFixed(0))
    others.push(['200 runs with no pause', `daemon ${megabytes} MB; ${first} ms a run at first, ${last} ms at the end`])
  }
})
if (wanted('heavy')) await inProject(HEAVY, (project) => editTest('The same, with a heavy support file', project))
app.close()
for (const table of [runs, others]) if (table.length > 1) printTable(table)
