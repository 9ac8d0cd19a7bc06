// A small library app with a failure of each category, on pages that are full of harmless noise.
import { serve } from './server.js'

const answer =
  (status, body, headers = { 'content-type': 'application/json' }) =>
  (_, response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body))

/** Matches the noise, which no reply may name. */
export const NOISE =
  /\/api\/quote|quote service|\/u\/1|no such stream|support-bubble|crest\.png|legacy mode|side-band|still-here/

const SITE = `const $ = (selector) => document.querySelector(selector)
const add = (html) => $('main').insertAdjacentHTML('beforeend', html)
const calls = []
const call = (url, method, body) => {
  const answered = fetch(url, { method, body: JSON.stringify(body) }).then((response) => response.json())
  calls.push(answered.catch(() => {}))
  return answered
}
window.settled = async () => {
  while (calls.length) await Promise.all(calls.splice(0)), await new Promise((done) => { const { port1, port2 } = new MessageChannel(); port1.onmessage = done; port2.postMessage(0) })
}
call('/api/quote')
addEventListener('click', () => fetch('/u/1', { method: 'POST', body: '{"event":"click"}' }))
new WebSocket('ws://' + location.host + '/side-band')
console.warn('datepicker: legacy mode is deprecated')
console.error('[support-bubble] no account key')`

/**
 * By the test's title. `page` is served and visited, `before` and `after` are the test's commands before and after
 * the page has settled, and `shows` must be in the reply.
 */
const casesFor = (other, closed) => ({
  'borrows a book': {
    category: 'selector-changed',
    page: '<button data-cy="borrowBook">Borrow</button>',
    after: `cy.get('[data-cy=borrow-book]').click()`,
    shows: '[data-cy=borrowBook]',
  },
  'extends a loan': {
    category: 'text-changed',
    page: '<button>Extend this loan</button>',
    after: `cy.contains('button', 'Extend the loan').click()`,
    shows: '"Extend this loan"',
  },
  'rates a book': {
    category: 'out-of-reach',
    page: `<star-rating></star-rating><script>$('star-rating').attachShadow({ mode: 'open' }).innerHTML = '<button id=five>5</button>'</script>`,
    after: `cy.get('#five').click()`,
    shows: 'shadow root of star-rating',
  },
  'keeps the reminder': {
    category: 'removed',
    page: `<p id="reminder">Due Friday</p><button onclick="reminder.remove()">Sort</button>`,
    before: `cy.contains('Sort').click()`,
    after: `cy.get('#reminder')`,
    shows: 'was removed during step 3 (click)',
  },
  'opens the shelves on a phone': {
    category: 'hidden',
    page: '<style>@media (max-width: 600px) { #sidebar { display: none } }</style><div id="sidebar"><a href="#">Shelves</a></div>',
    before: 'cy.viewport(375, 667)',
    after: `cy.contains('Shelves').click()`,
    shows: /div#sidebar: display: none.*375x667/s,
  },
  'joins the club': {
    category: 'covered',
    page: '<div style="height: 2000px"></div><button id="join">Join</button><div style="height: 2000px"></div><div id="survey" style="position: fixed; inset: 0"><button>Not now</button></div>',
    after: `cy.get('#join').click()`,
    shows: /covered by div#survey.*"Not now"/s,
  },
  'registers a card': {
    category: 'disabled',
    page: '<form><input id="card" pattern="[0-9]{8}"><button disabled>Register</button></form>',
    before: `cy.get('#card').type('12-34')`,
    after: `cy.contains('Register').click()`,
    shows: 'input#card pattern="[0-9]{8}" is invalid with "12-34"',
  },
  'suggests a title': {
    category: 'invalid-form',
    page: '<form><input id="isbn" required><button>Send</button></form>',
    before: `cy.contains('Send').click()`,
    after: `cy.get('#thanks')`,
    shows: 'input#isbn is invalid with ""',
  },
  'changes the copies': {
    category: 'detached',
    page: `<div id="copies" oninput="this.innerHTML = '<input>'"><input value="1"></div>`,
    after: `cy.get('#copies input').clear().type('2')`,
    shows: 're-rendered div#copies',
  },
  'returns one book': {
    category: 'ambiguous',
    page: '<button id="all">Return all</button><button id="one">Return</button>',
    before: `cy.contains('button', 'Return').click()`,
    after: `cy.get('#receipt')`,
    shows: /took button#all "Return all".*likely meant: button#one/s,
  },
  'picks a branch': {
    category: 'missing-option',
    page: '<select><option>Central</option><option>Harbour Road</option></select>',
    after: `cy.get('select').select('Harbor Road')`,
    shows: 'it has "Harbour Road", "Central"',
  },
  'enters a shelf mark': {
    category: 'input-changed',
    page: '<input id="mark" maxlength="5">',
    before: `cy.get('#mark').type('823.914')`,
    after: `cy.get('#mark').should('have.value', '823.914')`,
    shows: 'maxlength="5"',
  },
  'books a room': {
    category: 'app-message',
    page: `<button onclick="add('<p role=alert>Choose a day first</p>')">Book</button>`,
    before: `cy.contains('button', 'Book').click()`,
    after: `cy.url().should('include', '/booked')`,
    shows: '"Choose a day first"',
  },
  'lists the fines': {
    category: 'request-failed',
    page: `<ul id="list"></ul><script>call('/api/fines')</script>`,
    api: { '/api/fines': answer(500, { error: 'ledger is read-only' }) },
    after: `cy.get('.fine')`,
    shows: 'GET /api/fines 500 {"error":"ledger is read-only"}',
  },
  'finds the holds': {
    category: 'request-pending',
    page: `<p class="spinner">Loading</p><script>fetch('/api/holds')</script>`,
    api: { '/api/holds': () => {} },
    after: `cy.get('.hold')`,
    shows: 'GET /api/holds unanswered',
  },
  'shows the covers': {
    category: 'request-blocked',
    page: `<div id="gallery"></div><script>call('${other}/covers').catch(() => {})</script>`,
    after: `cy.get('.cover')`,
    shows: /\/covers.*Access-Control-Allow-Origin/s,
  },
  'searches as one types': {
    category: 'request-race',
    page: `<input><p id="hits"></p><script>$('input').oninput = ({ target }) => call('/api/search?q=' + target.value).then(({ text }) => { hits.textContent = text; fetch('/release') })</script>`,
    api: ((held) => ({
      '/api/search': (request, response) =>
        request.url.endsWith('=e') ? (held = response) : answer(200, { text: '2 books' })(request, response),
      '/release': (request, response) => {
        if (!held.writableEnded) answer(200, { text: '90 books' })(request, held)
        response.end()
      },
    }))(),
    before: `cy.get('input').type('em', { delay: 150 })`,
    after: `cy.get('#hits').should('have.text', '2 books')`,
    shows: 'the older GET /api/search?q=e 200 {"text":"90 books"}',
  },
  'adds one tag': {
    category: 'request-repeated',
    page: `<button>Tag</button><script>for (const _ of [1, 2]) $('button').addEventListener('click', () => call('/api/tags', 'POST', { tag: 'new' }).then(() => add('<i class=tag>new</i>')))</script>`,
    api: { '/api/tags': {} },
    before: `cy.contains('button', 'Tag').click()`,
    after: `cy.get('.tag').should('have.length', 1)`,
    shows: 'the same request 2 times: POST /api/tags',
  },
  'lists the branches': {
    category: 'request-repeated',
    page: `<script>for (const _ of [1, 2]) call('/api/branches').then((all) => all.forEach((name) => add('<p class=branch>' + name)))</script>`,
    api: { '/api/branches': ['Harbour', 'Central'] },
    after: `cy.get('.branch').should('have.length', 2)`,
    shows: 'each item is shown 2 times, and the page asked 2 times for GET /api/branches',
  },
  'asks for reminders': {
    category: 'input-changed',
    page: '<label><input type=checkbox id=remind checked> Remind me</label>',
    before: `cy.get('#remind').click()`,
    after: `cy.get('#remind').should('be.checked')`,
    shows: /input#remind.* was checked already/,
  },
  'sorts the years': {
    category: 'values-differ',
    after: `cy.wrap([1990, 812, 2001].sort()).should('deep.equal', [812, 1990, 2001])`,
    shows: 'the same items in another order',
  },
  'names its buttons': {
    category: 'request-failed',
    page: `<script>call('/locales/cy.json').catch(() => add('<button>loan.renew</button>'))</script>`,
    after: `cy.contains('button', 'Adnewyddu')`,
    shows: 'GET /locales/cy.json 404',
  },
  'tells the queue': {
    category: 'request-failed',
    page: `<p id=place>Connecting</p><script>calls.push(new Promise((done) => (new EventSource('/api/feed').onerror = done)))</script>`,
    api: { '/api/feed': answer(502, 'no upstream') },
    after: `cy.get('#place').should('have.text', 'Third')`,
    shows: 'GET /api/feed 502',
  },
  'counts the authors': {
    category: 'bad-response',
    page: `<div id="out"></div><script>call('/graphql', 'POST', { operationName: 'Authors' })</script>`,
    api: { '/graphql': { data: null, errors: [{ message: 'Unknown field "born"' }] } },
    after: `cy.get('.author')`,
    shows: 'Unknown field \\"born\\"',
  },
  'reaches the last genre': {
    category: 'not-rendered',
    page: `<div id="rows" style="overflow: auto"></div><script>call('/api/genres').then(([first]) => (rows.textContent = first))</script>`,
    api: { '/api/genres': ['Art', 'Crime', 'Westerns'] },
    after: `cy.contains('Westerns')`,
    shows: '"Westerns" is in the response but not in the DOM',
  },
  'waits for the loans': {
    category: 'alias-unmatched',
    page: `<script>call('/api/loans?open=true')</script>`,
    api: { '/api/loans': [{ id: 1 }] },
    first: `cy.intercept('/api/loans').as('loans')`,
    after: `cy.wait('@loans', { timeout: 200 })`,
    shows: /GET \/api\/loans\?open=true.*query string/s,
  },
  'opens the reader': {
    category: 'resource-missing',
    page: '<div id="app"></div><script src="/reader.4f2a.js"></script>',
    after: `cy.get('.reader')`,
    shows: 'script GET /reader.4f2a.js 404',
  },
  'follows the queue': {
    category: 'socket-closed',
    page: `<ul id="list"></ul><script>calls.push(new Promise((done) => (new WebSocket('ws://' + location.host + '/queue').onclose = done)))</script>`,
    after: `cy.get('.queue-place')`,
    shows: /WebSocket \S+\/queue failed/,
  },
  'greets the member': {
    category: 'stub',
    page: `<p id="hello"></p><script>call('/api/member').then(({ firstName }) => (hello.textContent = 'Hello, ' + firstName))</script>`,
    first: `cy.intercept('/api/member', { name: 'Ada' })`,
    after: `cy.get('#hello').should('have.text', 'Hello, Ada')`,
    shows: 'GET /api/member 200 (stubbed) {"name":"Ada"}',
  },
  'opens the staff page': {
    category: 'navigation',
    api: { '/staff': answer(302, '', { location: '/sign-in' }), '/sign-in': '<h1>Sign in</h1>' },
    first: `cy.visit('/staff')`,
    after: `cy.get('#rota')`,
    shows: /opened \/staff, but the app went to \/sign-in.*302/s,
  },
  'totals the fees': {
    category: 'exception',
    page: '<button>Total</button><script src="/public/fees.js"></script>',
    api: { '/public/fees.js': FILES['public/fees.js'], '/api/fees': { sum: '4.5' } },
    before: `cy.contains('button', 'Total').click()\n  cy.get('#total', { timeout: 10000 })`,
    shows: /sum.toFixed is not a function at public\/fees.js:3.*> 3 \|.*\{"sum":"4.5"\}/s,
  },
  'lists the events': {
    category: 'logged-error',
    page: `<ul id="list"></ul><script>call('/api/talks').then(({ talks }) => talks.map(add)).catch((error) => console.error(error))</script>`,
    api: { '/api/talks': { items: ['Poetry night'] } },
    after: `cy.get('.talk')`,
    shows: /reading 'map'.*\{"items":\["Poetry night"\]\}/s,
  },
  'exports the record': {
    category: 'values-differ',
    api: { '/api/record': { title: 'Emma', copies: [{ shelf: 'A1' }, { shelf: 'B7' }] } },
    after: `cy.request('/api/record').its('body').should('deep.equal', { title: 'Emma', copies: [{ shelf: 'A1' }, { shelf: 'B2' }] })`,
    shows: 'only copies[1].shelf: expected "B2", got "B7"',
  },
  'saves a draft': {
    category: 'frozen-clock',
    page: `<script>setTimeout(() => add('<p id=saved>Saved</p>'), 500)</script>`,
    first: 'cy.clock()',
    after: `cy.get('#saved')`,
    shows: 'timeout due in 500ms',
  },
  'prints a slip': {
    category: 'too-early',
    page: `<button onclick="setTimeout(() => fetch('/u/1/ping'), 400)">Print</button><script>call('/api/printers').then(() => ($('button').onclick = () => add('<p id=slip>')))</script>`,
    api: ((held) => ({
      '/api/printers': (_, response) => (held = response),
      '/u/1/ping': (request, response) => [held, response].map((each) => answer(200, { ready: 1 })(request, each)),
    }))(),
    before: `cy.contains('button', 'Print').click()`,
    after: `cy.get('#slip')`,
    shows: 'before the answer to GET /api/printers',
  },
  'reads the visitors': {
    category: 'no-retry',
    page: '<p id="visitors">0</p>',
    after: `cy.get('#visitors').then(($p) => expect($p.text()).to.equal('12'))`,
    shows: 'does not retry',
  },
  'loads a fixture': {
    category: 'test-error',
    after: `cy.get('@members')`,
    shows: 'could not find a registered alias',
  },
  'makes a list': {
    page: `<button onclick="call('/api/lists', 'POST', { name: 'Summer' })">Make</button>`,
    before: `cy.contains('Make').click()`,
  },
  'makes a shared list': {
    category: 'leftover-state',
    page: `<button onclick="call('/api/lists', 'POST', { name: 'Summer' })">Make</button>`,
    api: ((made) => ({
      '/api/lists': (...both) => (made++ ? answer(409, { error: 'name is taken' }) : answer(201, {}))(...both),
    }))(0),
    before: `cy.contains('Make').click()`,
    after: `cy.get('.made')`,
    shows: /409 \{"error":"name is taken"\}.*the earlier test "makes a list"/s,
  },
  'asks the catalogue service': {
    category: 'server-down',
    after: `cy.request({ url: '${closed}/health', retryOnNetworkFailure: false })`,
    shows: 'ECONNREFUSED',
  },
  'names the publisher': {
    category: 'logged-error',
    page: `<script>Promise.all([call('/api/edition'), call('/api/quote')]).then(([{ publisher }]) => publisher.name).catch((error) => console.error(error))</script>`,
    api: { '/api/edition': { publisher: null } },
    after: `cy.get('#publisher')`,
    shows: /reading 'name'.*\{"publisher":null\}/s,
  },
  'reads the sample': {
    category: 'navigation',
    page: `<button onclick="window.open('/sample').close()">Sample</button>`,
    before: `cy.contains('button', 'Sample').click()`,
    after: `cy.url().should('include', '/sample')`,
    shows: 'opened /sample in a new tab',
  },
  'keeps the other volume': {
    category: 'ambiguous',
    page: `<ul onclick="event.target.closest('li').remove()"><li><b>Volume 10</b><button>Drop</button></li><li><b>Volume 1</b><button>Drop</button></li></ul>`,
    before: `cy.contains('li', 'Volume 1').find('button').click()`,
    after: `cy.contains('Volume 10')`,
    shows: /took li "Volume 10.*likely meant: li "Volume 1 ?Drop"/s,
  },
  'stays signed in': {
    category: 'request-failed',
    page: `<script>call('/api/enter').then(() => call('/api/signed'))</script>`,
    api: {
      '/api/enter': answer(200, {}, { 'set-cookie': 'visitor=7; Path=/desk' }),
      '/api/signed': answer(401, { error: 'who are you' }),
    },
    after: `cy.get('#signed')`,
    shows: /GET \/api\/signed 401.*lacks the cookie .* Path=\/desk/s,
  },
  'reserves an atlas': {
    category: 'unknown',
    page: `<button onclick="call('/api/atlases')">Reserve</button>`,
    api: { '/api/atlases': { rows: Array.from({ length: 40 }, (_, id) => ({ id, free: 0 })), pages: 3 } },
    before: `cy.contains('button', 'Reserve').click()`,
    after: `cy.contains('Reserved')`,
    shows: '{"rows":[{"id":0,"free":0}, 39 more],"pages":3}',
  },
  'cancels a visit': {
    category: 'app-message',
    page: `<button onclick="alert('Too late'); setInterval(() => fetch('/still-here', { method: 'POST' }), 50)">Cancel</button>`,
    before: `cy.contains('button', 'Cancel').click()`,
    after: `cy.get('#done')`,
    shows: 'an alert said "Too late"',
  },
  'shows the late fee': {
    category: 'bad-response',
    page: `<p id="fee"></p><script>const { serviceWorker: workers } = navigator
      workers.register('/worker.js', { scope: location.pathname })
      calls.push(new Promise((done) => (workers.oncontrollerchange = done)).then(() => call('/api/fee')).then(({ amount }) => (fee.textContent = amount)))</script>`,
    api: {
      '/worker.js': `onactivate = () => clients.claim()
        onfetch = (event) => { if (event.request.url.endsWith('/api/fee')) event.respondWith(Response.json({ amount: '0.10' })) }`,
    },
    after: `cy.get('#fee').should('have.text', '0.25')`,
    shows: 'GET /api/fee 200 (from a service worker) {"amount":"0.10"}',
  },
  'discards a note': {
    category: 'unknown',
    page: `<p id="note">Call back <button onclick="confirm('Discard it?') && note.remove()">Discard</button></p>`,
    first: `cy.on('window:confirm', () => false)`,
    before: `cy.contains('button', 'Discard').click()`,
    after: `cy.get('#note').should('not.exist')`,
    shows: /the page did not change; no request.*confirm Discard it\?/s,
  },
})

const FILES = {
  'public/fees.js': `$('button').onclick = async () => {
  const { sum } = await call('/api/fees')
  add('<p id=total>' + sum.toFixed(2))
}
`,
  'cypress/e2e/broken.cy.js': `import './gone.js'\n`,
  'cypress/e2e/desk.cy.js': `describe('Desk', () => {
  before(() => { cy.request('POST', '/api/desk') })
  it('opens', () => {})
  it('closes', () => {})
})`,
}

/** Only the command that is meant to fail is short of time, so that a slow machine gives the same failures. */
const PRELUDE = `let patience
beforeEach(() => { patience = { timeout: 10000 } })
Cypress.Commands.overwrite('click', (click, subject) => click(subject, { ...patience }))
Cypress.Commands.overwrite('type', (type, subject, text, options) => type(subject, text, { ...patience, ...options }))
const settle = () => cy.window().then({ timeout: 10000 }, async (app) => { await app.settled?.(); patience = {} })
`

/** Without a `head`, Cypress injects its script last, too late for `cy.clock`. */
export const pageOf = (html) =>
  `<!doctype html><head><title>Library</title><script src="/site.js"></script></head>
  <header><img src="/crest.png" alt=""><nav><a href="/">Home</a></nav></header><main>${html}</main>`

export async function serveFailures() {
  const other = await serve({ '/covers': [] })
  const closed = await serve({})
  const routes = {
    '/site.js': SITE,
    '/api/quote': answer(500, { error: 'quote service is off' }),
    '/u/1': answer(400, { error: 'no such stream' }),
    '/api/desk': answer(423, { error: 'the desk is closed' }),
  }
  const app = await serve(routes)
  closed.close()
  const cases = casesFor(other.url, closed.url)
  const tests = Object.entries(cases).map(([title, { page, api, first, before, after }], index) => {
    Object.assign(routes, api, page && { [`/p${index}`]: pageOf(page) })
    const commands = [first, page && `cy.visit('/p${index}')`, before, 'settle()', after]
    return `it('${title}', () => {\n  ${commands.filter(Boolean).join('\n  ')}\n})\n`
  })
  return {
    cases,
    routes,
    url: app.url,
    files: { ...FILES, 'cypress/e2e/library.cy.js': PRELUDE + tests.join('') },
    close: () => [app, other].map((each) => each.close()),
  }
}
