import { execFile, execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { gunzipSync } from 'node:zlib'
import { build } from 'rolldown'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { Store } from '../src/store/store.ts'
import { resolveTarget, traceOf } from '../src/store/target.ts'
import { writeOut } from '../src/tools/out-file.ts'
import { testKey } from '../src/trace/run.ts'
import { fillDisk } from './support/full-disk.js'
import { createProject, repo } from './support/project.js'
import { consoleEvent, storeRun } from './support/store-run.js'

const SECRET = 'v8Qm2LtX5rBn9KdW3hYc'
let project, store, cache
beforeEach(() => {
  project = createProject()
  store = new Store(project.dir)
  cache = join(project.dir, '..', 'cache')
  vi.stubEnv('XDG_CACHE_HOME', cache)
})
afterEach(() => rmSync(join(project.dir, '..'), { recursive: true, force: true }))

const textsIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => (name.endsWith('.gz') ? gunzipSync : String)(readFileSync(join(parentPath, name))))
    .join('\n')
const textsOf = (events) => events.map(({ text }) => text)
const keyOf = (title) => testKey('a.cy.js', { title: [title] })

/** Gives a function that runs `code` in another process, where `store` is the project's store. */
async function otherProcess() {
  const file = join(project.dir, 'store.mjs')
  await build({ input: join(repo, 'src/store/store.ts'), platform: 'node', output: { file } })
  const start = `import { Store } from '${pathToFileURL(file)}'; const store = new Store(process.cwd());`
  return (code) =>
    promisify(execFile)(process.execPath, ['--input-type=module', '-e', start + code], { cwd: project.dir })
}

test('run ids are never shared between processes, nor used again', async () => {
  const run = await otherProcess()
  const code = `for (let i = 0; i < 25; i++) { const { runId } = store.createRun('test').record; console.log(runId); store.discardRun(runId) }`
  const outputs = await Promise.all([1, 2, 3, 4].map(() => run(code)))
  expect(new Set(outputs.flatMap(({ stdout }) => stdout.trim().split('\n'))).size).toBe(100)
  expect(store.createRun('test').record.runId).toBe('r101')
})

test('a killed writer leaves a crashed run with all its whole events', async () => {
  const run = await otherProcess()
  const event = JSON.stringify(consoleEvent('before'))
  await run(`store.createRun('live').openTrace().write(${event}); process.kill(process.pid, 'SIGKILL')`).catch(() => {})
  appendFileSync(join(store.runDir('r1'), 'traces/trace1.jsonl'), '{"type":"console","stack":[{"line":1}')
  expect(store.readRun().state).toBe('crashed')
  expect(store.readTrace('r1', 'trace1')).toEqual([consoleEvent('before'), { type: 'cut', t: 1 }])
})

test('a closed trace takes late events, and a blob is stored once', () => {
  const trace = store.createRun('test').openTrace()
  const css = Buffer.from('a { color: red }\n'.repeat(1000))
  trace.write(consoleEvent('early'))
  trace.close()
  trace.write(consoleEvent('late'))
  const blob = trace.putBlob(css, 'text/css')
  expect(trace.putBlob(css, 'text/css')).toBe(blob)
  expect(store.readBlob('r1', blob)).toEqual(css)
  expect(textsOf(store.readTrace('r1', trace.id))).toEqual(['early', 'late'])
  expect(() => store.readBlob('r1', '../run')).toThrow(/no longer has/)
})

describe('secrets', () => {
  test('one that is learned late leaves all that the run has stored', () => {
    storeRun(project.dir, { 'a.cy.js': { [`sees ${SECRET}`]: 'failed' } }, (writer) => {
      const trace = writer.openTrace()
      trace.write(consoleEvent(`"${Buffer.from(`x${SECRET}`).toString('base64')}" and ${SECRET.slice(0, 9)}…`))
      trace.putBlob(Buffer.from(`a { background: url(/${SECRET}.png) }`), 'text/css')
      writer.save()
      expect(textsIn(store.dir)).toContain(SECRET)
      trace.write({ type: 'request', t: 1, url: '/', headers: { authorization: `Bearer ${SECRET}` } })
      expect(textsOf(store.readTrace('r1', 'trace1'))).toEqual(['sees [redacted] failed'])
    })
    expect(textsIn(store.dir)).not.toContain(SECRET.slice(0, 9))
    expect(store.readTrace('r1', 'trace2')[0].text).toMatch(/^"e.\[redacted\]" and \[redacted\]…$/)
  })

  describe('one that was learned just before a kill', () => {
    const base64 = Buffer.from(`ada:${SECRET}`).toString('base64')
    /** The writer dies as it starts to rewrite a run of 1 MB. */
    const killedWriter = `
      import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module'
      const writer = store.createRun('live')
      const trace = writer.openTrace()
      for (const text of ['plain ${SECRET}', 'encoded ${base64}', 'x '.repeat(2 ** 19)]) trace.write({ type: 'console', t: 1, text })
      trace.putBlob(Buffer.from('a { background: url(/${SECRET}.png) }'), 'text/css')
      trace.close()
      fs.renameSync = () => process.kill(process.pid, 'SIGKILL'); syncBuiltinESMExports()
      writer.openTrace().write({ type: 'request', t: 1, url: '/', headers: { authorization: 'Bearer ${SECRET}' } })`
    const leaks = new RegExp(`${SECRET}|${base64.slice(8, 24)}`)

    test('is taken off the disk by the process that stood by', async () => {
      const run = await otherProcess()
      const output = { file: join(project.dir, 'sweep.js'), format: 'esm' }
      project.write({ 'package.json': '{ "type": "module" }' })
      await build({ input: join(repo, 'src/store/sweep.entry.ts'), platform: 'node', output })
      await expect(run(killedWriter)).rejects.toMatchObject({ signal: 'SIGKILL' })
      await expect.poll(() => readdirSync(store.runDir('r1')), { timeout: 20_000 }).not.toContain('unswept')
      expect(textsIn(store.dir)).not.toMatch(leaks)
      expect(store.readTrace('r1', 'trace1')[0].text).toBe('plain [redacted]')
    })

    test('is never read, and is taken off by the next command if no process stood by', async () => {
      await expect((await otherProcess())(killedWriter)).rejects.toMatchObject({ signal: 'SIGKILL' })
      expect(textsIn(store.dir)).toContain(SECRET)
      expect(JSON.stringify(store.readTrace('r1', 'trace1'))).not.toMatch(leaks)
      await expect.poll(() => store.readRun() && leaks.test(textsIn(store.dir)), { timeout: 20_000 }).toBe(false)
      expect(store.readTrace('r1', 'trace1')[0].text).toBe('plain [redacted]')
    })
  })

  test('source text hides those of an earlier process and of env files, which are stored nowhere', async () => {
    project.write({
      'cypress.env.json': '\ufeff{ "db": { "password": "from-the-json" } }',
      '.env.local': '# keys\r\nexport API_KEY="from-dot-env"\r\nHOST=shop.example.test\r\n',
    })
    const run = await otherProcess()
    await run(
      `const writer = store.createRun('test'); writer.redactor.learn("it's&9", 'typed'); writer.finish('finished')`,
    )
    expect(store.redactSource(`signIn('it\\'s&9', 'from-the-json', 'from-dot-env', 'shop.example.test')`)).toBe(
      "signIn('[redacted]', '[redacted]', '[redacted]', 'shop.example.test')",
    )
    storeRun(project.dir, { 'a.cy.js': { one: 'failed' } }, ({ record }) => {
      record.specs[0].tests[0].attempts[0].error.codeFrame = `> 3 | signIn("it's&9")`
    })
    expect(resolveTarget(store, {}).attempt.error.codeFrame).toBe('> 3 | signIn("[redacted]")')
    expect(textsIn(cache) + textsIn(store.dir)).not.toMatch(/s&9|from-/)
  })
})

describe('a disk that fails', () => {
  test('a run goes on when .cyscope is deleted, and says what happened', () => {
    const writer = store.createRun('test')
    const trace = writer.openTrace()
    rmSync(store.dir, { recursive: true })
    trace.write(consoleEvent('after'))
    writer.finish('finished')
    expect(store.readRun()).toMatchObject({ state: 'finished', notes: [expect.stringMatching(/was deleted/)] })
    expect(textsOf(store.readTrace('r1', trace.id))).toEqual(['after'])
  })

  const FULL = ['some evidence was not stored: the disk is full']

  test('what a full disk refuses is read from memory, and stored once there is room', () => {
    const writer = store.createRun('live')
    const trace = writer.openTrace()
    const texts = ['before', 'x'.repeat(5000), 'later']
    trace.write(consoleEvent(texts[0]))
    const free = fillDisk(store.dir)
    for (const text of texts.slice(1)) trace.write(consoleEvent(text))
    expect(store.readRun().notes).toEqual(FULL)
    expect(textsOf(store.readTrace('r1', trace.id))).toEqual(texts)
    free()
    writer.finish('finished')
    expect(store.readRun().notes).toBeUndefined()
    expect(textsOf(store.readTrace('r1', trace.id))).toEqual(texts)
  })

  test('a run that ends on a full disk keeps its start and its verdict, and no secret', () => {
    const writer = store.createRun('live')
    const trace = writer.openTrace()
    trace.write(consoleEvent(`saw ${SECRET}`))
    fillDisk(store.dir)
    trace.write(consoleEvent('x'.repeat(5000)))
    trace.write({ type: 'request', t: 1, url: '/', headers: { authorization: `Bearer ${SECRET}` } })
    expect(store.readTrace('r1', trace.id)[0].text).toBe('saw [redacted]')
    writer.finish('finished')
    expect(textsIn(store.dir)).not.toContain(SECRET)
    expect(store.readRun()).toMatchObject({ state: 'finished', notes: FULL })
    expect(store.readTrace('r1', trace.id)).toEqual([consoleEvent('saw [redacted]'), { type: 'cut', t: 1 }])
    expect(() => store.createRun('test')).toThrow(/Free some disk space/)
    expect(store.runIds()).toEqual(['r1'])
  })

  test('a secret that cannot be taken off the disk is still never read', () => {
    const writer = store.createRun('live')
    const trace = writer.openTrace()
    trace.write(consoleEvent(`saw ${SECRET}`))
    const blob = trace.putBlob(Buffer.from(`a { background: url(/${SECRET}.png) }`), 'text/css')
    const free = fillDisk(store.dir, 'EROFS')
    trace.write({ type: 'request', t: 1, url: '/', headers: { authorization: `Bearer ${SECRET}` } })
    expect(textsIn(store.dir)).toContain(SECRET)
    expect(store.readTrace('r1', trace.id)[0].text).toBe('saw [redacted]')
    expect(String(store.readBlob('r1', blob))).toBe('a { background: url(/[redacted].png) }')
    writer.finish('finished')
    expect(store.readTrace('r1', trace.id)[0].text).toBe('saw [redacted]')
    free()
    expect(store.readRun().state).toBe('crashed')
    expect(textsIn(store.dir)).not.toContain(SECRET)
  })

  test('an export that does not fit leaves the earlier one, and no part of itself', () => {
    const write = (name, text) => writeOut({ store, cwd: project.dir }, undefined, name, text)
    write('old.html', 'earlier')
    fillDisk(store.dir)
    for (const name of ['old.html', 'new.html']) expect(() => write(name, 'x'.repeat(5000))).toThrow(/Cannot write/)
    expect(textsIn(join(store.dir, 'exports'))).toBe('earlier')
  })

  test('a project that cannot be written to gets a clear error', () => {
    writeFileSync(store.dir, '')
    expect(() => store.createRun('test')).toThrow(/Cannot write to .*make it a folder/)
    expect(store.writeState('a', 1)).toBe(false)
    expect(() => store.readRun()).toThrow(/Nothing is recorded/)
  })

  test('a record that is damaged or of another format is refused', () => {
    storeRun(project.dir, {})
    project.write({ '.cyscope/runs/r1/run.json': '{"version":99}' })
    expect(() => store.readRun()).toThrow(/format 99.*Update cyscope/)
    project.write({ '.cyscope/runs/r1/run.json': '{"vers' })
    expect(() => store.readRun()).toThrow(/damaged/)
  })
})

test('git sees only the flows', () => {
  storeRun(project.dir, { 'a.cy.js': { one: 'passed' } })
  project.write({ '.cyscope/flows/login.flow': 'open /' })
  const git = (...args) => execFileSync('git', args, { cwd: project.dir, encoding: 'utf8', stdio: 'pipe' })
  git('init')
  expect(git('ls-files', '--others', '--exclude-standard', '.cyscope')).toBe('.cyscope/flows/login.flow\n')
})

describe('retention', () => {
  test('by count keeps history, and each last pass until there is a newer one', () => {
    project.write({ 'cyscope.config.json': '{ "retention": { "runs": 2 } }' })
    const run = (outcome) => (storeRun(project.dir, { 'a.cy.js': { one: outcome, two: 'passed' } }), store.prune())
    for (const outcome of ['passed', 'flaky', 'failed', 'failed', 'failed']) run(outcome)
    expect(store.runIds()).toEqual(['r5', 'r4', 'r2'])
    expect(textsOf(traceOf(store, store.lastPass(keyOf('one'))))).toEqual(['one passed'])
    expect(() => store.readTrace('r2', 'trace3')).toThrow(/pruned/)
    expect(store.lastPass(keyOf('two'), 'r5').ref).toBe('r4:t2')
    expect(store.history(keyOf('one')).map(({ runId, state, flaky }) => `${runId} ${flaky ? 'flaky' : state}`)).toEqual(
      ['r5 failed', 'r4 failed', 'r3 failed', 'r2 flaky', 'r1 passed'],
    )
    for (let i = 0; i < 30; i++) run('passed')
    expect(store.runIds()).toEqual(['r35', 'r34'])
    expect(store.histories().get(keyOf('two'))).toHaveLength(30)
  })

  test('by size spares the newest run, a running one and the one in use', () => {
    project.write({ 'cyscope.config.json': '{ "retention": { "megabytes": 0.25 } }' })
    store.createRun('live')
    const addImage = (writer) => writer.openTrace().putBlob(randomBytes(100_000), 'image/png')
    for (let i = 0; i < 5; i++) storeRun(project.dir, { 'a.cy.js': { one: 'failed' } }, addImage)
    store.markUsed('r2')
    store.prune()
    expect(store.runIds()).toEqual(['r6', 'r2', 'r1'])
  })

  test("a filtered run does not change a spec's duration", () => {
    storeRun(project.dir, { 'a.cy.js': { one: 'passed' } })
    storeRun(project.dir, { 'a.cy.js': { one: 'passed' } }, ({ record }) => {
      record.request = { test: 'one' }
      record.specs[0].durationMs = 1
    })
    expect([...store.specDurations()]).toEqual([['a.cy.js', 1000]])
  })
})

describe('a target', () => {
  beforeEach(() => {
    storeRun(project.dir, { 'a.cy.js': { old: 'passed' } })
    const cart = { 'Cart > adds': 'passed', 'Cart > adds twice': 'flaky', 'Cart > pays': 'failed', later: 'skipped' }
    storeRun(project.dir, { 'e2e/cart.cy.js': cart, 'e2e/broken.cy.js': {} }, ({ record }) => {
      Object.assign(record.specs[1], { failure: 'f3', failed: 1, error: { name: 'Error', message: 'no parse' } })
    })
  })
  const read = (target, attempt) => textsOf(traceOf(store, resolveTarget(store, { target, attempt })))[0]

  test.each([
    [undefined, undefined, 'Cart > pays failed'],
    ['F1', undefined, 'Cart > adds twice failed'],
    ['t2', 2, 'Cart > adds twice passed'],
    ['r1', undefined, 'old passed'],
    ['r2:t1', undefined, 'Cart > adds passed'],
    ['ADDS', undefined, 'Cart > adds passed'],
    ['cart pay', undefined, 'Cart > pays failed'],
    ['cart.cy.js', undefined, 'Cart > pays failed'],
  ])('%s with attempt %s is found', (target, attempt, text) => expect(read(target, attempt)).toBe(text))

  test.each([
    ['add', undefined, /2 tests of r2 match/],
    ['f9', undefined, /no failure f9/],
    ['r7:f1', undefined, /no run r7.*r2, r1/],
    ['f1', 3, /2 attempts/],
    ['f3', undefined, /failed as a whole/],
    ['later', undefined, /a hook failed/],
  ])('%s with attempt %s is an error', (target, attempt, message) =>
    expect(() => read(target, attempt)).toThrow(message),
  )

  test('follows what was used last', () => {
    store.markUsed('r1')
    expect(read()).toBe('old passed')
    store.createRun('live')
    expect([resolveTarget(store, {}).ref, resolveTarget(store, { target: 'f2' }).ref]).toEqual(['r3', 'r2:f2'])
    store.createRun('test')
    expect(() => read()).toThrow(/r4 is still running/)
  })
})

test('a folder that a killed process left without a record is passed over', () => {
  storeRun(project.dir, {})
  mkdirSync(store.runDir('r2'))
  store.markUsed('r2')
  expect(store.readRun().runId).toBe('r1')
})
