// A single-page app with a login, thirteen faults, and as many things that only look like one.
import { json } from 'node:stream/consumers'
import { serve } from './server.js'

export const ACCOUNT = { user: 'robin@example.com', password: 'correct-horse-7' }
const TOKEN = 'tk-51f0c2a9d7e34b68'

/** Runs in the page. */
function client(repaired) {
  const state = {
    tasks: ['Plan', 'Draft', 'Review'],
    starred: [],
    filter: 'All',
    page: 1,
    tab: 'General',
    refreshes: 0,
  }
  const $ = (selector) => document.querySelector(selector)
  const api = (path, body, method = body ? 'POST' : 'GET') =>
    fetch(`/api/${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${sessionStorage.token}` },
    })
  const button = (action, label, more = '') => `<button type="button" data-do="${action}" ${more}>${label}</button>`
  const choices = (action, names, chosen) =>
    names.map((name) => button(action, name, `aria-pressed="${name === chosen}"`)).join('')
  const form = (id, fields, label) =>
    `<form id="${id}" novalidate>${fields}<button>${label}</button><p class="said"></p></form>`
  const field = (label, more = '') => `<label>${label} <input name="${label.toLowerCase()}" ${more}></label>`
  const owner = { name: 'Robin' }
  const pages = {
    '/login': () => form('login', field('Email', 'type="email"') + field('Password', 'type="password"'), 'Sign in'),
    '/': () => `<h1>Tasks</h1>${choices('filter', ['All', 'Open'], state.filter)}
      <ul>${state.tasks.map((task) => `<li>${task} ${button('star', state.starred.includes(task) ? 'Starred' : 'Star', `value="${task}"`)} ${button('drop', '🗑', `value="${task}"`)}</li>`).join('')}</ul>
      ${button('previous', 'Previous')} Page ${state.page} ${button('next', 'Next')}
      <label>Group <select id="group"><option>None<option>Owner<option>Due date</select></label>
      ${button('menu', 'More')}${state.menu ? `<div role="menu">${button('csv', 'Download CSV')}${button('chart', 'Show chart')}</div>` : ''}`,
    '/starred': () =>
      `<h1>Starred</h1>${state.starred.map((task) => `<p>${repaired ? task : task.title.trim()}</p>`).join('') || '<p>Nothing yet</p>'}`,
    '/calendar': () => (repaired ? '<h1>Calendar</h1>' : ''),
    '/activity': () =>
      `<h1>Activity</h1>${state.activity ?? '<div role="progressbar" style="height:9px;background:gray"></div>'}${button('refresh', 'Recount')}`,
    '/settings': () => `<h1>Settings</h1>${choices('tab', ['General', 'Team', 'Billing'], state.tab)}
      ${
        {
          General:
            form('profile', field('Nickname'), 'Save profile') +
            `<p style="position:relative">${button('backup', 'Make a backup')}${repaired ? '' : '<span class="glow" style="position:absolute;inset:0"></span>'}</p>`,
          Team: `<p>Owner: ${repaired ? owner.name : owner}</p>${form('invite', field('Email', 'type="email" required'), 'Invite')}`,
          Billing:
            form('seats', field('Seats', 'type="number" min="1" required'), 'Set seats') +
            form('coupon', field('Coupon'), 'Apply') +
            button('pay', 'Pay now'),
        }[state.tab]
      }`,
    ...(repaired && { '/reports': () => '<h1>Reports</h1>' }),
  }
  function render() {
    const links = ['Starred', 'Calendar', 'Activity', 'Reports', 'Settings'].map(
      (name) => `<a href="/${name.toLowerCase()}">${name}</a>`,
    )
    $('nav').innerHTML = sessionStorage.token
      ? `<a href="/">Tasks</a> ${links.join(' ')} <a href="/docs" data-native>Docs</a> ${button('exit', 'Sign out')}`
      : ''
    $('main').innerHTML = pages[location.pathname]?.() ?? '<h1>Page not found</h1>'
  }
  async function go(path) {
    history.pushState(null, '', sessionStorage.token ? path : '/login')
    render()
    if (location.pathname !== '/activity' || state.activity) return
    const { text } = await (await api('activity')).json()
    if (repaired) state.activity = text
    render()
  }
  const toast = (text) => (($('output').textContent = text), setTimeout(() => ($('output').textContent = ''), 3000))
  const actions = {
    filter: ({ textContent }) => state.filter !== textContent && ((state.filter = textContent), render()),
    tab: ({ textContent }) => state.tab !== textContent && ((state.tab = textContent), render()),
    star: ({ value }) => (state.starred.push(value), render()),
    previous: () => state.page > 1 && (state.page--, render()),
    next: () => state.page < 2 && (state.page++, render()),
    menu: () => ((state.menu = !state.menu), render()),
    csv: () => Object.assign(document.createElement('a'), { href: 'data:text/csv,a', download: 'tasks.csv' }).click(),
    chart: () =>
      document.head.append(
        Object.assign(document.createElement('script'), { src: repaired ? '/chart.js' : '/charts.js' }),
      ),
    refresh: () => toast(++state.refreshes > 1 && !repaired ? state.previous.count : 'Counted'),
    backup: () => toast('Backup made'),
    top: () => scrollTo(0, 0),
    consent: () => ((localStorage.consent = 'yes'), $('aside').remove()),
    drop: ({ value }) => api(`tasks/${value}`, undefined, 'DELETE'),
    pay: () => api('charges', {}),
    exit: () => api('end', {}),
  }
  document.addEventListener('click', (event) => {
    const link = event.target.closest('a:not([data-native])')
    if (link) return (event.preventDefault(), go(link.pathname))
    actions[event.target.dataset.do]?.(event.target)
  })
  document.addEventListener('change', ({ target }) => {
    if (target.value === 'Due date' && !repaired) console.error('Cannot group by dueDate: unknown column')
  })
  document.addEventListener('submit', async (event) => {
    event.preventDefault()
    const { id } = event.target
    const values = Object.fromEntries(new FormData(event.target))
    const say = (text, isError) =>
      Object.assign($(`#${id} .said`), { textContent: text, className: isError ? 'said error' : 'said' })
    if (id === 'profile' && !repaired) return
    if (id === 'invite' && !(repaired ? /^\S+@\S+\.\w+$/ : /^\S+@\S+\.\w\w$/).test(values.email))
      return say('Enter a valid email address', true)
    const response = await api(id, values)
    const answer = await response.json()
    if (!response.ok) return (console.error('Request refused', answer.error), say(answer.error, true))
    if (id !== 'login') return say('Saved')
    sessionStorage.token = answer.token
    await go('/')
  })
  if (localStorage.consent) $('aside').remove()
  setInterval(() => ($('time').textContent = Date.now()), 200)
  void api('me').then(() => go(location.pathname))
}

/** `calls` lists each request that the server got, as `METHOD /path`. */
export async function startTracker({ repaired = false } = {}) {
  const shell = `<!doctype html><title>Tracker</title><script async src="http://127.0.0.1:1/analytics.js"></script>
    <nav></nav><main></main><output></output><footer><time></time> <button data-do="top">Up</button></footer>
    <aside style="position:fixed;inset:0;background:#eee">We use cookies. <button data-do="consent">Accept</button></aside>
    <script>(${client})(${repaired})</script>`
  const api = (answer, isOpen) => async (request, response) => {
    const isIn = isOpen || request.headers.authorization === `Bearer ${TOKEN}`
    const body = request.method === 'POST' ? await json(request) : {}
    const [status, data] = isIn ? await answer(body) : [401, { error: 'Unauthorized' }]
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(data))
  }
  const ok = api(() => [200, {}])
  const redirect = (location) => (_, response) => response.writeHead(302, { location }).end()
  const app = await serve({
    ...Object.fromEntries(
      ['/', '/login', '/starred', '/calendar', '/activity', '/reports', '/settings'].map((path) => [path, shell]),
    ),
    '/docs': redirect('/docs/'),
    '/docs/': repaired ? '<h1>Docs</h1>' : redirect('/docs'),
    '/chart.js': 'document.querySelector("output").textContent = "Chart"',
    '/api/me': ok,
    '/api/profile': ok,
    '/api/invite': ok,
    '/api/activity': api(() => new Promise((resolve) => setTimeout(resolve, 300, [200, { text: 'No activity' }]))),
    '/api/coupon': api(() => [404, { error: 'That coupon has expired' }]),
    '/api/seats': api(({ seats }) =>
      seats === '' || (repaired && seats < 1) ? [422, { error: 'Seats must be at least 1' }] : [200, {}],
    ),
    '/api/login': api(
      ({ email, password }) =>
        email === ACCOUNT.user && password === ACCOUNT.password
          ? [200, { token: TOKEN }]
          : [401, { error: 'Wrong email or password' }],
      true,
    ),
  })
  const calls = []
  app.server.on('request', ({ method, url }) => calls.push(`${method} ${url}`))
  return { ...app, calls }
}
