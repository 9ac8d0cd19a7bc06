import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { CypressConfig } from '../src/source/cypress-config.ts'
import { findSpecs, readSpecPatterns } from '../src/source/find-specs.ts'
import { mayHaveTitle, pathAtLine, readSpecTree } from '../src/source/spec-tree.ts'
import { placeAt } from '../src/tools/run/named.ts'
import { createProject } from './support/project.js'

const spec = `describe('Cart', { retries: 1 }, () => {
  beforeEach(() => {
    cy.mount(<Cart items={[] as Item[]} />)
  })
  context.only('when empty', () => {
    specify.skip('says so', () => {})
  })
  for (const size of ['S', 'M']) {
    it(\`adds size \${size} (new)\`, () => {
      cy.get('a')
    })
  }
})`

test.each([spec, `\ufeff${spec.replaceAll('\n', '\r\n')}`])('finds what holds a line', (text) => {
  const tree = readSpecTree(text, 'cart.cy.tsx')
  const at = (line) => pathAtLine(tree, line)
  expect(at(3).map((node) => node.title)).toEqual(['Cart'])
  expect(at(6)).toMatchObject([{ endLine: 13 }, { only: true }, { title: 'says so', skip: true }])
  expect(at(10)[1].title).toBeUndefined()
  expect('adds size M (new)').toMatch(new RegExp(at(10)[1].titlePattern))
  expect('adds size M').not.toMatch(new RegExp(at(10)[1].titlePattern))
  expect(at(14)).toEqual([])
})

test('any title is read back and matches its own pattern', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (title) => {
      const text = `it(${JSON.stringify(title)}, () => {})`
      const [node] = readSpecTree(text, 'a.cy.js')
      expect(node.title).toBe(title)
      expect(title).toMatch(new RegExp(node.titlePattern))
      expect(mayHaveTitle(text, 'a.cy.js', title)).toBe(true)
    }),
    { seed: 1 },
  )
})

test('a spec is ruled out only when its titles are all known', () => {
  const plain = `import { page } from './page'\ndescribe('Cart', () => { it('adds', () => { page.add() }) })\n`
  expect(mayHaveTitle(plain, 'a.cy.js', 'removes')).toBe(false)
  for (const wanted of ['CART > ADD', 'cart add']) expect(mayHaveTitle(plain, 'a.cy.js', wanted)).toBe(true)
  for (const more of [
    'sharedTests()',
    'import "./more"',
    'require("./more")',
    'await import("./more")',
    'rows.forEach(declare)',
    'describe("x", shared)',
    'it(name, () => {})',
    'const maybe = ok ? it : it.skip',
    'function declare() { it("x", () => {}) }',
    'it.each([1])("%d", () => {})',
    'it(',
  ]) {
    expect(mayHaveTitle(plain + more, 'a.cy.js', 'removes'), more).toBe(true)
  }
})

test('specs are found by the patterns of the config', async () => {
  const files = ['e2e/z.js', 'e2e/a/b.js', 'e2e/old/c.js', 'first.js', 'src/x.cy.tsx', 'src/node_modules/y.cy.js']
  const project = createProject(
    {
      'cypress.config.ts': `const shared = { excludeSpecPattern: '**/old/*' }
        export default defineConfig({ e2e: { ...shared, specPattern: ['./first.js', 'e2e/**/*.js'] } }) as Config`,
      'cypress/screenshots/x.cy.tsx/fails.png': '',
      'other.js': 'module.exports = { e2e: preset(), component: {} }',
      ...Object.fromEntries(files.map((file) => [file, ''])),
    },
    { modules: null },
  )
  onTestFinished(project.dispose)
  const config = readSpecPatterns(project.dir)
  expect(config).toMatchObject({ types: ['e2e'], certain: true })
  expect(await findSpecs(project.dir, config.e2e)).toEqual(['first.js', 'e2e/z.js', 'e2e/a/b.js'])
  expect(await findSpecs(project.dir, config.component)).toEqual(['src/x.cy.tsx'])
  expect(await findSpecs(project.dir, { specPattern: 'e2e/a' })).toEqual(['e2e/a/b.js'])
  expect(readSpecPatterns(project.dir, 'other.js')).toMatchObject({ types: ['e2e', 'component'], certain: false })
})

test('the config that the settings name gives the specs and the base URL', () => {
  const project = createProject(
    {
      'cyscope.config.json': '{ "configFile": "ci.js" }',
      'cypress.config.js': `module.exports = { e2e: { baseUrl: 'http://localhost:1' } }`,
      'ci.js': `const baseUrl = process.env.APP_URL || 'http://localhost:2'
        module.exports = { env: { baseUrl: 'http://localhost:3' }, e2e: { baseUrl, specPattern: 'ci/*.js' } }`,
      'wrapped.js': `export default withReports({ e2e: { baseUrl: 'http://localhost:4' } })`,
    },
    { modules: null },
  )
  onTestFinished(project.dispose)
  expect(readSpecPatterns(project.dir)).toMatchObject({ e2e: { specPattern: ['ci/*.js'] }, certain: true })
  expect(new CypressConfig(project.dir).baseUrl({})).toBe('http://localhost:2')
  expect(new CypressConfig(project.dir).baseUrl({ APP_URL: 'http://localhost:5' })).toBe('http://localhost:5')
  expect(new CypressConfig(project.dir, 'wrapped.js').baseUrl({})).toBe('http://localhost:4')
})

test('a line of a spec in another language is refused, not taken for the whole spec', () => {
  expect(() => placeAt('.', 'cypress/e2e/pay.feature', 3)).toThrow(/with --test/)
})
