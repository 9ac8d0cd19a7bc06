import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { Store } from '../src/store/store.ts'
import { createProject, repo } from './support/project.js'
import { serve } from './support/server.js'
import { PASSWORD, shop } from './support/shop.js'

const ITEM = 'Tea "green" \'n\' `${x}` {enter} \\'
const faults = new Set(['help'])
let server, project

const CONTROLS = `flow login; open /controls
select '#size' large; check Gift; fill Note new; press Enter; fill '#volume' 70; upload '#file' package.json
click Menu; click Wipe; dialog accept Rex; click Rename; click Warn
click Load; expect net POST /api/items 2xx --body real; verify
mock POST /api/items 200 {"name":"stubbed"}; click Load; expect text stubbed
click Close; expect hidden 'Cookies here'; expect no-text 'Cookies here'; expect count li 2
click Inner; drag '#card' '#zone'; expect value Note new; expect eval document.title === 'Shop'; expect url /controls`

beforeAll(async () => {
  server = await serve(shop(faults))
  project = createProject(
    {
      'cypress.config.js': `module.exports = { e2e: { baseUrl: '${server.url}', supportFile: false, defaultCommandTimeout: 2500, screenshotOnRunFailure: false } }`,
      // Each flow logs in, since a run with other variables would need another Cypress.
      '.cyscope/flows/login.flow':
        "open /login; fill Email ada@example.com; fill Password ${env:SHOP_PIN}; click 'button:Sign in'",
      '.cyscope/flows/order.flow': `# Orders an item
        flow login; fill Item \${item}; click Add; click Order`,
      '.cyscope/flows/controls.flow': CONTROLS,
    },
    { env: { SHOP_PIN: PASSWORD } },
  )
})
afterAll(async () => {
  await project.dispose()
  server.close()
})

describe('a generated spec', () => {
  it('has waits, checks and a session that its flow never asked for, and drops what varies', async () => {
    const { stdout, code } = await project.cli('export', 'spec', 'order', '--param', `item=${ITEM}`)
    expect(stdout).toMatch(/^PASSED cypress\/e2e\/order.cy.js from flow order: 3 of 3 warm runs · 1 check dropped/)
    expect(code).toBe(0)
    const spec = project.read('cypress/e2e/order.cy.js')
    expect(spec).toContain("it('Orders an item'")
    expect(spec).toContain('cy.session(')
    expect(spec).toContain(".type(Cypress.env('SHOP_PIN'), { log: false, parseSpecialCharSequences: false })")
    expect(spec).toContain("cy.wait('@postItems').its('response.statusCode').should('eq', 201)")
    expect(spec).toContain('/Order .+ placed at .+/')
    expect(spec).not.toMatch(/Try our|tr0ub4dor/)
    const stored = readdirSync(join(project.dir, '.cyscope'), { recursive: true }).filter((path) =>
      /\.jsonl?$/.test(path),
    )
    expect(stored.filter((path) => project.read(join('.cyscope', path)).includes('tr0ub4dor'))).toEqual([])
  })

  // Plain Cypress runs the drafts in the last test.
  it('translates each kind of step', async () => {
    const { stdout } = await project.cli('export', 'spec', 'controls', '--draft')
    expect(stdout).toMatch(/^UNVERIFIED .* as --draft asks\n/)
  })

  it('made from a finding fails on that fault', async () => {
    const findings = [
      {
        kind: 'failed-request',
        title: 'POST /api/help 500',
        route: '/help',
        flow: 'flow login; open /help; click Send; verify',
      },
      {
        kind: 'exception',
        title: 'late',
        route: '/help',
        flow: 'flow login; open /help; click Later; wait 900; expect no-errors',
      },
    ]
    const run = new Store(project.dir).createRun('live')
    run.record.exploration = { url: server.url, findings, routes: [] }
    run.finish('finished')
    const request = await project.cli('export', 'spec', 'x1')
    expect(request.stdout).toMatch(/^REPRODUCED .*help-failed-request.cy.js .* will fail until the app is repaired/)
    expect(request.stdout).toMatch(/error .*POST .*\/api\/help 500/)
    expect((await project.cli('export', 'spec', 'x2', '--draft')).stdout).toContain('cy.tick(900)')
  })

  it('leaves a login in the test when the app keeps it in memory', async () => {
    const steps = `open ${server.url}/memory; fill Password \${env:SHOP_PIN}; click Enter; click Greet`
    await project.cli('do', steps)
    const { stdout } = await project.cli('export', 'spec', '--out', 'elsewhere/memory.cy.js')
    expect(stdout).toMatch(/^PASSED elsewhere.memory.cy.js from session r\d+: .* no cy.session/)
    expect(project.read('elsewhere/memory.cy.js')).toContain("cy.contains('p', 'Hello')")
    expect(readdirSync(join(project.dir, 'cypress/e2e')).join()).not.toContain('trial')
  })

  it('passes under plain Cypress on a sound app, and fails on a broken feature', async () => {
    await project.cli('stop')
    const specs = (...names) => names.map((name) => `{\n${project.read(`cypress/e2e/${name}.cy.js`)}}`).join('\n')
    // They run as one spec, since each more costs a new page.
    project.write({
      'cypress/e2e/all.cy.js': `${specs('controls', 'help-exception', 'help-failed-request', 'order')}
        describe('broken', () => {
          before(() => void cy.request('/break'))
          ${specs('help-exception', 'order').replaceAll(" login', ", " login again', ")}
        })`,
    })
    faults.clear()
    const args = [
      join(repo, 'node_modules/cypress/bin/cypress'),
      'run',
      '--spec',
      'cypress/e2e/all.cy.js',
      '--quiet',
      '--reporter',
      'json-stream',
    ]
    const env = { ...project.env, CYPRESS_SHOP_PIN: PASSWORD }
    const stdout = await new Promise((resolve) =>
      execFile(process.execPath, args, { cwd: project.dir, env }, (_, output) => resolve(output)),
    )
    const verdicts = stdout.match(/^\["(?:pass|fail)".*/gm).map((line) => JSON.parse(line))
    expect(verdicts.map(([state]) => state)).toEqual(['pass', 'pass', 'pass', 'pass', 'fail', 'fail'])
    expect(verdicts.at(-2)[1].err).toContain('too late')
    expect(verdicts.at(-1)[1].err).toContain('[data-cy=rows] li')
  })
})
