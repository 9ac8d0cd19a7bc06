import { readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { createProject, repo } from './support/project.js'
import { configFor, countsOf, storedText } from './support/runs.js'
import { serve } from './support/server.js'

const KEY = '7f3a9c1e-52bd-4e08-a6d4-90c1b7e2f358'
const RUN_URL = 'https://cloud.cypress.io/projects/abc123/runs/42'
const NASTY = '100% ``` <img src=x>\n::error::forged ##[error]forged'

const app = await serve({
  '/': `<ul id=rows></ul><script>fetch('/api/cart').then((r) => r.json())</script>`,
  '/api/cart': (_, response) => response.writeHead(500).end(JSON.stringify({ error: 'price is null' })),
})
afterAll(() => app.close())

const suite = {
  'cypress.config.js': configFor(app.url, 'supportFile: false'),
  'cypress/e2e/cart.cy.js': `it('shows: rows, all', () => {
  cy.visit('/')
  cy.get('#rows li', { timeout: 500 })
})`,
  'cypress/e2e/odd.cy.js': `it('passes', () => {})
it('throws', () => { throw new Error(${JSON.stringify(NASTY)}) })
it('is flaky', { retries: 1 }, () => expect(Cypress.currentRetry).to.equal(1))`,
}

function disposable(files, options) {
  const project = createProject(files, options)
  onTestFinished(() => project.dispose())
  return project
}

test('shards that ran on GitHub Actions merge into one run, and each step has annotations and a summary', async () => {
  const onGithub = (project, ...args) => {
    const env = { CI: 'true', GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: join(project.dir, '..') }
    return project.start(args, { env: { ...env, GITHUB_STEP_SUMMARY: join(project.dir, 'summary.md') } }).done
  }
  const archives = []
  for (const index of [1, 2]) {
    const shard = disposable(suite)
    const { code, stdout, stderr } = await onGithub(shard, 'run', '--shard', `${index}/2`, '--json')
    expect([code, JSON.parse(stdout).specs.length]).toEqual([1, 1])
    expect(stdout).not.toContain('##[')
    expect(stderr.match(/^::error /gm)).toHaveLength(1)
    expect(shard.read('summary.md')).toContain(`shard ${index}/2`)
    archives.push(join(shard.dir, 'run.zip'))
    await shard.cli('export', 'archive', '--out', archives.at(-1))
  }

  const desk = disposable(suite)
  const { code, stdout } = await onGithub(desk, 'import', ...archives)
  expect([code, countsOf(await desk.json('results'))]).toEqual([1, '0/1/0/0 2/1/0/0'])
  expect(stdout.match(/^\s*::.*/gm)).toEqual([
    expect.stringMatching(
      /^::error file=app\/cypress\/e2e\/cart.cy.js,line=3,title=f1 shows%3A rows%2C all::.*price is null/,
    ),
    expect.stringMatching(/^::error file=app\/cypress\/e2e\/odd.cy.js,line=2,title=f2 throws::.*100%25/),
    expect.stringMatching(/^::warning .*title=f3 is flaky \(flaky\)::/),
  ])
  const summary = desk.read('summary.md')
  expect(summary).toMatch(/## Cypress failed[^]*2 passed, 2 failed, 1 flaky[^]*price is null[^]*<img/)
  expect(summary.replace(/^(`{3,})text\n[^]*?^\1$/gm, '')).not.toMatch(/<img|forged|`/)

  expect((await onGithub(desk, 'import', archives[0])).stdout).toMatch(
    /^::error title=Not all tests ran::missing shard 2\/2/m,
  )
})

describe('Cypress Cloud, with a stand-in for the `cypress` package', () => {
  const real = join(repo, 'node_modules', 'cypress')
  const project = createProject(
    {
      ...suite,
      'cyscope.config.json': '{ "projectId": "abc123" }',
      'node_modules/cypress/package.json': '{ "name": "cypress", "version": "14.5.4" }',
      'node_modules/cypress/index.js': `exports.run = async (options) => {
  require('node:fs').writeFileSync('options.json', JSON.stringify(options))
  const { SAYS, GIVES_NO_SPEC } = process.env
  if (SAYS) return console.log(SAYS), { status: 'failed', failures: 1, message: 'Could not find Cypress test run results' }
  if (GIVES_NO_SPEC) return { runs: [], runUrl: '${RUN_URL}' }
  const tests = [{ title: ['pays'], state: 'failed', displayError: 'Error: sent ${KEY}', attempts: [{ state: 'failed' }] }]
  const stats = { passes: 0, failures: 1, pending: 0, skipped: 0 }
  return { runs: [{ spec: { relative: 'cypress/e2e/cart.cy.js' }, stats, tests }], runUrl: '${RUN_URL}' }
}`,
    },
    { modules: null, env: { CYPRESS_RECORD_KEY: KEY } },
  )
  afterAll(() => project.dispose())
  const run = (args, env) => project.start(['run', 'cypress/e2e/cart.cy.js', '--no-daemon', ...args], { env }).done

  test("passes the flags but never the key, and gives the run's URL and number", async () => {
    const flags = '--record --tag nightly --tag eu --group shop --ci-build-id b7 --parallel'.split(' ')
    const { code, stdout } = await run(flags)
    expect(code).toBe(1)
    expect(stdout).toContain(`cloud  run 42 ${RUN_URL}`)
    expect(stdout).toContain('cypress_get_failed_tests')
    expect((await project.json('results')).cloud).toEqual({ url: RUN_URL, number: 42 })

    // What the real package would put on Cypress's command line, with the key in its environment.
    const options = JSON.parse(project.read('options.json'))
    expect(options.config).toEqual({ projectId: 'abc123' })
    process.env.CYPRESS_RECORD_KEY = KEY
    onTestFinished(() => void delete process.env.CYPRESS_RECORD_KEY)
    const line = createRequire(import.meta.url)(join(real, 'lib/exec/run.js'))
      .processRunOptions(options)
      .join(' ')
    expect(line).toMatch(/--ci-build-id b7 .*--group shop .*--parallel .*--record true .*--tag nightly,eu/)
    expect(`${line}${stdout}${storedText(project)}`).not.toContain(KEY)
  })

  test('a machine that the Cloud gives no spec does not fail the build, nor claim a pass', async () => {
    const { code, stdout } = await run(['--record', '--parallel'], { GIVES_NO_SPEC: '1' })
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^NO SPEC for this machine/)])
  })

  test.each([
    ['You passed the --record flag but did not provide us your Record Key.', /Set CYPRESS_RECORD_KEY/],
    ['Your Record Key 7f3a9...2f358 is not valid with this projectId: abc123', /refused the record key/],
    ['We could not find a Cypress Cloud project with the projectId: abc123 in your configFile', /project id/],
    ['Because the ciBuildId could not be auto-detected you must pass the flag manually.', /Pass --ci-build-id/],
    ['The run you are attempting to access is already complete', /run has ended/],
    ['We encountered an unexpected error communicating with our servers.', /cannot be reached/],
  ])('explains: %s', async (SAYS, fix) => {
    const before = readdirSync(project.dir).includes('.cyscope') && readdirSync(join(project.dir, '.cyscope/runs'))
    const { code, stdout } = await run(['--record'], { SAYS })
    expect([code, stdout.split('\n')[0]]).toEqual([2, expect.stringMatching(fix)])
    expect(stdout).not.toContain('7f3a9')
    expect(readdirSync(join(project.dir, '.cyscope/runs'))).toEqual(before || [])
  })

  test.each([
    ['--tag a', /need --record/],
    ['--record --ci-build-id b', /needs --group or --parallel/],
    ['--record --parallel --shard 1/2', /Leave out --shard/],
    ['--record --workers 2', /several times/],
    ['--record --key secret', /unknown option/],
  ])('refuses %s', async (flags, message) => {
    expect(await run(flags.split(' '), { SAYS: 'started' })).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(message),
    })
  })
})
