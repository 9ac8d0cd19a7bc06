import { text } from 'node:stream/consumers'

export const PASSWORD = 'tr0ub4dor{enter}&3'

const page = (body, script = '') =>
  `<!doctype html><title>Shop</title>${body}<script>
  const $ = (selector) => document.querySelector(selector)
  const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) })
  ${script}</script>`

/** Routes for `serve`: a shop with a login and a cart. Each entry of `faults` breaks a part of it. */
export function shop(faults = new Set()) {
  const html = (make) => (request, response) =>
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(make(request))
  let orders = 48_210
  let tips = 0
  return {
    '/login': page(
      `<h1>Sign in</h1><form><input name=email aria-label=Email><input type=password name=password aria-label=Password>
      <button data-cy=sign-in>Sign in</button></form>`,
      `$('form').onsubmit = async (event) => {
        event.preventDefault()
        if ((await post('/api/login', Object.fromEntries(new FormData(event.target)))).ok) location = '/cart'
      }`,
    ),
    async '/api/login'(request, response) {
      const isRight = JSON.parse(await text(request)).password === PASSWORD
      response.writeHead(isRight ? 204 : 401, isRight ? { 'set-cookie': 'sid=k3J9xQ77aa01; Path=/' } : {}).end()
    },
    '/cart': html(({ headers }) =>
      headers.cookie?.includes('sid=')
        ? page(
            `<h1>Your cart</h1><input data-cy=item aria-label=Item><button data-cy=add>Add</button>
            <ul data-cy=rows></ul><button id=order>Order</button><p role=status></p><p id=tip></p>`,
            `$('[data-cy=add]').onclick = async () => {
              const { name } = await (await post('/api/items', { name: $('input').value })).json()
              if (${!faults.has('rows')}) $('ul').appendChild(document.createElement('li')).textContent = name
            }
            $('#order').onclick = async () => {
              const { id, tip } = await (await post('/api/orders?at=' + Date.now())).json()
              $('[role=status]').textContent = 'Order ' + id + ' placed at ' + new Date().toLocaleTimeString()
              $('#tip').textContent = tip
            }`,
          )
        : page('<h1>Signed out</h1>'),
    ),
    '/api/items': async (request, response) => response.writeHead(201).end(await text(request)),
    '/api/orders': (_, response) =>
      response.end(JSON.stringify({ id: ++orders, tip: `Try our ${'tea'.padEnd(3 + ++tips, 'a')} today` })),
    '/break': (_, response) => response.end(String(faults.add('rows').add('help').size)),
    '/help': html(() =>
      page(
        '<h1>Help</h1><button>Send</button><button id=later>Later</button><p></p>',
        `$('button').onclick = async () => ($('p').textContent = (await post('/api/help')).ok ? 'Sent' : 'Sorry')
        $('#later').onclick = () => setTimeout(() => { if (${faults.has('help')}) throw new Error('too late') }, 700)`,
      ),
    ),
    '/memory': page(
      '<main><input type=password aria-label=Password><button onclick="enter()">Enter</button></main><p></p>',
      `const enter = () => ($('main').innerHTML = '<button onclick="greet()">Greet</button>')
      const greet = () => ($('p').textContent = 'Hello')`,
    ),
    '/api/help': (_, response) => response.writeHead(faults.has('help') ? 500 : 200).end('{}'),
    '/controls': page(
      `<h1>Controls</h1><select id=size><option>Small<option value=l>Large</select>
      <label><input type=checkbox id=gift style="display:none">Gift</label><input id=note value=old aria-label=Note>
      <input type=range id=volume><input type=file id=file><button id=menu aria-expanded=false>Menu</button>
      <button id=wipe>Wipe</button><button id=rename>Rename</button><button id=warn>Warn</button><button id=load>Load</button>
      <div id=banner>Cookies here <button>Close</button></div><ul><li>a<li>b<li hidden>c</ul><x-box></x-box>
      <p id=card draggable=true>Card</p><p id=zone>Zone</p><output></output>`,
      `const say = (text) => ($('output').textContent = text)
      $('#size').onchange = (event) => say('size ' + event.target.value)
      $('#gift').onchange = () => say('wrapped')
      $('#note').onkeydown = (event) => void (event.key === 'Enter' && say('noted ' + event.target.value))
      $('#volume').oninput = (event) => say('volume ' + event.target.value)
      $('#file').onchange = (event) => say('got ' + event.target.files[0].name)
      $('#menu').onclick = (event) => event.target.setAttribute('aria-expanded', 'true')
      $('#wipe').onclick = () => say(confirm('Sure?') ? 'wiped' : 'kept')
      $('#rename').onclick = () => say('named ' + prompt('Name?'))
      $('#warn').onclick = () => alert('Careful')
      $('#load').onclick = async () => say((await (await post('/api/items', { name: 'real' })).json()).name)
      $('#banner button').onclick = () => $('#banner').remove()
      $('#zone').ondragover = (event) => event.preventDefault()
      $('#zone').ondrop = () => say('dropped')
      const box = $('x-box').attachShadow({ mode: 'open' })
      box.innerHTML = '<button>Inner</button><p></p>'
      box.firstChild.onclick = () => (box.lastChild.textContent = 'Pressed inside')`,
    ),
  }
}
