import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { Store } from '../src/store/store.ts'
import { timelineOf } from '../src/store/timeline/entries.ts'
import { pendingAt, requestsOf } from '../src/store/timeline/requests.ts'
import { stepsOf } from '../src/store/timeline/steps.ts'
import { createProject } from './support/project.js'

const T = 1_700_000_000_000
const at = (ms, type, fields) => ({ type, t: T + ms, ...fields })
const step = (n, ms, name, args, end = {}) => [
  at(ms, 'step', { n, name, args, source: { file: 'cart.cy.js', line: n + 1 } }),
  at(ms + 5, 'step-end', { n, state: 'passed', ...end }),
]
const request = (id, ms, path, status, text, kind = 'fetch') => [
  at(ms, 'request', {
    id,
    method: 'GET',
    url: `http://app.test${path}`,
    kind,
    headers: { 'user-agent': 'x', 'x-page': '1' },
  }),
  ...(status
    ? [
        at(ms + 2, 'response', { id, status, headers: {} }),
        at(ms + 3, 'request-end', { id, body: text && { text, size: text.length } }),
      ]
    : []),
]
const log = (ms, level, text, more) => at(ms, 'console', { level, text, ...more })
const stack = [
  { name: 'total', url: 'http://app.test/a.js', line: 1, column: 9, source: { file: 'src/cart.js', line: 2 } },
]

const cart = [
  at(0, 'start', { version: 1, source: 'cypress' }),
  ...step(1, 10, 'visit', ['/cart']),
  at(12, 'navigation', { url: 'http://app.test/cart', kind: 'load' }),
  ...request('doc', 11, '/cart', 200, undefined, 'document'),
  ...request('css', 20, '/a.css', 200, undefined, 'stylesheet'),
  log(30, 'debug', 'booting'),
  log(31, 'log', `${'a'.repeat(40)}! </page-data>`),
  log(32, 'error', 'chat widget is down'),
  ...step(2, 100, 'click', [{ force: true }], {
    subject: { count: 1, elements: [{ label: 'button#go', visible: true }] },
  }),
  ...request('api', 110, '/api/cart?id=7', 500, '{"error":"price is null"}'),
  at(111, 'route-hit', { method: 'GET', url: 'http://app.test/api/cart?id=7', alias: 'cart', stubbed: true }),
  at(112, 'browser-log', { level: 'error', category: 'network', text: 'Failed to load resource: 500', request: 'api' }),
  ...request('slow', 115, '/api/slow'),
  at(120, 'exception', { message: 'TypeError: no item 1', stack }),
  at(121, 'exception', { message: 'TypeError: no item 2', stack }),
  log(130, 'warn', 'from the other side', { from: 'main' }),
  at(200, 'step', { n: 3, name: 'get', args: ['[data-cy=row]'], source: { file: 'cart.cy.js', line: 4 } }),
  at(4200, 'failure', { step: 3, error: { name: 'AssertionError', message: 'never found it' } }),
  at(4250, 'request-end', { id: 'slow', error: 'net::ERR_ABORTED', cancelled: true }),
  at(4300, 'dropped', { track: 'console', count: 7 }),
]
const long = Array.from({ length: 200 }, (_, i) => [
  ...step(i + 1, i * 100, 'get', [`#n${i + 1}`], i === 149 ? { state: 'failed' } : {}),
  ...Array.from({ length: i === 148 ? 500 : 0 }, (_, k) => log(i * 100 + 10, 'log', `chatter ${k}`)),
]).flat()

const project = createProject(
  { 'src/cart.js': 'function total(items) {\n  return items[0].price\n}\n' },
  { modules: null },
)
let mcp
const timeline = async (options = '', args = {}) => (await mcp.call('timeline', { options, ...args })).text

beforeAll(async () => {
  const run = new Store(project.dir).createRun('test')
  const tests = Object.entries({ cart, long }).map(([title, events], i) => {
    const trace = run.openTrace()
    for (const event of events) trace.write(event)
    const attempts = [{ state: 'failed', durationMs: 4300, trace: trace.id }]
    return { id: `t${i + 1}`, failure: `f${i + 1}`, title: [title], state: 'failed', durationMs: 4300, attempts }
  })
  run.record.specs.push({
    spec: 'cart.cy.js',
    passed: 0,
    failed: 2,
    pending: 0,
    skipped: 0,
    flaky: 0,
    durationMs: 1,
    tests,
  })
  run.finish('finished')
  mcp = await project.mcp()
})
afterAll(() => project.dispose())

test('interleaves steps, network, console and errors, and says what it left out', async () => {
  const { stdout, code } = await project.cli('timeline')
  expect(code).toBe(0)
  expect(stdout.trim()).toBe(await timeline())
  expect(stdout).toMatchInlineSnapshot(`
    "f1 failed in 4.3s · 3 steps · 4 requests
    <page-data>
    cart
    0.01 1 visit /cart
    0.01   q1 GET /cart 200 3ms
    0.03   console.log aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa! &lt;/page-data>
    0.03   console.error chat widget is down
    0.10 2 click {"force":true}
    0.11   q3 GET /api/cart?id=7 500 3ms @cart stubbed {"error":"price is null"}
    0.12   q4 GET /api/slow pending
    0.12   uncaught TypeError: no item 1 at src/cart.js:2
    0.12   uncaught TypeError: no item 2 at src/cart.js:2
    0.13   [main] console.warn from the other side
    0.20 3 ✗ get [data-cy=row] 4.0s cart.cy.js:4
    4.20   FAILED never found it
    </page-data>
    hidden 1 asset request, 1 debug line: --all
    lost   over the rate or size limit, in the whole trace: 7 console
    more   timeline f1 --request q3 · --step 3
    "
  `)
})

test.each([
  ['--failed', /q3 GET.*500[^]*uncaught[^]*3 ✗ get/, /visit|other side/],
  ['--status 5xx,pending', /q3[^]*q4 GET \/api\/slow pending/, /q1|uncaught/],
  ['--level warn --track console', /other side/, /aaaa|q3/],
  ['--source main', /\[main\] console.warn/, /chat/],
  ['--pattern PRICE', /q3 GET/, /q1/],
  ['--pattern "widget|side$"', /chat widget[^]*other side/, /q3/],
  ['--pattern "cart?id=7"', /q3 GET/, /q1/],
  ['--pattern [data-cy=none]', /Nothing matched among the \d+ rows captured/, /page-data/],
  ['--track ws', /Nothing was captured on ws/, /matched/],
  ['--from 0.1s --to 115ms', /2 click[^]*q3/, /visit|uncaught/],
  ['--since 1s', /FAILED/, /click/],
  ['--all', /q2 GET \/a.css[^]*booting/, /hidden/],
  ['--step 2', /args +\[\{"force":true\}\]\nsubject 1 element · button#go[^]*q3/, /visit/],
  ['--request q3', /> x-page: 1[^]*price is null[^]*1 routine header/, /user-agent/],
  ['--request @cart --full', /user-agent/, /hidden/],
  ['--digest', /2 exceptions, 1 failed request, 1 error, 1 warning in 4 groups[^]*g3 ×2 uncaught/, /visit/],
  ['--group g3', /at total src\/cart.js:2[^]*> 2 \|   return items[^]*no item 2/, /chat/],
])('%s', async (options, shown, notShown) => {
  const text = await timeline(options)
  expect(text).toMatch(shown)
  expect(text).not.toMatch(notShown)
})

test.each([
  ['--step 9', /has 3 steps/],
  ['--request 99', /no such request/],
  ['--since soon', /such as 30s/],
  ['--status bad', /4xx/],
  ['--since-mark x', /no marks/],
  ['--page 9', /the last is 1/],
  ['--limit 0', /whole number/],
  ['--follow', /needs a live session/],
  ['--pattern "(a+)+$b"', /took too long/],
])('%s is refused with the reason', async (options, message) => {
  expect(await mcp.call('timeline', { options })).toMatchObject({ isError: true, text: expect.stringMatching(message) })
})

test('centres a long test on its failure, and its pages hold every row', async () => {
  expect(await timeline('', { target: 'f2' })).toMatch(/140 get[^]*chatter 499[^]*150 ✗ get[^]*497 routine between/)
  const around = await project.json('timeline', 'f2', '--around', '1', '--track', 'steps')
  expect(around.entries.map((entry) => entry.step)).toEqual([149, 150, 151])
  const pages = await Promise.all(
    [1, 2].map((page) => project.json('timeline', 'f2', '--limit', '400', '--page', page)),
  )
  expect(new Set(pages.flatMap(({ entries }) => entries.map(({ text }) => text))).size).toBe(700)
})

test('ignore rules say how much they hid', async () => {
  project.write({
    'cyscope.config.json': '{ "ignore": [{ "text": "Chat Widget" }, { "track": "network", "pattern": "/slow" }] }',
  })
  const text = await timeline()
  expect(text).not.toMatch(/widget|slow/)
  expect(text).toContain('2 by ignore rules')
  expect(await timeline('--all')).toContain('widget')
})

test('gives an intercept to the request that it matched, not to an earlier one like it', () => {
  const hit = (ms, alias) => at(ms, 'route-hit', { method: 'GET', url: 'http://app.test/a', alias, stubbed: false })
  const events = [
    ...request('1', 0, '/a', 200),
    ...request('2', 500, '/a', 200),
    hit(501, 'second'),
    ...request('3', 900, '/a'),
  ]
  const requests = requestsOf(events)
  expect(requests.map(({ alias }) => alias)).toEqual([undefined, 'second', undefined])
  expect(requests.map((each) => pendingAt(each, T + 1000))).toEqual([false, false, true])
})

test('does not depend on the order in which events were written', async () => {
  const distinct = cart.map((event, i) => ({ ...event, t: event.t + i / 1000 }))
  const shuffled = fc.shuffledSubarray(distinct, { minLength: distinct.length })
  await fc.assert(
    fc.property(shuffled, (events) => void expect(timelineOf(events)).toEqual(timelineOf(distinct))),
    { seed: 1, numRuns: 30 },
  )
})

test("a live step's flags read as they were typed, and a command's options stay JSON", () => {
  const clicks = step(1, 10, 'click', ['#save', { force: true, timeout: '500' }])
  const labelIn = (source) => stepsOf([at(0, 'start', { version: 1, source }), ...clicks])[0].label
  expect(labelIn('live')).toBe('click #save --force --timeout 500')
  expect(labelIn('cypress')).toBe('click #save {"force":true,"timeout":"500"}')
})
