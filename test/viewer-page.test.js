// How a stored page is drawn: as it was, and without running or loading anything.
import { pathToFileURL } from 'node:url'
import * as fc from 'fast-check'
import { PNG } from 'pngjs'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { launchBrowser, recordPage } from './support/browser.js'
import { difference, realAndDrawn } from './support/pixels.js'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'
import { serve } from './support/server.js'

const square = (fill) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><rect width="90" height="90" fill="${fill}"/></svg>`
const green = PNG.sync.write({ width: 90, height: 90, data: Buffer.alloc(90 * 90 * 4, Buffer.from([0, 160, 0, 255])) })

const routes = {
  '/css/main.css': `@import "more.css"; .tile { width: 90px; height: 90px; display: inline-block; background: url(../red.svg) }
    .a\\:focus { background: image-set("../blue.svg" 1x) } .quoted::after { content: "url(x) :focus" }`,
  '/css/more.css': `@import url(main.css); h1 { background: url('/blue.svg?v=1'); color: white }`,
  '/red.svg': square('red'),
  '/blue.svg': square('blue'),
  '/sprite.svg': '<svg xmlns="http://www.w3.org/2000/svg"><circle id="dot" cx="45" cy="45" r="45"/></svg>',
  '/green.png': (_, response) => response.writeHead(200, { 'content-type': 'image/png' }).end(green),
  '/files': `<!doctype html><base href="/css/"><link rel=stylesheet href=main.css><h1>Files</h1>
    <i class=tile></i><i class="tile a:focus"></i><i class="tile quoted" style="background: url(/green.png)"></i>
    <img src=/green.png><img src=/red.svg srcset="/blue.svg 1x, /unused.svg 3x">
    <picture><source media="(min-width: 9000px)" srcset=/red.svg><source srcset=/green.png><img></picture>
    <svg width=90 height=90><use href="/sprite.svg#dot"/></svg><a href=/files>link</a>
    <svg width=90 height=90><linearGradient id=g><stop stop-color=red /><stop offset=1 /></linearGradient>
      <rect id=r width=40 height=90 fill="url(#g)"/><use xlink:href="#r" x=50 /></svg>`,
  '/scripted': `<!doctype html><style id=s></style><style>:not(:defined) { display: none } input { caret-color: transparent; outline: 0 }
      input:focus { background: gold } @keyframes in { from { opacity: 0 } } h1 { animation: in 50ms }</style>
    <noscript><h1>No script</h1></noscript><canvas width=200 height=80></canvas><h1>After the canvas</h1><my-card>light</my-card>
    <form><input name=firstChild><input name=setAttribute type=checkbox><select><option>a<option>bb</select></form><img name=createElementNS hidden>
    <div id=box style="height: 60px; overflow: hidden"><p style="height: 300px; background: linear-gradient(red, blue)"></div>
    <iframe srcdoc="<body bgcolor=teal><h2>Inside</h2>"></iframe><dialog tabindex=-1 style="outline: 0">Sure?</dialog><p style="height: 2000px"></p>
    <script>
      s.sheet.insertRule('h1 { background: orange }')
      const sheet = new CSSStyleSheet(); sheet.replaceSync('b { display: block; background: pink; padding: 20px }')
      customElements.define('my-card', class extends HTMLElement { constructor() { super()
        Object.assign(this.attachShadow({ mode: 'open' }), { innerHTML: '<b>shadow <slot></slot></b>', adoptedStyleSheets: [sheet] }) } })
    </script>`,
  '/quirks': '<div style="height: 50%; background: navy"></div>',
  '/scheme': `<!doctype html><meta name=color-scheme content="light dark"><style>p { height: 200px; background: red }
    @media (prefers-color-scheme: dark) { p { background: blue } }</style><p></p>`,
  '/tall': '<!doctype html><style>::-webkit-scrollbar { width: 20px }</style><p style="height: 3000px"></p>',
  '/empty': '<!doctype html><main></main>',
}

const project = createProject()
let server, browser
beforeAll(async () => ([server, browser] = await Promise.all([serve(routes), launchBrowser()])))
afterAll(async () => {
  await Promise.all([project.dispose(), browser.close()])
  server.close()
})

test.each([
  ['stylesheets and images', 'open URL/files'],
  [
    'what scripts and the user did',
    `open URL/scripted; check [type=checkbox]; select select bb; fill [name=firstChild] typed; eval 'box.scrollTop = 200; scrollTo(0, 30)'`,
  ],
  ['a modal dialog', `open URL/scripted; eval 'document.querySelector("dialog").showModal()'`],
  ['quirks mode', 'open URL/quirks'],
  ['the colour scheme and the viewport', 'scheme dark; viewport 500x400; open URL/scheme'],
])('a drawn step matches the screen: %s', async (_, steps) => {
  const { real, drawn } = await realAndDrawn(
    project,
    `${steps.replace('URL', server.url)}; wait 'new Promise((go) => setTimeout(go, 200, 1))'`,
  )
  expect(difference(real, drawn)).toBeLessThan(0.0005)
})

/** Opens the viewer on a test whose trace has these events. */
async function view(events, options) {
  storeRun(project.dir, { 'a.cy.js': { draws: 'passed' } }, (writer) => {
    const trace = writer.openTrace()
    for (const event of events) trace.write(event)
    trace.close()
    writer.record.specs[0].tests[0].attempts[0].trace = trace.id
  })
  const page = await browser.newPage(options)
  await page.goto(`${pathToFileURL((await project.json('export', 'report')).file)}#test=t1`)
  await page.waitForSelector('.viewport iframe')
  return page
}
const inFrame = (page, read) => page.locator('.viewport iframe').evaluate(read)

test('a page keeps its own colour scheme in a dark viewer', async () => {
  const page = await view((await recordPage(browser, `${server.url}/scheme`)).events, { colorScheme: null })
  // Playwright's emulation would reach into every frame, as a system's setting does not.
  await page.evaluate(() => (document.documentElement.dataset.theme = 'dark'))
  const colour = await inFrame(
    page,
    ({ contentDocument }) => getComputedStyle(contentDocument.querySelector('p')).backgroundColor,
  )
  expect(colour).toBe('rgb(255, 0, 0)')
})

test('a page is as wide as its scrollbar left it', async () => {
  const withBars = await launchBrowser({ ignoreDefaultArgs: ['--hide-scrollbars'] })
  onTestFinished(() => withBars.close())
  const recording = await recordPage(withBars, `${server.url}/tall`)
  const widthOf = (frame) => (frame?.contentDocument ?? document).querySelector('p').offsetWidth
  expect(await recording.page.evaluate(widthOf)).toBe(1280 - 16 - 20)
  expect(await inFrame(await view(recording.events), widthOf)).toBe(1280 - 16 - 20)
})

test('going back to an earlier document shows it as it was at that step', async () => {
  const write = (text) => `eval document.querySelector('p').textContent = '${text}'`
  const visit = (text) => `open ${server.url}/tall; ${write(text)}`
  await project.cli('do', `close; ${visit('a')}; ${write('b')}; ${['c', 'd', 'e', 'f'].map(visit).join(';')}`)
  const page = await browser.newPage()
  await page.goto(pathToFileURL((await project.json('export', 'report')).file).href)
  const shown = () => page.frameLocator('iframe:visible').locator('p').first().textContent()
  for (const [step, text] of [
    [3, 'b'],
    [5, 'c'],
    [2, 'a'],
    [7, 'd'],
    [9, 'e'],
    [11, 'f'],
    [5, 'c'],
    [3, 'b'],
  ]) {
    await page.evaluate((hash) => (location.hash = hash), `step=${step}`)
    await expect.poll(shown, { timeout: 20_000 }).toBe(text)
  }
  expect(await page.locator('iframe').count()).toBe(4)
  await page.close()
})

test('the document of the next step is drawn out of sight, and is the one that the step then shows', async () => {
  await project.cli('do', `close; open ${server.url}/tall; open ${server.url}/files`)
  const page = await browser.newPage()
  await page.goto(`${pathToFileURL((await project.json('export', 'report')).file).href}#step=1`)
  const aside = await page.waitForSelector('iframe[aria-hidden]', { state: 'attached' })
  expect([await aside.isVisible(), await page.locator('iframe:visible').count()]).toEqual([false, 1])
  await page.keyboard.press('ArrowRight')
  await aside.waitForElementState('visible')
  expect([await page.locator('iframe').count(), await page.locator('iframe:visible').count()]).toEqual([2, 1])
  await page.close()
})

test('from a file, the viewer has the images that a drawn step has', async () => {
  await project.cli('do', `close; open ${server.url}/files`)
  const page = await browser.newPage()
  await page.goto(pathToFileURL((await project.json('export', 'report')).file).href)
  const widths = ({ contentDocument }) =>
    [...contentDocument.querySelectorAll('img, use')].map((each) => each.naturalWidth ?? each.getBBox().width)
  await expect.poll(() => inFrame(page, widths), { timeout: 20_000 }).toEqual([90, 90, 90, 90, 40])
})

test('a stored page runs no script and opens no connection', async () => {
  const counter = await serve({})
  let connections = 0
  counter.server.on('connection', () => connections++)
  const url = `${counter.url}/x`
  const run = `top.document.title = 'ran'; fetch('${url}')`
  // Recorded with other names and no address, so that nothing happens in the recording browser.
  const markup = `<a id=go href=URL ping=URL target=_top style="display: block">go</a><form action=URL><button id=send>send</button></form>
    <a id=js href="javascript:RUN">js</a><z-script>RUN</z-script><z-script src=URL></z-script><z-base href=URL></z-base>
    <z-meta http-equiv=refresh content="0;url=URL"></z-meta><z-img src=URL srcset="URL 2x" z-onerror="RUN"></z-img>
    ${['stylesheet', 'preconnect', 'dns-prefetch', 'prefetch', 'icon'].map((rel) => `<z-link rel=${rel} href=URL></z-link>`).join('')}
    <z-iframe src=URL></z-iframe><z-iframe srcdoc="<script>RUN</script><img src=URL>"></z-iframe><z-object data=URL></z-object>
    <z-embed src=URL></z-embed><z-video src=URL poster=URL autoplay></z-video><z-input type=image src=URL></z-input>
    <z-style>@import "URL"; p { background: u\\72l(URL); cursor: url(URL), auto; font-family: f } @font-face { font-family: f; src: url(URL) }</z-style>
    <p style="border-image: url(URL) 1">text</p><svg z-onload="RUN"><z-image href=URL /><z-use href="URL#a" /><z-script>RUN</z-script></svg>`
  const recording = await recordPage(browser, `${server.url}/empty`)
  await recording.step((html) => (document.querySelector('main').innerHTML = html), markup)
  const stored = JSON.stringify(recording.events).replace(/\bz-/g, '').replaceAll('URL', url).replaceAll('RUN', run)

  const page = await view(JSON.parse(stored))
  const frame = page.frameLocator('.viewport > * > iframe')
  for (const id of ['#go', '#send', '#js']) await frame.locator(id).click()
  await page.waitForTimeout(500)
  expect(await frame.locator('p').textContent()).toBe('text')
  expect(await page.title()).toMatch(/^draws/)
  expect(await project.cli('screenshot', '--step', '2')).toMatchObject({ code: 0 })
  expect(connections).toBe(0)
  await fetch(url)
  expect(connections).toBe(1)
  counter.close()
})

test('after any edits, every step is drawn as it was, in any order', async () => {
  const edit = fc.tuple(fc.constantFrom('add', 'move', 'remove', 'text', 'attribute'), fc.nat(99), fc.nat(99))
  const [steps, order] = (
    await fc.sample(
      fc.tuple(
        fc.array(fc.array(edit, { minLength: 3, maxLength: 12 }), { minLength: 20, maxLength: 20 }),
        fc.array(fc.nat(19), { minLength: 15, maxLength: 15 }),
      ),
      { seed: 8, numRuns: 1 },
    )
  )[0]
  const recording = await recordPage(browser, `${server.url}/empty`)
  const expected = []
  for (const edits of steps) {
    await recording.step((edits) => {
      for (const [kind, a, b] of edits) {
        const all = [...document.querySelectorAll('main, main *')]
        const [one, other] = [all[a % all.length], all[b % all.length]]
        const put = (node) => one.insertBefore(node, one.childNodes[b % (one.childNodes.length + 1)] ?? null)
        if (kind === 'add') put(document.createElement('div')).append(`${a}`, document.createElement('b'))
        else if (kind === 'text') put(document.createTextNode(`${b}`))
        else if (kind === 'attribute') one.toggleAttribute(`data-${b % 2}`)
        else if (other.contains(one)) continue
        else if (kind === 'move') put(other)
        else other.remove()
      }
    }, edits)
    expected.push(await recording.page.locator('main').innerHTML())
  }
  const page = await view(recording.events)
  for (const index of [...expected.keys(), ...order]) {
    await page.evaluate((n) => (location.hash = `test=t1&step=${n}`), index + 2)
    await page.waitForSelector(`.steps [aria-selected=true][aria-posinset="${index + 2}"]`)
    expect(await inFrame(page, ({ contentDocument }) => contentDocument.querySelector('main').innerHTML)).toBe(
      expected[index],
    )
  }
})
