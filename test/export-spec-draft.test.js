import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { Store } from '../src/store/store.ts'
import { useLiveApp } from './support/live.js'
import { repo } from './support/project.js'
import { PASSWORD, shop } from './support/shop.js'

const LOGIN = "fill Email ada@example.com; fill Password ${env:SHOP_PIN}; click 'button:Sign in'"

describe('a draft in a TypeScript project with habits of its own', () => {
  const app = useLiveApp(
    {
      ...shop(),
      '/sorted': `<ul id=teas><li>Sencha</li><li>Assam</li></ul>
        <button onclick="teas.append(teas.firstChild); fetch('/api/ping')">Sort</button><button>Idle</button>`,
      '/api/ping': {},
      '/parses': `<button onclick="fetch('/help').then((answer) => answer.json())">Read</button>`,
      '/named': ({ url }, response) =>
        response
          .writeHead(200, { 'content-type': 'text/html' })
          .end(
            `<form><input name=nick aria-label=Nick value=${url.split('=')[1] ?? 'Old'}><button>Save</button></form>`,
          ),
    },
    {
      'node_modules/cypress/package.json': '{ "version": "15.10.0" }',
      'cypress.config.ts': 'export default { e2e: { specPattern: "tests/**/*.spec.ts" } };',
      'tests/old.spec.ts': 'it("is old", () => {\n  cy.get("[data-cy=a]");\n});\n',
      'cypress/support/commands.ts': 'Cypress.Commands.add("byCy", (id) => cy.get(`[data-cy="${id}"]`));',
    },
    { modules: null, env: { SHOP_PIN: PASSWORD } },
  )
  const draft = async (target, options = '') =>
    (await app.mcp.call('export', { what: 'spec', target, options: `--draft ${options}` })).text
  const flow = (name, steps) => app.project.write({ [`.cyscope/flows/${name}.flow`]: steps })

  it('follows them, reads secrets with cy.env, and type-checks', async () => {
    flow('buy', `open ${app.url}/login; ${LOGIN}; fill Item Tea; click Add; expect net /api/items --body Tea; verify`)
    expect(await draft('buy')).toMatch(/^UNVERIFIED tests\/buy.spec.ts from flow buy/)
    const spec = app.project.read('tests/buy.spec.ts')
    expect(spec).toContain('cy.byCy("add").click();\n')
    expect(spec).toMatch(/cy\.env\(\["SHOP_PIN"\]\)\.then\(\(env\) => \{\n.*\.type\(env\.SHOP_PIN, \{ log: false/)
    expect(spec).toContain(`cy.visit("${app.url}/login");`)

    const commands = 'byCy(id: string): Chainable<JQuery>; env(names: string[]): Chainable<Record<string, string>>'
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, target: 'es2022', types: [] }
    const files = [join(repo, 'node_modules/cypress/types/index.d.ts'), 'commands.d.ts', 'tests/buy.spec.ts']
    app.project.write({
      'commands.d.ts': `declare namespace Cypress { interface Chainable { ${commands} } }`,
      'tsconfig.json': JSON.stringify({ compilerOptions, files }),
    })
    const tsc = join(repo, 'node_modules/typescript-native/bin/tsc')
    const { stdout, status } = spawnSync(process.execPath, [tsc], { cwd: app.project.dir, encoding: 'utf8' })
    expect({ stdout, status }).toEqual({ stdout: '', status: 0 })
  })

  it('never replaces a file', async () => {
    flow('old', `open ${app.url}/help`)
    expect(await draft('old')).toContain('tests/old-2.spec.ts')
    const { text } = await app.mcp.call('export', { what: 'spec', target: 'old', out: 'tests/old.spec.ts' })
    expect(text).toMatch(/^ERROR .* never replaces a file/)
    expect(app.project.read('tests/old.spec.ts')).toContain('is old')
  })

  it('names each step of a session that it leaves out', async () => {
    await app.do(`open ${app.url}/help; snap; scheme dark; wait 10; click Nothing --timeout 10`)
    await app.do('click Send')
    const reply = await draft(undefined, '--title Sends')
    expect(reply).toMatch(/^UNVERIFIED tests\/help.spec.ts from session r\d+: .* 4 steps left out/)
    for (const step of ['snap', 'scheme dark', 'wait 10', 'click Nothing']) expect(reply).toContain(`left   ${step}`)
    expect(reply).toContain('// Not translated: scheme dark')
    expect(reply).toContain('cy.contains("p", "Sent").should("be.visible");')
  })

  it('checks a new order, waits for no heartbeat, and names a last action that nothing checks', async () => {
    flow('sort', `open ${app.url}/sorted; click Sort; click Idle`)
    const reply = await draft('sort')
    expect(reply).toContain('cy.get("#teas").children().eq(0).invoke("text").should("match", /Assam/);')
    expect(reply).not.toContain('ping')
    expect(reply).toContain('unchecked click Idle')
  })

  it('checks that a form came back with what was typed', async () => {
    flow('name', `open ${app.url}/named; fill Nick Ada; click Save`)
    expect(await draft('name')).toContain('.should("have.value", "Ada");')
  })

  it('made from a call to a wrong URL, does not insist on the call, and shows its error to Cypress', async () => {
    const run = new Store(app.project.dir).createRun('live')
    const steps = `open ${app.url}/parses; click Read; expect no-errors`
    const findings = [{ kind: 'rejection', title: 'No JSON', route: '/parses', flow: steps }]
    run.record.exploration = { url: app.url, findings, routes: [] }
    run.finish('finished')
    expect(await draft('x1')).toMatch(/ revealJsonErrors\(\);[^]* waitIfCalled\("@getHelp"\);/)
  })

  it('asks for the password of a session that has ended', async () => {
    await app.do(`close; open ${app.url}/login; fill Password 'never stored'; close`)
    const { stdout, code } = await app.project.cli('export', 'spec')
    expect(stdout).toMatch(/^UNVERIFIED [^]*needs {2}CYPRESS_CYSCOPE_PASSWORD/)
    expect(app.project.read('tests/login.spec.ts')).not.toMatch(/never stored|redacted/)
    expect(code).toBe(2)
  })

  it('writes nothing for a flow that fails, or a finding that is gone or on a remote host', async () => {
    flow('bad', `open ${app.url}/help; expect text Missing --timeout 10`)
    expect(await draft('bad')).toMatch(/^NO SPEC: flow bad does not pass[^]*expect text Missing/)
    expect(existsSync(join(app.project.dir, 'tests/bad.spec.ts'))).toBe(false)

    function explored(url) {
      const run = new Store(app.project.dir).createRun('live')
      const findings = [{ kind: 'exception', title: 'Gone', route: '/help', flow: `open ${app.url}/help; verify` }]
      run.record.exploration = { url, findings, routes: [] }
      run.finish('finished')
    }
    explored(app.url)
    expect(await draft('x1')).toMatch(/^NO SPEC: finding r\d+:x1 does not show any more/)
    expect(await draft('x2')).toMatch(/^ERROR r\d+ has 1 finding, so no x2/)
    explored('https://shop.invalid/')
    expect(await draft('x1')).toMatch(/^ERROR .*--allow-writes/)
  })
})
