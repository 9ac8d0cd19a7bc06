// How long the diagnosis of one failure takes, on an ordinary page and on one of 20,000 nodes.
// Run `npm run build` first. The time is that of `results` over MCP, less that of `results` on a passed run.
import { pageOf, serveFailures } from '../test/support/failures.js'
import { createProject } from '../test/support/project.js'
import { median, printTable, timed } from './support.mjs'

const ROUNDS = 9
const LARGE = {
  'missing selector': `cy.get('[data-cy=no-such-thing]')`,
  'missing text': `cy.contains('Return every copy').click()`,
  'wrong text': `cy.get('#row-7 b').should('have.text', 'Emma')`,
}

const app = await serveFailures()
const rows = Array.from(
  { length: 2500 },
  (_, i) => `<li id="row-${i}" class="row"><b>Book ${i}</b><span>Shelf ${i % 90}</span><button>Borrow</button> </li>`,
)
app.routes['/large'] = pageOf(
  `<button id="sort" onclick="this.textContent = 'Sorted'">Sort</button><ul>${rows.join('')}</ul>`,
)
const largeSpecs = Object.values(LARGE).map((command, i) => [
  `cypress/e2e/large${i}.cy.js`,
  `it('fails', () => { cy.visit('/large'); cy.get('#sort', { timeout: 9000 }).click({ timeout: 9000 }); ${command} })`,
])
const project = createProject({
  ...app.files,
  ...Object.fromEntries(largeSpecs),
  'cypress/e2e/green.cy.js': `it('passes', () => {})`,
  'cypress.config.js': `module.exports = { screenshotOnRunFailure: false, defaultCommandTimeout: 300, e2e: { baseUrl: '${app.url}', supportFile: false } }`,
})

try {
  const { specs } = await project.json('run', '--browser', 'chromium')
  await project.cli('stop')
  const { call } = await project.mcp()
  async function timeOf(spec) {
    const times = []
    for (let round = 0; round < ROUNDS; round++)
      times.push((await timed(() => call('results', { options: `--spec ${spec}` }))).ms)
    return median(times)
  }
  const base = await timeOf('green')
  const { failed } = specs.find(({ spec }) => spec.includes('library'))
  const table = [
    ['Failure', 'Diagnosis'],
    [`Mean of ${failed} on small pages`, `${(((await timeOf('library')) - base) / failed).toFixed(1)} ms`],
  ]
  for (const [i, name] of Object.keys(LARGE).entries()) {
    table.push([`20,000 nodes, ${name}`, `${Math.round((await timeOf(`large${i}`)) - base)} ms`])
  }
  printTable(table)
} finally {
  await project.dispose()
  app.close()
}
