import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createProject } from './support/project.js'
import { configFor } from './support/runs.js'
import { serve } from './support/server.js'

async function examine(files, options) {
  const project = createProject(files, options)
  onTestFinished(() => project.dispose())
  const { code, stdout } = await project.cli('doctor', '--json')
  const { checks, unchecked } = JSON.parse(stdout)
  const said = Object.fromEntries(checks.map(({ name, state, text }) => [name, `${state}: ${text}`]))
  return { project, code, said, unchecked }
}

const spec = { 'cypress/e2e/a.cy.js': `it('runs', () => cy.writeFile('ran.txt', ''))` }

test('tries a warm Cypress also while the app is down, and runs no spec', async () => {
  const app = await serve({})
  app.close()
  const config = configFor(app.url, `supportFile: false, projectId: 'abc123'`)
  const { project, code, said, unchecked } = await examine({ ...spec, 'cypress.config.js': config })
  expect([code, unchecked]).toEqual([1, []])
  expect(said).toMatchObject({
    cypress: 'ok: 14.5.4',
    browsers: expect.stringMatching(/^ok: .*electron \d+/),
    specs: 'ok: 1 spec',
    app: expect.stringMatching(/^problem: The app does not answer.*startCommand/),
    warm: 'ok: Cypress stays warm in electron',
    cloud: expect.stringMatching(/^note: .*set CYPRESS_RECORD_KEY/),
  })
  expect(readdirSync(project.dir)).not.toContain('ran.txt')
  expect(readdirSync(join(project.dir, '.cyscope', 'runs'))).toEqual([])
})

test('a project whose runs are cold is ready, and is told why', async () => {
  const app = await serve({})
  onTestFinished(() => app.close())
  const config = configFor(app.url, `supportFile: false, reporter: 'junit'`)
  const { code, said } = await examine({ ...spec, 'cypress.config.js': config })
  expect([code, said.app]).toEqual([0, `ok: answers at ${app.url}`])
  expect(said.warm).toMatch(/^note: runs will be cold.*junit reporter.*reporter=spec/)
})

test('names the fix for a missing binary', async () => {
  const env = { CYPRESS_CACHE_FOLDER: 'no-binary-here' }
  const { said, unchecked } = await examine({ 'cypress.config.js': 'module.exports = { e2e: {} }' }, { env })
  expect(said.binary).toMatch(/^problem: .*npx cypress install/)
  expect(unchecked).toContain('warm')
})

test('reports all the problems that it can see at once, first', async () => {
  const { project, said } = await examine({ 'cyscope.config.json': '{ "browsr": "chrome" }' }, { modules: null })
  expect(said.settings).toMatch(/Did you mean "browser"/)
  expect((await project.cli('doctor')).stdout).toMatch(
    /^2 PROBLEMS[^]*FIX +cypress .*npm install[^]*ok +node[^]*not checked: binary/,
  )
})
