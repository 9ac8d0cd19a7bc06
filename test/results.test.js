import { readFileSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { differences, differencesIn } from '../src/diagnose/values.ts'
import { Store } from '../src/store/store.ts'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'

let project
beforeEach(() => void (project = createProject()))
afterEach(() => project.dispose())

const results = async (...args) => (await project.cli('results', ...args)).stdout
const letters = (n) => [...String(n)].map((digit) => 'abcdefghij'[digit]).join('')
const manyFailures = Object.fromEntries(
  Array.from({ length: 200 }, (_, i) => [`Shelf > keeps ${letters(i)} in order`, 'failed']),
)

async function allPages(...args) {
  const pages = [await results(...args)]
  while (pages.at(-1).includes(`--page ${pages.length + 1}`))
    pages.push(await results(...args, '--page', String(pages.length + 1)))
  return pages
}

test('the steps of a failure leave out what plugins ran unlogged, unless it failed', async () => {
  const quiet = { log: false }
  const chains = [
    [['task', 'skip', null, quiet]],
    [
      ['get', '#pin'],
      ['type', '[redacted]', quiet],
    ],
    [['wrap', {}, quiet], ['then']],
    [['task', 'seed', null, quiet]],
  ]
  storeRun(project.dir, { 'a.cy.js': { one: 'failed' } }, (writer) => {
    const trace = writer.openTrace()
    const [attempt] = writer.record.specs[0].tests[0].attempts
    attempt.trace = trace.id
    const steps = chains.flatMap((commands, chain) => commands.map(([name, ...args]) => ({ name, args, chain })))
    for (const [t, step] of steps.entries()) {
      trace.write({ type: 'step', t, n: t + 1, ...step })
      trace.write({ type: 'step-end', t, n: t + 1, state: t < 5 ? 'passed' : 'failed' })
    }
  })
  expect(await results()).toContain(
    'steps  3 get #pin .type [redacted] {"log":false} · 6 ✗ task seed null {"log":false}\n',
  )
})

test('a live session whose trace is cut short is not said to have passed', async () => {
  const writer = new Store(project.dir).createRun('live')
  writer.record.trace = writer.openTrace().id
  writer.save()
  project.write({ '.cyscope/runs/r1/traces/trace1.jsonl': '{"type":"step","t":1,"n' })
  expect(await results()).toMatch(/No stored step of it failed\.\nlost   the end of this trace/)
})

describe('many failures', () => {
  test.each([[[]], [['--state', 'failed']]])('pages keep to the limit and lose none: %j', async (args) => {
    storeRun(project.dir, { 'a.cy.js': manyFailures })
    const pages = await allPages(...args)
    expect(pages.length).toBeGreaterThan(1)
    for (const page of pages) expect(encode(page).length).toBeLessThanOrEqual(4000)
    expect(new Set(pages.join('\n').match(/^f\d+/gm)).size).toBe(200)
    expect((await project.cli('results', '--page', '99')).code).toBe(2)
  })

  test('one cause is told once', async () => {
    const message =
      '`cy.visit()` failed trying to load:\n\nhttp://localhost:3000/\n\n  > Error: connect ECONNREFUSED 127.0.0.1:3000'
    storeRun(project.dir, { 'a.cy.js': manyFailures }, ({ record }) => {
      for (const { attempts } of record.specs[0].tests) attempts[0].error = { name: 'CypressError', message }
    })
    const reply = await results()
    expect(reply.match(/server-down/g)).toHaveLength(1)
    expect(reply).toContain('same   199 more: f2 ')
    const { causes, specs } = await project.json('results')
    expect(causes.map((ids) => ids.length)).toEqual([200])
    expect(specs[0].tests[199].diagnoses[0]).toMatchObject({
      category: 'server-down',
      side: 'environment',
      confidence: 'high',
    })
  })
})

test.each([
  ['a pass', { a: 'passed', b: 'pending' }, {}, 0, 'PASSED 1, 1 pending'],
  ['a flake', { a: 'flaky' }, {}, 0, 'PASSED 1, 1 flaky'],
  ['a failure', { a: 'failed', b: 'skipped' }, {}, 1, 'FAILED 1 of 1, 1 skipped'],
  ['no test', { a: 'pending' }, {}, 2, 'NO TEST RAN'],
  ['a missing shard', { a: 'passed' }, { incomplete: 'shard 2 is missing' }, 2, 'INCOMPLETE: shard 2 is missing'],
  ['a fault', { a: 'passed' }, { error: { message: 'A plugin threw.' } }, 2, 'ERROR A plugin threw.'],
])('the verdict and exit code of %s', async (_, tests, record, exit, verdict) => {
  storeRun(project.dir, { 'a.cy.js': tests }, (writer) => Object.assign(writer.record, record))
  const { code, stdout } = await project.cli('results')
  expect([code, stdout.slice(0, verdict.length)]).toEqual([exit, verdict])
})

test('lists tests by state, title and spec, and says when none match', async () => {
  storeRun(project.dir, {
    'a.cy.js': { 'Cart > adds': 'passed', 'Cart > pays': 'flaky' },
    'b.cy.js': { 'Home > pays': 'failed' },
  })
  const ids = async (...args) => (await results(...args)).match(/^[ft]\d+/gm)
  expect(await ids('--view', 'tests')).toEqual(['t1', 'f1', 'f2'])
  expect(await ids('--state', 'flaky')).toEqual(['f1'])
  expect(await ids('--title', 'PAYS', '--spec', 'b.cy')).toEqual(['f2'])
  expect(await results('--title', 'nothing')).toMatch(/^None of 3 tests match/)
  expect(await results('t1')).toMatch(/^PASSED.*Cart > adds/s)
  expect(await results('f2', '--view', 'compare')).toMatch(/^No pass of f2 is stored/)
})

test('history tells a flake from a test that was broken and fixed', async () => {
  const rounds = [
    ['passed', 'passed'],
    ['failed', 'flaky'],
    ['passed', 'passed'],
  ]
  for (const [broken, shaky] of rounds) storeRun(project.dir, { 'a.cy.js': { broken, shaky } })
  expect(await results()).toMatch(/^PASSED 2, 1 fixed/)
  expect(await results('r2')).toMatch(/1 newly failing.*f1 broken \(new\)/s)
  expect(await results('broken', '--view', 'history')).toMatch(
    /^3 results, 1 failed, 0 flaky.*r3 passed.*r2 failed.*r1 passed/s,
  )
  expect((await project.json('results', '--view', 'flaky')).tests).toMatchObject([{ title: ['shaky'], flakes: 1 }])
  expect((await project.json('results', '--view', 'slow')).tests).toHaveLength(2)
  expect((await results('--view', 'runs')).match(/^r\d/gm)).toEqual(['r3', 'r2', 'r1'])
})

test('waits only when asked, for the first failure or for the end', async () => {
  const { specs } = storeRun(project.dir, { 'a.cy.js': { pays: 'failed' } })
  const writer = new Store(project.dir).createRun('test')
  writer.save()
  expect(await results()).toMatch(/^RUNNING: 0 passed, 0 failed/)
  const [untilFailure, untilEnd] = [results('--wait', 'failure'), results('r2', '--wait', 'end')]
  writer.record.specs.push(...specs)
  writer.save()
  expect(await untilFailure).toMatch(/^RUNNING: 0 passed, 1 failed.*pays broke/s)
  writer.finish('finished')
  expect(await untilEnd).toMatch(/^FAILED 1 of 1/)
})

describe('differing paths', () => {
  test.each([
    'rows[3].km: expected 120, actual 210',
    '2 checks failed\r\n  ✗ "rows[3].km" expected 120 but got 210\r\n',
    '1) Path: rows[3].km\n   Expected: 120\n   Actual: 210',
    '- rows[3].km: got 210, expected 120',
    'rows[3].km: 120 !== 210',
    'Actual: {"rows":[1,2,3,{"km":210}]}\nExpected: {\n "rows": [1, 2, 3, {"km": 120}]\n}',
  ])('in a message: %j', (message) => {
    expect(differencesIn(message)).toEqual([{ path: 'rows[3].km', expected: 120, actual: 210 }])
  })

  test('of a pasted message', async () => {
    expect(await results('--error', 'total: expected "4", got 4')).toContain('total: expected "4", got 4')
    expect(await results('--error', 'it broke')).toMatch(/^It lists no difference/)
  })

  test('an item that is missing from a list is one difference', () => {
    expect(differences(['a', 'b', 'c'], ['b', 'c'])).toEqual([{ path: '[0]', expected: 'a' }])
  })

  test('values differ somewhere exactly when they are unequal', async () => {
    const value = fc.jsonValue({ maxDepth: 3 }).map((each) => JSON.parse(JSON.stringify(each)))
    const property = fc.property(value, value, fc.boolean(), (a, other, isCopy) => {
      const b = isCopy ? structuredClone(a) : other
      if (differences(a, b).length) expect(a).not.toEqual(b)
      else expect(a).toEqual(b)
    })
    await fc.assert(property, { seed: 4, numRuns: 500 })
  })
})

describe('the kept report', () => {
  const SPEC = 'a.cy.js'
  const kept = () => join(project.dir, '.cyscope/runs/r1/report.json')
  beforeEach(async () => {
    project.write({ [SPEC]: `it('one', () => {\n  cy.wait(500)\n  cy.get('#total')\n})\n` })
    storeRun(project.dir, { [SPEC]: { one: 'failed' }, 'b.cy.js': { two: 'failed' } }, ({ record }) => {
      record.specs[0].tests[0].attempts[0].error = {
        name: 'AssertionError',
        message: 'Timed out retrying after 4000ms: Expected to find element: `#total`, but never found it.',
        source: { file: SPEC, line: 3 },
      }
    })
  })

  test('answers the next call, as text and as JSON, and a part of the run neither uses nor replaces it', async () => {
    const json = await results('--json')
    const written = statSync(kept()).ctimeMs
    expect(await results('--json')).toBe(json)
    expect((await project.json('results', '--spec', 'b.cy')).causes).toEqual([['f2']])
    expect(statSync(kept()).ctimeMs).toBe(written)
    const text = await results()
    truncateSync(kept(), 50)
    expect(await results()).toBe(text)
  })

  test('is made again after an edit to the source, and holds no secret of the caller', async () => {
    expect(await results()).toContain('smell  line 2')
    project.write({ [SPEC]: `it('one', () => {\n  cy.log(500)\n  cy.get('#total')\n})\n` })
    const { stdout } = await project.start(['results'], { env: { API_TOKEN: 'two broke' } }).done
    expect(stdout).not.toContain('smell')
    expect(readFileSync(kept(), 'utf8')).not.toContain('two broke')
  })
})
