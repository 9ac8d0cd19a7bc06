import { expect, test } from 'vitest'
import { readHabits } from '../src/source/specs/habits.ts'
import { lintSpec, smellsBehind } from '../src/source/specs/lint.ts'
import { sourceApp } from './support/source-app.js'

const rules = (text, file = 'cart.cy.ts') => lintSpec(text, file).map(({ rule }) => rule)
const inTest = (body) => `it('a', async () => {\n${body}\ncy.get('h1').should('exist') })`
const login = `cy.get('#password').type('x'); cy.get('h1').should('exist')`

test.each([
  [inTest('cy.wait(500)'), 'fixed-wait'],
  [`const PAUSE = 2 * 1000\n${inTest('cy.get("a").wait(PAUSE)')}`, 'fixed-wait'],
  [inTest('cy.get("li:nth-child(3)")'), 'brittle-selector'],
  [inTest('cy.get("main").find(".css-1x2y3z")'), 'brittle-selector'],
  [inTest('cy.get("div > div > ul > li")'), 'brittle-selector'],
  [inTest('await cy.visit("/")'), 'await-cy'],
  [inTest('cy.get("select").select(null)'), 'unsafe-choice'],
  [inTest('const i = Math.floor(Math.random() * 3); cy.get("option").eq(i)'), 'unsafe-choice'],
  [inTest('cy.get("a").click()\n'.repeat(60)), 'long-test'],
  [`it('a', () => { cy.visit('/'); cy.get('a').click() })`, 'no-assertion'],
  [`describe.only('a', () => {})`, 'only'],
  [`xit('a', () => {})`, 'skip'],
  [`beforeEach(() => { ${login} })`, 'ui-login'],
])('finds the smell in %s', (text, rule) => {
  expect(rules(text)).toEqual([rule])
})

test.each([
  inTest('cy.wait("@load"); cy.get("[data-cy=\'a > b > c > d\'] .btn").select("S") // cy.wait(5)'),
  `it('a', () => { cy.contains('Saved') }); it('b', () => { expect(1).to.eq(1) }); it('c', () => { page.checkTotal() })`,
  `beforeEach(() => cy.session('me', () => { ${login} }))`,
  `describe('Login', () => { it('a', () => { ${login} }); it('b', () => { ${login} }) })`,
])('finds none in %s', (text) => {
  expect(rules(text)).toEqual([])
})

test('a smell explains only a failure that follows from it', () => {
  const smells = lintSpec(inTest('cy.get("li:nth-child(3)")\ncy.wait(100)'), 'a.cy.js')
  const behind = (line, message) => smellsBehind(smells, line, message).map(({ rule }) => rule)
  expect(behind(2, 'Expected to find element: `li:nth-child(3)`')).toEqual(['brittle-selector'])
  expect(behind(4, 'expected <h1> to exist')).toEqual(['fixed-wait'])
  expect(behind(9, 'expected')).toEqual([])
})

test('the habits of a project come from its specs, else from its config and its app', async () => {
  const withSpecs = sourceApp({
    'cypress.config.js': `module.exports = { e2e: { specPattern: 'e2e/**/*.spec.{js,ts}' } }`,
    'e2e/a.spec.ts': `it("a", () => {\n  cy.get("[data-test=a]");\n});\n`,
    'cypress/support/commands.ts': `Cypress.Commands.add('login', () => {})`,
  })
  expect(await readHabits(withSpecs.dir)).toEqual({
    language: 'ts',
    folder: 'e2e',
    suffix: '.spec.ts',
    testIdAttribute: 'data-test',
    quote: '"',
    semicolons: true,
    commands: [{ name: 'login', file: 'cypress/support/commands.ts', line: 1 }],
  })
  const fresh = sourceApp({ 'src/App.jsx': '<a data-testid="x" />' })
  expect(await readHabits(fresh.dir)).toMatchObject({
    folder: 'cypress/e2e',
    suffix: '.cy.js',
    testIdAttribute: 'data-testid',
  })
})
