import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { toHtml } from '../src/trace/dom/html.ts'
import { piercing, scriptedCss, walk } from '../src/trace/dom/node.ts'
import { isValidCapture } from '../src/store/archive/valid-capture.ts'
import { pageAt, PageReplay } from '../src/trace/dom/replay.ts'
import { launchBrowser, recorderScript, recordPage } from './support/browser.js'
import { serve } from './support/server.js'

const START = `<!doctype html><title>Start</title><style id=css></style>
<main><ul><li>a<li>b<!--c--><li><b>d</b> e</ul><form><input><input type=checkbox><textarea>x</textarea>
<select><option>1<option>2</select></form><svg viewBox="0 0 1 1"><g></g></svg><dialog><p>hi</dialog>
<div style="height:20px;overflow:auto"><p style="height:500px">tall</div><iframe srcdoc="<p>in <i>frame</i>"></iframe></main>`

let browser, site
beforeAll(async () => {
  site = await serve({ '/': START, '/host': '<iframe src="/"></iframe>', '/empty': '<!doctype html><body>' })
  browser = await launchBrowser()
})
afterAll(async () => {
  await browser.close()
  site.close()
})

/** Runs in the page. Each edit is a kind and three numbers that choose its nodes. */
async function mutate({ edits, inFrame }) {
  const top = inFrame ? frames[0].document : document
  const spare = (window.spare ??= [])
  const below = (node) => [
    node,
    ...[node.shadowRoot, node.contentDocument, ...node.childNodes].filter(Boolean).flatMap(below),
  ]
  const TAGS = ['div', 'span', 'x-card', 'input', 'li', 'style', 'iframe', 'textarea', 'script', 'slot']
  for (const [kind, a, b, c] of edits) {
    const nodes = [...below(top.body), ...spare.flatMap(below)]
    const pick = (n, test = () => true) => ((list) => list[n % list.length])(nodes.filter(test))
    const element = (n) => pick(n, (node) => node.nodeType === 1)
    const named = (n, name) => pick(n, (node) => node.localName === name)
    const movable = (n) =>
      pick(
        n,
        (node) =>
          node.parentElement !== node.ownerDocument?.documentElement &&
          node.parentNode &&
          node.parentNode.nodeType !== 9,
      )
    const place = (node) => {
      const parent = pick(b, (each) => (each.nodeType === 1 || each.nodeType === 11) && each.localName !== 'script')
      parent.insertBefore(node, parent.childNodes[c % (parent.childNodes.length + 1)] ?? null)
    }
    const sheet = () =>
      [top.getElementById('css').sheet, ...top.adoptedStyleSheets][a % (top.adoptedStyleSheets.length + 1)]
    const actions = [
      () => place(top.createElement(TAGS[a % TAGS.length])),
      () => place(top.createElement(TAGS[a % TAGS.length])),
      () => place(top.createTextNode(`t${a} <&>`)),
      () => place(top.createComment(`c${a}`)),
      () => place(movable(a)),
      () => place(movable(a)),
      () => spare.push(((node) => node.parentNode.removeChild(node))(movable(a))),
      () => place(spare.splice(a % spare.length, 1)[0]),
      () => element(a).setAttribute(['class', 'title', 'data-x', 'hidden', 'value'][b % 5], `v${c}`),
      () => ((el) => el.removeAttribute(el.getAttributeNames()[0]))(element(a)),
      () => (pick(a, (node) => node.nodeType === 3 || node.nodeType === 8).data = `d${b}`),
      () => pick(a, (node) => node.nodeType === 3).splitText(1),
      () => element(a).normalize(),
      () => (named(a, ['div', 'li', 'span'][b % 3]).innerHTML = `<p>p${c}</p>x<input value=${c}><div><i></i></div>`),
      () => (element(a).attachShadow({ mode: 'open' }).innerHTML = `<b>s${b}</b><slot></slot>`),
      () => (named(a, 'input').value = b % 4 ? `v${b}` : ''),
      () => (named(a, 'input').checked = b % 2 === 0),
      () => (named(a, 'textarea').value = `line\n${b}`),
      () => (named(a, 'option').selected = true),
      () => named(a, 'input').focus({ preventScroll: true }),
      () => ((dialog) => (dialog.open ? dialog.close() : dialog.showModal()))(named(a, 'dialog')),
      () => sheet().insertRule(`.r${b} { top: ${c}px }`, c % (sheet().cssRules.length + 1)),
      () => sheet().deleteRule(b % sheet().cssRules.length),
      () => (sheet().cssRules[0].style.left = `${b}px`),
      () => (top.adoptedStyleSheets = [...top.adoptedStyleSheets.slice(b % 2), new top.defaultView.CSSStyleSheet()]),
      () => (pick(a, (node) => node.nodeType === 11).adoptedStyleSheets = [...top.adoptedStyleSheets]),
      () => (named(a, 'iframe').srcdoc = `<p>frame ${b}</p><input>`),
      () => ((doc) => (doc.open(), doc.write(`<p>written ${b}`), doc.close()))(named(a, 'iframe').contentDocument),
      () => new Promise((done) => setTimeout(done, a % 8)),
      () => Promise.resolve(),
    ]
    try {
      const waiting = actions[kind % actions.length]()
      if (waiting instanceof Promise) await waiting
    } catch {
      // An edit that the DOM refuses, or that has no node to work on, changes nothing.
    }
  }

  const css = (sheets) => sheets.flatMap((each) => [...each.cssRules].map((rule) => rule.cssText)).join('\n')
  const KINDS = { 1: 'element', 3: 'text', 8: 'comment', 9: 'document', 10: 'doctype', 11: 'shadow' }
  const dump = (node) => ({
    kind: KINDS[node.nodeType],
    name: node.localName ?? '',
    text: node.nodeType === 10 ? node.name : (node.nodeValue ?? ''),
    attributes: [...(node.attributes ?? [])].map(({ name, value }) => [name, value]),
    value: node.localName === 'input' || node.localName === 'textarea' ? node.value : '',
    on: !!(node.checked || node.selected || node.matches?.('dialog:modal')),
    css: css(node === top.getElementById('css') ? [node.sheet] : [...(node.adoptedStyleSheets ?? [])]),
    inner: ((inner) => inner && dump(inner))(node.shadowRoot ?? node.contentDocument) ?? null,
    children: node.localName === 'script' ? [] : [...node.childNodes].map(dump),
  })
  return JSON.stringify({ capture: recorder.capture(top), live: dump(top) })
}

const dumpOf = (page, node) => ({
  kind: node.kind,
  name: node.name,
  text: node.text,
  attributes: [...node.attributes],
  value: node.value ?? '',
  on: !!(node.checked || node.selected || node.topLayer),
  css: (node.name === 'style' && node.attributes.get('id') !== 'css' ? '' : scriptedCss(page, node)) ?? '',
  inner: node.inner ? dumpOf(page, node.inner) : null,
  children: node.children.map((child) => dumpOf(page, child)),
})

test.each([
  ['in the page', '/', false],
  ['from the frame above', '/host', true],
])('the rebuilt page equals the live one after every step of random edits, recorded %s', async (_, path, inFrame) => {
  const page = await browser.newPage()
  await page.addInitScript(`if (window === top) ${await recorderScript()}`)
  const edit = fc.tuple(fc.integer({ min: 0, max: 29 }), fc.nat(999), fc.nat(999), fc.nat(999))
  const steps = fc.array(fc.array(edit, { maxLength: 12, size: 'max' }), { minLength: 10, maxLength: 10 })
  const property = fc.property(steps, async (plan) => {
    await page.goto(site.url + path)
    const events = []
    const lives = []
    for (const [step, edits] of [[], ...plan].entries()) {
      const { capture, live } = JSON.parse(await page.evaluate(mutate, { edits, inFrame }))
      if (capture) events.push({ type: 'dom', step, ...capture })
      lives.push(live)
    }
    expect(events.filter(({ full }) => full)).toHaveLength(1)
    expect(events.filter((event) => !isValidCapture(event))).toEqual([])
    const replay = new PageReplay(events)
    for (const step of [...lives.keys(), 3]) {
      const rebuilt = replay.at(step)
      expect(dumpOf(rebuilt, rebuilt.document)).toEqual(lives[step])
      expect(rebuilt.nodes.size).toBe([...walk(rebuilt.document, piercing)].length)
    }
  })
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 7),
    numRuns: Number(process.env.RUNS ?? 15),
    endOnFailure: true,
  })
  await page.close()
})

test('HTML is what the browser would write', async () => {
  const { page, events, step } = await recordPage(browser, site.url)
  await step(() => {
    document.querySelector('iframe').remove()
    document.body.append('a < b & "c"\u00a0', Object.assign(document.createElement('img'), { alt: '"x" & y' }))
    document.getElementById('css').textContent = 'a > b {}'
  })
  expect(toHtml(pageAt(events).document)).toBe(await page.content())
})
