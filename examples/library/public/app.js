const repaired = document.documentElement.dataset.repaired === 'true'

const $ = (selector) => document.querySelector(selector)
const on = (selector, type, listener) =>
  document.querySelectorAll(selector).forEach((element) => element.addEventListener(type, listener))
const say = (text) => ($('#message').textContent = text)
const get = async (path) => (await fetch(path)).json()
const list = JSON.parse(localStorage.list ?? '[]')

void fetch('/api/me')
on('#theme', 'click', () => document.body.classList.toggle('dark'))

on('[data-add]', 'click', ({ target }) => {
  localStorage.list = JSON.stringify([...new Set([...list, Number(target.dataset.add)])])
})
on(repaired ? '#sort' : '#sort-books', 'click', () => {
  $('#books').append(...[...$('#books').children].sort((a, b) => a.innerText.localeCompare(b.innerText)))
})
let debounce
on('#search', 'input', ({ target }) => {
  clearTimeout(debounce)
  debounce = setTimeout(() => {
    for (const book of $('#books').children) book.hidden = !book.textContent.includes(target.value)
  }, 600)
})

if ($('#total')) {
  const chosen = (await get('/api/books')).filter(({ id }) => list.includes(id))
  const pages = chosen.reduce((sum, book) => sum + (repaired ? book.pages : book.pageCount), 0)
  $('#total').textContent = `Pages to read: ${pages}`
}
on('#copy', 'click', () => navigator.clipboard.writeText(location.href))
on('#share', 'click', () => $('dialog').showModal())
on('#close', 'click', () => $('dialog').close())
on('#preview', 'click', () => {
  $(repaired ? 'dialog h2' : 'dialog h3').textContent = `${list.length} books to read`
})

if ($('#hours')) void get('/api/opening-hours').then(({ text }) => ($('#hours').textContent = text))
on('#remind', 'click', async () => {
  await new Promise((resolve) => setTimeout(resolve, 1200))
  if (!repaired) throw new Error('The reminder service is not configured')
  say('We will remind you')
})

on('form', 'submit', async (event) => {
  event.preventDefault()
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target)))
  const answer = await (await fetch(event.target.action, { method: 'POST', body })).json()
  say(answer.message ?? answer.error)
})
on('#delete', 'click', () => fetch('/api/account', { method: 'DELETE' }))
