import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Ajv from 'ajv'
import addFormats from 'ajv-formats'
import { unzipSync } from 'fflate'
import harSchemas from 'har-schema'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'
import { serve } from './support/server.js'

const FILES = ['environment.json', 'errors.txt', 'network.har', 'summary.md', 'timeline.json']
const TOKEN = 'tok_9f8e7d6c5b4a39281706'
const routes = {
  '/': `<link rel=icon href=data:,><input id=pass type=password><button id=pay>Pay</button><script>
    fetch('/moved?a[]=1|2&percent=%&token=${TOKEN}'); fetch('/hangs'); fetch('/drops').catch(() => {})
    pay.onclick = async function checkout() {
      await fetch('/api/pay', { method: 'POST', body: JSON.stringify({ password: pass.value }),
        headers: { authorization: 'Bearer ${TOKEN}', 'content-type': 'application/json' } })
      throw new TypeError('no receipt')
    }</script>`,
  '/moved': (_, response) => response.writeHead(302, { location: '/ok', 'set-cookie': ['a=1', 'b=2'] }).end(),
  '/ok': { ok: true },
  '/hangs': () => {},
  '/drops': (request) => request.destroy(),
  '/api/pay': (_, response) =>
    response.writeHead(500, { 'content-type': 'application/json' }).end('{"error":"no funds"}'),
}
const project = createProject()
let server
beforeAll(async () => {
  server = await serve(routes)
  await project.cli(
    'do',
    `open ${server.url}; expect net /ok; fill #pass hunter2-secret; mark paying; click #pay; expect text Paid --timeout 500`,
  )
})
afterAll(async () => {
  await project.dispose()
  server.close()
})

async function bundle(...args) {
  const { file } = await project.json('export', 'bundle', ...args)
  return Object.fromEntries(readdirSync(file).map((name) => [name, readFileSync(join(file, name), 'utf8')]))
}

test('it has the error, its cause and the stack, and no secret', async () => {
  const files = await bundle()
  expect(Object.keys(files).sort()).toEqual(FILES)
  expect(files['summary.md']).toMatch(
    /## Error[^]*not on screen[^]*## Likely cause[^]*(?:\/api\/pay|no receipt)[^]*## Steps[^]*✗ expect text Paid/,
  )
  expect(files['errors.txt']).toMatch(/POST \S+\/api\/pay 500.*no funds[^]*TypeError: no receipt\n {4}at checkout/)
  expect(JSON.parse(files['timeline.json']).entries).toContainEqual(
    expect.objectContaining({ track: 'net', level: 'error', text: expect.stringContaining('/api/pay') }),
  )
  expect(JSON.parse(files['environment.json'])).toMatchObject({
    run: { id: 'r1' },
    viewport: { width: 1280 },
    exportedOn: { node: process.versions.node },
  })
  expect(JSON.stringify(files)).not.toMatch(new RegExp(`${TOKEN}|hunter2`))
})

test('the HAR is valid 1.2, with redirected, failed and pending requests', async () => {
  const har = JSON.parse((await bundle())['network.har'])
  const ajv = addFormats(new Ajv({ strict: false, schemas: Object.values(harSchemas), validateSchema: false }))
  ajv.validate('har.json', har)
  expect(ajv.errors).toBeNull()
  expect(ajv.validate('har.json', { log: { ...har.log, entries: [{}] } })).toBe(false)

  const at = (path) => har.log.entries.find(({ request }) => new URL(request.url).pathname === path)
  expect(at('/moved').request.queryString[0]).toEqual({ name: 'a[]', value: '1|2' })
  expect(at('/moved').response).toMatchObject({ status: 302, redirectURL: '/ok' })
  expect(at('/hangs')).toMatchObject({ response: { status: 0 }, comment: expect.stringContaining('pending') })
  expect(at('/drops').response).toMatchObject({ status: 0, _error: expect.stringContaining('ERR_') })
  expect(at('/api/pay')).toMatchObject({
    request: { postData: { mimeType: 'application/json', text: '{"password":"[redacted]"}' } },
    response: { status: 500, content: { text: '{"error":"no funds"}' } },
  })
  for (const { time, timings } of har.log.entries) expect(timings.send + timings.wait + timings.receive).toBe(time)
})

test('a window leaves out the rest, and a zip holds the same files', async () => {
  await project.cli('export', 'bundle', '--since-mark', 'paying', '--out', 'issue.ZIP')
  const files = unzipSync(readFileSync(join(project.dir, 'issue.ZIP')))
  expect(Object.keys(files).sort()).toEqual(FILES)
  const { entries } = JSON.parse(Buffer.from(files['network.har'])).log
  expect(entries.map(({ request }) => request.url)).toEqual([`${server.url}/api/pay`])
})

test("a page's words cannot leave their fence, and a spec that did not load has a bundle", async () => {
  storeRun(project.dir, { 'a.cy.js': { '`x` @all': 'failed' }, 'b.cy.js': {} }, ({ record: { specs } }) => {
    specs[0].tests[0].attempts[0].error.message = '\n````\n# Heading \x1b[31m'
    Object.assign(specs[1], { failure: 'f2', error: { name: 'SyntaxError', message: 'Unexpected token' } })
  })
  const summary = (await bundle('f1'))['summary.md']
  expect(summary).toContain('# Failed: `` `x` @all ``')
  expect(summary).toContain('`````text\nAssertionError: \n````\n# Heading \\u001b[31m\n`````')
  expect((await bundle('f2'))['errors.txt']).toBe('SyntaxError: Unexpected token\n')
})

test.each([
  [['bundle', 'r1', '--from', '9m'], /Nothing happened in that window/],
  [['report', '--since', '5s'], /--since goes only with `export bundle`/],
  [['bundle', 'r1', '--out', 'package.json'], /Cannot write/],
])('export %j is an error that says why', async (args, message) => {
  expect(await project.cli('export', ...args)).toMatchObject({ code: 2, stdout: expect.stringMatching(message) })
})

test('no file holds a workflow command or a terminal escape, for a CI job that prints it', async () => {
  const hostile = 'x\n  ::error::a ##[error]b \x1b[2J \x9b2J'
  storeRun(project.dir, { 'a.cy.js': { [hostile]: 'failed' } })
  const files = await bundle('f1')
  const { file } = await project.json('export', 'junit')
  const texts = [files['summary.md'], files['errors.txt'], readFileSync(file, 'utf8')]
  for (const text of [...texts, (await project.cli('results', '--json')).stdout]) {
    expect(text).toContain('error]b')
    expect(text).not.toMatch(/^\s*::|##\[|[\x1b\x9b]/m)
  }
})
