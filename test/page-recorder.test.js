import { afterAll, beforeAll, expect, test } from 'vitest'
import { select } from '../src/store/dom/select.ts'
import { toHtml } from '../src/trace/dom/html.ts'
import { scriptedCss } from '../src/trace/dom/node.ts'
import { pageAt } from '../src/trace/dom/replay.ts'
import { launchBrowser, recordPage } from './support/browser.js'
import { serve } from './support/server.js'

const routes = {}
let browser, site
beforeAll(async () => {
  site = await serve(routes)
  browser = await launchBrowser()
})
afterAll(async () => {
  await browser.close()
  site.close()
})

async function record(html) {
  routes['/'] = typeof html === 'string' ? `<!doctype html>${html}` : html
  const recording = await recordPage(browser, site.url)
  return { ...recording, find: (selector) => select(pageAt(recording.events), selector, { pierce: true })[0] }
}

test('it captures nothing when nothing changed, and all after a reset or a new document', async () => {
  const { page, step } = await record('<p>one</p><input value=x><dialog></dialog><style>p { top: 0 }</style>')
  expect(await step()).toBeUndefined()
  expect(await step(() => history.pushState(null, '', '/next'))).toMatchObject({ full: false, url: `${site.url}/next` })
  expect(await step(() => recorder.reset())).toMatchObject({ full: true })
  await page.goto(site.url)
  expect(await step()).toMatchObject({ full: true })
})

test('secrets are masked and reported whole, also when cleared or revealed before a capture', async () => {
  const { page, events, step, find } =
    await record(`<meta name=csrf-token content=meta-secret><body data-api-key=k3J9x81mQp77 data-auth=signed-out-now>
    <input type=hidden name="user[authenticity_token]" value=hidden-secret><input id=a type=password><input id=b type=password><input id=plain>`)
  await page.locator('#a').pressSequentially('first-secret')
  await page.locator('#b').pressSequentially('gone-secret')
  await page.fill('#plain', 'ordinary')
  await step(() => void (b.value = ''))
  await step(() => {
    a.type = 'text'
    a.setAttribute('value', a.value)
  })
  expect(JSON.stringify(events)).not.toMatch(/-secret|k3J9/)
  expect([find('#a').value, find('#plain').value, find('body').attributes.get('data-auth')]).toEqual([
    '[redacted]',
    'ordinary',
    'signed-out-now',
  ])
  expect(Object.fromEntries(await page.evaluate(() => secrets))).toEqual({
    'meta-secret': 'other',
    k3J9x81mQp77: 'other',
    'hidden-secret': 'other',
    'first-secret': 'typed',
    'gone-secret': 'typed',
  })
})

test('hiding a password that is also a word of HTML leaves the markup whole', async () => {
  const { events } = await record('<input type=password data-test=login>')
  const hidden = JSON.parse(JSON.stringify(events).replace(/\b(?:password|test|input)\b/g, '[redacted]'))
  expect(select(pageAt(hidden), 'input[type=password][data-test=login]')).toHaveLength(1)
})

test('scripts lose their text, and Cypress’s own is left out', async () => {
  const { events, step } = await record(
    '<head><script>var Cypress = window.Cypress = parent.Cypress</script><script id=app>1 + 1</script></head>',
  )
  await step(() => document.head.firstChild.after(document.createElement('meta')))
  expect(toHtml(pageAt(events).document)).toContain('<head><meta><script id="app"></script></head>')
})

test('the page cannot notice it', async () => {
  const { page, step, state, find } =
    await record(`<body><form><input name=firstChild><input name=getAttributeNames><input name=nodeType required></form><img name=title><x-spy></x-spy><script>
    window.noticed = []
    class Spy extends HTMLElement { constructor() { super(); noticed.push('constructed'); this.attachShadow({ mode: 'closed' }).innerHTML = '<b>closed</b>' } }
    for (const name of ['shadowRoot', 'firstChild', 'value', 'localName', 'scrollTop', 'getAttribute', 'getBoundingClientRect'])
      Object.defineProperty(Spy.prototype, name, { get() { noticed.push(name) } })
    customElements.define('x-spy', Spy)
    Object.defineProperty(document.querySelector('input'), 'value', { get() { noticed.push('own value') } })
    addEventListener('invalid', () => noticed.push('invalid'), true)
    new MutationObserver(() => noticed.push('mutation')).observe(document, { subtree: true, attributes: true })
  </script>`)
  const logged = []
  page.on('console', (message) => logged.push(message.text()))
  await step(() => void recorder.describe(document.getElementsByTagName('x-spy'), true))
  await state()
  expect(await page.evaluate(() => noticed)).toEqual(['constructed'])
  expect(logged).toEqual([])
  expect(find('form').children).toHaveLength(3)
  expect(find('b')).toBeUndefined()
})

test('it works under a strict content security policy', async () => {
  const policy = "default-src 'none'; require-trusted-types-for 'script'"
  const { find } = await record((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': policy }).end('<p>safe</p>'),
  )
  expect(toHtml(find('p'))).toBe('<p>safe</p>')
})

test('scroll, viewport, focus, base URL and rules added before the first capture are kept', async () => {
  const { page, events, step, find } =
    await record(`<base href=/assets/><style id=s>a { top: 0 }</style><body style="height:3000px">
    <div id=early style="height:20px;overflow:auto"><p style="height:500px"></div><div id=late style="height:20px;overflow:auto"><p style="height:500px"></p><input></div>
    <script>early.scrollTop = 30; s.sheet.insertRule('b { top: 1px }')</script>`)
  await page.setViewportSize({ width: 500, height: 400 })
  await step(() => {
    document.querySelector('input').focus({ preventScroll: true })
    late.scrollTop = 70
    scrollTo(0, 200)
    recorder.describe([document.activeElement])
  })
  expect([find('#early').scrollTop, find('#late').scrollTop]).toEqual([30, 70])
  expect(pageAt(events).document).toMatchObject({
    width: 500,
    height: 400,
    scrollTop: 200,
    focused: find('input').id,
    baseUrl: `${site.url}/assets/`,
  })
  expect(scriptedCss(pageAt(events), find('#s'))).toBe('b { top: 1px; }\na { top: 0px; }')
})

test('it explains what hides, covers or detached an element', async () => {
  const { page, find } = await record(`<div id=panel style="display:none"><p><button id=a>a</button></div>
    <div id=ghost style="visibility:hidden"><p><button id=b>b</button></div><p id=c></p>
    <div style="position:relative"><button id=d>d</button><div class=veil style="position:absolute;inset:0"></div></div><button id=e><b>e</b></button><button id=f>f</button>`)
  const facts = await page.evaluate(() => {
    const elements = [a, b, c, d, e, f]
    f.remove()
    return elements.map((element) => recorder.describe([element], true).elements[0])
  })
  expect(facts).toMatchObject([
    {
      node: find('#a').id,
      label: 'button#a',
      visible: false,
      hiddenBy: { node: find('#panel').id, reason: 'display: none' },
    },
    { hiddenBy: { node: find('#ghost').id, reason: 'visibility: hidden' } },
    { hiddenBy: { reason: expect.stringMatching(/^size \d+x0$/) } },
    { visible: true, coveredBy: { node: find('.veil').id, label: 'div.veil' } },
    { visible: true },
    { visible: false, detached: true },
  ])
  expect(facts[4].coveredBy).toBeUndefined()
})

test('state lists hidden elements and the timers of a fake clock', async () => {
  const { page, state, find } = await record('<p id=shown>a</p><p id=gone hidden>b</p>')
  await page.evaluate(() => {
    const clock = { now: 1000, timers: { 1: { type: 'Interval', callAt: 6000 }, 2: { type: 'Timeout', callAt: 1300 } } }
    window.setInterval = Object.assign(() => {}, { clock })
  })
  const { hidden, clock } = await state()
  expect([hidden.includes(find('#gone').id), hidden.includes(find('#shown').id)]).toEqual([true, false])
  expect(clock).toEqual({
    now: 1000,
    timers: [
      { kind: 'timeout', due: 300 },
      { kind: 'interval', due: 5000 },
    ],
  })
})
