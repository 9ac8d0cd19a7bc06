import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build, createServer } from 'vite'
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { createProject } from './support/project.js'
import { serve } from './support/server.js'

const cart = `export function total(items: { price: number }[], discount: number) {
  // The sum, less the discount.
  let amount = 0
  for (const item of items) amount += item.price
  return amount - discount
}
export function spin(rounds: number) {
  let sum = 0
  for (let i = 0; i < rounds; i++) sum += Math.sqrt(i)
  return sum
}
export function explode(reason: string): never {
  throw new Error(reason)
}
export function double(n: number) {
  console.debug(n)
  const doubled = Math.abs(n * 2)
  return () => doubled
}
`
const main = `import { double, explode, spin, total } from './cart'
Object.assign(window, { shop: { total, spin, explode, double, save: async (n) => n + 1 }, state: { count: 0 } })
total([{ price: 7 }], 1)
import.meta.hot?.accept('./cart', (next) => Object.assign(shop, next, { updated: true }))
`
const plain = 'function greet(name) {\n  debugger\n  return "hi " + name\n}\ngreet("first")\n'
const inline = '<script src="/plain.js"></script>\n<script>\nlet n = 41\nn++\n</script>'
const project = createProject(
  {
    'index.html': '<h1>Shop</h1><script type="module" src="/src/main.ts"></script>',
    'src/main.ts': main,
    'src/cart.ts': cart,
    'static/plain.js': plain,
    'static/page.html': inline,
  },
  { modules: null },
)
const routes = { '/plain.js': plain, '/page': inline }
let mcp, app

const call = async (tool, args) => (await mcp.call(tool, args)).text
const act = (steps) => call('do', { steps })
const probe = (action, what, expression, options) => call('probe', { action, what, expression, options })
const json = async (tool, options = '', args) => JSON.parse(await call(tool, { ...args, options: `${options} --json` }))
const idOf = (reply) => /^p\d+/.exec(reply)[0]
const rowsOf = async (reply) => {
  const { entries } = await json('timeline', `--since-mark ${idOf(reply)} --track probe --track watch --limit 100`)
  return entries
    .filter(({ detail }) => detail.probe === idOf(reply))
    .flatMap(({ detail, count }) => Array(count).fill(detail.text))
}
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 100 })

async function rebuild() {
  const options = { root: project.dir, configFile: false, logLevel: 'silent' }
  const names = { entryFileNames: 'assets/app.js' }
  const { output } = await build({
    ...options,
    build: { write: false, sourcemap: true, rollupOptions: { output: names } },
  })
  for (const { fileName, code, source } of output) routes[`/${fileName}`] = code ?? String(source)
}

beforeAll(async () => {
  await rebuild()
  app = await serve(routes)
  mcp = await project.mcp()
})
afterEach(async () => {
  await probe('remove', 'all')
  project.write({ 'src/cart.ts': cart })
})
afterAll(async () => {
  await project.dispose()
  app.close()
})

test('a logpoint set before any page reads the names of the source in a minified build', async () => {
  const reply = await probe('log', 'src/cart.ts:5', '{ amount, discount, prices: items.map((e) => e.price) }')
  expect(reply).toMatch(/no matching script[^]*5 \| return amount - discount/)
  await act(`open ${app.url}/index.html; eval shop.total([{ price: 2 }], 0); reload`)
  const atLoad = '{"amount":7,"discount":1,"prices":[7]}'
  expect(await rowsOf(reply)).toEqual([atLoad, '{"amount":2,"discount":0,"prices":[2]}', atLoad])
  expect(await probe('list')).toContain('hit · 3 hits')
})

test('conditions, throws, shared lines and exact drop counts', async () => {
  const moved = await probe('log', 'src/cart.ts:2', 'discount', '--if "discount > 1" --rate 3')
  expect(moved).toMatch(/waiting[^]*3 \| let amount = 0\n +in http.*app.js:1/)
  const throwing = await probe('log', 'src/cart.ts:3', 'missing.x', '--if "discount === 5"')
  await act('eval for (let i = 0; i < 50; i++) shop.total([], i)')
  expect(await act('verify')).toMatch(/^OK/)
  expect(await rowsOf(throwing)).toEqual(['ReferenceError: missing is not defined'])
  const [{ hits, dropped }] = (await json('probe')).probes
  const rows = await rowsOf(moved)
  expect(rows.slice(0, 3)).toEqual(['2', '3', '4'])
  expect([hits, rows.length + dropped, dropped > 0]).toEqual([48, 48, true])
  await probe('remove', idOf(throwing))
  await act('eval shop.total([], 5)')
  expect(await rowsOf(throwing)).toHaveLength(1)
  expect((await json('probe')).probes).toMatchObject([{ hits: 49 }])
})

test('a variable that has no value yet is called by its name in the source', async () => {
  const reply = await probe('log', 'src/cart.ts:16', 'doubled')
  await act('eval shop.double(2)')
  expect(await rowsOf(reply)).toEqual(['ReferenceError: doubled has no value yet at this line'])
})

test('traces a global function and leaves its outcome alone', async () => {
  const replies = [await probe('trace', 'shop.explode'), await probe('trace', 'shop.save')]
  expect(await probe('trace', 'shop.nothing')).toContain('no such function')
  expect(
    await act(
      `eval "(() => { try { shop.explode('no') } catch (e) { return e.message } })()"; eval shop.save(1); verify`,
    ),
  ).toMatch(/^OK[^]*"no"[^]*2/)
  expect([await rowsOf(replies[0]), await rowsOf(replies[1])]).toEqual([['("no") threw Error: no'], ['(1) resolved 2']])
  await probe('remove', 'all')
  expect(await act('eval String(shop.save)')).not.toContain('native code')
})

test('watches a lens across a reload', async () => {
  await probe('lens', 'count', 'state.count')
  const reply = await probe('watch', '@count')
  await act('eval state.count = 5')
  expect(await probe('lens', 'count')).toMatch(/^5$/m)
  await eventually(async () => expect(await rowsOf(reply)).toEqual(['0', '5']))
  await act('reload')
  await eventually(async () => expect(await rowsOf(reply)).toEqual(['0', '5', '0']))
  await probe('remove', '@count')
  expect(await probe('lens')).toContain('No lens')
})

test('searches the loaded scripts, and measures the heap and the CPU', async () => {
  expect(await probe('search', 'Math.sqrt')).toMatch(/^1 found[^]*src\/cart.ts:9/)
  expect(await probe('search', 'no such text')).toMatch(/^Nothing matched/)
  const { hottest } = await json('probe', '--during "eval shop.spin(5e7)"', { action: 'profile' })
  expect(hottest).toContainEqual(
    expect.objectContaining({ name: 'spin', source: expect.objectContaining({ file: 'src/cart.ts' }) }),
  )
  const { file, usedSize } = await json('probe', '--snapshot', { action: 'heap' })
  expect(usedSize).toBeGreaterThan(0)
  expect(file).not.toContain(project.dir)
  expect(JSON.parse(readFileSync(file, 'utf8')).snapshot.node_count).toBeGreaterThan(0)
  rmSync(file)
})

test('a probe adds no step to the session, and its own steps know the base URL', async () => {
  project.write({ 'cypress.config.js': `export default { e2e: { baseUrl: '${app.url}' } }` })
  await act('close')
  expect(await probe('profile', undefined, undefined, '--during "open /index.html"')).toMatch(/^JavaScript ran/)
  await probe('watch', 'state.count')
  await act('save probed')
  expect(project.read('.cyscope/flows/probed.flow')).toBe('open /index.html\n')
})

test("an argument that is another action's is refused", async () => {
  expect(await probe('search', 'two', 'words')).toContain('`probe search` takes one argument. Put it in quotes.')
  expect(await probe('heap', undefined, undefined, '--if x')).toContain('`probe heap` takes no --if.')
  expect(await call('project', { action: 'reset', args: ['one.test'] })).toContain('`reset` takes no argument.')
})

test('maps an error to the source, also after a rebuild under the same name', async () => {
  const placeOfError = async () => {
    await act(`reload; eval setTimeout(() => shop.explode('boom'))`)
    return /boom at (\S+)/.exec(await call('timeline', { options: '--since-mark do --digest' }))?.[1]
  }
  expect(await placeOfError()).toBe('src/cart.ts:13')
  project.write({ 'src/cart.ts': `// One more line.\n${cart}` })
  await rebuild()
  expect(await placeOfError()).toBe('src/cart.ts:14')
})

test('binds in plain and inline scripts, and resumes a debugger statement', async () => {
  const replies = [await probe('log', 'static/plain.js:3', 'name'), await probe('log', 'static/page.html:4', 'n')]
  expect(await act(`open ${app.url}/page; eval greet('again')`)).toContain('hi again')
  expect([await rowsOf(replies[0]), await rowsOf(replies[1])]).toEqual([['"first"', '"again"'], ['41']])
})

test('follows a hot update', async ({ onTestFinished }) => {
  const server = { host: '127.0.0.1', port: 0 }
  const vite = await createServer({
    root: project.dir,
    configFile: false,
    logLevel: 'silent',
    cacheDir: join(project.dir, '.vite'),
    server,
  })
  onTestFinished(() => vite.close())
  await vite.listen()
  await act(`open ${vite.resolvedUrls.local[0]}; wait window.shop`)
  const reply = await probe('log', 'src/cart.ts:5', 'amount')
  expect(reply).toContain('waiting')
  await act('eval shop.total([], 0)')
  project.write({ 'src/cart.ts': cart.replace('amount = 0', 'amount = 100') })
  await eventually(async () => expect(await act('eval shop.updated')).toContain('true'))
  await act('eval shop.total([], 0)')
  expect(await rowsOf(reply)).toEqual(['0', '100'])
})

test('follow mode waits for the next row', async () => {
  await act(`open ${app.url}/page; eval void setInterval(() => console.log('tick'), 100)`)
  expect(await call('timeline', { options: '--follow', pattern: 'tick' })).toContain('console.log tick')
  const { stdout } = await project.cli('timeline', 'console', '--follow', '--timeout', '500')
  expect(stdout).toMatch(/tick[^]*(Followed \d+ new row|Nothing new came)/)
})

test.each([
  [['log', 'src/cart.ts:5', 'a); (b'], /not one JavaScript expression/],
  [['log', 'src/cart.ts:500'], /has 19 lines/],
  [['log', 'src/none.ts:1'], /no file src\/none.ts/],
  [['log', '../outside.ts:1'], /outside the project/],
  [['trace', 'a()'], /name of a global function/],
  [['watch', '@none'], /no such lens/],
  [['remove', 'p999'], /The probes are: none/],
])('%j is refused', async (args, message) => {
  expect(await probe(...args)).toMatch(message)
})
