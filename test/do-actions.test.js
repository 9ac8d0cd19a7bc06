import { describe, expect, test } from 'vitest'
import { useLiveApp } from './support/live.js'

const app = useLiveApp({ '/next': '<title>Next</title><h1>Second page</h1>' }, { 'docs/a b.txt': 'hello' })
const SAY = '<p id=out></p><script>const say = (text) => (out.textContent = text)</script>'
const QUICK = '--timeout 50'

describe('finding an element', () => {
  const BUTTONS = `<button onclick="say('exact')">Save</button><button onclick="say('draft')">Save draft</button>
    <a href="#" onclick="say('link')" data-cy="go on">Help</a><button hidden>Help</button>
    <button aria-label="Close" onclick="say('icon')">×</button><div onclick="say('div')"><b>Plain text</b></div>
    <button onclick="say('apostrophe')">Don't stop</button><menu><li>x</menu><button onclick="say('menu')">Open menu</button>${SAY}`

  test.each([
    ['Save', 'exact'],
    ["'button:Save'", 'exact'],
    ['button:Save draft', 'draft'],
    ['BUTTON:"save DRAFT"', 'draft'],
    ['draft', 'draft'],
    ['Help', 'link'],
    ['[data-cy="go on"]', 'link'],
    ["testid:'go on'", 'link'],
    ['Close', 'icon'],
    ['Plain text', 'div'],
    ["Don't stop", 'apostrophe'],
    ['Menu', 'menu'],
    ['button:first-of-type', 'exact'],
    ['button --nth 2', 'draft'],
    ['button:contains(Save):last', 'draft'],
    ["'css:button:contains(Save):first + button'", 'draft'],
    ["'css:div:contains(Plain)[onclick] b'", 'div'],
    ["'css:a:contains(Help), button:contains(draft)' --nth 2", 'link'],
    ['\'div:visible:contains("Plain text") > b:eq(0)\'', 'div'],
  ])('click %s', async (target, said) => {
    expect(await app.on(BUTTONS, `click ${target}`)).toMatch(new RegExp(`^OK\nclick .*\\+${said}$`))
  })

  test('ambiguity lists the candidates with refs that work', async () => {
    const rows = ['Tea', 'Milk'].map(
      (name) => `<li id=${name}>${name} <button onclick="say('gone ${name}')">Delete</button>`,
    )
    const reply = await app.on(rows.join('') + SAY, 'click Delete')
    expect(reply).toContain('2 elements match')
    const [, ref] = /(@e\d+) button "Delete" in "Milk Delete"/.exec(reply)
    expect(await app.do(`click ${ref}`)).toContain('+"gone Milk"')
    expect(await app.do('click Delete --in #Tea')).toContain('+"gone Tea"')
  })

  test('an open modal dialog wins, whatever the app calls its globals and fields', async () => {
    const html = `<script>class Map {}; Event = Set = 0</script><button onclick="ask.showModal()">Delete</button>
      <dialog id=ask><form><input name=problem><button type=button onclick="say('gone')">Delete</button></form></dialog>${SAY}`
    expect(await app.on(html, 'click Delete; click Delete; expect text gone; fill input x --in form')).toMatch(/^OK\n/)
  })

  test('a miss lists near ones', async () => {
    expect(await app.on(BUTTONS, 'click button:Savee', QUICK)).toMatch(/nothing matches.*\n.*button "Save" is near/)
    expect(await app.do('click #ouu', QUICK)).toContain('#out is near')
    expect(await app.do("click '[data-cy='", QUICK)).toContain('nothing matches')
    expect(await app.do("click 'css:a >'")).toContain('not valid CSS')
  })

  test('a ref never reaches an element of a later page', async () => {
    const [ref] = /@e\d+/.exec(await app.on(BUTTONS, 'snap'))
    expect(await app.do(`reload; snap; click ${ref}`)).toContain('the ref is stale')
    expect(await app.do('click @e99999')).toContain('no snap of this session gave that ref')
  })

  test.each([
    ['<button disabled>Go</button>', 'button "Go" is disabled'],
    ['<button style="display:none">Go</button>', 'is hidden'],
    ['<button>Go</button><div id=veil style="position:fixed;inset:0"></div>', 'is covered by div#veil'],
  ])('says why %s cannot be clicked', async (html, problem) => {
    expect(await app.on(html, 'click Go', QUICK)).toContain(problem)
  })

  test('waits for an element that comes late, far down, under a sticky header', async () => {
    const html = `<header style="position:fixed;top:0;height:80px;width:100%"></header><div style="height:3000px"></div>${SAY}
      <script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<button onclick="say(1)">Late</button>'), 700)</script>`
    expect(await app.on(html, 'click Late')).toMatch(/^OK\nclick .*\+1/)
  })

  test('reaches into shadow roots and frames', async () => {
    app.routes['/inner'] = `<body style="margin:60px"><button onclick="this.textContent='Framed'">In frame</button>`
    const html = `<div><template shadowrootmode=open><button onclick="this.textContent='Shadowed'">In shadow</button></template></div>
      <iframe src=/inner style="margin:90px;transform:scale(.6)"></iframe>`
    expect(await app.on(html, 'click In shadow; click In frame; expect text Framed')).toBe(
      'OK\nclick +Shadowed\nclick +Framed\nexpect',
    )
  })

  test("`frame` enters another site's frame", async () => {
    app.routes['/pay'] =
      `<input aria-label=Card><button onclick="this.textContent='Paid '+document.querySelector('input').value;console.error('in frame')">Pay</button>`
    const html = `<h1>Outer</h1><iframe name=pay style="margin:120px" src="http://127.0.0.1:${app.server.port}/pay"></iframe>`
    const reply = await app.on(
      html,
      'frame pay; fill Card 42; click Pay; expect text Paid 42; frame main; expect text Outer',
    )
    expect(reply).toMatch(/^OK.*console.error in frame/s)
  })
})

describe('acting', () => {
  test('fills, selects and checks as a person would', async () => {
    const html = `<form onsubmit="event.preventDefault(); say(new URLSearchParams(new FormData(this)) + ' ' + rich.innerText)">
      <label>Name <input name=name value=old></label><input name=city placeholder="Your city" value=x>
      <label for=d>Due</label><input id=d name=due type=date><textarea name=note aria-label=Note></textarea>
      <label>Size <select name=size><option value=s>Small<option value=xl>Very large</select></label>
      <label><input type=checkbox name=terms style="display:none"> Terms</label><label><input type=checkbox name=ads checked> Ads</label>
      <div id=rich contenteditable aria-label=Story>old</div><button>Send</button></form>${SAY}`
    const reply = await app.on(
      html,
      `fill Name Ann Lee; fill 'Your city' ''; fill Due 2030-01-31; fill Note "a;\\nb"; select Size 'very large'; check Terms; check Terms
       uncheck Ads; fill Story né; expect value Name Ann Lee; focus Name; press End; type '!'; press Enter; eval out.textContent`,
    )
    expect(reply).toContain('eval "name=Ann+Lee%21&city=&due=2030-01-31&note=a%3B%0Ab&size=xl&terms=on né"')
    expect(await app.do('select Size Huge', QUICK)).toContain('has "Small", "Very large"')
    expect(await app.do('fill Due tomorrow')).toContain('the date field refused')
    expect(await app.do('fill Send x', QUICK)).toContain('button "Send" is not a text field')
  })

  test('presses keys with modifiers', async () => {
    const html = `<input autofocus value=abc><script>seen = []; onkeydown = (e) => seen.push([e.ctrlKey && 'C', e.shiftKey && 'S', e.key, e.code].filter(Boolean).join())</script>`
    const reply = await app.on(
      html,
      "focus input; press Mod+A Shift+1 shift+x esc ctrl++; eval [document.querySelector('input').value, seen.filter((key) => !/Left/.test(key)).slice(1)]",
    )
    expect(reply).toContain('["!X",["S,!,Digit1","S,X,KeyX","Escape,Escape","C,+,Equal"]]')
  })

  test('hovers, double-clicks, right-clicks, drags and scrolls', async () => {
    const html = `<style>#tip{display:none} #h:hover+#tip{display:block}</style><p id=h>Info</p><p id=tip>Tip</p>
      <p ondblclick="say('twice')" oncontextmenu="say('context');return false">Row</p>
      <p draggable=true ondragstart="event.dataTransfer.setData('text/plain','dropped')">Card</p>
      <p ondragover="event.preventDefault()" ondrop="say(event.dataTransfer.getData('text/plain'))">Bin</p>${SAY}
      <p id=end style="margin-top:4000px">End</p><script>new IntersectionObserver(([e]) => e.isIntersecting && say('seen')).observe(end)</script>`
    const reply = await app.on(
      html,
      'hover Info; dblclick Row; click Row --right; drag Card Bin; scroll bottom; scroll top; scroll 100; eval scrollY',
    )
    expect(reply).toMatch(/hover \+Tip\ndblclick \+twice\nclick \+context\ndrag \+dropped\nscroll \+seen\n.*eval 100$/s)
  })

  test('uploads to an input or through its button, only from the project over MCP', async () => {
    const html = `<input type=file id=f hidden onchange="say(this.files[0].name + this.files[0].size); this.value = ''"><button onclick="f.click()">Choose</button>${SAY}`
    expect(await app.on(html, "upload #f 'docs/a b.txt'")).toContain('+"a b.txt5"')
    expect(await app.do('upload Choose package.json')).toContain('+"package.json19"')
    expect(await app.do('upload #f ../other.txt')).toMatch(/^ERROR.*outside the project/s)
    expect(await app.do(`open file://${app.cache}/x.html`)).toMatch(/^ERROR.*outside the project/s)
  })

  test('navigates, and says where it got to', async () => {
    app.routes['/old'] = (_, response) => response.writeHead(302, { location: '/next' }).end()
    const html = `<a href=/next>Go</a><button onclick="history.pushState(0, '', '/pushed')">Push</button>`
    const reply = await app.on(html, 'click Go; back; click Push; back; forward; open /old; reload; expect url /next')
    expect(reply).toMatch(
      /click → \/next "Next"\nback → \/page\d+\nclick → \/pushed\nback → \/page\d+\nforward → \/pushed\nopen → \/next "Next"\nreload "Next"\nexpect/,
    )
    expect(await app.do('forward')).toContain('no later page')
  })

  test('dismisses a question unless told to accept it', async () => {
    const html = `<button onclick="say('sure=' + confirm('Sure?'))">Ask</button><button onclick="alert('Hi'); say(prompt('Name?'))">Name</button>${SAY}`
    expect(await app.on(html, 'click Ask')).toMatch(/confirm "Sure\?" dismissed.*sure=false/)
    expect(await app.do('dialog accept; click Ask; dialog accept Ann; click Name')).toMatch(
      /sure=true.*alert "Hi" prompt "Name\?" accepted \+Ann/s,
    )
  })

  test('follows a popup, captures it from its first line, and returns when it closes', async () => {
    app.routes['/popup'] = `<script>console.error('first line')</script><button onclick="window.close()">Done</button>`
    const reply = await app.on(
      `<button onclick="window.open('/popup')">Sign in</button><a href=/next target=_blank>More</a>`,
      'click Sign in; click Done; expect text Sign in',
    )
    expect(reply).toMatch(/^OK.*→ \/popup opened tab \d+.*first line.*closed, now on tab 1/s)
    expect(await app.do('click More; expect text Second page; tab next --close; expect text Sign in')).toMatch(/^OK/)
  })

  test.each([
    ['1 + 1', '2'],
    ['{ a: new Map([[1, 2]]), b: document.body, c: 1n }', '{"a":[[1,2]],"b":"<body>","c":"1"}'],
    ["await Promise.resolve('a;b')", '"a;b"'],
    ['Promise.resolve(3)', '3'],
    ['() => 4', '4'],
    ["'let x = 5; return x'", '5'],
    ["/it's/.test('x')", 'false'],
    ['(window.self_ = { get me() { return self_ } })', '{"me":"[circular]"}'],
  ])('eval %s', async (code, value) => {
    expect(await app.do(`eval ${code}`)).toBe(`OK\neval ${value}`)
  })

  test('an eval that throws or never ends fails, and the page lives on', async () => {
    expect(await app.do('eval nope.x')).toContain('it threw ReferenceError: nope is not defined')
    expect(await app.do('eval while (true) {}', QUICK)).toContain('gave no result')
    expect(await app.do('eval 1')).toBe('OK\neval 1')
  })
})
