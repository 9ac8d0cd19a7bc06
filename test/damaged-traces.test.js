import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { Host } from '../src/tools/host.ts'
import { execute } from '../src/tools/pipeline.ts'
import { storeLargeRuns } from './support/large-runs.js'
import { createProject } from './support/project.js'
import { eventsOf } from './support/runs.js'

const project = createProject()
const file = join(project.dir, '.cyscope/runs/r1/traces/trace1.jsonl.gz')
let whole, events
beforeAll(() => {
  storeLargeRuns(project.dir, { steps: 4, nodes: 20 })
  whole = readFileSync(file)
  events = eventsOf(project, 'r1', 'trace1')
})
afterAll(() => project.dispose())

const hooks = { signal: new AbortController().signal, progress() {}, interim() {} }
const call = (tool, args = {}, host = new Host(project.dir, true)) =>
  execute(host, { tool, args, via: 'cli', cwd: project.dir, env: {} }, hooks)

const READS = [
  ['results'],
  ['results', { target: 'f1' }],
  ['timeline', { full: true, all: true }],
  ['timeline', { digest: true }],
  ['timeline', { request: 'q1' }],
  ['timeline', { step: 2 }],
  ['dom'],
  ['dom', { selector: 'td a' }],
  ['dom', { view: 'html' }],
  ['dom', { view: 'state' }],
  ['dom', { from: 1 }],
  ['export', { what: 'bundle' }],
]

async function expectClearReplies() {
  const host = new Host(project.dir, true)
  for (const [tool, args] of READS) expect((await call(tool, args, host)).text).not.toContain('unexpected error')
}

test('a trace that was cut short gives what it holds, and says so', async () => {
  const host = new Host(project.dir, true)
  expect((await call('timeline', {}, host)).text).not.toContain('cut short')
  for (const share of [0, 0.01, 0.3, 0.99, 0.8]) {
    writeFileSync(file, whole.subarray(0, whole.length * share))
    expect((await call('timeline', {}, host)).text).toContain('cut short')
    await expectClearReplies()
  }
  expect((await call('dom', {}, host)).text).toMatch(/Order 1 of[^]*cut short/)
})

/** The paths to every value in JSON data. */
const pathsIn = (value, path = []) => [
  path,
  ...(value && typeof value === 'object' ? Object.keys(value) : []).flatMap((key) =>
    pathsIn(value[key], [...path, key]),
  ),
]

test('whatever a field of an event holds, each reader answers or says that the trace is damaged', async () => {
  const paths = pathsIn(events).filter((path) => path.length > 1)
  const odd = fc.constantFrom(undefined, null, -1, 1e300, 0.5, '', 'x', true, [], [null], [[]], {})
  const property = fc.property(fc.constantFrom(...paths), odd, async (path, value) => {
    const changed = structuredClone(events)
    path.slice(0, -1).reduce((holder, key) => holder[key], changed)[path.at(-1)] = value
    writeFileSync(file, gzipSync(changed.map((event) => `${JSON.stringify(event)}\n`).join('')))
    await expectClearReplies()
  })
  await fc.assert(property, { seed: 9, numRuns: 40, endOnFailure: true })
})
