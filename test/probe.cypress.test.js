import { expect, onTestFinished, test } from 'vitest'
import { createProject } from './support/project.js'
import { serve } from './support/server.js'

const script = `function add(price) {
  document.title = 'paid ' + price
}
add(0)
document.querySelector('button').onclick = () => add(7)
`

test("a logpoint's rows appear between a test's steps, from the first load on", async () => {
  const app = await serve({ '/': '<button>Pay</button><script src="/app.js"></script>', '/app.js': script })
  const project = createProject({
    'cypress.config.js': `module.exports = { e2e: { baseUrl: '${app.url}', supportFile: false } }`,
    'cypress/e2e/pay.cy.js': `it('pays', () => { cy.visit('/'); cy.get('button').click(); cy.title().should('eq', 'paid 7') })`,
    'public/app.js': script,
  })
  onTestFinished(async () => {
    await project.dispose()
    app.close()
  })
  await project.cli('probe', 'log', 'public/app.js:2', '{ price }', '--cypress')
  expect(await project.cli('run')).toMatchObject({ code: 0 })
  const { stdout } = await project.cli('timeline')
  expect(stdout).toMatch(/1 visit[^]*p1 public\/app.js:2 \{"price":0\}[^]*3 click[^]*\{"price":7\}[^]*4 title/)
})
