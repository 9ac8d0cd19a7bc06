import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { findBrowser } from '../src/live/links/find-browser.ts'
import { exploringProject } from './support/explore.js'
import { serve } from './support/server.js'

const project = exploringProject()
afterAll(project.dispose)

const answer =
  (status, body = '{}') =>
  (_, response) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(body)
const titlesOf = ({ findings }) => findings.map(({ kind, title }) => `${kind} ${title}`)

/** `calls` lists the requests that the server got. */
async function app(routes) {
  const served = await serve(routes)
  onTestFinished(served.close)
  const calls = []
  served.server.on('request', ({ method, url }) => calls.push(`${method} ${url}`))
  return { ...served, calls }
}

async function expectFlowsFailUntil(findings, repair) {
  const flows = findings.map(({ flow }) => flow)
  expect(await project.verdicts(flows, 300), flows.join('\n')).toEqual(flows.map(() => 'FAILED'))
  repair()
  expect(await project.verdicts(flows, 5000), flows.join('\n')).toEqual(flows.map(() => 'OK'))
}

test('what only looks like a fault is none', async () => {
  const delays = [1800]
  const { url } = await app({
    '/': `<title>Fine</title><link rel=icon href=/favicon.png>
      <p>Reading a missing key gives undefined, and the result is NaN.</p><code>[object Object]</code>
      <button onclick="navigator.clipboard.writeText('a')">Copy</button>
      <button onclick="scrollTo(0, 0)">Scroll</button>
      <button onclick="q.focus()">Write</button>
      <button onclick="sessionStorage.seen = 1">Remember</button>
      <button onclick="print()">Print</button>
      <button onclick="window.open('/help')">Help</button>
      <button onclick="confirm('Sure?')">Ask</button>
      <button onclick="file.click()">Attach</button><input id=file type=file hidden>
      <button onclick="setTimeout(() => (out.textContent = 'Late'), 2500)">Later</button>
      <button onclick="if (document.body.className) document.body.className = ''">Light</button>
      <button onclick="document.body.className = 'dark'">Dark</button>
      <button onclick="if (n > 0) out.textContent = --n">Previous</button>
      <button onclick="const limit = setTimeout(() => { throw Error('slow') }, 5000); setTimeout(() => clearTimeout(limit), 900); out.textContent = Math.random()">Race</button>
      <button disabled>Off</button>
      <button popovertarget=tip>Tip</button><div id=tip popover>A tip</div>
      <details><summary>Details</summary><a href="#out">Jump</a></details>
      <a href="/report.csv" download>Report</a> <a href="/admin">Admin</a> <a href="/errors">Errors</a> <a href="mailto:a@example.com">Mail</a>
      <form onsubmit="event.preventDefault(); fetch('/api/track?id=' + q.value).then((r) => (out.textContent = r.ok ? 'Found' : 'No such parcel'))">
        <input id=q aria-label="Parcel code"><button>Look up</button></form>
      <p id=out></p><script>let n = 0; fetch('/api/session').then((r) => r.ok || console.error('Request failed: 401'))</script>`,
    '/help': '<h1>Help</h1>',
    '/slow': (_, response) => setTimeout(() => response.end('Late'), delays.pop() ?? 0),
    '/errors': '<h1>Errors</h1><iframe src=/slow></iframe><p>One looks like this:</p><pre>TypeError: a is null</pre>',
    '/report.csv': (_, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('a,b'),
    '/admin': answer(403),
    '/api/session': answer(401),
  })
  const result = await project.explore(url)
  expect(titlesOf(result)).toEqual([])
  expect(result.code).toBe(0)
  const effects = Object.fromEntries(result.tried.map(({ control, effects }) => [control, effects.join()]))
  expect(effects).toMatchObject({ 'button "Copy"': 'copied', 'button "Later"': '+"Late"', 'button "Previous"': '' })
})

test('faults are found in menus, shadow roots, fields and pages that only the source names', async () => {
  const { url } = await app({
    '/': `<style>nav ul { display: none } nav:hover ul { display: block }</style>
      <nav>Menu<ul><li><a href="/gone">Gone</a></ul></nav><a href="/ping">Ping</a>
      <input type=search aria-label=Search oninput="new RegExp(this.value)"> <img src="/photo.png" alt=Photo>
      <button onclick="console.log('TODO')">Export</button> <div id=host></div> <time></time>
      <form onsubmit="event.preventDefault(); fetch('/api/note', { method: 'POST' })"><input aria-label=Note><button>Send</button></form>
      <script>
        setInterval(() => (document.querySelector('time').textContent = Date.now()), 50)
        host.attachShadow({ mode: 'open' }).innerHTML = '<button onclick="missing()">Inner</button>'
      </script>`,
    '/photo.png': '<h1>Not a picture</h1>',
    '/ping': '<script>location.replace("/pong")</script>',
    '/pong': '<script>location.replace("/ping")</script>',
    '/api/note': answer(400),
    '/unlinked': '<h1>Unlinked</h1><script>setTimeout(() => null.late, 800)</script>',
  })
  const withSource = exploringProject({
    'package.json': '{ "dependencies": { "next": "15" } }',
    'app/unlinked/page.js': '',
    'app/not-served/page.js': '',
  })
  onTestFinished(withSource.dispose)
  expect(titlesOf(await withSource.explore(url)).sort()).toEqual([
    expect.stringMatching(/^broken-image \/ on load: \/photo.png is not an image/),
    expect.stringMatching(/^dead-control \/ button "Export": .* its handler is empty/),
    expect.stringMatching(/^exception \/ button "Inner": .*missing is not defined/),
    expect.stringMatching(/^exception \/ searchbox "Search" set to "zq\(x": .*Invalid regular expression/),
    expect.stringMatching(/^exception \/unlinked on load: .*'late'/),
    'failed-request / button "Send": POST /api/note 400 {}',
    'failed-request /gone on load: GET /gone 404 not found',
    expect.stringMatching(/^redirect-loop \/ link "Ping": the page keeps loading/),
  ])
})

test('faults behind a hover, a key or a question, and in what fields and forms keep, have flows that fail', async () => {
  const page = (isBroken) => {
    const either = (broken, sound) => (isBroken ? broken : sound)
    return `<span onmouseenter="out.textContent = ${either('tips.first', "'A tip'")}">What is this?</span>
      <p ondblclick="${either('rename()', '')}">Old name</p>
      <section><textarea aria-label=Draft onkeyup="${either('counter', 'out')}.textContent = 'Typing'"></textarea></section>
      <nav><select aria-label=Size onchange="${either('this.selectedIndex = 0', '')}"><option>S<option>M</select>
      <select aria-label="Sort by" ${either('', 'onchange="out.textContent = this.value"')}><option>Name<option>Age</select></nav>
      <nav><button onclick="confirm('Archive it?') && fetch('/api/${either('gone', 'ok')}', { method: 'POST' })">Archive</button>
      <button onclick="fetch('/api/ok').then(() => (out.textContent = '${either('Error: the database is down', 'Synced')}'))">Sync</button>
      <button onclick="${either('add(), add()', 'add()')}">Add one</button>
      <button onclick="about.showModal()">About</button></nav>
      <dialog id=about><button onclick="${either('about.close', 'about.close()')}">Close</button></dialog>
      <form method=post action=/name><label>Name <input name=name value="${name}"></label><button>Save</button></form>
      <iframe src="/${either('lost', 'api/ok')}"></iframe> <p id=out></p> <time></time>
      <script>
        const add = () => fetch('/api/items', { method: 'POST', body: 'one' })
        setInterval(() => (document.querySelector('time').textContent = Math.random().toString(36)), 100)
      </script>`
  }
  let [isBroken, name] = [true, 'Ada']
  const html = (response, text) => response.writeHead(200, { 'content-type': 'text/html' }).end(text)
  const { url } = await app({
    '/': (request, response) => html(response, page(isBroken) + (request.url.includes('?') ? '<p>Saved</p>' : '')),
    '/name': async (request, response) => {
      const sent = new URLSearchParams(await text(request)).get('name')
      if (!isBroken) name = sent
      response.writeHead(303, { location: '/?saved' }).end()
    },
    '/api/ok': {},
    '/api/items': answer(201),
  })
  const { findings } = await project.explore(url)
  expect(findings.map(({ kind, control }) => `${kind} ${control ?? 'on load'}`).sort()).toEqual([
    'broken-resource on load',
    'dead-control button "Close"',
    'dead-control combobox "Size" set to "M"',
    'dead-control combobox "Sort by" set to "Age"',
    'error-page button "Sync"',
    'exception p "Old name"',
    'exception span "What is this?"',
    'exception textbox "Draft"',
    'failed-request button "Archive", confirmed',
    'lost-change button "Save"',
    'repeated-request button "Add one"',
  ])
  await expectFlowsFailUntil(findings, () => (isBroken = false))
})

test('junk in a dialog, an empty link and a button left disabled are faults, and their look-alikes are not', async () => {
  let isBroken = true
  const either = (broken, sound) => (isBroken ? broken : sound)
  const page = () => `<title>Shop</title>
    <nav><a href="${either('', '/terms')}">Terms</a> <a href="">Shop</a> <a href="">Try again</a>
    <a href="" onclick="localStorage.language = 'de'">Deutsch</a></nav>
    <nav><button onclick="alert('Order:\\n' + ${either('window.order', '7')})">Order</button>
    <button onclick="alert('The result is undefined behaviour')">Hint</button>
    <button onclick="this.disabled = true; ${either('', 'setTimeout(() => (this.disabled = false), 50)')}">Refresh</button>
    <button onclick="this.disabled = true; setTimeout(() => (this.disabled = false), 30000)">Reload prices</button>
    <button onclick="this.disabled = true">Claim</button></nav>
    <form onsubmit="event.preventDefault(); join.disabled = ${either('true', '!!nick.value')}; out.textContent = nick.value ? 'Welcome' : 'Please enter a name'">
      <input id=nick aria-label=Nickname><button id=join>Join</button></form>
    <form onsubmit="event.preventDefault(); seek.disabled = true; window.last = q.value" oninput="seek.disabled = q.value === window.last">
      <input id=q aria-label=Title value=Tea><button id=seek>Find</button></form><p id=out></p>`
  const { url } = await app({
    '/': (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(page()),
    '/terms': '<h1>Terms</h1>',
  })
  const { findings } = await project.explore(url)
  expect(findings.map(({ kind, control }) => `${kind} ${control}`).sort()).toEqual([
    'bad-text button "Order"',
    'broken-link link "Terms"',
    'stuck-control button "Join" with every field empty',
    'stuck-control button "Refresh"',
  ])
  await expectFlowsFailUntil(findings, () => (isBroken = false))
})

/** Serves `pages(either)`, where `either` picks the broken or the sound code. */
async function expectFaults(pages, expected, start = '') {
  let isBroken = true
  const either = (broken, sound) => (isBroken ? broken : sound)
  const serving = (path) => async (request, response) => {
    const page = pages(either)[path]
    const html = typeof page === 'function' ? await page(request) : page
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html)
  }
  const { url } = await app(Object.fromEntries(Object.keys(pages(either)).map((path) => [path, serving(path)])))
  const { findings } = await project.explore(url + start, '--patience', '1')
  expect(findings.map(({ kind, control, evidence }) => `${kind} ${control ?? evidence}`).sort()).toEqual(expected)
  await expectFlowsFailUntil(findings, () => (isBroken = false))
}

test('garbled text and a view that stays empty are faults, and their look-alikes are not', () =>
  expectFaults(
    (either) => ({
      '/': `<nav><a href="#/terms">Terms</a> <a href=/old>Old</a> <a href=/guide>Guide</a></nav><div id=view>
        <h2>${either('shop.cart.title', 'Cart')}</h2><p>${either('JosÃ©', 'José')}</p><p>Tea ${either('&amp;amp;', '&amp;')} milk</p>
        <p>€${either(0.1 + 0.2, '0.30')}</p><p>Due ${either('1/1/1970', '1/1/2031')}</p>
        <a href="mailto:${either(undefined, 'a@example.com')}">Write</a>
        <h3>report.final.pdf</h3><p>SÃO PAULO, Ångström</p><p>Pi is ${Math.PI}</p><p>The epoch is 1970-01-01</p></div>
        <script>(onhashchange = () => location.hash && (view.textContent = '${either('', 'Our terms')}'))()</script>`,
      '/old': either('<b>Warning</b>: Undefined array key 9 in <b>/www/old.php</b> on line <b>4</b>', 'Old'),
      '/guide':
        '<header><h1>Paste errors like this</h1><pre>TypeError: a is null\n  at main (app.js:1:2)</pre></header>',
    }),
    [
      'bad-text the page shows "Due 1/1/1970" in p',
      'bad-text the page shows "JosÃ©" in p',
      'bad-text the page shows "Tea &amp; milk" in p',
      'bad-text the page shows "mailto:undefined" in a[href^="mailto:undefined"]',
      'bad-text the page shows "shop.cart.title" in h2',
      'bad-text the page shows "€0.30000000000000004" in p',
      'broken-link link "Terms"',
      'error-page the page shows "Warning: Undefined array key 9 in /www/old.php on line 4"',
    ],
  ))

test('a pager, filter, counter, accordion or dialog that belies its labels is a fault', () =>
  expectFaults(
    (either) => ({
      '/': `<select id=kind aria-label=Kind onchange="draw()"><option value="">All kinds<option>Tea<option>Milk</select>
        <table><tbody id=rows></table>
        <div><button id=back onclick="page--, draw()">Previous</button> <span id=at></span> <button onclick="page++, draw()" id=on>Next</button></div>
        <p>Guests <button onclick="guests.textContent--; this.disabled = ${either(false, 'guests.textContent < 1')}">−</button><b id=guests>1</b></p>
        <p>Degrees <button aria-label=Less onclick="heat.textContent--">−</button><b id=heat>0</b></p>
        <button aria-expanded=false aria-controls=why onclick="this.ariaExpanded = true; why.hidden = ${either(true, false)}">Why?</button><p id=why hidden>Because</p>
        <button onclick="layer.hidden = false">Rules</button>
        <div id=layer hidden style="position: fixed; inset: 0"><button onclick="layer.hidden ${either('==', '=')} true">Close</button></div>
        <script>
          let page = 1
          const all = Array.from({ length: 12 }, (_, n) => [n, n % 2 ? 'Tea' : 'Milk'])
          function draw() {
            const [from, only] = ${either('[0, ""]', '[page * 2 - 2, kind.value]')}
            rows.innerHTML = all.filter((row) => row[1].includes(only)).slice(from, from + 2).map((row) => '<tr><td>' + row.join('<td>')).join('')
            at.textContent = 'Page ' + page + ' of 3'
            back.disabled = ${either(false, 'page === 1')}
            on.disabled = page === 3
          }
          draw()
        </script>`,
    }),
    [
      'accepts-invalid button "−"',
      'bad-text button "Previous"',
      'dead-control button "Close"',
      'dead-control button "Next"',
      'dead-control button "Why?"',
      'dead-control combobox "Kind" set to "Tea"',
    ],
  ))

test('each step of a form is tried, and what a form loses is a fault', () => {
  let name = 'Ada'
  return expectFaults(
    (either) => ({
      '/': `<section><div id=one><input aria-label=City id=city><input aria-label=Street></div>
        <div id=two hidden><input type=date aria-label=From id=from><input type=date aria-label=To id=to></div>
        <p id=end hidden><button onclick="${either('book()', '')}">Finish</button></p>
        <button id=back hidden onclick="${either("one.querySelectorAll('input').forEach((each) => (each.value = ''))", '')}; show(1)">Back</button>
        <button id=on onclick="isFilled() ? show(at + 1) : (out.textContent = 'Please check this step')">Continue</button><p id=out></p></section>
        <form onsubmit="${either('', 'return false')}"><textarea aria-label=Idea required></textarea><button>Suggest</button></form>
        <form onsubmit="event.preventDefault(); fetch('/name', { method: 'POST', body: who.value }).then(() => (said.textContent = 'Saved'))">
          <input id=who aria-label=Name value="${name}"><button>Save</button><p id=said></p></form>
        <script>
          let at = 1
          const isFilled = () => (at === 1 ? city.value : to.value && ${either(true, 'to.value > from.value')})
          function show(step) {
            ;[one, two, end].forEach((each, index) => (each.hidden = index + 1 !== step))
            ;[at, back.hidden, on.hidden, out.textContent] = [step, step !== 2, step === 3, '']
          }
        </script>`,
      '/name': async (request) => void (name = either(name, await text(request))),
    }),
    [
      'accepts-invalid button "Continue" with To before From',
      'exception button "Finish"',
      'lost-change button "Back"',
      'lost-change button "Save"',
      'lost-change button "Suggest"',
    ],
    // Opening a route in the fragment again must start the form anew too.
    '/#/form',
  )
})

test("a form's own values come back after the wrong ones", async () => {
  const sent = []
  const { url } = await app({
    '/': `<form novalidate onsubmit="event.preventDefault(); this.checkValidity() && fetch('/api/me', { method: 'POST', body: email.value })">
      <input id=email type=email aria-label=Email value=ada@example.com required><button>Save</button></form>`,
    '/api/me': async (request, response) => (sent.push(await text(request)), response.end()),
  })
  await project.explore(url)
  expect(new Set(sent)).toEqual(new Set(['ada@example.com']))
})

test('it stays on the origin, and neither logs out, deletes nor pays', async () => {
  const other = await app({})
  const { url, calls } = await app({
    '/': `<a href="/logout">Bye</a> <a href="/items/1/delete">1</a> <a href="${other.url}/a">Partner</a> <a href="/away">Away</a>
      <button onclick="location = '${other.url}/b'">Go</button> <button onclick="open('${other.url}/c')">Pop</button>
      <button onclick="fetch('/trap')">Sign out</button> <button onclick="fetch('/trap')">Pay now</button>
      <button onclick="fetch('/trap')"><i class="fa-trash"></i>.</button> <button onclick="fetch('/trap')">Launch</button>
      <button id=tidy>Tidy</button><script>tidy.onclick = () => fetch('/trap', { method: 'DELETE' })</script>
      <button onclick="fetch('/trap', { method: 'POST' })">Checkout</button>
      <button onclick="confirm('This cannot be undone.') && fetch('/trap')">Merge</button>
      <form action="/trap" method=post><input name=cardNumber><button>Continue</button></form>`,
    '/away': (_, response) => response.writeHead(302, { location: `${other.url}/d` }).end(),
  })
  const result = await project.explore(url, '--skip', 'launch')
  expect(titlesOf(result)).toEqual([])
  expect(result.held).toEqual(['DELETE /trap', 'POST /trap'])
  expect(result.skipped).toHaveLength(7)
  expect(calls.filter((call) => /trap|logout|delete/.test(call))).toEqual([])
  expect(other.calls).toEqual([])
})

test.skipIf(process.platform === 'win32')('a host that is not local gets no write unless that is allowed', async () => {
  const { port, calls } = await app({
    '/': `<form action="/join" method=post><input name=name><button>Join</button></form>
      <button onclick="fetch('/like', { method: 'PUT' })">Like</button>
      <button onclick="navigator.sendBeacon('/vote')">Vote</button>
      <button onclick="new Worker('/worker.js')">Work</button>
      <button onclick="fetch('/graphql', { method: 'POST', body: JSON.stringify({ query: '{ me }' }) })">Read</button>`,
    '/worker.js': "fetch('/job', { method: 'POST' }).catch(() => {})",
    ...Object.fromEntries(['/join', '/like', '/vote', '/job', '/graphql'].map((path) => [path, '<p>Done</p>'])),
  })
  const browser = findBrowser(undefined, project.dir, process.env)
  const rules = '--no-proxy-server --host-resolver-rules="MAP shop.example 127.0.0.1, MAP * ~NOTFOUND"'
  const remote = exploringProject(
    { 'browser.sh': `#!/bin/sh\nexec "${browser}" ${rules} "$@"` },
    { CHROME_PATH: 'browser.sh' },
  )
  onTestFinished(remote.dispose)
  chmodSync(join(remote.dir, 'browser.sh'), 0o755)
  const writes = () => [...new Set(calls.filter((call) => !call.startsWith('GET')))].sort()

  const careful = await remote.explore(`http://shop.example:${port}`)
  expect(careful).toMatchObject({ code: 0, findings: [] })
  expect(writes()).toEqual(['POST /graphql'])
  expect(careful.tried.find(({ control }) => control === 'button "Like"').verdict).toBe('unverified')
  await remote.explore(`http://shop.example:${port}`, '--allow-writes')
  expect(writes()).toEqual(['POST /graphql', 'POST /job', 'POST /join', 'POST /vote', 'PUT /like'])
})

test('nothing tried is no pass', async () => {
  const { url, close } = await app({ '/': '<h1>Only text</h1>' })
  expect(await project.cli('explore', url)).toMatchObject({ code: 2, stdout: expect.stringMatching(/^NOTHING TRIED/) })
  expect(await project.cli('explore', `${url}/nope`)).toMatchObject({ code: 2, stdout: expect.stringContaining('404') })
  close()
  expect(await project.cli('explore', url)).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('server running'),
  })
  expect(await project.cli('explore', 'file:///a.html')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("app's URL"),
  })
})

test('over MCP it replies with what it has, and the next call gets the rest', async () => {
  let release
  const released = new Promise((resolve) => (release = resolve))
  const { url } = await app({
    '/': (_, response) =>
      released.then(() =>
        response.writeHead(200, { 'content-type': 'text/html' }).end('<button onclick="oops()">Run</button>'),
      ),
  })
  const mcp = await project.mcp()
  expect((await mcp.call('explore', { url, options: '--wait 0.2' })).text).toMatch(/^RUNNING/)
  expect((await mcp.call('explore', { url: `${url}/other` })).text).toContain('Another exploration is running')
  release()
  expect((await mcp.call('explore', {})).text).toMatch(
    /^FOUND 1 fault[^]*x1 exception \/ button "Run"\n.*oops is not defined/,
  )
})

test('a scenario passes only on a check that could fail', async () => {
  const { url } = await app({
    '/': `<button onclick="fetch('/api/ok').then(() => (out.textContent = 'Synced'))">Sync</button>
      <button onclick="document.body.classList.toggle('dark')">Theme</button><p id=out></p>`,
    '/api/ok': {},
  })
  const { scenarios } = await project.explore(url, '--mode', 'scenarios')
  expect(scenarios).toMatchObject([
    {
      verdict: 'passed',
      gap: true,
      flow: expect.stringMatching(/Sync.*; expect net \/api\/ok 200 --method GET; expect text Synced$/),
    },
    { verdict: 'unverified', control: 'button "Theme"' },
  ])
  expect((await project.cli('do', scenarios[0].flow)).code).toBe(0)
})
