// test/fixtures/format-1 was written by commit fc5b16b, and is never written again. r1 and r2 are made-up runs that
// went through its store. r3 is a session of `do` on the pages of app.json, and r4 an exploration of them.
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { afterAll, expect, test } from 'vitest'
import { Store } from '../src/store/store.ts'
import { exploringProject } from './support/explore.js'
import { repo } from './support/project.js'
import { serve } from './support/server.js'

const fixture = (path) => join(repo, 'test', 'fixtures', 'format-1', path)
const app = await serve(JSON.parse(readFileSync(fixture('app.json'), 'utf8')))
const project = exploringProject({ 'cyscope.config.json': JSON.stringify({ baseUrl: app.url }) })
cpSync(fixture('store'), join(project.dir, '.cyscope'), { recursive: true })
const store = new Store(project.dir)
const mcp = await project.mcp()
const ask = async (tool, args) => (await mcp.call(tool, args)).text

afterAll(async () => {
  await project.dispose()
  app.close()
})

function storedEvents(runId, trace) {
  const lines = String(gunzipSync(readFileSync(fixture(`store/runs/${runId}/traces/${trace}.jsonl.gz`))))
  return lines.trimEnd().split('\n').map(JSON.parse)
}

async function expectOrdersRun(runId) {
  const target = `${runId}:f1`
  const results = await ask('results', { target: runId })
  expect(results).toMatch(/^FAILED 1 of 2[^]*f1 Orders 0 > lists page 2[^]*request-failed: GET \/api\/orders\/7/)
  expect(await ask('timeline', { target })).toMatch(/4 steps · 8 requests[^]*console.error Order 7 did not load/)
  expect(await ask('dom', { target, step: 2, selector: 'td' })).toMatch(/^9 matches[^]*"Changed 2 times"/)
  const traces = store.readRun(runId).specs[0].tests.map(({ attempts }) => store.readTrace(runId, attempts[0].trace))
  expect(traces).toEqual(['trace1', 'trace2'].map((trace) => storedEvents('r2', trace)))
}

test('a run opens with its history', async () => {
  await expectOrdersRun('r2')
  expect(await ask('results', { target: 'r2:f1', view: 'history' })).toMatch(/^2 results, 2 failed[^]*r2 failed[^]*r1 /)
})

test('an archive imports', async () => {
  await expectOrdersRun((await project.json('import', fixture('run.zip'))).runId)
})

test('a live session opens with its pages and their files', async () => {
  const events = store.readTrace('r3', 'trace1')
  expect(events).toEqual(storedEvents('r3', 'trace1'))
  expect(await ask('timeline', { target: 'r3' })).toMatch(
    /5 steps · 3 requests[^]*console.log saved 7[^]*4 expect net \/api\/order --method GET/,
  )
  expect(await ask('dom', { target: 'r3', step: 2, selector: '#name' })).toMatch(/value "Ann"/)
  expect(await ask('dom', { target: 'r3', selector: '#out' })).toContain('"Saved 7 for Ann"')
  const { blob } = events.find(({ type }) => type === 'resource')
  expect(String(store.readBlob('r3', blob))).toBe('h1 { color: rebeccapurple }')
})

test('a flow runs', async () => {
  expect(await ask('do', { steps: 'flow order; close' })).toMatch(/^OK[^]*Saved 7 for Ann/)
})

test('an exploration knows what the last one found', async () => {
  // Memory goes by origin, and the port is another each time.
  const memory = '.cyscope/state/explore.json'
  project.write({ [memory]: project.read(memory).replace('http://localhost:41373', app.url) })
  expect((await project.explore(app.url)).findings).toMatchObject([{ status: 'known' }])
})
