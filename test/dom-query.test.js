import { afterAll, beforeAll, expect, test } from 'vitest'
import { nameOf, roleOf } from '../src/store/dom/aria.ts'
import { diffPages } from '../src/store/dom/diff.ts'
import { outline } from '../src/store/dom/outline.ts'
import { select } from '../src/store/dom/select.ts'
import { breadcrumb, shownText, textOf } from '../src/store/dom/text.ts'
import { uniqueSelector } from '../src/store/dom/unique-selector.ts'
import { toHtml } from '../src/trace/dom/html.ts'
import { pageAt } from '../src/trace/dom/replay.ts'
import { launchBrowser, recordPage } from './support/browser.js'
import { serve } from './support/server.js'

const PAGE = `<!doctype html><title>t</title><style>.off { display: none } .ghost { visibility: hidden }</style>
<header><a href=/a>Home</a><a href=/b><img alt=Logo></a></header>
<ul id=first><li>One<li class=off>Two<li class="x md:flex">Three <b>bold</b></ul>
<ul data-cy="second list"><li>One<li class=ghost>Four<li><button id=":r1:">Edit</button><li><button>Edit</button></ul>
<form><fieldset disabled><legend>Who <input name=inLegend></legend><input name=locked></fieldset>
<label>Mail <input id=mail required></label><input type=radio name=size value=s checked><input type=radio name=size value=m>
<span id=hint>Find</span><input type=search aria-labelledby=hint><input placeholder='Say "hi"'><input type=submit>
<select name=pick><option selected>A<option>B</select><button><svg viewBox="0 0 1 1"><title>Close</title><linearGradient/></svg></button></form>
<details><summary>More</summary><p>Folded</p></details><div></div><div><div><i></i><i></i></div></div>
<x-a id=host><template shadowrootmode=open><p>Inner</p><p><slot name=s></slot></p></template><u slot=s>In</u><u>Out</u></x-a>`

let browser, site, live, page
beforeAll(async () => {
  site = await serve({ '/': PAGE, '/empty': '<!doctype html><body>' })
  browser = await launchBrowser()
  const recording = await recordPage(browser, site.url)
  await recording.step(() => {
    document.querySelector('[value=m]').checked = true
    document.querySelector('select').value = 'B'
    mail.focus()
  })
  live = recording.page
  page = pageAt(recording.events)
})
afterAll(async () => {
  await browser.close()
  site.close()
})

test('CSS selectors match what the browser matches', async () => {
  const selectors = `li; UL > LI + li; li ~ .x; .md\\:flex; :checked; :disabled; input:enabled; :focus; :focus-within; :empty; :root
    li:nth-child(2n+1); li:nth-last-child(1); div:first-of-type; i:last-of-type; :only-child; ul:has(> .off); li:not(.off, .x)
    [data-cy^=second] li; [type=RADIO i]; [viewBox]; linearGradient; p; b, a; :is(ul, form) > :first-child; :placeholder-shown; :required; :invalid; input:valid
    li:has(+ .off); li:has(~ li b); :has(> li > button, svg); li:not(#first li); :is(ul li, form) :where(b, input); ul:not(:has(b)) > li ~ li`
  for (const selector of selectors.split(/[;\n]/)) {
    const expected = await live.evaluate((css) => {
      const all = [...document.querySelectorAll('*')]
      return [...document.querySelectorAll(css)].map((element) => all.indexOf(element))
    }, selector)
    const all = select(page, '*')
    expect(
      select(page, selector).map((node) => all.indexOf(node)),
      selector,
    ).toEqual(expected)
  }
})

test.each([
  ['#first li:visible', ['One', 'Three bold']],
  ['li:hidden', ['Two', 'Four']],
  ['details p:hidden, u:hidden', ['Folded', 'Out']],
  ['li:first', ['One']],
  ['ul:last > li:eq(1)', ['Four']],
  ['ul:eq(0) li:visible:last b', ['bold']],
  ['#first li:eq(-2)', ['Two']],
  ['#first li:not(:first)', ['Two', 'Three bold']],
  ['li:gt(0):lt(2)', ['Two', 'Three bold']],
  ['li:odd:contains("T")', ['Two']],
  ["li:contains('Three b')", ['Three bold']],
  ['option:selected', ['B']],
])('jQuery’s %s', (selector, texts) => {
  expect(select(page, selector).map(textOf)).toEqual(texts)
})

test('a search can start at an element, and can enter shadow roots', () => {
  const [within] = select(page, '#first')
  expect(select(page, '> li:last', { within }).map(textOf)).toEqual(['Three bold'])
  expect(select(page, 'p:contains(Inner)')).toEqual([])
  expect(select(page, 'p:contains(Inner)', { pierce: true })).toHaveLength(1)
  expect(select(page, 'x-a p', { pierce: true })).toEqual([])
  expect(shownText(page, select(page, '#host')[0])).toBe('Inner\nIn')
})

test('Playwright finds each control by the role and name given to it', async () => {
  const all = select(page, '*')
  for (const node of select(page, 'a, input, button, select, fieldset, header')) {
    const [role, name] = [roleOf(page, node), nameOf(page, node)]
    const found = await live
      .getByRole(role, { name: name || /^$/, exact: true })
      .evaluateAll((elements) => elements.map((element) => [...document.querySelectorAll('*')].indexOf(element)))
    expect(found, `${role} "${name}"`).toContain(all.indexOf(node))
  }
})

test('every element gets a selector that matches it alone, by what lasts', () => {
  for (const node of select(page, '*', { pierce: true })) {
    const { selector, through } = uniqueSelector(page, node)
    const within = through.reduce((root, host) => select(page, host.selector, { within: root })[0].inner, page.document)
    expect(
      select(page, selector, { within }).map(({ id }) => id),
      selector,
    ).toEqual([node.id])
  }
  const chosen = select(page, 'ul, #mail, [value=m], a:first, li:contains(One), li button, [placeholder]')
  expect(chosen.map((node) => uniqueSelector(page, node).selector)).toMatchInlineSnapshot(`
    [
      "a:contains("Home")",
      "#first",
      "#first li:contains("One")",
      "[data-cy="second list"]",
      "[data-cy="second list"] li:contains("One")",
      "[data-cy="second list"] > li:nth-of-type(3) > button",
      "[data-cy="second list"] > li:nth-of-type(4) > button",
      "#mail",
      "input[name=size][value=m]",
      "input[placeholder="Say \\"hi\\""]",
    ]
  `)
})

test('nesting far deeper than a stack is recorded and read', async () => {
  const { events, step } = await recordPage(browser, `${site.url}/empty`)
  await step(() => {
    // The browser itself cannot lay out so deep a tree.
    let node = document.body.appendChild(Object.assign(document.createElement('div'), { hidden: true }))
    for (let depth = 0; depth < 12_000; depth++) node = node.appendChild(document.createElement('section'))
    window.deepest = Object.assign(node, { id: 'deepest', textContent: 'before' })
  })
  await step(() => void (deepest.textContent = 'after'))
  const deep = pageAt(JSON.parse(JSON.stringify(events)))
  const [node] = select(deep, 'div #deepest:hidden')
  expect(breadcrumb(node)).toMatch(/section > section#deepest$/)
  expect(toHtml(deep.document)).toContain('>after</section></section>')
  expect(outline(deep, select(deep, 'div')[0])).toEqual(['after'])
  expect(diffPages(pageAt(events, 2), deep).map(({ text }) => text)).toEqual([
    'text of section#deepest "before" → "after"',
  ])
})
