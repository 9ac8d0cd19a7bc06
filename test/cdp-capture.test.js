import { spawn } from 'node:child_process'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { WebSocketServer } from 'ws'
import { readBrowserState } from '../src/cdp/browser-state.ts'
import { capture } from '../src/cdp/capture.ts'
import { connectCdp } from '../src/cdp/connection.ts'
import { debugUrlOf, launchOverCdp, memoryTrace, openCaptured } from './support/cdp-page.js'
import { createProject } from './support/project.js'
import { serve } from './support/server.js'

let browser
beforeAll(async () => void (browser = await launchOverCdp()))
afterAll(() => browser.close())

const open = (routes, options) => openCaptured(browser, routes, options)
const eventually = (check) => vi.waitFor(check, { timeout: 20_000 })

function exchangeOf(trace, path) {
  const request = trace.of('request').find(({ url }) => new URL(url).pathname === path)
  const part = (type) => trace.events.findLast((event) => event.type === type && event.id === request?.id)
  return { request, response: part('response'), end: part('request-end') }
}

test('formats console calls without running getters or Proxy traps', async () => {
  const { page, trace, settle } = await open({ '/': '' })
  const before = Date.now()
  await page.evaluate(`
    window.ran = 0
    Date.now = () => 0
    console.log('%s has %d items%c', 'cart', 3.7, 'color: red', [1, 'a'], null, undefined, 5n)
    console.info({ a: 1, nested: {}, get lazy() { ran++ } }, new Map([['k', 1]]))
    console.debug(new Proxy({ a: 1 }, { get() { ran++ }, ownKeys() { ran++ } }))
    console.warn('100%')
    console.warn({ note: 'see ' + 'k3y'.repeat(50) })
    console.error('failed', new TypeError('bad'))
    console.assert(false, 'no')`)
  await settle()
  expect(
    trace
      .of('console')
      .map(({ level, text }) => `${level} ${text}`)
      .sort(),
  ).toEqual([
    'debug Proxy(Object) {a: 1}',
    'error Assertion failed: no',
    'error failed TypeError: bad',
    'info {a: 1, nested: {…}, lazy: (getter)} Map(1) {"k" => 1}',
    'log cart has 3 items [1, "a"] null undefined 5n',
    'warn 100%',
    'warn {note: "see …"}',
  ])
  expect(await page.evaluate('ran')).toBe(0)
  expect(trace.of('console')[0].t).toBeGreaterThan(before - 1000)
})

test('records exceptions and rejections at their place in the project', async () => {
  const script = 'function save() {\n  null.x\n}\nsetTimeout(save)\nPromise.reject(new Error("late"))'
  const html = '<script src="/js/app.js"></script>\n<script>throw "inline"</script>'
  const files = { 'public/js/app.js': script, 'other/app.js': 'other()', 'public/index.html': html }
  const { trace, settle } = await open({ '/': html, '/js/app.js': script }, { files })
  await eventually(() => expect(trace.of('exception')).toHaveLength(3))
  await settle()
  const found = (text) => trace.of('exception').find(({ message }) => message.includes(text))
  expect(found('TypeError').stack[0]).toMatchObject({ name: 'save', source: { file: 'public/js/app.js', line: 2 } })
  expect(found('Error: late')).toMatchObject({ rejection: true, stack: [{ source: { line: 5 } }] })
  expect(found('inline').stack[0].source).toMatchObject({ file: 'public/index.html', line: 2 })
})

test("maps a frame of a module that webpack's bundle evaluates from a string", async () => {
  const map = { version: 3, sources: ['webpack://shop/./src/cart.js?1f'], names: [], mappings: 'AAEA' }
  const code = [
    '{throw new Error("boom")//# sourceURL=[module]',
    `//# sourceMappingURL=data:application/json;charset=utf-8;base64,${btoa(JSON.stringify(map))}`,
    '//# sourceURL=webpack-internal:///(app-pages-browser)/./src/cart.js',
    '}',
  ].join('\n')
  const routes = { '/': '<script src="/main.js"></script>', '/main.js': `// A bundle\neval(${JSON.stringify(code)});` }
  const { trace, settle } = await open(routes, { files: { 'src/cart.js': '\n\nthrow new Error("boom")' } })
  await settle()
  expect(trace.of('exception')[0].stack[0].source).toMatchObject({ file: 'src/cart.js', line: 3 })
})

test('records real headers, bodies and each hop of a redirect', async () => {
  const { page, trace, settle } = await open({
    '/': '',
    '/login': (_, response) => response.writeHead(302, { location: '/me', 'set-cookie': 'sid=abc; HttpOnly' }).end(),
    '/me': { name: 'Zoë' },
    '/big': 'word '.repeat(50_000),
    '/bytes': (_, response) => response.end(Buffer.from([0, 255, 1])),
    '/none': (_, response) => response.writeHead(204).end(),
  })
  await page.evaluate(`(async () => {
    await (await fetch('/login', { method: 'POST', body: '{"ü":1}' })).text()
    await (await fetch('/none', { method: 'POST', body: new Blob(['from a blob']) })).text()
    for (const url of ['/big', '/bytes']) await (await fetch(url)).arrayBuffer()
  })()`)
  await settle()
  const [login, me] = [exchangeOf(trace, '/login'), exchangeOf(trace, '/me')]
  expect(login).toMatchObject({
    request: { method: 'POST', kind: 'fetch', body: { text: '{"ü":1}' } },
    response: { status: 302, headers: { 'set-cookie': 'sid=abc; HttpOnly' } },
  })
  expect(me).toMatchObject({
    request: { redirectedFrom: login.request.id, headers: { cookie: 'sid=abc' } },
    end: { body: { text: '{"name":"Zoë"}' } },
  })
  expect(exchangeOf(trace, '/big').end.body).toMatchObject({ size: 250_000, truncated: true })
  expect(exchangeOf(trace, '/bytes').end.body).toEqual({ size: 3 })
  expect(exchangeOf(trace, '/none').end.error).toBeUndefined()
  expect(exchangeOf(trace, '/none').request.body.text).toBe('from a blob')
})

test('gets a body that the page never reads, and leaves an unanswered request open', async () => {
  const { page, trace, settle } = await open({
    '/': '',
    '/unread': (_, response) => response.writeHead(500, { 'cache-control': 'no-store' }).end('price is null'),
    '/hangs': () => {},
  })
  await page.evaluate(`fetch('/hangs'); fetch('/unread').then((response) => void (window.kept = response))`)
  await eventually(async () => {
    await settle()
    expect(exchangeOf(trace, '/unread').end.body.text).toBe('price is null')
  })
  expect(exchangeOf(trace, '/hangs')).toMatchObject({ request: { method: 'GET' }, response: undefined, end: undefined })
})

test('an unread answer keeps its time when the page is left later', async () => {
  const unread = (_, response) => response.writeHead(404, { 'cache-control': 'no-store' }).end('gone')
  const { page, trace, settle, app } = await open({ '/': '', '/unread': unread })
  await page.evaluate(`fetch('/unread').then((response) => void (window.kept = response))`)
  await eventually(() => expect(exchangeOf(trace, '/unread').end.body.text).toBe('gone'))
  const { t } = exchangeOf(trace, '/unread').end
  await page.goto(`${app.url}/?again`)
  await settle()
  expect(exchangeOf(trace, '/unread').end).toMatchObject({ t, body: { text: 'gone' } })
})

test('says why CORS or CSP stopped a request', async () => {
  const other = await serve({ '/api': { ok: true } })
  onTestFinished(other.close)
  const policy = `<meta http-equiv="Content-Security-Policy" content="img-src 'none'"><img src="/a.png">`
  const { page, trace, settle } = await open({ '/': policy })
  await page.evaluate(`fetch('${other.url}/api').catch(() => {})`)
  await settle()
  expect(exchangeOf(trace, '/api').end.error).toBe('CORS: MissingAllowOriginHeader')
  expect(exchangeOf(trace, '/a.png').end.error).toBe('blocked: csp')
  expect(
    trace
      .of('browser-log')
      .map(({ text }) => text)
      .join(),
  ).toMatch(/Content Security Policy.*CORS policy/s)
})

test('records WebSocket frames, navigation, resources and the console of a worker', async () => {
  const { page, trace, settle, app } = await open({
    '/': '<link rel="stylesheet" href="/a.css"><script>new Worker("/w.js")</script>',
    '/a.css': 'p { color: red }',
    '/w.js': 'console.log("working")',
  })
  new WebSocketServer({ server: app.server }).on('connection', (socket) =>
    socket.on('message', (data) => socket.send(`${data}!`)),
  )
  await page.evaluate(`history.pushState({}, '', '/next'); new Promise((resolve) => {
    const socket = new WebSocket('ws://' + location.host + '/live')
    Object.assign(socket, { onopen: () => socket.send('hi'), onmessage: () => socket.close(), onclose: () => resolve() })
  })`)
  await eventually(() => expect(trace.of('console')).toMatchObject([{ text: 'working', from: 'worker' }]))
  await settle()
  const frames = trace.of('socket').map(({ action, data }) => [action, data?.text].join(' ').trim())
  expect(frames).toEqual(['open', 'sent hi', 'received hi!', 'closed'])
  expect(trace.of('navigation').map(({ kind, url }) => `${kind} ${url}`)).toEqual([
    `load ${app.url}/`,
    `history ${app.url}/next`,
  ])
  expect(String(trace.blobs.get(trace.of('resource')[0].blob))).toBe('p { color: red }')
  expect(exchangeOf(trace, '/w.js').response.status).toBe(200)
})

test('keeps the runner out, marks the test, and takes a child frame as the main one', async () => {
  const logs = (who) => `<script>console.log('${who}'); fetch('/api/${who}')</script>`
  const routes = {
    '/': `${logs('runner')}<iframe name="test" src="/spec"></iframe><iframe name="app" src="/app"></iframe>`,
    '/spec': logs('test'),
    '/app': `${logs('app')}<script>fetch('/__socket')</script>`,
  }
  const { trace, settle, app } = await open(routes, {
    roleOf: ({ parentId, name }) => (parentId ? (name === 'test' ? 'test' : 'app') : 'ignore'),
    ignoreUrl: (url) => /\/__|favicon/.test(url),
  })
  await settle()
  expect(
    trace
      .of('console')
      .map(({ text, from }) => `${text} ${from}`)
      .sort(),
  ).toEqual(['app undefined', 'test test'])
  expect(exchangeOf(trace, '/api/test').request.from).toBe('test')
  expect(JSON.stringify(trace.events)).not.toMatch(/api\/runner|__socket/)
  expect(trace.of('navigation').at(-1)).toEqual({
    type: 'navigation',
    t: expect.any(Number),
    url: `${app.url}/app`,
    kind: 'load',
  })
})

test('a frame keeps its role when its page sets window.name', async () => {
  const routes = {
    '/': '<iframe name="app" src="/first"></iframe>',
    '/first': `<script>window.name = 'checkout'; location.href = '/second'</script>`,
    '/second': `<script>console.log('still the app')</script>`,
  }
  const { trace } = await open(routes, { roleOf: ({ name }) => (name === 'app' ? 'app' : 'ignore') })
  await eventually(() => expect(trace.of('console')).toMatchObject([{ text: 'still the app' }]))
})

test('a request ends in the trace that it began in, and nothing is kept without one', async () => {
  const [first, second] = [memoryTrace(), memoryTrace()]
  let current, answer
  const { page, settle } = await open(
    { '/': '', '/slow': (_, response) => (answer = response) },
    { sink: () => current },
  )
  await settle()
  current = first
  await page.evaluate(`void (window.slow = fetch('/slow').then((response) => response.text()))`)
  await eventually(() => expect(answer).toBeDefined())
  await settle()
  current = second
  answer.end('late')
  await page.evaluate('slow')
  await settle()
  expect(exchangeOf(first, '/slow').end.body.text).toBe('late')
  expect([...first.of('navigation'), ...second.of('request')]).toEqual([])
})

test('counts exactly what a flood drops, and still keeps a new error', async () => {
  const { page, trace, settle } = await open({ '/': '' })
  await page.evaluate(`
    for (let i = 0; i < 13000; i++) console.log('line')
    for (let i = 0; i < 3000; i++) console.error('again ' + i)
    console.error('the one that matters')`)
  await settle()
  const dropped = (track) => trace.of('dropped').reduce((sum, each) => sum + (each.track === track ? each.count : 0), 0)
  const kept = (level) => trace.of('console').filter((each) => each.level === level).length
  expect(dropped('console')).toBeGreaterThan(0)
  expect([kept('log') + dropped('console'), kept('error') + dropped('errors')]).toEqual([13_000, 3001])
  expect(trace.of('console').map(({ text }) => text)).toContain('the one that matters')
})

test('reads cookies and IndexedDB counts', async () => {
  const { page, app } = await open({ '/': '' })
  await page.evaluate(`document.cookie = 'theme=dark'; new Promise((resolve) => {
    const opening = indexedDB.open('shop')
    opening.onupgradeneeded = () => opening.result.createObjectStore('cart').put('pen', 1)
    opening.onsuccess = () => resolve()
  })`)
  expect(await readBrowserState(page.session, app.url)).toMatchObject({
    cookies: [{ name: 'theme', value: 'dark' }],
    indexedDb: [{ name: 'shop', stores: { cart: 1 } }],
  })
})

test('captures a Node process, and rejects calls when it is gone', async () => {
  const project = createProject(
    { 'main.cjs': `process.stdin.on('data', () => {\n  console.error(new Error('in main'))\n})` },
    { modules: null },
  )
  onTestFinished(project.dispose)
  const child = spawn(process.execPath, ['--inspect=0', 'main.cjs'], { cwd: project.dir })
  onTestFinished(() => child.kill())
  const connection = await connectCdp(await debugUrlOf(child))
  const trace = memoryTrace()
  await capture(connection.root, { root: project.dir, sink: () => trace, from: 'main' }).ready
  child.stdin.write('go')
  await eventually(() => expect(trace.of('console')).toHaveLength(1))
  expect(trace.of('console')[0]).toMatchObject({ text: 'Error: in main', from: 'main' })
  expect(trace.of('console')[0].stack[0].source).toMatchObject({ file: 'main.cjs', line: 2 })
  const never = connection.root.send('Runtime.evaluate', { expression: 'new Promise(() => {})', awaitPromise: true })
  connection.close()
  await expect(never).rejects.toThrow('the connection closed')
})
