import { createHash, randomBytes } from 'node:crypto'
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import * as fc from 'fast-check'
import { unzipSync, zipSync } from 'fflate'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { importArchives } from '../src/store/archive/import.ts'
import { packRun } from '../src/store/archive/pack.ts'
import { readTimings, shardOf } from '../src/store/shard.ts'
import { Store } from '../src/store/store.ts'
import { resolveTarget, traceOf } from '../src/store/target.ts'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'

const ci = createProject({ 'shot (failed).png': 'pixels' })
const desk = createProject({}, { name: 'a desk & é' })
const [ciStore, store] = [ci, desk].map(({ dir }) => new Store(dir))
const at = (name) => join(ci.dir, name)
const textOf = (target) => traceOf(store, resolveTarget(store, { target }))[0].text
let blob, original

beforeAll(() => {
  vi.stubEnv('XDG_CACHE_HOME', at('cache'))
  storeRun(ci.dir, { 'a.cy.js': { one: 'passed', two: 'failed' } }, (writer) => {
    writer.record.request = { configFile: 'theirs.js' }
    blob = writer.openTrace().putBlob(Buffer.from('a {}'), 'text/css')
    writer.record.specs[0].tests[1].attempts[0].screenshots = [writer.keepScreenshot(at('shot (failed).png'))]
  })
  original = packRun(ciStore, ciStore.readRun('r1'), true).bytes
})
afterAll(() => Promise.all([ci.dispose(), desk.dispose()]))

test('an archive opens in another project, with pixels only when asked', async () => {
  const { stdout } = await ci.cli('export', 'archive', 'r1', '--out', 'out/plain.zip')
  expect(stdout).toMatch(/Wrote run r1 to out\/plain.zip[^]*Screenshots left out: 1/)
  expect(await desk.cli('import', at('out/plain.zip'))).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^FAILED · 1 passed, 1 failed · imported 1 archive as run r1/),
  })
  expect(textOf()).toBe('two failed')
  expect(String(store.readBlob('r1', blob))).toBe('a {}')
  expect(store.readRun().request).toBeUndefined()
  expect(resolveTarget(store, {}).attempt.screenshots).toEqual([])

  await ci.cli('export', 'archive', 'r1', '--screenshots', '--out', 'out/full.zip')
  expect(await desk.json('import', at('out/f*.zip'))).toMatchObject({
    runId: 'r2',
    specs: [{ spec: 'a.cy.js', failed: 1 }],
  })
  expect(desk.read(resolveTarget(store, {}).attempt.screenshots[0])).toBe('pixels')
  expect([...store.histories().values()].map(({ length }) => length)).toEqual([1, 1])
})

describe('an archive that is not sound', () => {
  /** The archive with changed entries, and checksums to match. */
  function forged(change) {
    const { 'manifest.json': _, ...files } = unzipSync(original)
    const run = JSON.parse(Buffer.from(files['run.json']))
    change(files, run)
    files['run.json'] = Buffer.from(JSON.stringify(run))
    const sums = Object.entries(files).map(([name, bytes]) => [name, createHash('sha256').update(bytes).digest('hex')])
    return zipSync({
      ...files,
      'manifest.json': Buffer.from(JSON.stringify({ cyscope: 1, sha256: Object.fromEntries(sums) })),
    })
  }
  const firstAttempt = (run) => run.specs[0].tests[0].attempts[0]

  /** Why it was refused, after checking that nothing of it stayed. */
  function refusal(bytes) {
    writeFileSync(at('good.zip'), original)
    writeFileSync(at('bad.zip'), bytes)
    const list = () => readdirSync(store.dir, { recursive: true })
    store.writeState('ready', true)
    const before = list()
    try {
      store.discardRun(importArchives(store, [at('good.zip'), at('bad.zip')]).runId)
    } catch (error) {
      expect(error.name).toBe('UserError')
      expect(list()).toEqual(before)
      return error.detail ?? error.message
    }
  }

  test.each([
    ['an entry that climbs out', (files) => (files['traces/../../x'] = new Uint8Array(1)), /entry that no archive has/],
    [
      'a trace outside',
      (_, run) => (firstAttempt(run).trace = '../../x'),
      /malformed at "specs.0.tests.0.attempts.0.trace"/,
    ],
    [
      'a screenshot outside',
      (_, run) => (firstAttempt(run).screenshots = ['../x.png']),
      /names a file that is not in it/,
    ],
    ['a missing trace', (files) => delete files['traces/trace1.jsonl.gz'], /names a file that is not in it/],
    [
      'a malformed event',
      (files) => (files['traces/trace1.jsonl.gz'] = gzipSync('{"type":"step","t":1}\n')),
      /a step event/,
    ],
    [
      'a bomb',
      (files) => (files[`blobs/${blob}.gz`] = Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(2 ** 20))))),
      /more than the limit/,
    ],
    ['a CI artifact around it', (files) => (files['run.zip'] = original), /unzip it/],
  ])('is refused whole for %s', (_, change, reason) => expect(refusal(forged(change))).toMatch(reason))

  test('is told from a sound one that has an entry of several megabytes, or was zipped anew', () => {
    const large = gzipSync(randomBytes(2.5 * 2 ** 20))
    const files = unzipSync(forged((files) => (files[`blobs/${blob}.gz`] = large)))
    const stored = Buffer.from(zipSync(files, { level: 0 }))
    expect([refusal(stored), refusal(zipSync({ traces: {}, ...files }))]).toEqual([undefined, undefined])
    stored[stored.lastIndexOf(large.subarray(-32))] ^= 1
    expect(refusal(stored)).toBe(`blobs/${blob}.gz does not match its checksum`)
  })

  test('is refused when cut short, or when a byte of its contents changes', async () => {
    const contents = (bytes) => Object.entries(unzipSync(bytes))
    const places = fc.nat(original.length - 1)
    const property = fc.property(places, fc.integer({ min: 1, max: 255 }), (place, bits) => {
      const changed = Buffer.from(original)
      changed[place] ^= bits
      if (!refusal(changed)) expect(contents(changed)).toEqual(contents(original))
      if (place < original.length - 22) expect(refusal(original.subarray(0, place))).toBeTruthy()
    })
    await fc.assert(property, { seed: 3, numRuns: 150 })
  })

  test('never gives an unexpected error, whatever a field of its record holds', async () => {
    const holders = (run) => [run, run.specs[0], run.specs[0].tests[0], firstAttempt(run)]
    const property = fc.property(fc.nat(3), fc.nat(), fc.jsonValue(), (depth, field, value) => {
      const bytes = forged((_, run) => {
        const holder = holders(run)[depth]
        const keys = [...Object.keys(holder), 'shard', 'notes', 'incomplete', 'error', 'trace']
        holder[keys[field % keys.length]] = value
      })
      refusal(bytes)
    })
    await fc.assert(property, { seed: 3, numRuns: 150 })
  })
})

describe('shards', () => {
  function shard(index, spec, outcome, edit) {
    const { runId } = storeRun(ci.dir, { [spec]: { [`in ${spec}`]: outcome } }, ({ record }) => {
      record.shard = { index, total: 3, specs: [spec], suiteSize: 3 }
    })
    const run = ciStore.readRun(runId)
    edit?.(run)
    writeFileSync(at(`${runId}.zip`), packRun(ciStore, run, false).bytes)
    return at(`${runId}.zip`)
  }

  test('merge into one run with new ids', async () => {
    const files = [shard(3, 'b.js', 'failed'), shard(1, 'c.js', 'failed'), shard(2, 'a.js', 'passed')]
    expect((await desk.cli('import', ...files)).stdout).toMatch(/^FAILED · 1 passed, 2 failed · imported 3 archives/)
    expect(['t1', 'f1', 'f2'].map(textOf)).toEqual(['in a.js passed', 'in b.js failed', 'in c.js failed'])
    expect(store.readRun().incomplete).toBeUndefined()
  })

  test('pass only when all are there, whole, and split alike', async () => {
    const [one, two] = [shard(1, 'a.js', 'passed'), shard(2, 'b.js', 'passed')]
    const outcome = async (...more) => Object.values(await desk.cli('import', one, two, ...more)).join(' ')
    expect(await outcome(shard(3, 'c.js', 'passed'))).toMatch(/^0 PASSED/)
    expect(await outcome(two)).toMatch(/^1 INCOMPLETE[^]*missing shard 3\/3[^]*shard 2\/3 is doubled/)
    expect(store.readRun().incomplete).toBe('missing shard 3/3')
    expect(await outcome(shard(3, 'c.js', 'passed', (run) => (run.state = 'running')))).toMatch(
      /^1 [^]*3\/3 did not finish/,
    )
    expect(await outcome(shard(3, 'c.js', 'passed', (run) => (run.specs = [])))).toMatch(/^1 [^]*no result for c.js/)
    expect(await outcome(shard(3, 'b.js', 'passed'))).toMatch(/^1 [^]*split the specs differently/)
    expect(await outcome(shard(3, 'c.js', 'passed', (run) => (run.shard.total = 4)))).toMatch(
      /^2 .*not shards of one run/,
    )
  })

  test('take each spec once, whatever order a machine lists them in', async () => {
    const timed = fc.dictionary(fc.stringMatching(/^[a-zA-Z]{1,6}$/), fc.option(fc.nat(5000)))
    const property = fc.property(timed, fc.integer({ min: 1, max: 7 }), (times, total) => {
      const specs = Object.keys(times)
      const timings = new Map(Object.entries(times).filter(([, ms]) => ms !== null))
      const shards = Array.from({ length: total }, (_, i) =>
        shardOf(i % 2 ? specs : specs.toReversed(), i + 1, total, timings),
      )
      expect(shards.flat().sort()).toEqual(specs.toSorted())
    })
    await fc.assert(property, { seed: 3 })
    expect(() => shardOf([], 0, 2)).toThrow(/from 1 to N/)
  })

  test('of 1,000 specs are within 5% of even', async () => {
    const draws = await fc.sample(fc.noBias(fc.nat(1000)), { seed: 3, numRuns: 1000 })
    const timings = new Map(draws.map((draw, i) => [`${i}.cy.js`, 500 * Math.exp(draw / 160)]))
    const sum = (specs) => specs.reduce((ms, spec) => ms + timings.get(spec), 0)
    const specs = [...timings.keys()]
    const loads = Array.from({ length: 32 }, (_, i) => sum(shardOf(specs, i + 1, 32, timings)))
    expect(Math.max(...loads) / (sum(specs) / 32)).toBeLessThan(1.05)
  })

  test('read the timings that export writes, also after a person has edited them', async () => {
    await ci.cli('export', 'timings', 'r1', '--out', 'timings.json')
    expect([...readTimings(at('timings.json'))]).toEqual([['a.cy.js', 1000]])
    ci.write({ 'timings.json': '\ufeff{\r\n// slow\r\n"e2e\\\\cafe\u0301.cy.js": 9,\r\n}' })
    expect([...readTimings(at('timings.json'))]).toEqual([['e2e/café.cy.js', 9]])
    ci.write({ 'timings.json': '{ "a": "soon" }' })
    expect(() => readTimings(at('timings.json'))).toThrow(/"a" is not a duration/)
  })
})

test('over MCP, files must lie in the project', async () => {
  const { call } = await desk.mcp()
  writeFileSync(at('outside.zip'), original)
  expect((await call('project', { action: 'import', args: [at('outside.zip')] })).text).toMatch(/outside the project/)
  expect((await call('export', { what: 'junit', out: at('outside.zip') })).text).toMatch(/outside the project/)
  expect(readFileSync(at('outside.zip')).equals(original)).toBe(true)
  rmSync(at('outside.zip'))
})
