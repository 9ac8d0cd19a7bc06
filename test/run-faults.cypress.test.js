import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { editAtRandom, killAtRandom } from './support/fault-run.js'
import { createProject, repo } from './support/project.js'
import { configFor, countsOf, processesWith } from './support/runs.js'
import { serve } from './support/server.js'

let waits = 0
const app = await serve({
  '/': '<h1>Shop</h1><button onclick="setTimeout(() => { for (;;); })">Spin</button>',
  '/waiting': (_, response) => response.end(String(++waits)),
})
const mark = randomUUID()
const project = createProject(
  {
    'cyscope.config.json': '{ "browser": "chromium" }',
    'cypress.config.js': configFor(app.url, 'supportFile: false'),
    'cypress/e2e/pass.cy.js': `it('passes', () => { cy.visit('/') })`,
    'cypress/e2e/long.cy.js': `it('is quick', () => {})
      it('waits', () => { cy.visit('/'); cy.request('/waiting'); cy.wait(600000) })
      it('is never reached', () => {})`,
    'cypress/e2e/tidy.cy.js': `it('waits for the tidying', () => { cy.request('/waiting'); cy.readFile('tidied', { timeout: 90000 }) })
      it('goes on', () => { cy.visit('/') })`,
    'cypress/e2e/loop.cy.js': `it('spins', () => { cy.visit('/'); cy.get('button').click(); cy.wait(1000) })`,
    'cypress/e2e/crash.cy.js': `it('crashes', () => {
      cy.visit('/').then({ timeout: 60000 }, () => Cypress.automation('remote:debugger:protocol', { command: 'Page.crash' }))
    })`,
  },
  { env: { TEST_MARK: mark } },
)
afterAll(async () => {
  await project.dispose()
  app.close()
})

const patiently = { timeout: 90_000 }
const started = () => processesWith(`TEST_MARK=${mark}`)
const pidOf = async (what) =>
  Number(new RegExp(`${what} .*?pid (\\d+)`).exec((await project.cli('status')).stdout)?.[1])

/** Calls `start`, and returns when the long spec is in the middle of its second test. */
async function untilWaiting(start) {
  const before = waits
  const running = start()
  await expect.poll(() => waits, patiently).toBeGreaterThan(before)
  return { running }
}

async function expectGone(processes) {
  expect(processes.length).toBeGreaterThan(3)
  const left = () => started().filter(({ pid }) => processes.some((each) => each.pid === pid))
  await expect.poll(left, patiently).toEqual([])
}

describe.runIf(process.platform === 'linux')('trouble', () => {
  const ofCypress = () => started().filter(({ command }) => !/cli\.js|cyscope daemon|guard\.js/.test(command))

  test('ten clients that start at once share one daemon, and a new build replaces it', async () => {
    await Promise.all(Array.from({ length: 10 }, () => project.cli('run', '--failed')))
    const daemons = () =>
      started()
        .filter(({ command }) => command.startsWith('cyscope daemon'))
        .map(({ pid }) => pid)
    const [first, ...others] = daemons()
    expect([first, others]).toEqual([await pidOf('daemon'), []])
    const build = mkdtempSync(join(repo, '.cache', 'build-'))
    onTestFinished(() => rmSync(build, { recursive: true }))
    cpSync(join(repo, 'dist'), join(build, 'dist'), { recursive: true })
    spawnSync(process.execPath, [join(build, 'dist', 'cli.js'), 'run', '--failed'], {
      cwd: project.dir,
      env: project.env,
    })
    await expect.poll(daemons, patiently).toEqual([expect.toSatisfy((pid) => pid !== first)])
    await project.cli('stop')
  })

  test('a crash and an endless loop fail their test, keep the evidence, and the run goes on', async () => {
    const { stdout, code } = await project.start(['run', 'crash', 'loop', 'pass', '--json'], {
      env: { CYSCOPE_HANG_SECONDS: '6' },
    }).done
    const result = JSON.parse(stdout)
    expect([code, countsOf(result)]).toEqual([1, '0/1/0/0 0/1/0/0 1/0/0/0'])
    expect(result.specs.map(({ tests }) => tests[0].attempts[0].error?.name)).toEqual([
      'BrowserCrash',
      'PageHang',
      undefined,
    ])
    expect((await project.cli('dom', 'f2')).stdout).toContain('Spin')
  }, 240_000)

  test('reads do not wait for a run, and Ctrl-C ends all that it started', async () => {
    const { running } = await untilWaiting(() => project.start(['run', 'long']))
    const processes = ofCypress()
    expect(await project.json('results')).toMatchObject({ state: 'running', specs: [{ passed: 1 }] })
    running.child.kill('SIGINT')
    expect(await running.done).toMatchObject({ code: 2, stdout: expect.stringMatching(/cancelled/i) })
    await expectGone(processes)
  })

  test('a Cypress that is killed fails its test', async () => {
    const { running } = await untilWaiting(() => project.json('run', 'long'))
    const processes = ofCypress()
    process.kill(await pidOf('warm'), 'SIGKILL')
    expect(countsOf(await running)).toBe('1/1/0/1')
    await expectGone(processes)
  })

  test('a time limit ends a cold run, and is no pass', async () => {
    const { stdout, code } = await project.cli('run', 'long', '--cold', '--timeout', '2', '--json')
    expect([JSON.parse(stdout).state, code > 0]).toEqual(['timed-out', true])
    await expect.poll(ofCypress, patiently).toEqual([])
  })

  test.each(['cancels', 'is killed'])('an MCP client that %s ends its run', async (how) => {
    const mcp = await project.mcp()
    const cancel = new AbortController()
    await untilWaiting(() => mcp.call('run', { specs: ['long'] }, { signal: cancel.signal }).catch(() => {}))
    const processes = ofCypress()
    if (how === 'cancels') cancel.abort()
    else process.kill(mcp.transport.pid, 'SIGKILL')
    await expectGone(processes)
    await expect.poll(async () => (await project.json('results')).state, patiently).toBe('cancelled')
    await mcp.client.close()
  })

  test('after SIGKILL of the daemon nothing is left, the evidence is readable, and the next run works', async () => {
    const { running } = await untilWaiting(() => project.cli('run', 'long'))
    const processes = started()
    process.kill(await pidOf('daemon'), 'SIGKILL')
    expect(await running).toMatchObject({ code: 2, stdout: expect.stringMatching(/daemon ended/) })
    await expectGone(processes)
    expect(await project.json('results')).toMatchObject({ state: 'crashed' })
    expect((await project.cli('timeline', 'waits')).stdout).toContain('visit /')
    expect(countsOf(await project.json('run', 'pass'))).toBe('1/0/0/0')
  })

  test('a run outlives its .cyscope folder, and another project with a very long path runs beside it', async () => {
    const { running } = await untilWaiting(() => project.json('run', 'tidy'))
    const other = createProject(
      { 'cypress.config.js': configFor(app.url, 'supportFile: false'), 'cypress/e2e/a.cy.js': `it('a', () => {})` },
      { name: join(...Array(8).fill('магазин 店 with a long name')) },
    )
    onTestFinished(() => other.dispose())
    expect(countsOf(await other.json('run', '--browser', 'chromium'))).toBe('1/0/0/0')
    rmSync(join(project.dir, '.cyscope'), { recursive: true })
    project.write({ tidied: 'yes' })
    const result = await running
    expect([countsOf(result), result.notes]).toEqual([
      '2/0/0/0',
      [expect.stringContaining('was deleted during the run')],
    ])
    expect((await project.cli('dom', 'goes on')).stdout).toContain('Shop')
  })

  test('stop leaves nothing, and neither does idleness', async () => {
    const processes = started()
    await project.cli('stop')
    await expectGone(processes)
    await project.start(['run', '--test', 'no such title'], { env: { CYSCOPE_IDLE_SECONDS: '1' } }).done
    await expect.poll(started, patiently).toEqual([])
  })
})

describe.runIf(process.platform === 'linux')('a short fault run', () => {
  test('kills at random moments', async () => {
    const { kills, problems } = await killAtRandom({ count: 2, seed: 7, graceMs: 60_000 })
    expect([problems, Object.values(kills).some(Boolean)]).toEqual([[], true])
  }, 360_000)

  test('random edits between warm runs', async () => {
    expect(await editAtRandom({ count: 10, seed: 7 })).toEqual({ problems: [] })
  })
})
