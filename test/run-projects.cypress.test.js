import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, afterEach, describe, expect, onTestFinished, test } from 'vitest'
import { modules13, modulesComponent } from './support/cypress.js'
import { createProject, repo } from './support/project.js'
import { configFor, countsOf, errorsOf } from './support/runs.js'
import { serve } from './support/server.js'

const app = await serve({ '/': '<h1>Shop</h1>' })
let project
afterEach(() => project.dispose())
afterAll(() => app.close())

const shopSpec = `it('passes', () => { cy.visit('/'); cy.task('cwd').should('equal', Cypress.config('projectRoot')) })
it('fails', () => { cy.visit('/'); cy.get('h1', { timeout: 100 }).should('have.text', 'Cart') })
describe('hook', () => { before(() => { throw new Error('no till') }); it('is blamed', () => {}); it('is skipped', () => {}) })
it.skip('waits', () => {})`
const setUp = `supportFile: false, async setupNodeEvents(on, config) {
  await new Promise((resolve) => setTimeout(resolve, 20))
  on('task', { cwd: () => process.cwd() })
  return config
}`
const asModule = (config) => config.replace('module.exports =', 'export default')

async function expectShop(mode, ...args) {
  const result = await project.json('run', ...args)
  expect([countsOf(result), result.mode]).toEqual(['1/2/1/1', mode])
  expect((await project.cli('dom', '--selector', 'h1')).stdout).toContain('Shop')
  expect((await project.cli('timeline')).stdout).toMatch(/GET \/ 200[^]*✗ should have.text Cart .*shop\.cy\.\w+:2/)
  return result
}

describe('Cypress 14', () => {
  test('TypeScript in Electron, in a package of a monorepo with an odd name, warm and cold', async () => {
    project = createProject(
      {
        'tsconfig.json': '{ "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["one/*"] } } }',
        'cypress.config.ts': `import { defineConfig } from 'cypress'\nconst typed: number = 1\n${configFor(app.url, setUp).replace('module.exports = {', 'export default defineConfig({')})`,
        'one/n.ts': 'export const n: number = 1',
        'two/n.ts': 'export const n: number = 2',
        'cypress/e2e/shop.cy.ts': `import { n } from '@/n'; ${shopSpec.replace("cy.visit('/');", "expect(n).to.equal(1); cy.visit('/');")}`,
      },
      { modules: null, name: `my shop, (2) & ü` },
    )
    symlinkSync(join(repo, 'node_modules'), join(project.dir, '..', 'node_modules'), 'junction')
    expect((await expectShop('warm')).browser).toMatch(/^electron/)
    await expectShop('warm')
    await expectShop('cold', '--cold')
    project.write({ 'tsconfig.json': project.read('tsconfig.json').replace('one', 'two') })
    expect(errorsOf(await project.json('run', '--test', 'passes'))).toEqual(['expected 2 to equal 1'])
  }, 240_000)

  test('an ES module config at a path of its own, with a preprocessor of its own, in two workers', async () => {
    project = createProject({
      'package.json': '{ "type": "module" }',
      'conf/word.js': `export default 'good'`,
      'conf/e2e.mjs': `import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
        import { dirname } from 'node:path'
        import word from './word.js'
        export default { screenshotOnRunFailure: false, e2e: { supportFile: false, specPattern: 'checks/*.js', setupNodeEvents(on) {
          on('file:preprocessor', ({ filePath, outputPath }) => {
            mkdirSync(dirname(outputPath), { recursive: true })
            writeFileSync(outputPath, readFileSync(filePath, 'utf8').replace('WORD', word))
            return outputPath
          })
        } } }`,
      'checks/a.js': `it('a', () => expect('WORD').to.equal('good'))`,
      'checks/b.js': `it('b', () => expect(Cypress.config('viewportWidth')).to.equal(500))`,
    })
    const args = [
      'run',
      '--config-file',
      'conf/e2e.mjs',
      '--config',
      'viewportWidth=500,viewportHeight=400',
      '--browser',
      'chromium',
    ]
    expect(countsOf(await project.json(...args, '--workers', '2'))).toBe('1/0/0/0 1/0/0/0')
    project.write({ 'conf/word.js': `export default 'evil'` })
    expect(errorsOf(await project.json(...args))).toEqual(["expected 'evil' to equal 'good'"])
  }, 240_000)

  test('a reporter that writes files makes the run cold, gets its file, and leaves no secret in the temporary folder', async () => {
    const temporary = mkdtempSync(join(tmpdir(), 't-'))
    onTestFinished(() => rmSync(temporary, { recursive: true, force: true }))
    project = createProject(
      {
        'cypress.env.json': '{ "apiToken": "plum-Orchard-7731" }',
        'cypress.config.cjs': configFor(
          app.url,
          `${setUp}, reporter: 'junit', reporterOptions: { mochaFile: 'out.xml' }`,
        ),
        'cypress/e2e/shop.cy.js': shopSpec,
        'cypress/e2e/broken.cy.js': 'it(',
      },
      { env: { TMPDIR: temporary, TEMP: temporary } },
    )
    const result = await project.json('run', '--browser', 'chromium', '--no-daemon')
    expect([countsOf(result), result.mode, result.notes]).toEqual([
      '0/1/0/0 1/2/1/1',
      'cold',
      ['cold: the junit reporter'],
    ])
    expect(result.specs[0].error).toMatchObject({
      name: 'CompileError',
      message: expect.stringMatching(/^SyntaxError/),
    })
    expect((await project.cli('dom', 'f2', '--selector', 'h1')).stdout).toContain('Shop')
    expect(project.read('out.xml')).toContain('<testcase name="passes"')
    const left = readdirSync(temporary, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    expect(left.filter((file) => readFileSync(join(file.parentPath, file.name)).includes('plum-Orchard'))).toEqual([])
  })

  test('components run warm with Vite, and never on old code', async () => {
    const button = (label) => ({ 'src/Button.jsx': `export const Button = () => <button>${label}</button>` })
    project = createProject(
      {
        'package.json': '{ "type": "module" }',
        'vite.config.js': `import react from '@vitejs/plugin-react'\nexport default { plugins: [react()], cacheDir: '.vite', optimizeDeps: { include: ['cypress/react', 'react/jsx-dev-runtime'] } }`,
        'cypress.config.js': `export default { screenshotOnRunFailure: false, component: { supportFile: false, devServer: { framework: 'react', bundler: 'vite' } } }`,
        'cypress/support/component-index.html': '<!doctype html><body><div data-cy-root></div></body>',
        'src/Button.cy.jsx': `import { mount } from 'cypress/react'\nimport { Button } from './Button'\nit('saves', () => {\n  mount(<Button />)\n  cy.get('button', { timeout: 1000 }).should('have.text', 'Save')\n})`,
        ...button('Save'),
      },
      { modules: modulesComponent },
    )
    const outcomes = []
    for (const label of ['Save', 'Send', '</', 'Save', 'Send']) {
      project.write(button(label))
      const result = await project.json('run', '--browser', 'chromium')
      outcomes.push(`${result.mode} ${countsOf(result)}`)
    }
    expect(outcomes).toEqual(['warm 1/0/0/0', 'warm 0/1/0/0', 'warm 0/1/0/0', 'warm 1/0/0/0', 'warm 0/1/0/0'])
    expect((await project.cli('dom', '--selector', 'button')).stdout).toContain('Send')
    expect((await project.cli('timeline')).stdout).toContain('src/Button.cy.jsx:5')
  })

  test('components run cold with webpack', async () => {
    project = createProject(
      {
        'cypress.config.js': `module.exports = { component: { supportFile: false, devServer: { bundler: 'webpack', webpackConfig: {} } } }`,
        'cypress/support/component-index.html': '<!doctype html><body><div data-cy-root></div></body>',
        'src/sum.cy.js': `it('adds', () => { cy.wrap(1 + 1).should('equal', 2) })`,
      },
      { modules: modulesComponent },
    )
    const result = await project.json('run', 'src/sum.cy.js', '--browser', 'chromium')
    expect([countsOf(result), result.mode, result.notes]).toEqual([
      '1/0/0/0',
      'cold',
      ['cold: this dev server may serve old code'],
    ])
  })
})

test.each(['chromium', 'electron'])(
  'Cypress 13 in %s, warm and cold',
  async (browser) => {
    project = createProject(
      { 'cypress.config.mjs': asModule(configFor(app.url, setUp)), 'cypress/e2e/shop.cy.js': shopSpec },
      { modules: modules13 },
    )
    expect((await expectShop('warm', '--browser', browser)).cypressVersion).toBe('13.17.0')
    project.write({ 'cypress/e2e/shop.cy.js': shopSpec.replace("'Cart'", "'Shop'") })
    expect(countsOf(await project.json('run', '--browser', browser, '--failed'))).toBe('1/1/0/1')
    project.write({ 'cypress/e2e/shop.cy.js': shopSpec })
    await expectShop('cold', '--browser', browser, '--cold')
  },
  240_000,
)

describe('a project that cannot run gets exit code 2 and the fix', () => {
  const spec = { 'cypress/e2e/a.cy.js': `it('runs', () => { cy.visit('/') })` }
  const config = (text) => ({ ...spec, 'cypress.config.js': text })
  const good = config(configFor(app.url, 'supportFile: false'))

  test.each([
    ['no Cypress', good, [], /npm install --save-dev cypress/, { modules: null }],
    ['no binary', good, [], /npx cypress install/, { env: { CYPRESS_CACHE_FOLDER: 'nowhere' } }],
    ['no config', spec, [], /no cypress\.config\.js/],
    ['a broken config', config('module.exports = { e2e: nope }'), [], /config is broken[^]*nope is not defined/],
    ['a flag of a later Cypress', good, ['--expose', 'a=1'], /needs Cypress 15\.10.*has 14\.5\.4/],
    ['an unknown browser', good, ['--browser', 'netscape'], /no such browser[^]*electron/],
    [
      'an app that is down',
      config(configFor('http://localhost:9', 'supportFile: false')),
      [],
      /does not answer at http:\/\/localhost:9/,
    ],
    [
      'a handler that throws',
      config(
        configFor(
          app.url,
          `supportFile: false, setupNodeEvents(on) { on('before:run', () => { throw new Error('no seed') }) }`,
        ),
      ),
      [],
      /before:run[^]*no seed/,
    ],
  ])('%s', async (_, files, args, message, options) => {
    project = createProject(files, options)
    const { code, stdout } = await project.cli('run', ...args)
    expect([code, stdout]).toEqual([2, expect.stringMatching(message)])
    expect(stdout.split('\n').length).toBeLessThan(25)
  })
})

test('startCommand starts an app that is down, and config shows the settings without secrets', async () => {
  const free = await serve({})
  free.close()
  project = createProject({
    'cyscope.config.json': JSON.stringify({ browser: 'chromium', startCommand: [process.execPath, 'server.js'] }),
    'server.js': `require('http').createServer((_, r) => r.writeHead(200, { 'content-type': 'text/html' }).end('up')).listen(${free.port})`,
    'cypress.config.js': configFor(free.url, `supportFile: false, env: { API_TOKEN: 'k3Jd82hsLq01', aisle: 4 }`),
    'cypress/e2e/a.cy.js': `it('runs', () => { cy.visit('/') })`,
  })
  expect(await project.json('config')).toMatchObject({ baseUrl: free.url, env: { API_TOKEN: '[redacted]', aisle: 4 } })
  expect(countsOf(await project.json('run'))).toBe('1/0/0/0')
  await project.cli('stop')
  await expect
    .poll(
      () =>
        fetch(free.url).then(
          () => 'up',
          () => 'down',
        ),
      { timeout: 20_000 },
    )
    .toBe('down')
})
