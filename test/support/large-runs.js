// Stored runs that are large in one way each, written through the store as a source would.
import { createHash } from 'node:crypto'
import { Store } from '../../src/store/store.ts'
import { DOCUMENT } from '../../src/trace/dom/format.ts'

const ORIGIN = 'http://localhost:3000'
const NAMES = ['html', 'body', 'table', 'tr', 'td', 'a', 'button', 'href', 'class', 'data-id']
const NODES_PER_ROW = 9
/** The id of the first cell's text. */
const FIRST_TEXT = 7
const USUAL = { steps: 12, nodes: 300, requests: 8 }

function pageOf(nodes) {
  const rows = Array.from({ length: Math.floor(nodes / NODES_PER_ROW) }, (_, n) => [
    [3, 3, 9, String(n)],
    [4, 1],
    `Order ${n} of customer ${(n * 7919) % 1009}`,
    [4, 1],
    [5, 1, 7, `/orders/${n}`],
    'View',
    [4, 1],
    [6, 1, 8, n % 3 ? 'btn' : 'btn late'],
    'Remove',
  ])
  const records = [1, [DOCUMENT, 1], [0, 1], [1, 1], [2, rows.length], ...rows.flat()]
  return { full: true, recorder: 1, names: NAMES, inserted: [[0, 0, records]] }
}

function* requestEvents(n) {
  const id = `1000.${n}`
  const status = n % 50 === 7 ? 500 : 200
  const text = JSON.stringify({ id: n, total: (n * 31) % 977, customer: `Customer ${n % 1009}`, items: [n, n + 1] })
  const headers = {
    accept: 'application/json',
    referer: `${ORIGIN}/orders`,
    cookie: 'sid=Zk81hQ0pLm27Xc4v; theme=dark',
  }
  // Some apps change their token all the time, and each one is a new secret.
  if (n % 20 === 19) headers['x-csrf-token'] = createHash('sha1').update(id).digest('hex')
  yield { type: 'request', id, method: 'GET', url: `${ORIGIN}/api/orders/${n}?page=${n % 9}`, kind: 'fetch', headers }
  yield { type: 'response', id, status, mimeType: 'application/json', headers: { etag: `W/"${n.toString(36)}"` } }
  yield { type: 'request-end', id, size: text.length, body: { text, size: text.length } }
  if (status === 500) yield { type: 'console', level: 'error', text: `Order ${n} did not load` }
}

function* eventsOf({ steps, nodes, requests }, spec, error) {
  const address = { url: `${ORIGIN}/orders`, title: 'Orders' }
  yield { type: 'start', version: 1, source: 'cypress', spec }
  for (let n = 1, sent = 0; n <= steps; n++) {
    const fails = error && n === steps
    const args = [n === 1 ? '/orders' : fails ? '[data-cy=total]' : `tr[data-id=${n}] .btn`]
    yield { type: 'step', n, name: n === 1 ? 'visit' : 'get', args, chain: n, source: { file: spec, line: n } }
    while (sent < (requests * n) / steps) yield* requestEvents(sent++)
    const change = n === 1 ? pageOf(nodes) : { full: false, texts: [[FIRST_TEXT, `Changed ${n} times`]] }
    yield { type: 'dom', step: n, ...address, ...change }
    yield { type: 'step-end', n, state: fails ? 'failed' : 'passed' }
    if (fails) yield { type: 'failure', step: n, error }
  }
  yield { type: 'end', state: error ? 'failed' : 'passed' }
}

const NOT_FOUND = {
  name: 'AssertionError',
  message: 'Timed out retrying after 4000ms: Expected to find element: `[data-cy=total]`, but never found it.',
}

/** Each spec has `tests` tests, and the last test of every hundredth spec fails. */
function storeRun(store, { specs = 1, tests = 1, ...sizes }) {
  const writer = store.createRun('test')
  const ids = { t: 0, f: 0 }
  for (let index = 0; index < specs; index++) {
    const spec = `cypress/e2e/area${index % 20}/orders${index}.cy.js`
    const result = { spec, durationMs: 2000, passed: 0, failed: 0, pending: 0, skipped: 0, flaky: 0, tests: [] }
    writer.record.specs.push(result)
    for (let n = 1; n <= tests; n++) {
      const error = index % 100 === 0 && n === tests ? NOT_FOUND : undefined
      const trace = writer.openTrace()
      let t = writer.record.startedAt
      for (const event of eventsOf({ ...USUAL, ...sizes }, spec, error)) trace.write({ ...event, t: t++ })
      trace.close()
      const outcome = { state: error ? 'failed' : 'passed', durationMs: 400 }
      const attempts = [{ ...outcome, trace: trace.id, error }]
      const title = [`Orders ${index}`, `lists page ${n}`]
      result.tests.push({ id: `t${++ids.t}`, failure: error && `f${++ids.f}`, title, ...outcome, attempts })
      result[outcome.state]++
      writer.save()
    }
  }
  writer.finish('finished')
  store.prune()
}

/** `sizes` has any of `runs`, `specs`, `tests`, `steps`, `nodes` and `requests`. The others are as in a small test. */
export function storeLargeRuns(root, { runs = 1, ...sizes }) {
  const store = new Store(root)
  for (let run = 0; run < runs; run++) storeRun(store, sizes)
}
